"""PageRank (Page, Brin, Motwani and Winograd, 1999).

A surfer follows a link with chance `damping`, choosing by weight, and otherwise restarts at a node drawn from the
*personalisation*. At a *dangling* node, which has no links, the link is to a node drawn from the dangling law. A node's
rank is the surfer's share of time there.

Up to a factor the ranks x solve ``x = v + damping * x P``. If the residual is within e * x in every entry, the error is
within e * x times the mean length of the paths that bring rank to a node, and the damping bounds that length.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mixwell.markov.chain import MarkovChain
from mixwell.markov.convert import labelled
from mixwell.markov.matrices import Floats, Matrix, as_sparse, check_weights, rescaled, row_sums, rows_of
from mixwell.markov.solvers.direct import SMALL
from mixwell.markov.solvers.routes import spreads_fast
from mixwell.markov.states import States

_SMALLEST_RANK = 1e-290
_MAX_SWEEPS = 10_000
_STRIDE = 3
_MANY_SWEEPS = 100
_WORTH_COMPILING = 500_000_000


def pagerank(
    adjacency: Any,
    damping: float = 0.85,
    *,
    personalisation: Any = None,
    dangling: Any = None,
    tolerance: float = 1e-10,
) -> Floats:
    """The rank of each node, in node order, each within the relative `tolerance`. They sum to 1.

    ``adjacency[i, j]`` is the weight of the link from i to j; a DataFrame or a NetworkX graph will do.
    `personalisation` (even by default) and `dangling` (the personalisation by default) are weights, in node order or
    as a mapping.

    >>> pagerank([[0, 1, 1], [0, 0, 1], [1, 0, 0]]).round(3)
    array([0.388, 0.215, 0.397])
    """
    if not 0 <= damping <= 1:
        raise ValueError(f"damping is the chance of following a link, from 0 to 1, not {damping}")
    if not 1e-12 <= tolerance < 1:
        raise ValueError(f"the tolerance must be at least 1e-12 and below 1, not {tolerance}")
    matrix, nodes = labelled(adjacency, copy=False)
    check_weights(matrix, nodes.name)
    even = np.broadcast_to(1 / nodes.size, nodes.size)
    restart = even if personalisation is None else _law(nodes, personalisation, "personalisation")
    escape = restart if dangling is None else _law(nodes, dangling, "dangling")
    links = as_sparse(matrix)
    ranks = None
    # With damping near 1, sweeps are quick only on a graph that mixes fast by itself.
    if nodes.size > SMALL and (damping <= 0.98 or (damping < 1 and spreads_fast(links))):
        ranks = _by_sweeps(links, damping, restart, escape, tolerance)
    if ranks is None:
        ranks = _by_chain(links, damping, restart, escape)
    return np.asarray(ranks / ranks.sum())


def _law(nodes: States, given: Any, what: str) -> Floats:
    weights = nodes.weights(given)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError(f"the {what} weights must be numbers from 0 up, and not all 0")
    return np.asarray(weights / weights.sum())


def _by_chain(links: Matrix, damping: float, restart: Floats, escape: Floats) -> Floats:
    """The surfer's chain stays sparse if each kind of jump goes by way of a state of its own."""
    jumps = np.column_stack((np.full(len(restart), 1 - damping), damping * (row_sums(links) == 0)))
    blocks = [[damping * rescaled(links), as_sparse(jumps)], [as_sparse(np.stack((restart, escape))), None]]
    surfer = MarkovChain(sparse.block_array(blocks, format="csr"))
    return surfer.long_run(np.append(restart, [0, 0]))[:-2]


def _by_sweeps(links: Matrix, damping: float, restart: Floats, escape: Floats, tolerance: float) -> Floats | None:
    """Each sweep takes the residual into the ranks, and passes it along the links. `moved` is the ranks, scaled."""
    scales = row_sums(links)
    dead_ends = np.flatnonzero(scales == 0)
    scales[dead_ends] = 1
    if not (damping > 1e-100 and 1e-100 < scales.min() <= scales.max() < 1e100):
        return None
    np.divide(damping, scales, out=scales)
    residual, moved = restart.copy(), np.zeros(len(scales))
    before = moved.copy(), residual.copy()
    stranded, sample, is_slow = 0.0, slice(None, None, len(scales) // 1000 + 1), False
    for sweeps in range(1, _MAX_SWEEPS):
        residual = _sweep(links, scales, residual, moved, in_turn=is_slow)
        if escape is not restart:
            residual += (moved[dead_ends].sum() - stranded) * escape
        # Taking the residual's sum out along v changes only the free factor, and removes the slowest part of the error.
        if sweeps > 1:
            residual -= residual.sum() * restart
        if sweeps % _STRIDE == 0:
            is_stalling = sweeps > _STRIDE and abs(residual).sum() > 0.6**_STRIDE * abs(before[1]).sum()
            is_slow |= bool((_MANY_SWEEPS * is_stalling + sweeps) * (links.nnz + len(scales)) > _WORTH_COMPILING)
            _extrapolate(moved, residual, *before)
            before[0][:], before[1][:] = moved, residual
        stranded = moved[dead_ends].sum()
        is_near = (abs(residual[sample]) * scales[sample] <= tolerance * moved[sample]).all()
        if is_near and _error_bound(moved / scales, residual, damping) <= tolerance / 2:
            return moved / scales
    return None


def _sweep(links: Matrix, scales: Floats, residual: Floats, moved: Floats, in_turn: bool) -> Floats:
    """Taking the nodes in turn halves the number of sweeps, but loading the compiler costs half a second and 100 MB."""
    if in_turn:
        from mixwell.markov.solvers.sweeps import push

        push(rows_of(links), scales, residual, moved)
        return residual
    residual *= scales
    moved += residual
    return np.asarray(links.T @ residual)


def _extrapolate(moved: Floats, residual: Floats, earlier_moved: Floats, earlier_residual: Floats) -> None:
    """Carry on along the last few sweeps' change, as far as makes the residual least, if that clearly helps."""
    change = np.subtract(residual, earlier_residual, out=earlier_residual)
    further = -np.einsum("i,i", change, residual) / max(np.einsum("i,i", change, change), _SMALLEST_RANK)
    change *= further
    change += residual
    if 0 < further < 100 and abs(change).sum() < 0.8 * abs(residual).sum():
        residual[:] = change
        earlier_moved -= moved
        moved -= further * earlier_moved


def _error_bound(ranks: Floats, residual: Floats, damping: float) -> float:
    """Overwrites `ranks`. Beyond `length` links, all paths together bring a node less than its own rank."""
    total, is_reached = ranks.sum(), (ranks != 0) | (residual != 0)
    np.maximum(ranks, _SMALLEST_RANK, out=ranks)
    length = np.log(ranks.min(where=is_reached, initial=total) / total * (1 - damping)) / np.log(damping)
    shares = np.divide(residual, ranks, out=ranks)
    return float(max(shares.max(), -shares.min()) * (length + 2))
