"""Detailed balance: ``w[i] * P[i, j] == w[j] * P[j, i]`` for every pair of states.

A spanning tree of the moves leaves only one candidate for w, and the other moves then test it (Kolmogorov's criterion;
Kelly, Reversibility and Stochastic Networks, 1979, section 1.5). The test is relative, so rare moves count in full.
"""

import numpy as np
from scipy.sparse import csgraph

from mixwell.markov.graphs import search_tree
from mixwell.markov.matrices import Floats, Indices, Matrix, as_sparse, row_indices, without_diagonal
from mixwell.markov.solvers.system import Scaled


def balancing_weights(matrix: Matrix, tolerance: float) -> Scaled | None:
    """The weights that put a chain in detailed balance, if it has them. Each class's first state has weight 1."""
    size = matrix.shape[0]
    if not _may_be_symmetric(matrix):
        return None
    moves = without_diagonal(as_sparse(matrix))
    moves = moves if moves.has_sorted_indices else moves.sorted_indices()
    returns = moves.T.tocsr()
    if not (np.array_equal(moves.indptr, returns.indptr) and np.array_equal(moves.indices, returns.indices)):
        return None
    sources, targets = row_indices(moves), moves.indices
    (out, out_exponents), (back, back_exponents) = np.frexp(moves.data), np.frexp(returns.data)
    ancestors = _spanning_forest(moves)
    # Each state's weight over its ancestor's, with the ancestors twice as far up in each round. Equal ratios round
    # alike, and their errors would add up along a long branch, so the products take what extra precision there is.
    in_tree = targets == ancestors[sources]
    mantissas, exponents = np.ones(size, np.longdouble), np.zeros(size, int)
    mantissas[sources[in_tree]] = back[in_tree].astype(np.longdouble) / out[in_tree]
    exponents[sources[in_tree]] = back_exponents[in_tree] - out_exponents[in_tree]
    while (ancestors != ancestors[ancestors]).any():
        mantissas, carried = np.frexp(mantissas * mantissas[ancestors])
        exponents, ancestors = exponents + exponents[ancestors] + carried, ancestors[ancestors]
    weights = mantissas.astype(float)
    ratios = Scaled(
        weights[sources] * out / (weights[targets] * back),
        exponents[sources] + out_exponents - exponents[targets] - back_exponents,
    )
    return Scaled(weights, exponents) if (abs(ratios.floats() - 1) <= tolerance).all() else None


def is_balanced(matrix: Matrix, law: Floats, tolerance: float) -> bool:
    """Whether each flow under `law` equals the flow back."""
    flows = as_sparse(matrix).multiply(law[:, None]).tocsr()
    return bool((abs(flows - flows.T) - tolerance * (flows + flows.T)).max() <= np.finfo(float).tiny)


def _spanning_forest(moves: Matrix) -> Indices:
    """Each state's parent. A root is its own."""
    order, parents = csgraph.breadth_first_order(moves, 0)
    if len(order) < len(parents):
        is_root = np.zeros(len(parents), bool)
        is_root[np.unique(csgraph.connected_components(moves)[1], return_index=True)[1]] = True
        parents = search_tree(moves, is_root)
    return np.where((parents < 0) | (parents == len(parents)), np.arange(len(parents)), parents)


def _may_be_symmetric(matrix: Matrix) -> bool:
    """A look at a few rows, which spares most chains a transposition."""
    rows = np.arange(0, matrix.shape[0], matrix.shape[0] // 8 + 1)
    places, targets = matrix[rows].nonzero()
    return bool(not len(targets) or np.all(matrix[targets, rows[places]]))
