"""The spectral gap: one minus the second largest modulus of an eigenvalue.

The eigenvalues of a chain are those of its classes. Each class is studied through its *rates*, the eigenvalues of
L = I - P, built from the chances of moving so that nothing cancels. L is first scaled by the square root of the
stationary law, which makes it symmetric if the class is reversible, and far better conditioned if not (Levin and
Peres, Markov Chains and Mixing Times, 2017, chapter 12). A gap is given to about six digits at least, or not at all.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse import csgraph

from mixwell.markov.balance import balancing_weights
from mixwell.markov.evolution import MAX_SQUARED
from mixwell.markov.matrices import (
    EPSILON,
    AccuracyError,
    Floats,
    Matrix,
    as_dense,
    as_sparse,
    block,
    row_indices,
    row_sums,
    without_diagonal,
)
from mixwell.markov.solvers import routes
from mixwell.markov.solvers.system import NEGLIGIBLE, System
from mixwell.markov.stationary import irreducible_law
from mixwell.markov.structure import Classes

_ACCURACY = 1e-6
#: Up to this many states, all eigenvalues are found.
_DENSE = 1000
#: A rate this far below the largest has lost digits to rounding.
_SLOW = 1e-5
_MAX_WORK = 3e10


@dataclass(frozen=True)
class _Class:
    moves: Matrix
    exits: Floats
    laplacian: Matrix
    is_symmetric: bool
    roots: Floats  #: of the stationary law of the moves alone

    @property
    def is_closed(self) -> bool:
        return not self.exits.any()


def spectral_gap(matrix: Matrix, classes: Classes) -> float:
    """For a chain with one recurrent class, which is aperiodic."""
    moves = without_diagonal(as_sparse(matrix))
    sources = row_indices(moves)
    exits = np.bincount(
        sources, moves.data * (classes.of_state[sources] != classes.of_state[moves.indices]), moves.shape[0]
    ).astype(float)
    alone = (classes.sizes == 1) & ~classes.is_recurrent
    gaps = [exits[alone[classes.of_state]].min(initial=1)]
    for states in classes.members(classes.sizes > 1):
        gaps.append(_class_gap(_scaled(block(moves, states, states), exits[states])))
    return float(min(gaps))


def _scaled(moves: Matrix, exits: Floats) -> _Class:
    weights = balancing_weights(moves, 1e-12)
    roots = np.sqrt(np.maximum(weights.law() if weights else irreducible_law(moves), NEGLIGIBLE))
    if weights:
        scaled = moves.sqrt().multiply(moves.T.sqrt())
    else:
        scaled = sparse.diags_array(roots) @ moves @ sparse.diags_array(1 / roots)
    return _Class(moves, exits, (sparse.diags_array(row_sums(moves) + exits) - scaled).tocsr(), bool(weights), roots)


def _class_gap(part: _Class) -> float:
    size = len(part.exits)
    if size > _DENSE:
        try:
            return _large_gap(part)
        except (AccuracyError, sparse.linalg.ArpackError):
            if size > MAX_SQUARED:
                raise AccuracyError(
                    f"the spectral gap of these {size:,} states could not be found accurately; "
                    "mixing_time(start=...) measures their speed directly"
                ) from None
    laplacian = as_dense(part.laplacian)
    if part.is_symmetric:
        return _dense_gap(part, linalg.eigvalsh(laplacian))
    # How much the answer moves when the matrix is rounded differently shows how far it can be trusted.
    shaken = laplacian.T * np.random.default_rng(0).uniform(1 - 4 * EPSILON, 1 + 4 * EPSILON, laplacian.shape)
    gap, again = (_dense_gap(part, linalg.eigvals(version)) for version in (laplacian, shaken))
    if abs(gap - again) > 1e-12 * gap and _forgets_at_once(part):
        return 1.0
    return _agreed(gap, again)


def _gaps(rates: NDArray[Any]) -> Floats:
    """``1 - abs(1 - rates)``, without the cancellation."""
    return np.asarray((2 * rates.real - abs(rates) ** 2) / (1 + abs(1 - rates)))


def _dense_gap(part: _Class, rates: NDArray[Any]) -> float:
    scale = abs(rates).max()
    rates = rates[np.argsort(abs(rates))][int(part.is_closed) :]
    is_slow = abs(rates) < _SLOW * scale
    gap = _resolved(_gaps(rates[~is_slow]).min(initial=1), scale)
    return min(gap, _gaps(_slowest_rates(part)[: is_slow.sum()]).min()) if is_slow.any() else gap


def _slowest_rates(part: _Class) -> NDArray[Any]:
    """From the largest eigenvalues of the inverse, which elimination gives accurately."""
    size = len(part.exits)
    moves, inverse = as_dense(part.moves), np.zeros((size, size))
    inside = np.arange(size) != (part.roots.argmax() if part.is_closed else -1)
    among = np.ix_(inside, inside)
    exits = (part.exits + moves @ ~inside)[inside]
    inverse[among] = routes.solve(System(moves[among], exits, np.eye(len(exits)), forward=False)).floats()
    if not np.isfinite(inverse).all():
        raise AccuracyError("the spectral gap is above 0, but below the floating-point range")
    scale = inverse.max()
    inverse = inverse / scale * (part.roots[:, None] / part.roots)
    if part.is_closed:
        inverse -= np.outer(part.roots, part.roots @ inverse)
        inverse -= np.outer(inverse @ part.roots, part.roots)
    times = linalg.eigvals(inverse)
    times = times[np.argsort(-abs(times))]
    return np.asarray(1 / times[abs(times) > _ACCURACY * abs(times[0])] / scale)


def _forgets_at_once(part: _Class) -> bool:
    """Whether a power has equal rows, as a shift register's does. Rounding scatters its zero eigenvalues."""
    if not part.is_closed:
        return False
    matrix = as_dense(part.moves) + np.diag((1 - row_sums(part.moves)).clip(0))
    laws, spread = matrix, 1.0
    for _ in range(min(len(matrix), 40)):
        earlier, spread = spread, np.ptp(laws, axis=0).max()
        if spread <= 4 * EPSILON:
            return bool(earlier > 1e-8)
        laws = laws @ matrix
    return False


