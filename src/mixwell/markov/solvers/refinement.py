"""Krylov iteration, refined until a bound proves every entry.

The inverse of A has no negative entry. So if w solves the system for b = 1 with a residual of at most 1/2, any x with
residual r is within ``2 * max|r| * w`` of the solution. Residuals are summed without loss from terms that are each
exact for a matrix within rounding of the given one, which is all that elimination achieves.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csgraph, linalg

from mixwell.compiled import borrowed, inlined, kernel
from mixwell.markov.graphs import reachable
from mixwell.markov.matrices import EPSILON, Floats, Indices, Rows, block, row_sums, rows_of
from mixwell.markov.solvers.sweeps import push
from mixwell.markov.solvers.system import TOLERANCE, Scaled, System

_ROUNDS = 10
_ITERATIONS = 400


def solve(system: System) -> Scaled | None:
    """The solution, or None if it cannot be proved accurate."""
    flow = system.moves if system.forward else system.moves.T.tocsr()
    # Where the chain never comes back, one sweep in this order solves it.
    order = np.argsort(-csgraph.connected_components(flow, connection="strong")[1], kind="stable")
    found = np.zeros(system.given.shape)
    for question, given in enumerate(system.given.T):
        kept = order[reachable(flow, given > 0)[order]]
        if len(kept):
            with np.errstate(all="ignore"):
                part = _Refiner(_within(system, kept)).solve(given[kept])
            if part is None:
                return None
            found[kept, question] = part
    return Scaled(found)


def _within(system: System, kept: Indices) -> System:
    outside = np.ones(system.size)
    outside[kept] = 0
    return replace(system, moves=block(system.moves, kept, kept), exits=(system.exits + system.moves @ outside)[kept])


class _Refiner:
    def __init__(self, system: System) -> None:
        self._system = system
        self._flow = rows_of(system.moves if system.forward else system.moves.T.tocsr())
        self._scales = 1 / (row_sums(system.moves) + system.exits)

    def solve(self, given: Floats) -> Floats | None:
        growth = self._refine(np.ones(len(given)), lambda _, residual: residual <= 0.5)
        if growth is None:
            return None
        return self._refine(given, lambda found, residual: bool((2 * residual * growth <= TOLERANCE * found).all()))

    def _refine(self, given: Floats, is_enough: Callable[[Floats, float], bool]) -> Floats | None:
        found, summed, residual = np.zeros_like(given), np.zeros_like(given), given.copy()
        for _ in range(_ROUNDS):
            earlier = abs(residual).max()
            correction = self._approximate(residual / earlier) * earlier
            found += correction
            summed += abs(correction)
            if (EPSILON * summed > TOLERANCE / 10 * found).any():
                # Corrections that cancel have left their rounding behind, so measure afresh.
                summed, residual, correction, earlier = abs(found), given.copy(), found, np.inf
            self._subtract(correction, residual)
            if is_enough(found, abs(residual).max()):
                return found
            if not abs(residual).max() < earlier / 2:
                break
        return None

    def _subtract(self, found: Floats, residual: Floats) -> None:
        system, lost = self._system, np.zeros_like(residual)
        _subtract_product(rows_of(system.moves), system.exits, system.forward, found, residual, lost)
        residual += lost

    def _approximate(self, given: Floats) -> Floats:
        def swept(start: Floats) -> tuple[Floats, Floats]:
            pending, moved = start.copy(), np.zeros_like(start)
            push(self._flow, self._scales, pending, moved)
            return moved, pending

        # A sweep is the preconditioner, and what it leaves pending gives the product with A for nothing.
        operator = linalg.LinearOperator((len(given),) * 2, lambda start: start - swept(start)[1], dtype=float)
        # An uneven first guess keeps the method from breaking down on a b with few entries.
        guess = given + swept(given)[1] * np.random.default_rng(0).uniform(0.5, 1.5, len(given))
        start, _ = linalg.bicgstab(operator, given, guess, rtol=1e-8, maxiter=_ITERATIONS)
        return swept(start)[0]


@kernel
def _subtract_product(moves: Rows, exits: Floats, forward: bool, found: Floats, residual: Floats, lost: Floats) -> None:
    moves, residual, lost = borrowed((moves, residual, lost))
    for state in range(len(exits)):
        _add(-exits[state] * found[state], state, residual, lost)
        for link in range(moves.starts[state], moves.starts[state + 1]):
            other = np.int64(moves.columns[link])
            if forward:
                _add(-found[state] * moves.values[link], state, residual, lost)
                _add(found[state] * moves.values[link], other, residual, lost)
            else:
                _add((found[other] - found[state]) * moves.values[link], state, residual, lost)


@inlined
def _add(term: float, place: int | np.int64, sums: Floats, lost: Floats) -> None:
    """Knuth's two-sum: `lost` gets exactly what rounding drops."""
    total = sums[place] + term
    taken = total - sums[place]
    lost[place] += (sums[place] - (total - taken)) + (term - taken)
    sums[place] = total
