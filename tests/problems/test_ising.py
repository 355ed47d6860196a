import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from mixwell import anneal, sample, temper
from mixwell.engine import check, transition_matrix
from mixwell.problems import Ising, MaxCut


def torus(side):
    ring = sparse.csr_array(np.roll(np.eye(side), 1, axis=0) + np.roll(np.eye(side), -1, axis=0))
    return sparse.kronsum(ring, ring)


def all_scores(couplings, fields):
    spins = np.array(list(itertools.product([-1, 1], repeat=len(fields))))
    return spins, ((spins @ couplings) * spins).sum(axis=1) / 2 + spins @ fields


def agreement(draws, values, law):
    """The p-value of a chi-squared test, with the rare values pooled."""
    levels, places = np.unique(values, return_inverse=True)
    expected = np.bincount(places, law) * draws.size
    seen = np.bincount(np.searchsorted(levels, draws.ravel()), minlength=len(levels))
    pools = np.where(expected < 10, expected.argmax(), np.arange(len(levels)))
    seen, expected = np.bincount(pools, seen), np.bincount(pools, expected)
    return stats.chisquare(seen[expected > 0], expected[expected > 0]).pvalue


@pytest.mark.parametrize(("driver", "thin"), [(sample, 1001), (temper, 4001)])
def test_samples_follow_boltzmann_on_a_four_by_four_grid(driver, thin):
    couplings, fields = torus(4), np.full(16, 0.25)
    spins, scores = all_scores(couplings.toarray(), fields)
    result = driver(Ising(couplings, fields), steps=2500 * thin, thin=thin, temperature=3.0, rng=0)
    for temperature, fits in (3.0, True), (3.2, False):
        law = np.exp(scores / temperature) / np.exp(scores / temperature).sum()
        assert (agreement(result.draws["score"], scores, law) > 1e-3) == fits
        assert (agreement(result.states.sum(axis=2), spins.sum(axis=1), law) > 1e-3) == fits


def test_the_exact_chain_is_reversible_with_boltzmann_as_its_law():
    rng = np.random.default_rng(0)
    couplings, fields = rng.normal(size=(5, 5)), rng.normal(size=5)
    weights = np.exp(all_scores(couplings, fields)[1] / 2)
    chain = transition_matrix(Ising(couplings, fields), 2)
    assert chain.is_reversible
    assert chain.stationary() == pytest.approx(weights / weights.sum(), rel=1e-10)


@given(
    size=st.sampled_from([1, 2, 9, 60]),
    density=st.sampled_from([0, 0.02, 0.1, 1]),
    scale=st.sampled_from([1, 0.37, 31, 5000, 1e10]),
    seed=st.integers(0, 99),
)
def test_every_layout_gives_true_changes(size, density, scale, seed):
    rng = np.random.default_rng(seed)
    couplings = scale * rng.integers(-2, 3, (size, size)) * (rng.random((size, size)) < density)
    fields = scale * rng.integers(-1, 2, size)
    problem = Ising(sparse.coo_array(couplings) if seed % 2 else couplings, fields)
    assert check(problem, 60, sampling=False, rng=seed).changes == 60
    spins = problem.start(rng)
    assert problem.score(spins) == pytest.approx(spins @ couplings @ spins / 2 + fields @ spins)


@pytest.mark.filterwarnings("error")
def test_the_ground_state_of_a_small_glass():
    rng = np.random.default_rng(1)
    couplings, fields = rng.normal(size=(14, 14)), rng.normal(size=14)
    spins, scores = all_scores(couplings, fields)
    assert anneal(Ising(couplings, fields), rng=0).best_state.tolist() == spins[scores.argmax()].tolist()


@pytest.mark.filterwarnings("error")
def test_a_large_state_keeps_its_best():
    problem = Ising(torus(200), 0.5)
    result = anneal(problem, steps=4 * 10**6, rng=0)
    assert result.best_score == problem.score(result.best_state) == 2.5 * 200**2


def test_a_cut_takes_either_triangle_or_both():
    weights = torus(4)
    for given_weights in weights, sparse.triu(weights), sparse.tril(weights).toarray():
        problem = MaxCut(given_weights)
        result = anneal(problem, rng=0)
        assert result.best_score == problem.cut(result.best_state) == 32


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Ising([[0, 1]]), "square"),
        (lambda: Ising([[0, 1], [1]]), "equal length"),
        (lambda: Ising(sparse.csr_array([[np.nan]])), "finite"),
        (lambda: Ising([[0]], [1, 2]), "fields"),
        (lambda: Ising([[0]]).score([0]), r"\+1 or -1"),
        (lambda: MaxCut([[0, 1], [2, 0]]), "symmetric"),
    ],
)
def test_bad_input_is_named(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()
