"""SciPy's BLAS on blocks of one matrix, from compiled code. `numpy.dot` there would copy each block."""

from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

from mixwell.compiled import jitable
from mixwell.markov.matrices import Floats

_LEFT, _LOWER, _AS_IS, _UNIT_DIAGONAL = b"LLNU"


def _routine(name: str, arguments: int) -> Any:
    # Linked by name, since an address would not outlive the process, and cached code must.
    binding.add_symbol(f"mixwell_{name}", get_cython_function_address("scipy.linalg.cython_blas", name))
    return types.ExternalFunction(f"mixwell_{name}", types.void(*[types.intp] * arguments))


_dtrsm = _routine("dtrsm", 11)
_dgemm = _routine("dgemm", 13)


@jitable
def solve_and_update(
    front: Floats, first: int, last: int, top: int, bottom: int, sizes: NDArray[np.int32], factors: Floats
) -> None:
    """`Arithmetic.bypass`. BLAS goes by columns, so it sees each block transposed."""
    stride = front.shape[1]
    sizes[0], sizes[1], sizes[2], sizes[3] = last - first, bottom - top, stride - last, stride
    sizes[4], sizes[5], sizes[6], sizes[7] = _LEFT, _LOWER, _AS_IS, _UNIT_DIAGONAL
    at = np.intp(sizes.ctypes.data)
    states, rows, columns, lead = at, at + 4, at + 8, at + 12
    left, lower, as_is, unit = at + 16, at + 20, at + 24, at + 28
    one = np.intp(factors.ctypes.data)
    minus_one = one + 8
    origin = np.intp(front.ctypes.data)
    among, onward = origin + 8 * (first * stride + first), origin + 8 * (first * stride + last)
    entering, rest = origin + 8 * (top * stride + first), origin + 8 * (top * stride + last)
    _dtrsm(left, lower, as_is, unit, states, rows, one, among, lead, entering, lead)
    _dgemm(as_is, as_is, columns, rows, states, minus_one, onward, lead, entering, lead, one, rest, lead)
