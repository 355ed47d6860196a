"""Powers of the matrix, and the law after n steps.

Squaring doubles the error in a row's sum, so each square is rescaled. Nothing is subtracted, and so even the power
10**18 is accurate entry by entry.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from mixwell.arguments import whole_number
from mixwell.markov.matrices import MAX_ENTRIES, Floats, Matrix, as_dense, rescaled
from mixwell.markov.solvers.system import NEGLIGIBLE, TOLERANCE

#: Gives the long-run law and the period, which can cut a long wait short.
Settled = Callable[[], tuple[Floats, int]]

#: The most states for which dense powers are worked out.
MAX_SQUARED = 6000
_KEPT_ENTRIES = 200_000_000
_MAX_TIMES = 10_000_000
_STRIDE, _LONG_WAIT = 256, 4096
# Costs, in multiplications of a large dense product.
_CALL, _FROM_MEMORY = 200_000, 20


def checked_times(steps: int | Iterable[int]) -> tuple[int, ...]:
    """The given numbers of steps, or all from 0 to `steps`."""
    if isinstance(steps, Iterable):
        return tuple(whole_number(time, "the number of steps") for time in steps)
    if whole_number(steps, "the number of steps") > _MAX_TIMES:
        raise ValueError(f"every step can be given up to {_MAX_TIMES:,}; pass a list of the steps that you want")
    return tuple(range(int(steps) + 1))


def power(matrix: Matrix, steps: int) -> Matrix:
    """The matrix to a power, dense or sparse as it is itself."""
    size, is_sparse = matrix.shape[0], sparse.issparse(matrix)
    if steps == 0:
        return sparse.eye_array(size, format="csr") if is_sparse else np.eye(size)
    result = matrix.copy()
    for bit in f"{steps:b}"[1:]:
        result = _product(result, result)
        if bit == "1":
            result = _product(result, matrix)
    return sparse.csr_array(result) if is_sparse else result


def _product(left: Matrix, right: Matrix) -> Matrix:
    size = left.shape[0]
    if sparse.issparse(left):
        terms = int(np.diff(right.indptr)[left.indices].sum())
        if size <= MAX_SQUARED and 100 * terms > size**3:
            left, right = as_dense(left), as_dense(right)
        elif min(terms, size**2) > MAX_ENTRIES / 2:
            raise ValueError("this power has too many entries to hold; use distribution(n, start) for one start")
    return rescaled(left @ right)


class Stepper:
    """Moves laws forward in time: step by step, or by squares of the matrix where that is cheaper."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._transposed = matrix.T
        self._squares: dict[int, Floats] = {}
        self.size: int = matrix.shape[0]
        self.squaring_cost = self.size**3 + _CALL if self.size <= MAX_SQUARED else np.inf

    def step_cost(self, rows: int) -> float:
        if sparse.issparse(self._matrix):
            return float(_CALL + _FROM_MEMORY * rows * (self._matrix.nnz + self.size))
        return _CALL + (_FROM_MEMORY + rows) * self.size**2

    def step(self, laws: Floats) -> Floats:
        """`laws` has a row for each start."""
        return np.asarray((self._transposed @ laws.T).T)

    def square(self, doublings: int) -> Floats:
        """The matrix to the power ``2 ** doublings``."""
        if doublings not in self._squares:
            known = max((lower for lower in self._squares if lower < doublings), default=0)
            square = self._squares[known] = self._squares[known] if known else as_dense(self._matrix)
            for higher in range(known + 1, doublings + 1):
                square = self._squares[higher] = rescaled(square @ square)
                if len(self._squares) * self.size**2 > _KEPT_ENTRIES:
                    del self._squares[max(self._squares, key=lambda kept: abs(kept - higher))]
        return self._squares[doublings]

    def advance(self, laws: Floats, steps: int) -> Floats:
        """The laws after some more steps."""
        doublings = steps.bit_length()
        product = _CALL + (_FROM_MEMORY + len(laws)) * self.size**2
        by_squares = steps.bit_count() * product
        missing = sum(needed not in self._squares for needed in range(1, doublings))
        if self.size <= MAX_SQUARED and steps > (by_squares + missing * self.squaring_cost) / self.step_cost(len(laws)):
            for doubling in range(doublings):
                if steps >> doubling & 1:
                    laws = laws @ self.square(doubling)
        else:
            for _ in range(steps):
                laws = self.step(laws)
        return np.asarray(rescaled(laws))


def distributions(matrix: Matrix, law: Floats, times: tuple[int, ...], settled: Settled | None) -> Floats:
    """The law at each time."""
    stepper, laws, now = Stepper(matrix), np.empty((len(times), len(law))), 0
    for place in sorted(range(len(times)), key=times.__getitem__):
        steps, now = times[place] - now, times[place]
        if settled and stepper.size > MAX_SQUARED and steps > _LONG_WAIT:
            law, steps = _until_settled(stepper, law, steps, *settled())
        law = laws[place] = stepper.advance(law[None], steps)[0]
    return laws


def _until_settled(stepper: Stepper, law: Floats, steps: int, limit: Floats, period: int) -> tuple[Floats, int]:
    """Once the mean of the laws over a period is the long-run law, they only repeat. Returns the steps still due."""
    while steps > _STRIDE + period:
        laws, mean = stepper.advance(law[None], _STRIDE), np.zeros_like(law)
        for _ in range(period):
            laws = stepper.step(laws)
            mean += laws[0] / period
        law, steps = laws[0], steps - _STRIDE - period
        if np.allclose(mean, limit, rtol=TOLERANCE, atol=NEGLIGIBLE):
            return law, steps % period
    return law, steps
