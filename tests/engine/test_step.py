import math
import subprocess
import sys

import numpy as np
import pytest

from mixwell.compiled import kernel, nth_stream
from mixwell.engine.generator import QuickGenerator
from mixwell.engine.step import accepts


@kernel
def acceptances(log_ratio, rng, tries):
    count = 0
    for _ in range(tries):
        count += accepts(log_ratio, rng)
    return count


@pytest.mark.parametrize("log_ratio", [math.inf, 2.0, 0.0, -1e-4, -0.7, -3.0, -7.5, -10.0, -800.0, -math.inf])
def test_the_rule_accepts_with_the_right_chance_compiled_or_not(log_ratio):
    chance = math.exp(min(log_ratio, 0))
    for count, rng, tries in [
        (acceptances, nth_stream(0, 0), 10**7),
        (acceptances.__wrapped__, QuickGenerator(np.random.PCG64(0)), 10**5),
    ]:
        assert abs(count(log_ratio, rng, tries) - chance * tries) <= 4 * math.sqrt(tries * chance * (1 - chance))


def test_nan_is_an_error_compiled_or_not():
    for count, rng in [(acceptances, nth_stream(0, 0)), (acceptances.__wrapped__, np.random.default_rng(0))]:
        with pytest.raises(ValueError, match="NaN"):
            count(math.nan, rng, 1)


def test_the_step_imports_no_driver():
    code = (
        "import sys, mixwell.engine.step; print(*[m for m in sys.modules if m.startswith(('mixwell.e', 'mixwell.m'))])"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) == {"mixwell.engine", "mixwell.engine.step"}


def test_the_quick_generator_draws_as_numpy_does():
    rng = QuickGenerator(np.random.PCG64(0))
    assert {rng.integers(-1, 2) for _ in range(100)} == {-1, 0, 1}
    assert {int(rng.integers(1, endpoint=True)) for _ in range(100)} == {0, 1}
    assert {tuple(rng.integers(2, size=2).tolist()) for _ in range(100)} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    pairs = np.array([rng.choice(3, 2, replace=False) for _ in range(6000)])
    assert np.bincount(pairs @ [3, 1], minlength=9) == pytest.approx([0, 1e3, 1e3, 1e3, 0, 1e3, 1e3, 1e3, 0], rel=0.15)
    assert rng.choice([1, 2], p=[0, 1]) == 2
    assert rng.random(3).shape == (3,)
    with pytest.raises(ValueError, match="high"):
        rng.integers(0)
