"""A chain that records draws from the coldest of its replicas. A plain sampler has just one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.engine.chains import Chain, Limits
from mixwell.engine.loops import Floats, exchange, row
from mixwell.engine.results import Trace
from mixwell.engine.runners import Runner, arrays, each_array, require_sound
from mixwell.engine.step import copy_state

Observables = Mapping[str, Callable[[Any], Any]]

#: Unless told how to thin, a chain keeps at most this many draws, and at most this many bytes of them.
USUAL_DRAWS, USUAL_BYTES = 10_000, 1 << 26
MAX_BYTES = 1 << 32
_FEWEST_DRAWS = 360
_BUFFER_BYTES = 1 << 24


@dataclass(frozen=True)
class Plan:
    """What to record. Draws are due every `thin` steps after `burn_in`; without one, the first tenth are dropped."""

    observe: Observables | None
    burn_in: int | None
    thin: int | None
    searching: bool  #: the draws are only a by-product


class Sampler(Chain):
    """When it has more draws than room, it keeps every third. A chain of period 2 would fool an even stride."""

    def __init__(
        self, runner: Runner, working: Any, score: float, rng: Any, temperatures: Floats, turn: int, plan: Plan
    ) -> None:
        super().__init__(runner, working, score, rng)
        self.temperatures, self.turn, self.plan = temperatures, turn, plan
        rungs = len(temperatures)
        self.replicas = runner.stack(working, rungs)
        for rung in range(rungs):
            copy_state(working, row(self.replicas, rung))
        self.scores, self.order, self.swaps = np.full(rungs, score), np.arange(rungs), np.zeros(rungs - 1, np.int64)
        self.thin, self.count, self._capacity = plan.thin or 1, 0, 1
        self._buffer = max(1, _BUFFER_BYTES // max(runner.weight(working), 64))
        # Each block is the scores of some draws, followed by their states or by each observable.
        first = runner.stack(self.best, 1)
        copy_state(self.best, row(first, 0))
        block = self._block(runner, first, self.scores[:1])
        self._blocks = [each_array(lambda values: values[:0].copy(), block)]
        self._draw_bytes = 8 + runner.weight(working) if plan.observe is None else sum(part.nbytes for part in block)

    def allow(self, limits: Limits, chains: int) -> None:
        """Make room for a new budget's draws, and thin at once if it is certain that they will need it."""
        if self.plan.thin is None:
            self._capacity = min(max(USUAL_BYTES // self._draw_bytes, _FEWEST_DRAWS), USUAL_DRAWS)
        else:
            self._capacity = max(MAX_BYTES // (chains * self._draw_bytes), 3)
        if limits.time_limit is None and limits.target == np.inf:
            if self.plan.thin is not None and self.step_of(self._capacity) <= self.steps + limits.steps:
                raise ValueError(
                    f"these draws would take over {MAX_BYTES >> 30} GB; raise thin, leave it out, or observe less"
                )
            self._make_room(self.steps + limits.steps)

    def inherit(self, other: Chain) -> None:
        """Take the credit for another chain's search."""
        self.inherited_steps = other.steps
        if other.best_score > self.best_score:
            self.best, self.best_score = other.best, other.best_score

    def current(self) -> Any:
        return row(self.replicas, self.order[0])

    def step_of(self, draw: Any) -> Any:
        """The step at which a draw is made, counting draws from 0."""
        return (self.plan.burn_in or 0) + self.thin * (draw + 1)

    def _make_room(self, last_step: int) -> None:
        while self.step_of(self._capacity) <= last_step:
            self.thin_out()

    def thin_out(self) -> None:
        self._blocks = [each_array(lambda values: values[2::3].copy(), self.record())]
        self.thin, self.count = 3 * self.thin, self.count // 3

    def record(self) -> Any:
        self._blocks = [each_array(lambda *parts: np.concatenate(parts), *self._blocks)]
        return self._blocks[0]

    def advance(self, runner: Runner, steps: int, affordable: int, target: float) -> None:
        if steps:
            self._make_room(self.steps + 1)
        room = min(self._capacity - self.count, self._buffer, steps // self.thin + 1)
        until = min(self.steps + steps, self.step_of(self.count + room) - 1)
        draws, scores = runner.stack(self.best, room), np.empty(room)
        replicas = self.replicas, self.scores, self.turn, self.temperatures, self.order, self.swaps
        own = *replicas, self.step_of(self.count), self.thin, draws, scores
        drawn, _ = self.run_loop(runner, exchange, own, self.steps, until, target)
        require_sound(self.scores.max())
        if drawn:
            self._blocks.append(self._block(runner, draws, scores[:drawn]))
            self.count += drawn

    def _block(self, runner: Runner, draws: Any, scores: Floats) -> tuple[Any, ...]:
        states = runner.states(draws, len(scores))
        if self.plan.observe is None:
            return scores, states
        each = [row(states, draw) for draw in range(len(scores))] if isinstance(states, tuple) else states
        return scores, *(observed(name, function, each) for name, function in self.plan.observe.items())


def observed(name: str, function: Callable[[Any], Any], states: Sequence[Any]) -> NDArray[Any]:
    values = _as_numbers([function(state) for state in states])
    if values is None:
        raise ValueError(f"the observable {name!r} must give a number, or an array of numbers of one fixed shape")
    return values


def gathered(chains: Sequence[Sampler]) -> dict[str, Any]:
    """The fields of `Samples`. Chains that the clock stopped are cut to the length of the shortest."""
    first, thin = chains[0], max(chain.thin for chain in chains)
    for chain in chains:
        while chain.thin < thin:
            chain.thin_out()
    count = min(chain.count for chain in chains)
    kept = slice(count // 10 if first.plan.burn_in is None else 0, count)
    scores, *rest = each_array(
        lambda *parts: np.stack([part[kept] for part in parts]), *(chain.record() for chain in chains)
    )
    scores, states = _without_drift(scores), None
    if first.plan.observe is not None:
        named = dict(zip(first.plan.observe, rest, strict=True))
    else:
        states, named = _named(rest[0])
    steps = first.step_of(np.arange(count)[kept])
    offers = sum(chain.steps // (first.turn * len(first.temperatures)) for chain in chains) / 2
    return {
        "draws": {"score": scores, **named},
        "states": states,
        "thin": thin,
        "traces": tuple(Trace(steps, each, np.full(len(steps), first.temperatures[0])) for each in scores),
        "temperatures": first.temperatures.copy(),
        "exchange_rates": np.minimum(sum(chain.swaps for chain in chains) / max(offers, 1), 1.0),
    }


def _without_drift(scores: Floats) -> Floats:
    """Make scores equal that differ only by rounding. Each chain gathers its own, which R-hat would notice."""
    values, places = np.unique(scores, return_inverse=True)
    if not (values % 1).any():
        return scores
    is_new = np.diff(values, prepend=-np.inf) > 1e-10 * np.abs(values).max()
    return np.reshape(values[is_new][np.cumsum(is_new) - 1][places], scores.shape)


def _named(states: Any) -> tuple[Any, dict[str, NDArray[Any]]]:
    """The states, as numbers if they can be, and a name for each array of numbers in them."""
    if isinstance(states, tuple):
        parts = arrays(states)
        fields = getattr(states, "_fields", ())
        return states, {
            f"state_{name}": part
            for name, part in zip(fields if len(fields) == len(parts) else range(len(parts)), parts, strict=True)
        }
    numbers = _as_numbers(states.tolist()) if states.dtype == object else states
    return (states, {}) if numbers is None else (numbers, {"state": numbers})


def _as_numbers(values: list[Any]) -> NDArray[Any] | None:
    try:
        array = np.array(values)
    except (TypeError, ValueError):
        return None
    return array if array.dtype.kind in "biuf" else None
