"""The two loops around the step: one cools a chain, and one records draws and exchanges replicas.

Each takes a chain from one count of steps to another, and gives the same chain wherever the work is split, so that
the drivers may size their chunks by the clock. They run compiled, or as they stand on plain Python objects.

Both return the best score, the number of moves accepted, the steps now done, whether they stopped at the target, and
a result of their own.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from mixwell.compiled import borrowed, compiled_form_of, kernel
from mixwell.engine.step import SearchProblem, accepts, copy_state, walk

Floats = NDArray[np.float64]

# A chain looks at its target, and at a state too large to be copied at each new best, at least this often.
_LOOK = 1 << 12
_LOOK_AT_LARGE = 1 << 20


@kernel
def cool(
    problem: SearchProblem,
    best: Any,
    best_score: float,
    large: bool,
    rng: Any,
    done: int,
    until: int,
    target: float,
    state: Any,
    score: float,
    length: int,
    temperatures: Floats,
    scores: Floats,
) -> tuple[float, int, int, bool, float]:
    """Go on with a run of `length` steps, which has an equal stage at each temperature, and note their last `scores`.

    Its own result is the state's score.
    """
    problem, state, best, rng = borrowed((problem, state, best, rng))
    stages, accepted, reached = len(temperatures), 0, False
    look = _LOOK_AT_LARGE if large else _LOOK if target < math.inf else length
    while done < until and not reached:
        stage = done * stages // length
        pause = min(((stage + 1) * length + stages - 1) // stages, (done // look + 1) * look)
        steps, temperature = min(pause, until) - done, temperatures[stage]
        bar = math.inf if large else best_score
        score, bar, moved = walk(problem, state, score, best, bar, rng, steps, temperature, temperature)
        best_score = best_score if large else bar
        accepted += moved
        done += steps
        scores[stage] = score
        if done == pause and score > best_score:
            best_score = score
            copy_state(state, best)
        reached = done == pause and best_score >= target
    return best_score, accepted, done, reached, score


@kernel
def exchange(
    problem: SearchProblem,
    best: Any,
    best_score: float,
    large: bool,
    rng: Any,
    done: int,
    until: int,
    target: float,
    replicas: Any,
    scores: Floats,
    turn: int,
    temperatures: Floats,
    order: NDArray[np.int64],
    swaps: NDArray[np.int64],
    due: int,
    thin: int,
    draws: Any,
    drawn_scores: Floats,
) -> tuple[float, int, int, bool, int]:
    """Let each replica in turn take `turn` steps, then offer neighbouring temperatures to exchange theirs, and so on.

    Replica ``order[k]`` is at ``temperatures[k]``, and ``swaps[k]`` counts its exchanges with the next. The one at the
    first temperature is copied into `draws` at step `due`, and every `thin` steps after it. Even and odd pairs
    alternate, which carries a replica along the ladder fastest (Syed and others, 2022).

    Its own result is the number of draws.
    """
    problem, replicas, best, rng, draws = borrowed((problem, replicas, best, rng, draws))
    rungs, accepted, drawn, reached = len(order), 0, 0, False
    turns = done // turn
    rung, turn_ends = turns % rungs, (turns + 1) * turn
    while done < until and not reached:
        pause, replica, temperature = min(turn_ends, due), order[rung], temperatures[rung]
        state, steps = row(replicas, replica), min(pause, until) - done
        bar = math.inf if large else best_score
        score, bar, moved = walk(
            problem, state, float(scores[replica]), best, bar, rng, steps, temperature, temperature
        )
        best_score = best_score if large else bar
        scores[replica] = score
        accepted += moved
        done += steps
        if done == pause and score > best_score:
            best_score = score
            copy_state(state, best)
        if done == due:
            copy_state(row(replicas, order[0]), row(draws, drawn))
            drawn_scores[drawn] = scores[order[0]]
            drawn += 1
            due += thin
        if done == turn_ends:
            rung, turn_ends = (rung + 1) % rungs, turn_ends + turn
            for colder in range(done // (turn * rungs) % 2, rungs - 1 if rung == 0 else 0, 2):
                gain = scores[order[colder + 1]] - scores[order[colder]]
                if accepts(gain * (1 / temperatures[colder] - 1 / temperatures[colder + 1]), rng):
                    order[colder], order[colder + 1] = order[colder + 1], order[colder]
                    swaps[colder] += 1
            reached = best_score >= target
    return best_score, accepted, done, reached, drawn


def row(stack: Any, index: int) -> Any:
    """One of many states that are stacked along the first axis of each of their arrays."""
    return like(stack, [row(part, index) for part in stack]) if isinstance(stack, tuple) else stack[index]


def like(model: tuple[Any, ...], parts: list[Any]) -> tuple[Any, ...]:
    """`parts` as a tuple of the same class as `model`."""
    return tuple.__new__(type(model), parts)


@compiled_form_of(row)
def _compiled_row(stack: Any, index: Any) -> Any:
    if isinstance(stack, types.Array):
        return lambda stack, index: stack[index]
    if isinstance(stack, types.BaseNamedTuple):
        record = stack.instance_class
        return lambda stack, index: record(*row(stack[:], index))
    if len(stack) == 1:
        return lambda stack, index: (row(stack[0], index),)
    return lambda stack, index: (row(stack[0], index),) + row(stack[1:], index)  # noqa: RUF005
