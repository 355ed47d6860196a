"""The one elimination, which never subtracts (Grassmann, Taksar and Heyman, Operations Research 33, 1985).

To eliminate state k is to watch the chain only while it is elsewhere: the chance of going from i to j gains
``P[i, k] * P[k, j] / pivot``, where the pivot is the chance of leaving k. Taking the pivot as the sum of k's moves, not
as one minus its diagonal, leaves only sums, products and quotients of positive numbers, so the smallest entry of an
answer is as accurate as the largest.

A *front* is a dense matrix of moves. Its first `width` columns are states, the last of which stands for the outside;
any further column carries a reward along. An *arithmetic* does the work: NumPy's here, and two compiled ones in
`arithmetic`. A finished row holds its pivot on the diagonal and, to the right, minus its chances given that it moves:
with that sign, the subtractions of BLAS are additions.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas


class Arithmetic(Protocol):
    def finish(self, front: NDArray[Any], row: int, width: int) -> None:
        """Store the row's pivot, and divide its remaining moves by minus that."""

    def bypass(self, front: NDArray[Any], first: int, last: int, top: int, bottom: int) -> None:
        """Reroute the moves that rows `top:bottom` make to the finished states `first:last`."""


def eliminate(front: NDArray[Any], count: int, width: int, arithmetic: Arithmetic) -> None:
    """Eliminate the first `count` states of a front, in place. The diagonal is never read."""
    for done in range(1, count + 1):
        arithmetic.finish(front, done - 1, width)
        # Recursive halving, unrolled: nearly all the work falls in large matrix products.
        span = done & -done
        if done < count:
            arithmetic.bypass(front, done - span, done, done, min(done + span, count))
    arithmetic.bypass(front, 0, count, count, front.shape[0])


class Interpreted:
    """The arithmetic for small chains, which should not wait for a compiler."""

    def finish(self, front: NDArray[Any], row: int, width: int) -> None:
        front[row, row] = pivot = np.add.reduce(front[row, row + 1 : width])
        front[row, row + 1 :] /= -pivot

    def bypass(self, front: NDArray[Any], first: int, last: int, top: int, bottom: int) -> None:
        if bottom == top:
            return
        entering = front[top:bottom, first:last]
        if last - first > 1:
            entering[:] = blas.dtrsm(1, front[first:last, first:last].T, entering.T, lower=1, diag=1).T
        # Not `@`: NumPy has a BLAS of its own, and the two would fight over the cores at every turn.
        front[top:bottom, last:] -= blas.dgemm(1, front[first:last, last:].T, entering.T).T
