"""Elimination of a sparse chain as a sequence of small dense fronts (Duff and Reid, 1983).

Each front gathers its pivots' moves and what earlier fronts left for it, eliminates the pivots, and leaves the moves
among its boundary on a stack. Exits and rewards are kept by state, and pass through each front that holds the state.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import borrowed, jitable, kernel
from mixwell.markov.matrices import MAX_ENTRIES, AccuracyError, Floats, Rows, rows_of
from mixwell.markov.solvers.arithmetic import WIDE_BITS, Plain, Wide, plain
from mixwell.markov.solvers.dissection import Plan
from mixwell.markov.solvers.elimination import eliminate
from mixwell.markov.solvers.system import Scaled, System

Numbers = NDArray[Any]

_MAX_WIDE_WORK = 1e11


class _Space(NamedTuple):
    exits: Numbers
    found: Numbers  #: b at first, and x in the end
    factors: Numbers  #: each pivot's equation in the later states of its front
    stack: Numbers
    front: Numbers
    waiting: NDArray[np.int64]  #: the fronts on the stack
    members: NDArray[np.uint32]  #: the states of the present front
    slots: NDArray[np.uint32]  #: the inverse of `members`
    child_slots: NDArray[np.uint32]


def in_floats(system: System, plan: Plan) -> Floats:
    return abs(_run(system, plan, plain(), system.exits.copy(), system.given.copy()))


def in_wide_numbers(system: System, plan: Plan) -> Scaled:
    if plan.work > _MAX_WIDE_WORK or plan.memory() > MAX_ENTRIES:
        raise AccuracyError(
            "this chain's chances span more than the floating-point range, and it is too large for that"
        )
    found = _run(system, plan, Wide(), _widened(system.exits), _widened(system.given))
    return Scaled(abs(found.real), WIDE_BITS * found.imag.astype(int))


def _widened(values: Floats) -> Numbers:
    exponents = np.rint(np.frexp(values)[1] / WIDE_BITS).astype(np.int32)
    return np.ascontiguousarray(np.ldexp(values, -WIDE_BITS * exponents) + 1j * exponents)


def _run(system: System, plan: Plan, arithmetic: Plain | Wide, exits: Numbers, found: Numbers) -> Numbers:
    entries = (plan.factor_entries, plan.waiting_entries, (plan.widest + 1) * (plan.widest + 1 + found.shape[1]))
    factors, stack, front = (np.empty(count, found.dtype) for count in entries)
    members, slots, child_slots = (np.full(system.size, system.size, np.uint32) for _ in range(3))
    space = _Space(exits, found, factors, stack, front, np.empty_like(plan.cuts), members, slots, child_slots)
    _factor(rows_of(system.moves), rows_of(system.moves.T.tocsr()), system.forward, plan, space, arithmetic)
    _substitute(plan, space, arithmetic)
    return found


@kernel
def _factor(leaving: Rows, entering: Rows, forward: bool, plan: Plan, space: _Space, arithmetic: Any) -> None:
    leaving, entering, plan, space, arithmetic = borrowed((leaving, entering, plan, space, arithmetic))
    questions = space.found.shape[1]
    waiting = stacked = stored = 0
    for index in range(len(plan.children)):
        count, size = _enrol(plan, index, space)
        rows, columns = (size + questions, size + 1) if forward else (size, size + 1 + questions)
        flat = space.front[: rows * columns]
        for place in range(len(flat)):
            flat[place] = 0
        front = flat.reshape(rows, columns)
        _gather_moves(leaving, entering, count, size, front, space, arithmetic)
        for _ in range(plan.children[index]):
            waiting -= 1
            stacked = _gather_child(plan, space.waiting[waiting], stacked, front, space, arithmetic)
        _exchange(front, size, forward, space)
        eliminate(front, count, size + 1, arithmetic)
        _exchange(front, size, forward, space)
        for pivot in range(count):
            equation = space.factors[stored : stored + size - pivot]
            for later in range(size - pivot):
                equation[later] = front[pivot + later, pivot] if forward else front[pivot, pivot + later]
            if not forward:
                equation[0] = arithmetic.number(-1.0)
            stored += size - pivot
        for row in range(count, size):
            left, kept = front[row, count:size], space.stack[stacked:]
            for column in range(len(left)):
                kept[column] = left[column]
            stacked += len(left)
        space.waiting[waiting] = index
        waiting += 1


@jitable
def _enrol(plan: Plan, index: int, space: _Space) -> tuple[int, int]:
    """List a front's states, pivots first. Returns the number of pivots and of states."""
    pivots = plan.order[plan.cuts[index] : plan.cuts[index + 1]]
    size = 0
    for part in (pivots, plan.boundaries[plan.boundary_starts[index] : plan.boundary_starts[index + 1]]):
        for state in part:
            space.members[size], space.slots[state] = state, size
            size += 1
    return len(pivots), size


@jitable
def _gather_moves(
    leaving: Rows, entering: Rows, count: int, size: int, front: Numbers, space: _Space, arithmetic: Any
) -> None:
    """Enter the pivots' moves, but for those with states that are gone, which an earlier front took."""
    for pivot in range(count):
        state = space.members[pivot]
        for link in range(leaving.starts[state], leaving.starts[state + 1]):
            slot = space.slots[leaving.columns[link]]
            if slot < size and space.members[slot] == leaving.columns[link]:
                front[pivot, slot] = arithmetic.number(leaving.values[link])
        for link in range(entering.starts[state], entering.starts[state + 1]):
            slot = space.slots[entering.columns[link]]
            if slot < size and space.members[slot] == entering.columns[link]:
                front[slot, pivot] = arithmetic.number(entering.values[link])


@jitable
def _gather_child(plan: Plan, child: int, stacked: int, front: Numbers, space: _Space, arithmetic: Any) -> int:
    """Add in the moves on top of the stack. Returns the stack's new height."""
    boundary = plan.boundaries[plan.boundary_starts[child] : plan.boundary_starts[child + 1]]
    size, slots = len(boundary), space.child_slots
    for place in range(size):
        slots[place] = space.slots[boundary[place]]
    stacked -= size * size
    for place in range(size):
        row, left = front[slots[place]], space.stack[stacked + place * size :]
        for column in range(size):
            row[slots[column]] = arithmetic.plus(row[slots[column]], left[column])
    return stacked


@jitable
def _exchange(front: Numbers, size: int, forward: bool, space: _Space) -> None:
    """Swap the members' exits and their entries of b with the front's margins."""
    for slot in range(size):
        state = space.members[slot]
        front[slot, size], space.exits[state] = space.exits[state], front[slot, size]
        for question in range(space.found.shape[1]):
            row, column = (size + question, slot) if forward else (slot, size + 1 + question)
            front[row, column], space.found[state, question] = space.found[state, question], front[row, column]


@kernel
def _substitute(plan: Plan, space: _Space, arithmetic: Any) -> None:
    plan, space, arithmetic = borrowed((plan, space, arithmetic))
    stored = len(space.factors)
    for index in range(len(plan.children) - 1, -1, -1):
        count, size = _enrol(plan, index, space)
        for pivot in range(count - 1, -1, -1):
            stored -= size - pivot
            equation, members = space.factors[stored:], space.members[pivot:size]
            for question in range(space.found.shape[1]):
                total = space.found[members[0], question]
                for later in range(1, len(members)):
                    term = arithmetic.times(equation[later], space.found[members[later], question])
                    total = arithmetic.plus(total, term)
                space.found[members[0], question] = arithmetic.over(total, equation[0])
