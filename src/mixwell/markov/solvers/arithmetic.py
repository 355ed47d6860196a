"""The compiled arithmetics of `elimination`: ordinary numbers on BLAS, and wide ones that cannot overflow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import borrowed, jitable, kernel
from mixwell.markov.matrices import Floats
from mixwell.markov.solvers.blocks import Workspace, solve_and_update, workspace
from mixwell.markov.solvers.elimination import eliminate

jitable(eliminate)

#: A wide number is held as a complex one: ``real * 2 ** (WIDE_BITS * imag)``.
WIDE_BITS = 512
_UNIT = 2.0**WIDE_BITS
_HALF_UNIT = 2.0 ** (WIDE_BITS // 2)
#: Below this many row updates, a call to BLAS costs more than it saves.
_FEW = 16


class Plain(NamedTuple):
    """Ordinary floating-point numbers."""

    space: Workspace

    def number(self, value: float) -> float:
        return value

    def plus(self, a: float, b: float) -> float:
        return a + b

    def times(self, a: float, b: float) -> float:
        return a * b

    def over(self, a: float, b: float) -> float:
        return a / b

    def finish(self, front: Floats, row: int, width: int) -> None:
        rest = front[row, row + 1 :]
        pivot = 0.0
        for column in range(width - row - 1):
            pivot += rest[column]
        front[row, row] = pivot
        for column in range(len(rest)):
            rest[column] /= -pivot

    def bypass(self, front: Floats, first: int, last: int, top: int, bottom: int) -> None:
        if (last - first) * (bottom - top) >= _FEW:
            solve_and_update(front, first, last, top, bottom, self.space)
        else:
            _bypass_by_rows(front, first, last, top, bottom, self)


class Wide(NamedTuple):
    """Numbers with the usual 53 bits of precision, and an exponent of any size."""

    zero: complex = 0j

    def number(self, value: float) -> complex:
        near = _carried(value, 0.0)
        return _carried(near.real, near.imag)

    def plus(self, a: complex, b: complex) -> complex:
        return _sum(a, b)

    def times(self, a: complex, b: complex) -> complex:
        return _carried(a.real * b.real, a.imag + b.imag)

    def over(self, a: complex, b: complex) -> complex:
        return _carried(a.real / b.real, a.imag - b.imag)

    def finish(self, front: NDArray[np.complex128], row: int, width: int) -> None:
        pivot = self.zero
        for column in range(row + 1, width):
            pivot = _sum(pivot, front[row, column])
        front[row, row] = pivot
        for column in range(row + 1, front.shape[1]):
            front[row, column] = self.over(front[row, column], complex(-pivot.real, pivot.imag))

    def bypass(self, front: NDArray[np.complex128], first: int, last: int, top: int, bottom: int) -> None:
        _bypass_by_rows(front, first, last, top, bottom, self)


def plain() -> Plain:
    """A `Plain` arithmetic with its own workspace."""
    return Plain(workspace())


@kernel
def eliminate_compiled(front: Floats, count: int, width: int, arithmetic: Plain) -> None:
    eliminate(borrowed(front), count, width, borrowed(arithmetic))


@jitable
def _bypass_by_rows(front: NDArray[Any], first: int, last: int, top: int, bottom: int, arithmetic: Any) -> None:
    for state in range(first, last):
        onward = front[state, state + 1 :]
        for row in range(top, bottom):
            if front[row, state].real != 0:
                entering = arithmetic.times(front[row, state], arithmetic.number(-1.0))
                rest = front[row, state + 1 :]
                for column in range(len(rest)):
                    rest[column] = arithmetic.plus(rest[column], arithmetic.times(entering, onward[column]))


@jitable
def _carried(mantissa: float, exponent: float) -> complex:
    if abs(mantissa) > _HALF_UNIT:
        return complex(mantissa / _UNIT, exponent + 1)
    if abs(mantissa) < 1 / _HALF_UNIT:
        return complex(mantissa * _UNIT, exponent - 1)
    return complex(mantissa, exponent)


@jitable
def _sum(a: complex, b: complex) -> complex:
    if a.real == 0 or b.real == 0:
        return b if a.real == 0 else a
    if a.imag < b.imag:
        a, b = b, a
    if a.imag - b.imag > 1:
        return a
    return _carried(a.real + (b.real if a.imag == b.imag else b.real / _UNIT), a.imag)
