"""Solve a system by elimination: in ordinary numbers if that can be trusted, and in wide ones if not."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import blas

from mixwell.markov.matrices import Floats, as_dense, as_sparse, without_diagonal
from mixwell.markov.solvers.elimination import Interpreted, eliminate
from mixwell.markov.solvers.system import NEGLIGIBLE, TOLERANCE, Scaled, System

if TYPE_CHECKING:
    from mixwell.markov.solvers.dissection import Plan

#: Up to this many states nothing is compiled.
SMALL = 500
_UNDERFLOW = 5e-324


def in_floats(system: System, plan: "Plan | None" = None) -> Scaled | None:
    """The solution, unless numbers left the floating-point range in a way that could matter.

    An underflow adds an absolute error to one equation. The solution for b = 1 says how much such errors can grow.
    """
    probed = replace(system, given=np.column_stack((system.given, np.ones(system.size))))
    with np.errstate(all="ignore"):
        if plan is None:
            found = _in_one_front(probed)
        else:
            from mixwell.markov.solvers import fronts

            found = fronts.in_floats(probed, plan)
        solution, growth = found[:, :-1], found[:, -1:]
        largest = solution.max()
        errors = growth * max(1, largest) * _UNDERFLOW
        trusted = largest < np.inf and (errors <= TOLERANCE * np.maximum(solution, NEGLIGIBLE * largest)).all()
    return Scaled(solution) if trusted else None


def in_wide_numbers(system: System, plan: "Plan | None" = None) -> Scaled:
    """The solution, whatever the range of the numbers in it. This is several times slower."""
    from mixwell.markov.solvers import dissection, fronts

    system = replace(system, moves=without_diagonal(as_sparse(system.moves)))
    return fronts.in_wide_numbers(system, plan or dissection.plan(system.moves))


def _in_one_front(system: System) -> Floats:
    size, questions = system.given.shape
    front = np.empty((size + questions, size + 1) if system.forward else (size, size + 1 + questions))
    front[:size, :size] = as_dense(system.moves)
    front[:size, size] = system.exits
    if system.forward:
        front[size:, :size], front[size:, size] = system.given.T, 0
    else:
        front[:, size + 1 :] = system.given
    if size <= SMALL:
        eliminate(front, size, size + 1, Interpreted())
    else:
        from mixwell.markov.solvers.arithmetic import eliminate_compiled, plain

        eliminate_compiled(front, size, size + 1, plain())
    return _substitute(front, size, system.forward)


def _substitute(front: Floats, size: int, forward: bool, step: int = 128) -> Floats:
    """Back-substitute a block at a time, since BLAS would want a copy of the whole triangle."""
    factor = front[:size, :size].T if forward else front[:size, :size]
    # Both ways, the diagonal and the other entries must have opposite signs.
    np.fill_diagonal(factor, -factor.diagonal() if forward else 1)
    found = -(front[size:, :size].T if forward else front[:, size + 1 :])
    for last in range(size, 0, -step):
        part = slice(max(last - step, 0), last)
        found[part] = blas.dtrsm(1, factor[part, part], found[part] - factor[part, last:] @ found[last:])
    return abs(found)
