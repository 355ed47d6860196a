from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats

from mixwell import MarkovChain

MATRIX = np.array([[0.05, 0.7, 0.25, 0], [0.4, 0.1, 0.2, 0.3], [0, 0, 0, 1], [0.98, 0.01, 0, 0.01]])


def p_value(path, matrix):
    counts = np.zeros_like(matrix)
    np.add.at(counts, (path[:-1], path[1:]), 1)
    possible, expected = matrix > 0, counts.sum(axis=1)[:, None] * matrix
    assert not counts[~possible].any()
    return stats.chisquare(counts[possible], expected[possible], ddof=len(matrix) - 1).pvalue


def test_paths_follow_the_chain_and_a_slightly_wrong_one_is_caught():
    wrong = MATRIX.copy()
    wrong[1, :2] = [0.39, 0.11]
    assert p_value(MarkovChain(MATRIX).simulate(400_000, rng=0), MATRIX) > 0.001
    assert p_value(MarkovChain(wrong).simulate(400_000, rng=0), MATRIX) < 1e-9


def test_a_state_with_far_more_moves_than_the_others():
    star = np.zeros((200, 200))
    star[0], star[1:, 0] = np.arange(200) / 19_900, 1
    assert p_value(MarkovChain(star).simulate(400_000, rng=0), star) > 0.001


def test_many_paths_have_the_law_of_each_step():
    chain, start = MarkovChain(MATRIX), {0: 0.3, 3: 0.7}
    paths = chain.simulate(4, start, paths=40_000, rng=1)
    for states, law in zip(paths.T, chain.distributions(3, start), strict=True):
        assert stats.chisquare(np.bincount(states)[law > 0], 40_000 * law[law > 0]).pvalue > 0.001


def test_a_seed_decides_the_path():
    dense, thin = MarkovChain(MATRIX, "abcd"), MarkovChain(sparse.csr_array(MATRIX), "abcd")
    path = dense.simulate(50, rng=3).tolist()
    assert path == thin.simulate(50, rng=3).tolist() == dense.simulate(50, paths=4, rng=3)[0].tolist()
    assert path != dense.simulate(50, rng=4).tolist()
    assert dense.simulate(2, "c").tolist() == ["c", "d"]


def test_wilson_intervals():
    chain = MarkovChain.fit([list("aaaaaaaaaabba")])
    intervals = chain.confidence_intervals()
    assert chain.matrix[0, 0] == 0.9
    assert_allclose((intervals.lower[0, 0], intervals.upper[0, 0]), (0.5958, 0.9821), atol=5e-5)


@given(
    st.lists(st.lists(st.integers(0, 5), max_size=9), min_size=1, max_size=4).filter(any),
    st.sampled_from(
        [
            list,
            np.array,
            lambda states: np.array(states, np.uint8),
            lambda states: (np.array(states, int) * 50 - 125).astype(np.int8),
            lambda states: np.array(states, int) * 10**12,
            lambda states: np.array(states, "U1"),
            lambda states: [(state, "x") for state in states],
        ]
    ),
)
def test_counts_in_any_form(sequences, form):
    sequences = [form(sequence) for sequence in sequences if sequence]
    chain = MarkovChain.fit(sequences)
    expected = Counter(pair for sequence in sequences for pair in pairwise(sequence))
    assert list(chain.states) == sorted(set().union(*sequences))
    assert chain.counts.tolist() == [[expected[a, b] for b in chain.states] for a in chain.states]


def test_strings_as_sequences_and_as_states():
    assert MarkovChain.fit(["aab", "ba"]).counts.tolist() == MarkovChain.fit("aaba").counts.tolist() == [[1, 1], [1, 0]]
    assert MarkovChain.fit(["sun", "rain", "sun"]).states == ("rain", "sun")


def test_many_states_are_counted_sparsely():
    chain = MarkovChain.fit([np.arange(30_000) % 10_000, np.arange(3)])
    assert sparse.issparse(chain.counts)
    assert (chain.counts[0, 1], chain.counts[9999, 0], chain.counts.sum()) == (4, 2, 30_001)


def test_a_state_that_was_never_left():
    chain = MarkovChain.fit([[0, 0, 1, 0, 2]])
    assert chain.never_left == (2,)
    assert np.isnan(chain.matrix[2]).all()
    for question in (
        chain.stationary,
        lambda: chain.is_irreducible,
        lambda: chain.power(2),
        lambda: chain.distribution(2, 0),
        lambda: chain.hitting_times([1]),
        lambda: chain.simulate(200, 0, rng=0),
    ):
        with pytest.raises(ValueError, match="state 2 has no observed exit"):
            question()
    assert_allclose(chain.distribution(2, 1), [1 / 3] * 3)
    assert_allclose(chain.hitting_times([2]), [4, 5, 0])
    assert chain.absorbing().stationary().tolist() == [0, 0, 1]
    assert_allclose(chain.smoothed(1).matrix, [[1 / 3] * 3, [0.5, 0.25, 0.25], [1 / 3] * 3])


def test_given_states_keep_their_order():
    chain = MarkovChain.fit(["a", "b", "a"], states=["c", "b", "a"], never_left="absorbing")
    assert chain.matrix.tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("sequences", "message"),
    [([], "nothing to fit"), ([[]], "nothing to fit"), ([[1, None, 2]], "missing"), ([[1.0, np.nan]], "missing")],
)
def test_bad_sequences(sequences, message):
    with pytest.raises(ValueError, match=message):
        MarkovChain.fit(sequences)
