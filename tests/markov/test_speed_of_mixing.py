import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mixwell import MarkovChain
from mixwell.markov import AccuracyError, Mixing, evolution, spectrum


def test_a_sticky_coin():
    chain = MarkovChain([[0.999, 0.001], [0.001, 0.999]])
    assert chain.mixing_time(0.25) == 347
    assert chain.relaxation_time() == pytest.approx(500)
    curve = chain.curve([1000, 0, 7])
    assert_allclose(curve.total_variation, 0.998 ** np.array([1000, 0, 7]) / 2)
    assert_allclose(curve.separation, 0.998 ** np.array([1000, 0, 7]))


def test_a_chosen_start():
    weather = MarkovChain([[0.9, 0.1], [0.5, 0.5]], ["sunny", "rainy"])
    assert weather.mixing(0.25) == Mixing(2, "worst start", 0.25)
    assert weather.mixing(0.25, "sunny") == Mixing(0, "chosen start", 0.25)
    assert weather.total_variation(1, "sunny") == pytest.approx(0.9 - 5 / 6)
    assert weather.separation(1, "rainy") == pytest.approx(0.4)


def test_squares_that_do_not_fit_are_made_again(models, monkeypatch):
    matrix = models.birth_death(30, 0.01, 0.01)
    expected = MarkovChain(matrix).mixing_time()
    monkeypatch.setattr(evolution, "_KEPT_ENTRIES", 3 * 30**2)
    assert MarkovChain(matrix).mixing_time() == expected
    assert MarkovChain(matrix).total_variation(expected) <= 0.25 < MarkovChain(matrix).total_variation(expected - 1)


def test_too_large_for_the_worst_start(models):
    chain = MarkovChain.from_weights(models.circulation(7000))
    with pytest.raises(ValueError, match="choose a start"):
        chain.mixing_time()
    steps = chain.mixing_time(start=3)
    assert chain.total_variation(steps, 3) <= 0.25 < chain.total_variation(steps - 1, 3)
    assert chain.mixing().kind == "lower bound"
    assert chain.mixing(start=3, max_steps=2) == Mixing(3, "lower bound", 0.25)


@pytest.mark.parametrize(("matrix", "cause"), [([[0, 1], [1, 0]], "period 2"), (np.eye(2), "2 recurrent classes")])
def test_chains_that_never_mix(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        MarkovChain(matrix).mixing_time()
    assert MarkovChain(matrix).relaxation_time() == np.inf


@pytest.mark.parametrize(("size", "up", "down"), [(300, 0.05, 0.45), (5000, 0.05, 0.45), (20_000, 0.3, 0.3)])
def test_gap_of_a_line(models, size, up, down):
    expected = (up**0.5 - down**0.5) ** 2 + 4 * (up * down) ** 0.5 * np.sin(np.pi / size / 2) ** 2
    assert MarkovChain(models.birth_death(size, up, down)).spectral_gap() == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("matrix", "gap"),
    [
        ([[1]], 1),
        ([[0.5, 0.5], [0.5, 0.5]], 1),
        ([[0.1, 0.9], [0.9, 0.1]], 0.2),
        ([[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]], 1 - 0.5**0.5),
        (0.5 * np.eye(9) + 0.5 * np.eye(9, k=1) + np.diag([0] * 8 + [0.5]), 0.5),
        (np.tile(np.repeat(np.eye(8), 2, axis=1), (2, 1)) / 2, 1),
    ],
    ids=["one state", "independent", "negative", "transient", "Jordan block", "shift register"],
)
def test_gap(matrix, gap):
    assert MarkovChain(matrix).spectral_gap() == pytest.approx(gap, rel=1e-12)


def test_a_gap_that_rounding_decides_is_an_error():
    register = np.tile(np.repeat(np.eye(32), 2, axis=1), (2, 1)) / 2
    with pytest.raises(AccuracyError, match="sensitive"):
        MarkovChain((register + np.eye(64)) / 2).spectral_gap()


@pytest.mark.parametrize("kind", ["queues", "grid", "expander", "absorbing"])
def test_large_methods_agree_with_all_the_eigenvalues(models, monkeypatch, kind):
    line, flows = models.birth_death(15, 0.4, 0.5), models.circulation(200)
    matrix = {
        "queues": models.queues(18)[0],
        "grid": sparse.kron(line, line),
        "expander": MarkovChain.from_weights(flows + flows.T).matrix,
        "absorbing": models.birth_death(200, np.r_[0, np.full(198, 0.4)], 0.4),
    }[kind]
    expected = 1 - np.sort(abs(np.linalg.eigvals(matrix.toarray())))[-2]
    monkeypatch.setattr(spectrum, "_DENSE", 100)
    monkeypatch.setattr(spectrum, "MAX_SQUARED", 100)
    monkeypatch.setattr(spectrum.routes, "is_cheap_to_eliminate", lambda _: kind == "grid")
    assert MarkovChain(matrix).spectral_gap() == pytest.approx(expected, rel=1e-7)
