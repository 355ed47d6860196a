"""Dense and sparse matrices under one set of operations, and the checks on a user's matrix."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any  #: a float64 `ndarray` or `csr_array`

EPSILON = float(np.finfo(float).eps)
#: The most entries that an answer may have: 3.2 GB.
MAX_ENTRIES = 400_000_000


class AccuracyError(ValueError):
    """An answer could not be made accurate within the limits on memory and work."""


class Rows(NamedTuple):
    """A sparse matrix as kernels take it: row i is at ``starts[i]:starts[i + 1]`` of the other two arrays."""

    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: Floats


def rows_of(matrix: Matrix) -> Rows:
    """A CSR matrix for a kernel. With unsigned indices, compiled code need not test for negative ones."""
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return Rows(starts, columns, matrix.data)


def as_dense(matrix: Matrix) -> Floats:
    """`matrix` as an array, which may be the same object."""
    if not sparse.issparse(matrix):
        return np.asarray(matrix)
    check_room(matrix.shape[0], matrix.shape[-1], "a dense matrix", "keep it sparse")
    return np.asarray(matrix.toarray())


def as_sparse(matrix: Matrix) -> Matrix:
    """`matrix` in CSR form, which may be the same object."""
    if sparse.issparse(matrix):
        return matrix.tocsr()
    present = matrix != 0
    starts = np.concatenate(([0], present.sum(axis=1).cumsum()), dtype=np.int32)
    columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
    return sparse.csr_array((matrix[present], columns[present], starts), shape=matrix.shape)


def check_room(rows: int, columns: int, what: str, remedy: str) -> None:
    """Refuse an answer that would not fit in memory."""
    if rows * columns > MAX_ENTRIES:
        raise ValueError(f"{what} of {rows:,} by {columns:,} is past the limit of {MAX_ENTRIES:,} entries; {remedy}")


def row_sums(matrix: Matrix) -> Floats:
    # Not a dense product: NumPy's BLAS threads would be left spinning against SciPy's, which the elimination uses.
    return np.asarray(matrix @ np.ones(matrix.shape[1]) if sparse.issparse(matrix) else np.einsum("ij->i", matrix))


def row_indices(matrix: Matrix) -> Indices:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))


def rescaled(matrix: Matrix) -> Matrix:
    """A copy whose rows sum to 1. Rows of zeros stay so."""
    sums = row_sums(matrix)
    sums[sums == 0] = 1
    if not sparse.issparse(matrix):
        return matrix / sums[:, None]
    copy = matrix.copy()
    copy.data /= np.repeat(sums, np.diff(matrix.indptr))
    return copy


def without_diagonal(matrix: Matrix) -> Matrix:
    """The chances of moving. Sums of them are accurate where one minus the diagonal is not."""
    if sparse.issparse(matrix) and not matrix.diagonal().any():
        return matrix
    moves = matrix.copy()
    if sparse.issparse(matrix):
        moves.data[row_indices(matrix) == matrix.indices] = 0
        moves.eliminate_zeros()
    else:
        np.fill_diagonal(moves, 0)
    return moves


def block(matrix: Matrix, rows: Indices, columns: Indices) -> Matrix:
    return matrix[rows][:, columns] if sparse.issparse(matrix) else matrix[np.ix_(rows, columns)]


def square_matrix(matrix: Any, *, copy: bool = True) -> Matrix:
    """Lists, an array or any of SciPy's sparse forms as a square `Matrix`."""
    try:
        given = matrix if sparse.issparse(matrix) else np.asarray(matrix)
        if given.dtype.kind == "c":
            raise TypeError
        if sparse.issparse(given):
            square = sparse.csr_array(given, dtype=float, copy=copy)
        else:
            square = given.astype(float, order="C", copy=copy)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("the matrix must be rows of real numbers, all of one length") from None
    if square.ndim != 2 or square.shape[0] != square.shape[1] or not square.shape[0]:
        raise ValueError(f"the matrix must be square, with a row and a column for each state, not {square.shape}")
    return square


def check_weights(matrix: Matrix, name: Callable[[int], str]) -> Floats:
    """The row sums of a matrix that has no negative, missing or infinite entry."""
    values = matrix.data if sparse.issparse(matrix) else matrix
    with np.errstate(over="ignore", invalid="ignore"):
        sums = row_sums(matrix)
    if values.min(initial=0) >= 0 and sums.max() < np.inf:
        return sums
    entries = sparse.coo_array(matrix)
    for at in np.flatnonzero(~(np.isfinite(entries.data) & (entries.data >= 0)))[:1]:
        raise ValueError(
            f"row {name(entries.row[at])} has {entries.data[at]:g} in column {name(entries.col[at])}; "
            "every entry must be a number from 0 up"
        )
    raise ValueError(f"the sum of row {name(int(sums.argmax()))} overflows; scale its entries down")


def check_stochastic(matrix: Matrix, name: Callable[[int], str], precision: float = EPSILON) -> None:
    """Raise unless the rows are laws, to within the error of the floating-point type that they came in."""
    if (matrix.data if sparse.issparse(matrix) else matrix).min(initial=0) < 0:
        _lift_diagonal(matrix, precision)
    sums = check_weights(matrix, name)
    tolerance = max(1e-12, 16 * precision)
    if sums.min() >= 1 - tolerance and sums.max() <= 1 + tolerance:
        return
    terms = np.diff(matrix.indptr) if sparse.issparse(matrix) else len(sums)
    for row in np.flatnonzero(abs(sums - 1) > tolerance + terms * EPSILON)[:1]:
        if np.allclose(row_sums(matrix.T), 1, rtol=0, atol=1e-6) and not np.allclose(sums, 1, rtol=0, atol=1e-6):
            remedy = "its columns do sum to 1, so transpose it: MarkovChain(matrix.T)"
        elif sums[row] == 0:
            remedy = "if that state is never left, put 1 on its diagonal"
        else:
            remedy = "to rescale counts, percentages or rounded rows, use MarkovChain.from_weights"
        raise ValueError(f"row {name(row)} of the matrix sums to {sums[row]:.15g}, not 1; {remedy}")


def _lift_diagonal(matrix: Matrix, precision: float) -> None:
    """A diagonal worked out as one minus the rest can come out just below zero."""
    diagonal = matrix.diagonal()
    low = np.flatnonzero((diagonal < 0) & (diagonal > -16 * precision))
    if len(low):
        matrix[low, low] = 0


def listed(names: Iterable[str], count: int, most: int = 6) -> str:
    """The first few of `count` names, for a message."""
    shown = [name for _, name in zip(range(most), names, strict=False)]
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")
