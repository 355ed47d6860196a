"""How far a chain is from its stationary law, and how soon it is near.

The *total variation* between two laws is the most that they differ on the chance of any event. The *separation* of a
law from the stationary one is the largest ``1 - law[i] / stationary[i]``. The *mixing time* is the first step at which
the total variation is at most epsilon, from the worst start. From any start that distance never grows, so the time can
be found by doubling and halving. See Levin and Peres, Markov Chains and Mixing Times (2017), chapters 4 and 6.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from mixwell.markov.evolution import MAX_SQUARED, Stepper
from mixwell.markov.matrices import AccuracyError, Floats, Matrix

if TYPE_CHECKING:
    import pandas

_MAX_DOUBLINGS = 1100
_SMALLEST_EPSILON = 1e-12


@dataclass(frozen=True)
class Mixing:
    """A mixing time, and what kind of statement it is."""

    steps: int
    #: From the "worst start"; from the "chosen start"; or a "lower bound" on the time that was asked for.
    kind: Literal["worst start", "chosen start", "lower bound"]
    epsilon: float


@dataclass(frozen=True)
class Curve:
    """Distances from the stationary law after each number of steps. They are exact to about 1e-15."""

    steps: tuple[int, ...]
    total_variation: Floats
    separation: Floats
    from_worst_start: bool

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        columns = {"total_variation": self.total_variation, "separation": self.separation}
        return pandas.DataFrame(columns, index=pandas.Index(self.steps, name="steps"))


def find_curve(matrix: Matrix, limit: Floats, start: Floats | None, times: tuple[int, ...]) -> Curve:
    """A `start` of None stands for the worst."""
    stepper, laws, now = Stepper(matrix), _starts(len(limit), start), 0
    variation, separation = np.empty(len(times)), np.empty(len(times))
    visited = limit >= np.finfo(float).tiny
    for place in sorted(range(len(times)), key=times.__getitem__):
        laws, now = stepper.advance(laws, times[place] - now), times[place]
        variation[place] = _variation(laws, limit).max()
        separation[place] = 1 - (laws.min(axis=0)[visited] / limit[visited]).min()
    return Curve(times, variation.clip(0, 1), separation.clip(0, 1), start is None)


def find_mixing(matrix: Matrix, limit: Floats, start: Floats | None, epsilon: float, max_steps: int | None) -> Mixing:
    """`max_steps` limits only the search one step at a time, which is all that a large chain allows."""
    if not _SMALLEST_EPSILON <= epsilon < 1:
        raise ValueError(f"epsilon must be at least {_SMALLEST_EPSILON:g} and below 1, not {epsilon}")
    kind: Literal["worst start", "chosen start"] = "worst start" if start is None else "chosen start"
    # A distance that equals epsilon counts as mixed, whichever way it was rounded.
    near = epsilon * (1 + 2.0**-48)
    stepper, laws, steps = Stepper(matrix), _starts(len(limit), start), 0
    patience = 4 * stepper.squaring_cost / stepper.step_cost(len(laws))
    while len(laws := laws if (far := _variation(laws, limit) > near).all() else laws[far]):
        if max_steps is not None and steps >= max_steps:
            return Mixing(steps + 1, "lower bound", epsilon)
        if steps + 1 >= patience:
            return Mixing(_by_squares(stepper, limit, start, near), kind, epsilon)
        laws, steps = stepper.step(laws), steps + 1
    return Mixing(steps, kind, epsilon)


def _by_squares(stepper: Stepper, limit: Floats, start: Floats | None, near: float) -> int:
    steps, laws = 0, np.empty((0, len(limit)))
    for doublings in range(_MAX_DOUBLINGS):
        later = stepper.square(doublings) if start is None else start[None] @ stepper.square(doublings)
        far = _variation(later, limit) > near
        if not far.any():
            break
        steps, laws = 2**doublings, later[far]
    else:
        raise AccuracyError("the chain mixes, but only by way of chances below the floating-point range")
    for doubling in reversed(range(doublings - 1)):
        later = laws @ stepper.square(doubling)
        far = _variation(later, limit) > near
        if far.any():
            steps, laws = steps + 2**doubling, later[far]
    return steps + 1


def _starts(size: int, start: Floats | None) -> Floats:
    if start is None and size > MAX_SQUARED:
        raise ValueError(
            f"the worst start can be found for up to {MAX_SQUARED:,} states, and this chain has {size:,}; "
            "choose a start, or use mixing() for a lower bound"
        )
    return np.eye(size) if start is None else start[None]


def _variation(laws: Floats, limit: Floats) -> Floats:
    differences = laws - limit
    return np.asarray(np.abs(differences, out=differences).sum(axis=1) / 2)
