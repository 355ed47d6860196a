"""Searches of the graph of possible moves."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from mixwell.markov.matrices import Floats, Indices, Mask, Matrix, as_sparse


def reachable(matrix: Matrix, sources: Mask) -> Mask:
    """The states that `sources` lead to, themselves included."""
    if not sparse.issparse(matrix):
        seen, level = sources.copy(), sources
        while level.any() and not seen.all():
            level = matrix[level].any(axis=0) & ~seen
            seen |= level
        return seen
    return search_tree(matrix, sources) >= 0


def search_tree(matrix: Matrix, sources: Mask) -> Indices:
    """Each state's parent in a breadth-first search: the number of states for a source, and negative if unreached."""
    graph, size = matrix.tocsr(), len(sources)
    # One more state, which leads to all the sources, starts the search.
    columns = np.concatenate((graph.indices, np.flatnonzero(sources)), dtype=np.int32)
    starts = np.concatenate((graph.indptr, [len(columns)]), dtype=np.int32)
    widened = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(size + 1, size + 1))
    return np.asarray(csgraph.breadth_first_order(widened, size)[1][:size])


def fewest_steps(matrix: Matrix, sources: Mask) -> Floats:
    """To each state from the nearest of `sources`; infinite if there is no way."""
    graph = as_sparse(matrix)
    graph = sparse.csr_array((graph.data, graph.indices.astype(np.int32), graph.indptr.astype(np.int32)), graph.shape)
    return np.asarray(csgraph.dijkstra(graph, indices=np.flatnonzero(sources), unweighted=True, min_only=True))
