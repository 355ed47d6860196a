import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from mixwell import sample
from mixwell.engine import effective_sample_size, r_hat


def autoregressive(memory, shape, seed=0):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=shape), axis=1)


@pytest.fixture(scope="module")
def arviz():
    return pytest.importorskip("arviz")


@pytest.mark.filterwarnings("ignore")
@given(
    memory=st.sampled_from([-0.9, 0, 0.5, 0.99]),
    chains=st.integers(2, 5),
    draws=st.integers(8, 600),
    offset=st.sampled_from([0, 1]),
    decimals=st.sampled_from([0, 9]),
)
def test_diagnostics_agree_with_arviz(arviz, memory, chains, draws, offset, decimals):
    values = (autoregressive(memory, (chains, draws)) + offset * np.arange(chains)[:, None]).round(decimals)
    assert effective_sample_size(values) == pytest.approx(arviz.ess(values), rel=1e-9)
    assert r_hat(values) == pytest.approx(arviz.rhat(values), rel=1e-9)


def test_arviz_takes_the_draws(arviz, ring):
    result = sample(ring, steps=5000, rng=0)
    data = arviz.convert_to_dataset(result.draws)
    assert (data.sizes["chain"], data.sizes["draw"]) == (4, 4500)
    assert arviz.ess(data)["state"].to_numpy() == pytest.approx(result.ess["state"])
    assert float(arviz.rhat(data)["score"]) == pytest.approx(result.r_hat["score"])


def test_the_effective_size_of_a_known_process():
    assert effective_sample_size(autoregressive(0.8, (4, 50_000))) == pytest.approx(200_000 * 0.2 / 1.8, rel=0.05)


def test_constant_and_short_chains():
    assert np.isnan(r_hat(np.ones((2, 50))))
    assert r_hat(np.repeat([[0], [1]], 50, axis=1)) == np.inf
    assert np.isnan(effective_sample_size([[1, 2, 3]]))
