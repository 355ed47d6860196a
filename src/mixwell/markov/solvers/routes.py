"""The choice of method: elimination where it stays sparse, and checked iteration where it would fill in."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from mixwell.markov.matrices import MAX_ENTRIES, AccuracyError, Matrix
from mixwell.markov.solvers import direct
from mixwell.markov.solvers.system import Scaled, System

if TYPE_CHECKING:
    from mixwell.markov.solvers.dissection import Plan

#: Multiplications for each move, up to which elimination is not worth avoiding.
_CHEAP = 200_000
_MAX_WORK = 5e12
_WIDE_LEVEL = 3000


def solve(system: System) -> Scaled:
    """The solution, with every entry accurate."""
    return by_best_route(system.moves, lambda: system, lambda: None)


def by_best_route(moves: Matrix, pose: Callable[[], System], shortcut: Callable[[], Scaled | None]) -> Scaled:
    """Solve ``pose()``, whose moves are among `moves`. Before any costly method, try `shortcut`."""
    if is_one_front(moves):
        system = pose()
        return direct.in_floats(system) or direct.in_wide_numbers(system)
    from mixwell.markov.solvers import dissection, refinement

    plan = None if spreads_fast(moves) else dissection.plan(moves)
    costly = plan is None or not _is_cheap(plan, moves)
    if costly and (found := shortcut()):
        return found
    system = pose()
    if costly and (found := refinement.solve(system)):
        return found
    plan = plan or dissection.plan(moves)
    if not _fits(plan):
        raise AccuracyError(
            f"no accurate answer was found for these {system.size:,} states: they are too interlinked to eliminate "
            "in 3 GB, and settle too slowly for iteration; merge states, or simulate"
        )
    return direct.in_floats(system, plan) or direct.in_wide_numbers(system, plan)


def is_one_front(moves: Matrix) -> bool:
    """Whether a chain is small or dense."""
    return bool(moves.shape[0] <= direct.SMALL or not sparse.issparse(moves))


def is_cheap_to_eliminate(moves: Matrix) -> bool:
    from mixwell.markov.solvers import dissection

    return _is_cheap(dissection.plan(moves), moves)


def spreads_fast(moves: Matrix) -> bool:
    """Whether a few moves lead to so many states that no small cut is likely."""
    if moves.nnz <= 2 * moves.shape[0] and not (moves.astype(bool) != moves.T.astype(bool)).nnz:
        return False  # a tree
    seen = np.zeros(moves.shape[0], bool)
    level = np.array([len(seen) // 2])
    for _ in range(24):
        seen[level] = True
        level = np.unique(moves[level].indices)
        level = level[~seen[level]]
        if len(level) > _WIDE_LEVEL:
            return True
    return False


def _is_cheap(plan: "Plan", moves: Matrix) -> bool:
    return _fits(plan) and bool(plan.work <= _CHEAP * moves.nnz)


def _fits(plan: "Plan") -> bool:
    return plan.work <= _MAX_WORK and plan.memory() <= MAX_ENTRIES
