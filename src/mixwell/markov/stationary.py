"""Stationary laws: ``law @ P == law``.

An irreducible chain has exactly one. It is proportional to the mean time spent in each state between two visits to
any chosen *root* (Norris, Markov Chains, 1997, theorem 1.7.5).
"""

import numpy as np

from mixwell.markov.balance import balancing_weights
from mixwell.markov.matrices import Floats, Matrix, as_dense, block, rescaled, without_diagonal
from mixwell.markov.solvers import direct, routes
from mixwell.markov.solvers.system import Scaled, System
from mixwell.markov.structure import Classes

#: Balance this close is within the rounding of the chances themselves.
_EXACTLY_BALANCED = 2e-14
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
    for states in classes.members(classes.is_recurrent & (classes.sizes > 1)):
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
        moves, lambda: _excursions(moves, _likely_state(moves)), lambda: _by_sweeps(moves)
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


def _excursions(moves: Matrix, root: int) -> System:
    """The chain starts with a move from the root, and exits when it next leaves the root."""
    given = as_dense(moves[[root]]).T
    exits = np.zeros(len(given))
    exits[root] = given.sum()
    moves = moves.copy()
    moves.data[moves.indptr[root] : moves.indptr[root + 1]] = 0
    moves.eliminate_zeros()
    return System(moves, exits, given, forward=True)


def _likely_state(moves: Matrix) -> int:
    """Where a walk ends up. Beside an unlikely root, other weights could overflow."""
    from mixwell.markov.simulation import Sampler

    steps = min(moves.shape[0], _SCOUTING_STEPS)
    return int(Sampler(rescaled(moves)).paths(steps, 1, np.ones(moves.shape[0]), rng=0)[0, -1])


def _by_sweeps(moves: Matrix) -> Scaled | None:
    from mixwell.markov.solvers.sweeps import settle

    weights = settle(moves, irreducible_law)
    return None if weights is None else Scaled(weights)
