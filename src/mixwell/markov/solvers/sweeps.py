"""Gauss-Seidel sweeps for the stationary law of a chain that mixes fast.

A small residual proves nothing alone: two halves joined by a rare move look settled at once. So a random *probe* of
sum zero is swept along with the law. If t sweeps shrink it by 1e-10 in every state then, but for a chance below 1e-6,
they halve any error, and the law's error is of the order of t times its last change at most.

Groups of states that only rare moves join are weighed against each other by elimination after each sweep (Koury,
McAllister and Stewart, SIAM J. Alg. Disc. Meth. 5, 1984).
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from mixwell.compiled import borrowed, kernel
from mixwell.markov.matrices import Floats, Matrix, Rows, row_indices, row_sums, rows_of
from mixwell.markov.solvers.direct import SMALL
from mixwell.markov.solvers.system import NEGLIGIBLE, TOLERANCE
from mixwell.threads import in_order

_MAX_SWEEPS = 1000
_SHRUNK = 1e-10
_WORTH_THREADS = 1_000_000
_RARE = 1e-3


@kernel
def push(moves: Rows, scales: Floats, pending: Floats, moved: Floats) -> None:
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


class _Iterate:
    """What is pending at each state, and the weights of the last two sweeps."""

    def __init__(self, pending: Floats, moves: Rows, scales: Floats) -> None:
        self.pending, self.weights, self.before = pending, np.zeros_like(pending), np.zeros_like(pending)
        self._moves, self._scales, self._sweeps = moves, scales, 0

    def sweep(self) -> None:
        self._sweeps += 1
        self.weights, self.before = self.before, self.weights
        self.weights[:] = 0
        # Now and then half is held back, so that nothing can go round in circles.
        held = self.pending.copy() if self._sweeps % 16 == 0 else None
        push(self._moves, self._scales, self.pending, self.weights)
        if held is not None:
            self.pending = (self.pending + held) / 2


def _sweep(moves: Matrix, leaving: Floats, groups: "_Groups | None") -> Floats | None:
    rows, scales, size = rows_of(moves), 1 / leaving, len(leaving)
    noise = np.random.default_rng(0).standard_normal(size)
    law, probe = _Iterate(np.ones(size), rows, scales), _Iterate(noise - noise.mean(), rows, scales)
    sample, spread, halving = slice(None, None, size // 1000 + 1), 1.0, 0
    jobs = None if moves.nnz > _WORTH_THREADS else 1

    def is_within(tolerance: float, values: Callable[[slice], Floats]) -> bool:
        parts = (sample, slice(None))
        return all((abs(values(part)) <= tolerance * np.maximum(law.weights[part], NEGLIGIBLE)).all() for part in parts)

    for sweeps in range(1, _MAX_SWEEPS + 1):
        list(in_order(_Iterate.sweep, [law] if halving else [law, probe], jobs))
        if groups:
            groups.reweigh(law, probe)
        if not halving and is_within(_SHRUNK, lambda part: probe.weights[part]):
            halving = sweeps
        if halving and is_within(TOLERANCE / halving, lambda part: law.weights[part] - law.before[part]):
            return law.weights
        if not halving and sweeps % 16 == 0:
            earlier, spread = spread, abs(probe.pending).sum() / size
            if spread > _SHRUNK and not spread * (spread / earlier) ** ((_MAX_SWEEPS - sweeps) / 16) < _SHRUNK:
                return None
    return None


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

    def reweigh(self, law: _Iterate, probe: _Iterate) -> None:
        """Balance the flows between groups. The probe loses the part that this would correct."""
        flows = np.bincount(self._pairs, law.weights[self._sources] * self._chances, self.count**2)
        shares = self._solve_small(np.asarray(flows, float).reshape(self.count, self.count))
        masses = np.bincount(self._of, law.pending)
        factors = (shares * (masses.sum() / (shares @ masses)))[self._of]
        probe.pending -= law.pending * (np.bincount(self._of, probe.pending) / np.maximum(masses, NEGLIGIBLE))[self._of]
        probe.pending *= factors
        law.pending *= factors
