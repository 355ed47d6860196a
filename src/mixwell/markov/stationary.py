"""Stationary laws: ``law @ P == law``.

An irreducible chain has exactly one. It is proportional to the mean time spent in each state between two visits to
any chosen *root* (Norris, Markov Chains, 1997, theorem 1.7.5).
"""

import numpy as np

from mixwell.markov.balance import balancing_weights
from mixwell.markov.matrices import (
    Floats,
    Indices,
    Matrix,
    as_dense,
    as_sparse,
    block,
    rescaled,
    row_sums,
    without_diagonal,
)
from mixwell.markov.solvers import direct, routes
from mixwell.markov.solvers.system import Scaled, System
from mixwell.markov.structure import Classes

#: Balance this close is within the rounding of the chances themselves.
_EXACTLY_BALANCED = 2e-14
#: With more classes than this, the small ones are solved together.
_MANY_CLASSES = 300
_SCOUTING_STEPS = 200_000


def birth_death_law(matrix: Matrix) -> Floats | None:
    """A shortcut that needs no classes: a large chain that is a line is irreducible, and has a product formula."""
    if routes.is_one_front(matrix) or matrix.nnz > 3 * matrix.shape[0]:
        return None
    from mixwell.markov.solvers.birth_death import line_law

    return line_law(matrix)


def class_laws(matrix: Matrix, classes: Classes) -> Floats:
    """The stationary laws of all the recurrent classes, added together."""
    if len(classes.is_recurrent) == 1:
        return irreducible_law(matrix)
    laws = classes.recurrent_states.astype(float)
    singly = classes.is_recurrent & (classes.sizes > 1)
    small = singly & (classes.sizes <= direct.SMALL)
    if small.sum() > _MANY_CLASSES:
        together, singly = np.flatnonzero(small[classes.of_state]), singly & ~small
        laws[together] = _laws_side_by_side(as_sparse(block(matrix, together, together)), classes.of_state[together])
    for states in classes.members(singly):
        laws[states] = irreducible_law(block(matrix, states, states))
    return laws


def irreducible_law(matrix: Matrix) -> Floats:
    """The stationary law. The diagonal is ignored, so rates of any scale serve as well as chances."""
    if matrix.shape[0] == 1:
        return np.ones(1)
    if routes.is_one_front(matrix):
        return _dense_weights(as_dense(matrix)).law()
    moves = without_diagonal(matrix)
    found = balancing_weights(moves, _EXACTLY_BALANCED) or routes.by_best_route(
        moves, lambda: _excursions(moves, np.array([_likely_state(moves)])), lambda: _by_sweeps(moves)
    )
    return found.law()


def _dense_weights(matrix: Floats) -> Scaled:
    """The root is state 0, so that the other states are a view of the matrix and need no copy."""
    system = System(matrix[1:, 1:], matrix[1:, 0], matrix[:1, 1:].T, forward=True)
    others = direct.in_floats(system)
    if others is None and (weights := balancing_weights(matrix, _EXACTLY_BALANCED)):
        return weights
    mantissas, exponents = others or direct.in_wide_numbers(system)
    return Scaled(np.append(1, mantissas), np.append(0, np.broadcast_to(exponents, mantissas.shape)))


def _laws_side_by_side(matrix: Matrix, of_state: Indices) -> Floats:
    """Many classes make one system, with a root in each."""
    roots = np.unique(of_state, return_index=True)[1]
    mantissas, exponents = routes.solve(_excursions(without_diagonal(matrix), roots))
    mantissas, shifts = np.frexp(mantissas[:, 0])
    exponents, highest = shifts + np.ravel(exponents), np.zeros(of_state.max() + 1, int)
    np.maximum.at(highest, of_state, exponents)
    weights = Scaled(mantissas, exponents - highest[of_state]).floats()
    return np.asarray(weights / np.bincount(of_state, weights)[of_state])


def _excursions(moves: Matrix, roots: Indices) -> System:
    """The chain starts with a move from a root, and exits when it next leaves that root."""
    is_root = np.zeros(moves.shape[0])
    is_root[roots] = 1
    others = moves.copy()
    others.data[np.repeat(is_root > 0, np.diff(moves.indptr))] = 0
    others.eliminate_zeros()
    return System(others, is_root * row_sums(moves), (is_root @ moves)[:, None], forward=True)


def _likely_state(moves: Matrix) -> int:
    """Where a walk ends up. Beside an unlikely root, other weights could overflow."""
    from mixwell.markov.simulation import Sampler

    steps = min(moves.shape[0], _SCOUTING_STEPS)
    return int(Sampler(rescaled(moves)).paths(steps, 1, np.ones(moves.shape[0]), rng=0)[0, -1])


def _by_sweeps(moves: Matrix) -> Scaled | None:
    from mixwell.markov.solvers.sweeps import settle

    weights = settle(moves, irreducible_law)
    return None if weights is None else Scaled(weights)
