"""Users' matrices, checked and converted."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Products and sums of such numbers stay far from overflow.
_LARGEST = 1e100


def is_sparse(matrix: object) -> bool:
    """Whether `matrix` is one of SciPy's, without paying to import them."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(matrix)


def numbers(values: Any, name: str) -> NDArray[np.float64]:
    """A copy of `values` as an array of finite numbers."""
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must hold real numbers only, in rows of equal length") from None
    if not (np.abs(array) <= _LARGEST).all():
        raise ValueError(f"{name} must be finite and at most {_LARGEST:g} in size; look for a missing value")
    return array


def require_square(shape: tuple[int, ...], name: str, limit: int) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise ValueError(f"{name} must be a square matrix with at least one row, not of shape {shape}")
    if shape[0] > limit:
        raise ValueError(f"{name} has {shape[0]:,} rows, which is past the limit of {limit:,}")


def square(matrix: Any, name: str, limit: int) -> NDArray[np.float64]:
    """A dense copy of a square matrix."""
    if hasattr(matrix, "shape"):
        require_square(matrix.shape, name, limit)
    array = numbers(matrix.toarray() if is_sparse(matrix) else matrix, name)
    require_square(array.shape, name, limit)
    return array


def aligned_zeros(shape: tuple[int, ...], kind: type = np.float64) -> NDArray[Any]:
    """Zeros that begin on a cache line. A vector instruction that straddles two lines takes twice as long."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.zeros(size + 64, np.uint8)
    first = -room.ctypes.data % 64
    return room[first : first + size].view(kind).reshape(shape)
