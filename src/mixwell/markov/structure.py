"""What the pattern of possible moves decides.

States that lead to each other form a *class*. A class that is never left is *recurrent*, and the others *transient*.
The *period* of a class is the greatest common divisor of the lengths of its cycles. See Norris, Markov Chains (1997),
sections 1.2 and 1.8.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from mixwell.markov.graphs import fewest_steps, reachable
from mixwell.markov.matrices import Indices, Mask, Matrix, as_dense, as_sparse, row_indices


@dataclass(frozen=True)
class Classes:
    """Classes are numbered in the order of their first states."""

    of_state: Indices
    is_recurrent: Mask

    @property
    def recurrent_states(self) -> Mask:
        return self.is_recurrent[self.of_state]

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.of_state)

    def members(self, chosen: Mask) -> list[Indices]:
        """The states of each chosen class."""
        states = np.flatnonzero(chosen[self.of_state])
        states = states[np.argsort(self.of_state[states], kind="stable")]
        return [*np.split(states, np.cumsum(self.sizes[chosen]))[:-1]]


def find_classes(matrix: Matrix) -> Classes:
    size = matrix.shape[0]
    irreducible = Classes(np.zeros(size, int), np.ones(1, bool))
    if not sparse.issparse(matrix):
        first = np.arange(size) == 0
        if reachable(matrix, first).all() and reachable(matrix.T, first).all():
            return irreducible
    graph = as_sparse(matrix)
    count, labels = csgraph.connected_components(graph, connection="strong")
    if count == 1:
        return irreducible
    firsts = np.unique(labels, return_index=True)[1]
    of_state = np.argsort(np.argsort(firsts))[labels]
    sources = of_state[row_indices(graph)]
    is_recurrent = np.ones(count, bool)
    is_recurrent[sources[sources != of_state[graph.indices]]] = False
    return Classes(of_state, is_recurrent)


def find_periods(matrix: Matrix, classes: Classes) -> Indices:
    """The period of each recurrent class."""
    periods = np.zeros(len(classes.is_recurrent), int)
    periods[classes.of_state[matrix.diagonal() > 0]] = 1
    open_question = classes.is_recurrent & (periods == 0)
    if open_question.any():
        graph = as_sparse(matrix)
        roots = np.zeros(len(classes.of_state), bool)
        roots[np.unique(classes.of_state, return_index=True)[1][open_question]] = True
        depths = fewest_steps(graph, roots)
        sources = row_indices(graph)
        inside = np.isfinite(depths)[sources]
        sources, targets = sources[inside], graph.indices[inside]
        np.gcd.at(periods, classes.of_state[sources], (depths[sources] + 1 - depths[targets]).astype(int))
    return periods[classes.is_recurrent]


def first_positive_power(matrix: Matrix) -> int:
    """The least power of a regular chain's matrix that has no zero."""
    squares = [(as_dense(matrix) > 0).astype(np.float32)]
    while not squares[-1].all():
        squares.append(np.sign(squares[-1] @ squares[-1]))
    steps, pattern = 0, np.eye(len(squares[0]), dtype=np.float32)
    for doublings in reversed(range(len(squares) - 1)):
        further = np.sign(pattern @ squares[doublings])
        if not further.all():
            steps, pattern = steps + 2**doublings, further
    return steps + 1
