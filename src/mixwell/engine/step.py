"""The Metropolis-Hastings step, which every search and sampler here is made of.

A problem gives each state a score, its log weight. At temperature T the chain accepts a proposed move with chance
min(1, exp(change in score / T + log Hastings ratio)), so its stationary law is proportional to exp(score / T).
The Hastings ratio is the chance of proposing the move back over the chance of proposing this one (Hastings, 1970).

The same source runs compiled, on a NamedTuple of arrays, and uncompiled, on plain Python objects.
"""

import math
from typing import Any, Protocol

import numpy as np
from numba import types

from mixwell.compiled import borrowed, compiled_form_of, jitable

NOT_A_NUMBER = "a move's change in score is NaN; give an impossible state the score -inf instead"
_CELL_BITS = 10
_LOG_EDGES = np.array([-math.inf, *(math.log(edge / 2**_CELL_BITS) for edge in range(1, 2**_CELL_BITS + 1))])


class SearchProblem(Protocol):
    """What the step needs. The problem is shared and read-only; a state is an array or a tuple of arrays."""

    def propose(self, state: Any, rng: Any) -> tuple[Any, float, float]:
        """A move, the change in score that it would make, and its log Hastings ratio."""

    def apply(self, state: Any, move: Any) -> None:
        """Make the move, in place."""


def accepts(log_ratio: float, rng: Any) -> bool:
    """The acceptance rule: true with chance min(1, exp(log_ratio))."""
    if log_ratio >= 0.0:
        return True
    if log_ratio != log_ratio:
        raise ValueError(NOT_A_NUMBER)
    draw: float = rng.random()
    return draw < math.exp(log_ratio)


@compiled_form_of(accepts)
def _compiled_accepts(log_ratio: Any, rng: Any) -> Any:
    def by_cells(log_ratio: float, rng: Any) -> bool:
        # The draw's first bits put it in one cell of the unit interval. That nearly always settles the comparison,
        # with no exponential and a single branch that the processor cannot foresee.
        cell = rng.bits() >> np.uint64(64 - _CELL_BITS)
        if log_ratio < _LOG_EDGES[cell]:
            return False
        if log_ratio >= _LOG_EDGES[cell + np.uint64(1)]:
            return True
        if log_ratio != log_ratio:
            raise ValueError(NOT_A_NUMBER)
        return bool((cell + rng.random()) / 2**_CELL_BITS < math.exp(log_ratio))

    return by_cells


@jitable
def walk(
    problem: SearchProblem,
    state: Any,
    score: float,
    best: Any,
    best_score: float,
    rng: Any,
    steps: int,
    hot: float,
    cold: float,
) -> tuple[float, float, int]:
    """Take `steps` steps while the temperature falls geometrically from `hot` to `cold`.

    `state` moves in place, and `best` is left holding the best state seen, unless none beat `best_score`.
    Returns the new score, the best score and the number of moves accepted.
    """
    problem, state, best, rng = borrowed((problem, state, best, rng))
    coolness = 1.0 / hot
    cooling = (hot / cold) ** (1.0 / max(steps, 1))
    accepted = 0
    # The best state is copied only as the chain leaves it, not at every step of a climb.
    at_best = score > best_score
    best_score = max(score, best_score)
    for _ in range(steps):
        move, change, log_hastings = problem.propose(state, rng)
        if accepts(change * coolness + log_hastings, rng):
            if at_best and score + change <= score:
                copy_state(state, best)
                at_best = False
            problem.apply(state, move)
            accepted += 1
            score += change
            if score > best_score:
                best_score, at_best = score, True
        coolness *= cooling
    if at_best:
        copy_state(state, best)
    return score, best_score, accepted


def copy_state(source: Any, target: Any) -> None:
    """Copy a state into another of the same shape. A shorter tuple takes only the first parts."""
    if isinstance(source, tuple):
        for part, place in zip(source, target, strict=False):
            copy_state(part, place)
    else:
        target[:] = source


@compiled_form_of(copy_state)
def _compiled_copy(source: Any, target: Any) -> Any:
    if isinstance(source, types.Array):
        return _copy_array
    return _copy_parts if len(target) else lambda source, target: None


def _copy_array(source: Any, target: Any) -> None:
    # A slice assignment would take Numba seconds to compile.
    for index in range(source.size):
        target.flat[index] = source.flat[index]


def _copy_parts(source: Any, target: Any) -> None:
    copy_state(source[0], target[0])
    copy_state(source[1:], target[1:])
