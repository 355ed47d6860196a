"""Where a chain gets to, and how soon.

A target is *hit* at the first step n >= 0 at which the chain is there. The mean time is infinite from any state that
may miss the targets. Which chances are exactly 0 or 1 is decided by the graph, and the rest by a linear system. See
Norris, Markov Chains (1997), section 1.3.
"""

import numpy as np
from scipy import sparse

from mixwell.markov.graphs import reachable
from mixwell.markov.matrices import (
    AccuracyError,
    Floats,
    Mask,
    Matrix,
    as_dense,
    as_sparse,
    block,
    check_room,
    without_diagonal,
)
from mixwell.markov.solvers.routes import solve
from mixwell.markov.solvers.system import System
from mixwell.markov.structure import Classes


def hitting_probabilities(matrix: Matrix, targets: Mask) -> Floats:
    possible, certain = _prospects(matrix, targets)
    chances, unsure = certain.astype(float), possible & ~certain
    chances[unsure] = np.minimum(_totals(matrix, unsure, (matrix @ chances)[unsure, None])[:, 0], 1)
    return chances


def hitting_times(matrix: Matrix, targets: Mask) -> Floats:
    on_the_way = _prospects(matrix, targets)[1] & ~targets
    times = np.where(targets, 0, np.inf)
    times[on_the_way] = in_range(_totals(matrix, on_the_way, np.ones((on_the_way.sum(), 1)))[:, 0])
    return times


def absorption_probabilities(matrix: Matrix, classes: Classes) -> Floats:
    """The chance, from each state, of ending in each recurrent class."""
    recurrent, count = classes.recurrent_states, int(classes.is_recurrent.sum())
    check_room(len(recurrent), count, "a table of absorption", "use long_run(start) for one start")
    columns = (np.cumsum(classes.is_recurrent) - 1)[classes.of_state[recurrent]]
    ends = sparse.csr_array((np.ones(len(columns)), (np.flatnonzero(recurrent), columns)), (len(recurrent), count))
    chances = as_dense(ends)
    chances[~recurrent] = 1 if count == 1 else _totals(matrix, ~recurrent, as_dense(matrix @ ends)[~recurrent])
    return np.minimum(chances, 1)


def class_chances(matrix: Matrix, classes: Classes, start: Floats) -> Floats:
    """The chance of ending in each class, from one law."""
    recurrent = classes.recurrent_states
    if classes.is_recurrent.sum() == 1:
        return classes.is_recurrent.astype(float)
    arrivals = start
    if start[~recurrent].any():
        # If the chain exits one step after it reaches a recurrent state, the time that it spends there is that chance.
        moves = as_sparse(sparse.diags_array(1.0 * ~recurrent) @ without_diagonal(as_sparse(matrix)))
        moves.eliminate_zeros()
        arrivals = solve(System(moves, recurrent.astype(float), start[:, None], forward=True)).floats()[:, 0]
    chances = np.bincount(classes.of_state[recurrent], arrivals[recurrent], len(classes.is_recurrent))
    return np.asarray(chances / chances.sum())


def in_range(times: Floats) -> Floats:
    """Times that are known to be finite."""
    if np.isinf(times).any():
        raise AccuracyError("some of these mean times are finite, but past the floating-point range of 1.8e308 steps")
    return times


def _prospects(matrix: Matrix, targets: Mask) -> tuple[Mask, Mask]:
    """The states that can hit the targets, and those that must."""
    backward = matrix.T.tocsr() if sparse.issparse(matrix) else matrix.T
    possible = reachable(backward, targets)
    if possible.all():
        return possible, possible
    if sparse.issparse(matrix):
        backward = as_sparse(backward @ sparse.diags_array(1.0 * ~targets))
        backward.eliminate_zeros()
    else:
        backward = backward * ~targets
    return possible, ~reachable(backward, ~possible)


def _totals(matrix: Matrix, inside: Mask, rewards: Floats) -> Floats:
    """The mean total reward before the chain leaves the states `inside`, from each of them."""
    states = np.flatnonzero(inside)
    if not len(states):
        return rewards
    moves = without_diagonal(block(matrix, states, states))
    return solve(System(moves, (matrix @ (1.0 * ~inside))[states], rewards, forward=False)).floats()
