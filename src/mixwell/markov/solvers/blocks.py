"""SciPy's BLAS on blocks of one matrix, from compiled code. `numpy.dot` there would copy each block."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from mixwell.compiled import inlined, jitable
from mixwell.markov.matrices import Floats

_LEFT, _LOWER, _AS_IS, _UNIT = b"LLNU"
_TRIANGLE = 16


class Workspace(NamedTuple):
    """BLAS takes all its arguments by reference."""

    integers: NDArray[np.int32]
    factors: Floats

    def refer(self, place: int, value: int) -> np.intp:
        self.integers[place] = value
        return np.intp(self.integers.ctypes.data) + 4 * place


def workspace() -> Workspace:
    return Workspace(np.zeros(8, np.int32), np.array([[1.0, -1.0]]))


def _routine(name: str, arguments: int) -> Any:
    # Linked by name, since an address would not outlive the process, and cached code must.
    binding.add_symbol(f"mixwell_{name}", get_cython_function_address("scipy.linalg.cython_blas", name))
    return types.ExternalFunction(f"mixwell_{name}", types.void(*[types.intp] * arguments))


_dtrsm = _routine("dtrsm", 11)
_dgemm = _routine("dgemm", 13)


@jitable
def solve_and_update(front: Floats, first: int, last: int, top: int, bottom: int, space: Workspace) -> None:
    """`Arithmetic.bypass`. BLAS goes by columns, so it sees each block transposed."""
    # BLAS multiplies much faster than it solves, so it is given only small triangles.
    for low in range(first, last, _TRIANGLE):
        high = min(low + _TRIANGLE, last)
        _solve(front, low, high, top, bottom, space)
        done = high - first
        span = done & -done
        if high < last:
            _update(front, high - span, high, top, bottom, min(high + span, last), space)
    _update(front, first, last, top, bottom, front.shape[1], space)


@jitable
def _solve(front: Floats, first: int, last: int, top: int, bottom: int, space: Workspace) -> None:
    left, lower, as_is, unit = (
        space.refer(0, _LEFT),
        space.refer(1, _LOWER),
        space.refer(2, _AS_IS),
        space.refer(3, _UNIT),
    )
    states, rows, lead = space.refer(4, last - first), space.refer(5, bottom - top), space.refer(6, front.shape[1])
    among, entering = _address(front, first, first), _address(front, top, first)
    _dtrsm(left, lower, as_is, unit, states, rows, _address(space.factors, 0, 0), among, lead, entering, lead)


@jitable
def _update(front: Floats, first: int, last: int, top: int, bottom: int, end: int, space: Workspace) -> None:
    """``front[top:bottom, last:end] -= front[top:bottom, first:last] @ front[first:last, last:end]``"""
    as_is, columns, lead = space.refer(0, _AS_IS), space.refer(1, end - last), space.refer(2, front.shape[1])
    states, rows = space.refer(3, last - first), space.refer(4, bottom - top)
    one, minus_one = _address(space.factors, 0, 0), _address(space.factors, 0, 1)
    entering, onward, rest = _address(front, top, first), _address(front, first, last), _address(front, top, last)
    _dgemm(as_is, as_is, columns, rows, states, minus_one, onward, lead, entering, lead, one, rest, lead)


@inlined
def _address(matrix: Floats, row: int, column: int) -> np.intp:
    return np.intp(np.intp(matrix.ctypes.data) + 8 * (row * matrix.shape[1] + column))
