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
from mixwell.markov.matrices import Floats, Matrix, as_sparse, check_weights, rescaled, rows_of
from mixwell.markov.solvers.direct import SMALL
from mixwell.markov.solvers.routes import spreads_fast
from mixwell.markov.states import States

_SMALLEST_RANK = 1e-290
_MAX_SWEEPS = 10_000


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
    totals = check_weights(matrix, nodes.name)
    restart = _law(nodes, np.ones(nodes.size) if personalisation is None else personalisation, "personalisation")
    escape = restart if dangling is None else _law(nodes, dangling, "dangling")
    links = as_sparse(matrix)
    ranks = None
    # With damping near 1, sweeps are quick only on a graph that mixes fast by itself.
    if nodes.size > SMALL and (damping <= 0.98 or (damping < 1 and spreads_fast(links))):
        ranks = _by_sweeps(links, totals, damping, restart, escape, tolerance)
    if ranks is None:
        ranks = _by_chain(links, totals, damping, restart, escape)
    return np.asarray(ranks / ranks.sum())


def _law(nodes: States, given: Any, what: str) -> Floats:
    weights = nodes.weights(given)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError(f"the {what} weights must be numbers from 0 up, and not all 0")
    return np.asarray(weights / weights.sum())


def _by_chain(links: Matrix, totals: Floats, damping: float, restart: Floats, escape: Floats) -> Floats:
    """The surfer's chain stays sparse if each kind of jump goes by way of a state of its own."""
    jumps = np.column_stack((np.full(len(totals), 1 - damping), damping * (totals == 0)))
    blocks = [[damping * rescaled(links), as_sparse(jumps)], [as_sparse(np.stack((restart, escape))), None]]
    surfer = MarkovChain(sparse.block_array(blocks, format="csr"))
    return surfer.long_run(np.append(restart, [0, 0]))[:-2]


def _by_sweeps(
    links: Matrix, totals: Floats, damping: float, restart: Floats, escape: Floats, tolerance: float
) -> Floats | None:
    from mixwell.markov.solvers.sweeps import push

    dead_ends = np.flatnonzero(totals == 0)
    with np.errstate(over="ignore"):
        scales = damping / np.where(totals > 0, totals, 1)
    if damping == 0 or not 1e-100 < scales.min() <= scales.max() < 1e100:
        return None
    rows, residual, moved = rows_of(links), restart.copy(), np.zeros(len(totals))
    stranded, sample = 0.0, slice(None, None, len(totals) // 1000 + 1)
    for sweeps in range(1, _MAX_SWEEPS):
        push(rows, scales, residual, moved)
        earlier, stranded = stranded, moved[dead_ends].sum()
        # Taking the residual's sum out along v changes only the free factor, and removes the slowest part of the error.
        if escape is not restart:
            residual += (stranded - earlier) * escape
        if sweeps > 1:
            residual -= residual.sum() * restart
        if (abs(residual[sample]) * scales[sample] <= tolerance * moved[sample]).all():
            ranks = moved / scales
            if _error_bound(ranks, residual, damping) <= tolerance / 2:
                return ranks
    return None


def _error_bound(ranks: Floats, residual: Floats, damping: float) -> float:
    """Beyond `length` links, all paths together bring a node less than its own rank."""
    sizes = np.maximum(ranks, _SMALLEST_RANK)
    smallest = sizes[(ranks != 0) | (residual != 0)].min() / ranks.sum()
    length = np.log(smallest * (1 - damping)) / np.log(damping)
    return float((abs(residual) / sizes).max() * (length + 2))
