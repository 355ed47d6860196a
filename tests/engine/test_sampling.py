import math
import tracemalloc

import numpy as np
import pytest

from mixwell import Problem, sample, temper
from mixwell.engine import ConvergenceWarning
from mixwell.plot.traces import trace

quiet = pytest.mark.filterwarnings("ignore::mixwell.engine.ConvergenceWarning")


def distance(result, law):
    return abs(np.bincount(result.states.ravel(), minlength=len(law)) / result.states.size - law).sum() / 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("driver", [sample, temper])
def test_asymmetric_moves_give_the_exact_law(driver, either_ring, law):
    result = driver(either_ring, steps=60_000, temperature=1, rng=0)
    assert distance(result, law) < 0.025
    assert result.converged


@quiet
def test_leaving_out_the_hastings_ratio_is_seen(ring, law):
    assert distance(sample(ring._replace(honesty=0.0), steps=60_000, rng=0), law) > 0.05


def test_the_histogram_counts_every_draw(ring):
    for bars in trace(sample(ring, steps=5000, rng=0)).axes[1].patches:
        assert bars.get_data().values.sum() == pytest.approx(1)


def test_the_temperature_flattens_the_law(ring, law):
    flatter = law ** (1 / 3) / (law ** (1 / 3)).sum()
    assert distance(sample(ring, steps=10**6, temperature=3, rng=0), flatter) < 0.01
    assert distance(temper(ring, steps=10**6, temperatures=[9, 3, 50], chains=4, rng=0), flatter) < 0.01


@quiet
def test_burn_in_and_thinning_pick_the_right_steps():
    counter = Problem(0, float, lambda count, rng: count + 1)
    result = sample(counter, steps=30, burn_in=10, thin=7, chains=2)
    assert result.draws["state"].tolist() == result.draws["score"].tolist() == [[17, 24], [17, 24]]
    assert (result.acceptance_rate, result.final_states) == (1, (30, 30))
    result = sample(counter, steps=40_000, target=1e9, chains=1)
    assert result.states[0].tolist() == result.traces[0].steps.tolist() == list(range(4005, 40_000, 9))


@quiet
@pytest.mark.parametrize("thin", [None, 10])
def test_resuming_gives_the_draws_of_one_long_run(either_ring, thin):
    whole = sample(either_ring, steps=35_000, thin=thin, chains=2, rng=0)
    joined = sample(either_ring, steps=26_000, resume=sample(either_ring, steps=9000, thin=thin, chains=2, rng=0))
    assert np.array_equal(whole.states, joined.states)


@quiet
def test_observables_are_recorded_instead_of_states(glass):
    states = sample(glass, steps=3000, thin=100, rng=0).states
    result = sample(glass, steps=3000, thin=100, observe={"mean": np.mean, "ends": lambda s: s[[0, -1]]}, rng=0)
    assert result.states is None
    assert list(result.draws) == ["score", "mean", "ends"]
    assert np.array_equal(result.draws["mean"], states.mean(axis=2))
    assert np.array_equal(result.draws["ends"], states[:, :, [0, -1]])
    assert result.ess["ends"].shape == (2,)
    assert [axes.get_ylabel() for axes in trace(result).axes[::2]] == ["score", "mean", "ends[0]", "ends[1]"]


@quiet
def test_states_may_be_anything():
    result = sample(Problem("a", len, lambda word, rng: rng.choice(["a", "bb"])), steps=100, burn_in=0, rng=0)
    assert (list(result.draws), result.states.shape, set(result.states.ravel())) == (["score"], (4, 100), {"a", "bb"})


@quiet
def test_memory_does_not_grow_with_unrecorded_steps(ring):
    sample(ring, steps=1000)
    tracemalloc.start()
    sample(ring, steps=20_000_000, thin=100_000, chains=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"steps": 10**12, "thin": 1}, "raise thin"),
        ({"steps": 10, "burn_in": 10}, "leaves none"),
        ({"thin": 0}, "thin"),
        ({"temperature": 0}, "temperature"),
        ({"observe": [sum]}, "names"),
        ({"observe": {"word": str}}, "'word' must give a number"),
    ],
)
def test_bad_settings_are_refused(ring, settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        sample(ring, **settings)


@pytest.fixture
def two_wells():
    """Wells at -4 and 4, the second three times as likely, with a barrier of 32 between them."""
    return Problem(
        start=lambda rng: rng.integers(-6, 7),
        score=lambda x: -2 * (abs(x) - 4) ** 2 + math.log(3) * (x > 0),
        neighbour=lambda x, rng: x + rng.choice([-1, 1]),
    )


def test_chains_stuck_in_different_modes_say_so(two_wells):
    with pytest.warns(ConvergenceWarning, match="R-hat"):
        result = sample(two_wells, steps=3000, chains=8, rng=0)
    assert not result.converged
    assert "not converged" in trace(result).get_suptitle()


def test_a_chain_that_never_moves_says_so():
    with pytest.warns(ConvergenceWarning, match="no move"):
        sample(Problem(0, lambda x: -1e9 * x, lambda x, rng: x + 1), steps=1000)


@quiet
def test_tempering_crosses_the_barrier(two_wells):
    result = temper(two_wells, steps=150_000, temperature=1, rng=0)
    assert (result.states > 0).mean() == pytest.approx(0.75, abs=0.06)
    assert result.temperatures[0] == 1
    assert (result.exchange_rates > 0.25).all()


@pytest.mark.filterwarnings("error")
def test_rounding_in_the_running_score_is_not_taken_for_disagreement(ring):
    result = sample(ring._replace(logs=np.array([0.1, 37.3, 36.9, -0.7, 11.11])), steps=10**6, temperature=30, rng=0)
    assert len(np.unique(result.draws["score"])) == 5
    assert result.r_hat["score"] < 1.001
