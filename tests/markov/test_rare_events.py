"""Chains on which ordinary linear algebra returns negative chances, NaN or silently wrong answers."""

import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mixwell import MarkovChain
from mixwell.markov import AccuracyError


def test_absorption_from_a_deep_well(models):
    up = np.array([0] + [0.9] * 19 + [0.5] + [0.1] * 19)
    chain = MarkovChain(models.birth_death(41, up, up[::-1]))
    assert chain.hitting_probabilities([0])[20] == pytest.approx(0.5, rel=1e-13)
    assert_allclose(chain.long_run(20)[[0, 40]], 0.5, rtol=1e-13)


def test_time_against_the_drift(models):
    times = MarkovChain(models.birth_death(20, 0.1, 0.9)).hitting_times([19])
    assert times[0] == pytest.approx(1.899635227977645e18, rel=1e-13)


def test_a_time_past_the_range_is_an_error_and_not_infinity(models):
    chain = MarkovChain(models.birth_death(400, 0.1, 0.9))
    for question in (lambda: chain.hitting_times([399]), chain.return_times):
        with pytest.raises(AccuracyError, match="finite, but past"):
            question()


@pytest.mark.parametrize("size", [400, 5000])
@pytest.mark.parametrize("way", [1, -1])
def test_weights_that_would_overflow(models, size, way):
    law = MarkovChain(models.birth_death(size, *(0.1, 0.9)[::way])).stationary()[::way]
    assert_allclose(law[:320], 8 / 9 * 9.0 ** -np.arange(320), rtol=1e-12)


@pytest.mark.parametrize("is_dense", [False, True])
def test_ehrenfest_urn(models, is_dense):
    matrix = models.birth_death(1101, np.arange(1100, 0, -1) / 1100, np.arange(1, 1101) / 1100)
    law = MarkovChain(matrix.toarray() if is_dense else matrix).stationary()
    assert_allclose(law, [math.comb(1100, k) / 2**1100 for k in range(1101)], rtol=1e-12, atol=1e-310)


def test_weakly_coupled_blocks(exact):
    weights = [[1, 2, Fraction(1, 10**14), 0], [3, 1, 0, 0], [0, 0, 1, 5], [0, Fraction(3, 10**14), 2, 2]]
    matrix = [[Fraction(weight) / sum(row) for weight in row] for row in weights]
    assert_allclose(MarkovChain(matrix).stationary(), np.array(exact.stationary(matrix, range(4)), float), rtol=1e-13)


@pytest.mark.parametrize("size", [301, 1501])
def test_two_wells_behind_a_barrier_past_the_range(models, size):
    """The chain is its own mirror image and is not reversible, and the barrier's top is far below 1e-308."""
    half = size // 2
    moves = sparse.lil_array((size, size))
    for state in range(half):
        moves[state, state + 1] = 1e-4
        for jump in (1, 2):
            if state >= jump:
                moves[state, state - jump] = 0.4
    moves[half, half - 1] = 0.3
    law = MarkovChain(models.with_diagonal(moves + moves[::-1, ::-1])).stationary()
    assert law[half] == 0
    assert law[0] > 0.49
    assert_allclose(law, law[::-1], rtol=1e-11, atol=1e-300)


def test_a_huge_power():
    weather = MarkovChain([[0.9, 0.1], [0.5, 0.5]])
    assert_allclose(weather.power(10**18), [[5 / 6, 1 / 6]] * 2, rtol=1e-14)
    assert_allclose(weather.distribution(10**400, 1), [5 / 6, 1 / 6], rtol=1e-14)
    assert MarkovChain([[0, 1], [1, 0]]).distribution(10**18 + 1, 0).tolist() == [0, 1]


def test_chances_too_small_to_show_on_the_diagonal():
    chain = MarkovChain([[1, 1e-20], [3e-20, 1]])
    assert_allclose(chain.stationary(), [0.75, 0.25])
    assert chain.spectral_gap() == pytest.approx(4e-20, rel=1e-12, abs=0)
    assert chain.mixing_time() == pytest.approx(math.log(3) / 4e-20, rel=1e-12)
    assert not chain.is_stationary([0.5, 0.5])


def test_stored_zeros_are_no_moves():
    assert not MarkovChain(sparse.csr_array(([1.0, 0, 0, 1], [0, 1, 0, 1], [0, 2, 4]))).is_irreducible


def test_a_slow_one_way_cycle_is_not_reversible():
    chain = MarkovChain((1 - 1e-9) * np.eye(3) + 1e-9 * np.roll(np.eye(3), 1, axis=1))
    assert not chain.is_reversible
    assert not chain.is_balanced(chain.stationary())
    assert chain.spectral_gap() == pytest.approx(1.5e-9, rel=1e-8, abs=0)
