"""Temperatures, found from how the score answers to them.

Let gap(T) be how far the score at temperature T lies below the frozen score. A hot chain learns little until the gap
is about a quarter of a random state's. And gap(T) / T counts the parts of the state that are still loose, whatever
their scale, so little is left to decide once it has fallen far below its peak. A run spends most of its steps between
those two temperatures, and the rest on either side, which lets each run measure them again for the next.
"""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from mixwell.engine.loops import Floats

STAGES = 100
#: At this temperature every possible move is accepted.
BOILING = 1e300

# The stages at which a run is at `melted`, twice `hot`, `hot`, `cold` and `frozen`.
_KNOTS = (0, 2, 12, 91, STAGES - 1)
_HOT_GAP = 0.28
_COLD_LOOSENESS = 0.025
_LADDER_GAP = 0.7
_MAX_RUNGS = 48


@dataclass(frozen=True)
class Range:
    """Four temperatures, falling, and the usual score at the first."""

    melted: float
    hot: float
    cold: float
    frozen: float
    random_score: float

    @classmethod
    def guessed(cls, scores: Floats) -> "Range":
        """A wide first guess, from the scores along a random walk."""
        melted = float(np.ptp(scores)) or 1.0
        frozen = min(_least_change(scores), melted) / 20
        return cls(melted, melted / 2, 2 * frozen, frozen, float(scores.mean()))

    def stages(self) -> Floats:
        logs = np.log([self.melted, min(2 * self.hot, self.melted), self.hot, self.cold, self.frozen])
        return np.exp(np.interp(np.arange(STAGES), _KNOTS, logs))

    def refined(self, scores: Floats) -> "Range":
        """The range for the next run, given the score at the end of each of this one's stages."""
        random_score = (self.random_score + scores[0]) / 2
        frozen = min(self.frozen, _least_change(scores) / 20)
        if (np.diff(scores[-4:]) < -_rounding(scores)).any():  # still loose at the end
            frozen /= 30
        frozen = max(frozen, self.melted * 1e-15)
        temperatures, gaps = self.stages(), _gaps(scores)
        whole_gap = max(scores[-1] - random_score, gaps[2])
        if min(whole_gap, gaps[0]) <= _rounding(scores):  # a plateau, which tells nothing
            return replace(self, hot=self.melted / 2, cold=2 * frozen, frozen=frozen)
        looseness = gaps / temperatures
        cold = temperatures[np.flatnonzero(looseness >= _COLD_LOOSENESS * looseness.max())[-1]]
        hot = _temperature_at(_HOT_GAP * whole_gap, gaps, temperatures)
        if hot < 2 * cold:  # too narrow to be trusted, so it is widened both ways
            hot = min(math.sqrt(2 * hot * cold), self.melted)
            cold = hot / 2
        return Range(self.melted, hot, cold, min(frozen, cold / 2), random_score)

    def ladder(self, scores: Floats, coldest: float) -> Floats:
        """Rising temperatures for replica exchange, so spaced that about half of all exchanges are accepted.

        That chance depends on the product of the steps in mean score and in 1 / T (Kofke, 2002).
        """
        temperatures, gaps = self.stages(), _gaps(scores)
        hottest = _temperature_at(_LADDER_GAP * (scores[-1] - self.random_score), gaps, temperatures)
        grid = np.geomspace(coldest, max(hottest, self.hot, 2 * coldest), 25)
        rises = np.diff(np.interp(np.log(grid), np.log(temperatures[::-1]), gaps[::-1]))
        # The second term keeps each temperature within about twice the last, where the scores said little.
        strides = np.maximum(np.sqrt(rises * -np.diff(1 / grid)), 1.4 * np.diff(np.log(grid)))
        way = np.append(0, np.cumsum(strides))
        rungs = min(math.ceil(way[-1]) + 1, _MAX_RUNGS)
        return np.interp(np.linspace(0, way[-1], rungs), way, grid)


def checked_temperature(temperature: Any) -> float:
    if not (isinstance(temperature, Real) and 1 / BOILING < float(temperature) < np.inf):
        raise ValueError(f"the temperature must be a positive number, not {temperature!r}")
    return float(temperature)


def checked_temperatures(temperatures: Any) -> Floats:
    try:
        values = np.array(temperatures, np.float64, ndmin=1)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 1 or not 0 < len(values) <= 9000 or not ((values > 1 / BOILING) & (values < np.inf)).all():
        raise ValueError(f"temperatures must be positive numbers, at most 9,000 of them, not {temperatures!r:.80}")
    return values


def _gaps(scores: Floats) -> Floats:
    """The mean score rises as the temperature falls, so sorting the scores takes out most of their noise."""
    return np.asarray(np.maximum(scores[-1] - np.sort(scores), 0.0))


def _temperature_at(gap: float, gaps: Floats, temperatures: Floats) -> float:
    return math.exp(np.interp(gap, gaps[::-1], np.log(temperatures[::-1])))


def _rounding(scores: Floats) -> float:
    return 1e-13 * float(np.abs(scores).max())


def _least_change(scores: Floats) -> float:
    changes = np.abs(np.diff(scores))
    return float(changes.min(initial=np.inf, where=changes > _rounding(scores)))
