"""Many short annealing runs in one call, on the engine's step."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import Stream, kernel, restart
from mixwell.engine.step import walk

#: In a starting key: a slot whose letter is to be drawn at random.
BLANK = 255
_STAGES = 24


class Schedule(NamedTuple):
    steps: int
    hot: float
    cold: float


def anneal_keys(
    problem: Any, keys: NDArray[np.uint8], held: NDArray[np.bool_], schedule: Schedule, root: int
) -> NDArray[np.float64]:
    """Anneal each row of `keys` in place, leaving its `held` slots alone. Row i takes stream i of `root`.

    Returns a row for each run: its score at even intervals from start to end, and last its best score.

    Besides `propose` and `apply`, the problem has ``blank(slots)``, which makes a state with a `key` and `held`, and
    ``begin(state, rng)``, which fills the key's blanks and the rest of the state, and returns the score.
    """
    state, best = problem.blank(keys.shape[1]), problem.blank(keys.shape[1])
    traces = np.empty((len(keys), _STAGES + 2))
    stage = (schedule.steps + _STAGES - 1) // _STAGES
    cooling = (schedule.cold / schedule.hot) ** (1 / _STAGES)
    _anneal(
        problem,
        keys,
        held,
        stage,
        float(schedule.hot),
        cooling,
        root,
        state,
        best,
        Stream(np.empty(1, np.uint64)),
        traces,
    )
    return traces


@kernel
def _anneal(
    problem: Any,
    keys: NDArray[np.uint8],
    held: NDArray[np.bool_],
    steps: int,
    hot: float,
    cooling: float,
    root: int,
    state: Any,
    best: Any,
    rng: Stream,
    traces: NDArray[np.float64],
) -> None:
    for run in range(len(keys)):
        restart(rng, root, run)
        for slot in range(keys.shape[1]):
            state.key[slot], state.held[slot] = keys[run, slot], held[run, slot]
        score = traces[run, 0] = problem.begin(state, rng)
        best_score, heat = -np.inf, hot
        for stage in range(_STAGES):
            score, best_score, _ = walk(problem, state, score, best, best_score, rng, steps, heat, heat * cooling)
            traces[run, stage + 1] = score
            heat *= cooling
        traces[run, -1] = best_score
        for slot in range(keys.shape[1]):
            keys[run, slot] = best.key[slot]
