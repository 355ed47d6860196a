"""Small random chains, with chances across forty orders of magnitude, against rational arithmetic."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from mixwell import MarkovChain, pagerank
from mixwell.markov.solvers import direct, dissection
from mixwell.markov.solvers.system import System


@st.composite
def rational_chains(draw, weights=(0, 0, 0, 1, 2, 7, Fraction(1, 10**14), Fraction(3, 10**40))):
    size = draw(st.integers(1, 6))
    rows = [draw(st.lists(st.sampled_from(weights), min_size=size, max_size=size)) for _ in range(size)]
    rows = [row if any(row) else [int(j == (i + 1) % size) for j in range(size)] for i, row in enumerate(rows)]
    return [[Fraction(weight) / sum(row) for weight in row] for row in rows]


def assert_close(found, expected):
    assert_allclose(found, np.array(expected, float), rtol=1e-12, atol=0)


def recurrent_classes(exact, matrix):
    reach = exact.reach(matrix)
    return sorted({tuple(sorted(reach[i])) for i in range(len(matrix)) if all(i in reach[j] for j in reach[i])})


@settings(max_examples=150)
@given(rational_chains(), st.booleans())
def test_classes_and_long_run(exact, matrix, is_sparse):
    chain = MarkovChain(sparse.coo_array(np.array(matrix, float)) if is_sparse else matrix)
    classes = recurrent_classes(exact, matrix)
    laws = np.array([exact.stationary(matrix, states) for states in classes], float)
    ends = np.array([exact.hitting(matrix, set(states))[0] for states in classes], float).T
    assert list(chain.recurrent_classes) == classes
    assert_close(chain.stationary_distributions(), laws)
    assert_close(chain.absorption_probabilities(), ends)
    assert_close(chain.absorption_times(), exact.hitting(matrix, set().union(*classes))[1])
    assert_close(chain.long_run(0), ends[0] @ laws)
    assert all(map(chain.is_stationary, laws))


@settings(max_examples=100)
@given(rational_chains(), st.data())
def test_hitting(exact, matrix, data):
    targets = data.draw(st.sets(st.integers(0, len(matrix) - 1), min_size=1, max_size=2))
    chain, (chances, times) = MarkovChain(matrix), exact.hitting(matrix, targets)
    assert_close(chain.hitting_probabilities(targets), chances)
    assert_close(chain.hitting_times(targets), times)


@given(rational_chains(), st.integers(0, 9))
def test_powers(matrix, steps):
    expected = np.linalg.matrix_power(np.array(matrix, object), steps)
    assert_close(MarkovChain(matrix).power(steps), expected)
    assert_close(MarkovChain(sparse.csr_array(np.array(matrix, float))).power(steps).toarray(), expected)
    assert_close(MarkovChain(matrix).distribution(steps, 0), expected[0])


@settings(max_examples=100)
@given(rational_chains(weights=(0, 0, 0, 1, 2)))
def test_periods_and_reversibility(exact, matrix):
    chain, classes = MarkovChain(matrix), recurrent_classes(exact, matrix)
    powers = [np.linalg.matrix_power(np.array(matrix, float), steps) for steps in range(1, 27)]
    returns = [[steps for steps, power in enumerate(powers, 1) if power[states[0], states[0]]] for states in classes]
    assert chain.periods == tuple(math.gcd(*steps) for steps in returns)
    assert chain.is_regular == powers[-1].all()
    if chain.is_regular:
        assert chain.first_positive_power() == next(steps for steps, power in enumerate(powers, 1) if power.all())
    laws = [exact.stationary(matrix, states) for states in classes]
    pairs = list(permutations(range(len(matrix)), 2))
    assert chain.is_reversible == all(law[i] * matrix[i][j] == law[j] * matrix[j][i] for law in laws for i, j in pairs)


@settings(max_examples=80)
@given(rational_chains(weights=(0, 0, 1, 3, 40)), st.sampled_from([Fraction(1, 4), Fraction(1, 30)]))
def test_mixing_time(exact, matrix, epsilon):
    chain = MarkovChain(matrix)
    if chain.periods != (1,):
        assert chain.spectral_gap() == 0
        return
    limit = np.array(exact.stationary(matrix, chain.recurrent_classes[0]), object)
    steps = chain.mixing_time(float(epsilon))

    def distance(time):
        laws = np.linalg.matrix_power(np.array(matrix, object if time < 200 else float), time)
        return abs(laws - limit).sum(axis=1).max() / 2

    assert distance(steps) <= epsilon
    assert steps == 0 or distance(steps - 1) > epsilon


@given(rational_chains(), st.sampled_from([0, Fraction(1, 2), Fraction(17, 20)]), st.booleans())
def test_pagerank(exact, matrix, damping, dangles):
    size = len(matrix)
    restart, escape = [Fraction(2 * (i + 1), size * (size + 1)) for i in range(size)], [1] + [0] * (size - 1)
    surfer = [
        [damping * chance + (1 - damping) * jump for chance, jump in zip(row, restart, strict=True)]
        for row in [*matrix[:-1], escape if dangles else matrix[-1]]
    ]
    links = 3 * np.array(matrix, float)
    links[-1] *= not dangles
    found = pagerank(links, float(damping), personalisation=np.arange(1, size + 1), dangling={0: 1})
    assert_close(found, exact.stationary(surfer, range(size)))


@given(rational_chains(), st.booleans())
def test_every_arithmetic_eliminates_alike(exact, matrix, forward):
    size = len(matrix)
    leaky = np.array(matrix, object) * Fraction(9, 10)
    expected = exact.solve(np.eye(size, dtype=int) - (leaky.T if forward else leaky), range(1, size + 1))
    moves = sparse.csr_array(leaky.astype(float) * (1 - np.eye(size)))
    system = System(moves, np.full(size, 0.1), np.arange(1.0, size + 1)[:, None], forward)
    for found in (
        direct.in_floats(system),
        direct.in_floats(system, dissection.plan(moves)),
        direct.in_wide_numbers(system),
    ):
        assert_close(found.floats()[:, 0], expected)