def _large_gap(part: _Class) -> float:
    if part.is_symmetric:
        order = csgraph.reverse_cuthill_mckee(part.moves, symmetric_mode=True)
        banded = block(part.laplacian, order, order)
        if abs(row_indices(banded) - banded.indices).max() == 1:
            return _line_gap(block(part.moves, order, order), banded, part.is_closed)
        if routes.is_cheap_to_eliminate(part.moves):
            return _gap_by_inversion(part)
        return _gap_by_powers(part, part.laplacian)
    return _agreed(_gap_by_powers(part, part.laplacian), _gap_by_powers(part, part.laplacian.T))


def _line_gap(moves: Matrix, laplacian: Matrix, is_closed: bool) -> float:
    def eigenvalue(diagonal: Floats, beside: Floats, rank: int) -> float:
        return float(linalg.eigvalsh_tridiagonal(diagonal, beside, "i", (rank, rank), tol=NEGLIGIBLE)[0])

    size, bands = moves.shape[0], (laplacian.diagonal(), laplacian.diagonal(1))
    if is_closed:
        # L is the square of a bidiagonal matrix, whose singular values bisection finds to full relative accuracy.
        beside = np.sqrt(np.column_stack((moves.diagonal(1), moves.diagonal(-1))).ravel())
        slowest = eigenvalue(np.zeros(2 * size - 1), beside, size) ** 2
        if slowest < NEGLIGIBLE:
            raise AccuracyError("the spectral gap is below the floating-point range")
    else:
        slowest = _resolved(eigenvalue(*bands, 0), bands[0].max())
    return (
        slowest if 2 - 2 * bands[0].max() >= slowest else min(slowest, _resolved(2 - eigenvalue(*bands, size - 1), 1))
    )


def _gap_by_inversion(part: _Class) -> float:
    def nearest(shift: float, count: int) -> float:
        # These eigenvalues need only absolute accuracy and many solves, so SuperLU serves better than `elimination`.
        shifted = (part.laplacian - shift * sparse.eye_array(size)).tocsc()
        factors = sparse.linalg.splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        inverse = sparse.linalg.LinearOperator(shifted.shape, factors.solve, dtype=float)
        start = np.random.default_rng(0).random(size)
        found = sparse.linalg.eigsh(inverse, count, v0=start, tol=1e-10, maxiter=100, return_eigenvectors=False)
        return float((shift + 1 / found).max())

    size, scale = len(part.exits), part.laplacian.diagonal().max()
    slowest = _resolved(nearest(-1e-9 * scale, 1 + part.is_closed), scale)
    return slowest if 2 - 2 * scale >= slowest else min(slowest, _resolved(2 - nearest(2 + 1e-9, 1), 1))


def _gap_by_powers(part: _Class, laplacian: Matrix) -> float:
    """Arnoldi's method on a power of the matrix, which sets the largest eigenvalues further apart."""
    size = len(part.exits)
    matrix = (sparse.eye_array(size) - laplacian).tocsr()
    settled = part.roots * part.is_closed
    work = 0

    def advance(vector: Floats, steps: int) -> Floats:
        nonlocal work
        work += steps * matrix.nnz + 40 * size
        if work > _MAX_WORK:
            raise AccuracyError("the eigenvalues did not converge")
        for _ in range(steps):
            vector = matrix @ vector
        return np.asarray(vector - settled * (settled @ vector))

    # The power is as high as it can be while the eigenvalues stay far above rounding.
    start, steps = advance(np.random.default_rng(0).standard_normal(size), 16), 1
    while steps < 128 and linalg.norm(advance(start, 2 * steps)) > 1e-4 * linalg.norm(start):
        steps *= 2
    operator = sparse.linalg.LinearOperator((size, size), lambda vector: advance(vector, steps), dtype=float)
    method = sparse.linalg.eigsh if part.is_symmetric else sparse.linalg.eigs
    largest = abs(method(operator, 4, ncv=40, v0=start, tol=1e-9, return_eigenvectors=False)).max()
    return _resolved(-np.expm1(np.log(largest) / steps), 1)


def _resolved(gap: float, scale: float) -> float:
    if not gap * _ACCURACY > EPSILON * scale:
        raise AccuracyError("the spectral gap is above 0, but too small to be told from rounding; use mixing_time()")
    return float(gap)


def _agreed(gap: float, again: float) -> float:
    if not abs(gap - again) <= _ACCURACY * gap:
        raise AccuracyError("this chain's eigenvalues are too sensitive to rounding to give a gap; use mixing_time()")
    return gap
