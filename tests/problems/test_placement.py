import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwell import anneal
from mixwell.engine import check, transition_matrix
from mixwell.problems import Placement

pytestmark = pytest.mark.filterwarnings("error")


def all_costs(flows, distances, pins):
    states = np.array(list(itertools.permutations(range(len(distances)), len(flows))))
    states = states[(states[:, list(pins)] == list(pins.values())).all(axis=1)]
    return states, (flows * distances[states[:, :, None], states[:, None, :]]).sum(axis=(1, 2))


@given(
    parts=st.sampled_from([1, 2, 5, 20]),
    spare=st.integers(0, 3),
    pinned=st.integers(0, 2),
    density=st.sampled_from([0.03, 1]),
    symmetric=st.tuples(st.booleans(), st.booleans()),
    seed=st.integers(0, 99),
)
def test_every_layout_gives_true_changes(parts, spare, pinned, density, symmetric, seed):
    rng = np.random.default_rng(seed)
    matrices = (
        rng.normal(size=(parts, parts)) * (rng.random((parts, parts)) < density),
        rng.random((parts + spare,) * 2),
    )
    flows, distances = (matrix + matrix.T * flag for matrix, flag in zip(matrices, symmetric, strict=True))
    pins = dict(zip(rng.permutation(parts)[:pinned], rng.permutation(parts + spare), strict=False))
    assert check(Placement(flows, distances, pins), 150, sampling=False, rng=seed).changes == 150


def test_the_exact_chain_covers_every_placement_with_the_right_law():
    rng = np.random.default_rng(0)
    flows, distances, pins = rng.random((4, 4)), rng.random((5, 5)), {1: 3}
    states, costs = all_costs(flows, distances, pins)
    chain = transition_matrix(Placement(flows, distances, pins))
    assert list(chain.states) == list(map(tuple, states.tolist()))
    assert chain.stationary() == pytest.approx(np.exp(-costs) / np.exp(-costs).sum(), rel=1e-10)


@pytest.mark.parametrize("orders", [0, 4, 12])
def test_the_optimum_is_found_when_costs_span_many_orders_of_magnitude(orders):
    rng = np.random.default_rng(orders)
    flows, distances, pins = rng.random((8, 8)) * 10 ** rng.uniform(0, orders, (8, 8)), rng.random((9, 9)), {0: 4}
    states, costs = all_costs(flows, distances, pins)
    result = anneal(Placement(flows, distances, pins), rng=0)
    assert result.best_state.tolist() == states[costs.argmin()].tolist()
    assert result.best_score == pytest.approx(-costs.min())


def test_a_sparse_chain_of_parts_is_laid_out_with_the_shortest_wires():
    points = np.array(list(np.ndindex(5, 6)))
    problem = Placement(np.eye(25, k=1), abs(points[:, None] - points).sum(axis=2))
    assert anneal(problem, steps=2 * 10**6, rng=0).best_score == -24


def test_there_may_be_nothing_to_choose():
    assert anneal(Placement([[2]], [[3]]), steps=500).best_score == -6
    assert anneal(Placement(np.ones((2, 2)), np.ones((3, 3)), {0: 2, 1: 0}), steps=500).best_state.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((np.ones((3, 3)), np.ones((2, 2))), "do not fit"),
        (([[np.inf]], [[1]]), "finite"),
        (([], []), "square"),
        ((np.broadcast_to(1, (10**5, 10**5)), [[1]]), "limit of 5,000"),
        ((np.eye(2), np.eye(2), {0: 2}), "cannot pin slot 2"),
        ((np.eye(2), np.eye(2), {0: 1, 1: 1}), "same slot"),
    ],
)
def test_bad_input_is_named(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        Placement(*arguments)
