"""Gauss-Seidel sweeps for the stationary law of a chain that mixes fast.

A small residual proves nothing alone: two halves joined by a rare move look settled at once. So a random *probe* of
sum zero is swept along with the law. If t sweeps shrink it by 1e-12 in every state then, but for a chance near 1e-6,
they halve any error, and the law's error is of the order of t times its last change at most.

Groups of states that only rare moves join are weighed against each other by elimination after each sweep (Koury,
McAllister and Stewart, SIAM J. Alg. Disc. Meth. 5, 1984).
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from mixwell.compiled import borrowed, kernel
from mixwell.markov.matrices import Floats, Matrix, Rows, row_indices, row_sums, rows_of
from mixwell.markov.solvers.direct import SMALL
from mixwell.markov.solvers.system import NEGLIGIBLE, TOLERANCE

_MAX_SWEEPS = 1000
_SHRUNK = 1e-12
_RARE = 1e-3


@kernel
def push(moves: Rows, scales: Floats, pending: NDArray[Any], moved: NDArray[Any]) -> None:
    """One sweep: each state in turn adds what is pending there, scaled, to `moved`, and passes that along its moves."""
    moves, scales, pending, moved = borrowed((moves, scales, pending, moved))
    for state in range(len(scales)):
        amount = pending[state] * scales[state]
        if amount != 0:
            pending[state] = 0
            moved[state] += amount
            for link in range(moves.starts[state], moves.starts[state + 1]):
                pending[moves.columns[link]] += amount * moves.values[link]


def settle(moves: Matrix, solve_small: Callable[[Floats], Floats]) -> Floats | None:
    """The stationary weights of an irreducible chain, or None if sweeps cannot vouch for them."""
    leaving = row_sums(moves)
    with np.errstate(all="ignore"):
        found = _sweep(moves, leaving, None)
        if found is None:
            groups = _Groups(moves, leaving, solve_small)
            if 1 < groups.count <= SMALL:
                return _sweep(moves, leaving, groups)
    return found


def _sweep(moves: Matrix, leaving: Floats, groups: "_Groups | None") -> Floats | None:
    rows, scales = rows_of(moves), 1 / leaving
    # The probe is the imaginary part, so that one fetch from memory serves both.
    probe = np.random.default_rng(0).standard_normal(len(leaving))
    pending = 1 + 1j * (probe - probe.mean())
    moved, before = np.zeros_like(pending), np.zeros_like(pending)
    sample = slice(None, None, len(leaving) // 1000 + 1)
    spread = 1.0
    for sweeps in range(1, _MAX_SWEEPS + 1):
        moved, before = before, moved
        moved[:] = 0
        # Now and then half is held back, so that nothing can go round in circles.
        held = pending.copy() if sweeps % 12 == 0 else None
        push(rows, scales, pending, moved)
        if held is not None:
            pending = (pending + held) / 2
        if groups:
            groups.reweigh(pending, moved)
        if _has_settled(moved[sample], before[sample], sweeps) and _has_settled(moved, before, sweeps):
            return np.array(moved.real)
        if sweeps % 16 == 0:
            earlier, spread = spread, abs(pending.imag).sum() / pending.real.sum()
            if spread > _SHRUNK and not spread * (spread / earlier) ** ((_MAX_SWEEPS - sweeps) / 16) < _SHRUNK:
                return None
    return None


def _has_settled(moved: NDArray[np.complex128], before: NDArray[np.complex128], sweeps: int) -> bool:
    sizes = np.maximum(moved.real, NEGLIGIBLE)
    return bool(
        (abs(moved.imag) <= _SHRUNK * sizes).all()
        and (sweeps * abs(moved.real - before.real) <= TOLERANCE * sizes).all()
    )


class _Groups:
    """The pieces that a chain falls into without its rare moves."""

    def __init__(self, moves: Matrix, leaving: Floats, solve_small: Callable[[Floats], Floats]) -> None:
        sources = row_indices(moves)
        usual = moves.data > _RARE * (leaving / np.diff(moves.indptr))[sources]
        links = sparse.coo_array((moves.data[usual], (sources[usual], moves.indices[usual])), shape=moves.shape)
        self.count, self._of = csgraph.connected_components(links, directed=False)
        across = self._of[sources] != self._of[moves.indices]
        self._sources, self._chances = sources[across], moves.data[across]
        self._pairs = self._of[self._sources].astype(int) * self.count + self._of[moves.indices[across]]
        self._solve_small = solve_small

    def reweigh(self, pending: NDArray[np.complex128], moved: NDArray[np.complex128]) -> None:
        """Balance the flows between groups. The probe loses the part that this would correct."""
        flows = np.bincount(self._pairs, moved.real[self._sources] * self._chances, self.count**2)
        factors = self._solve_small(np.asarray(flows, float).reshape(self.count, self.count))
        masses = np.bincount(self._of, pending.real)
        pending.imag -= pending.real * (np.bincount(self._of, pending.imag) / masses)[self._of]
        pending *= (factors * (masses.sum() / (factors @ masses)))[self._of]
