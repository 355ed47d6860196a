"""Independent chains, advanced in rounds on threads or an executor.

Progress, the time limit and Ctrl-C are looked at between rounds. A chain carries its own random stream and counts its
own steps, so where the rounds fall and who runs them changes nothing.
"""

import copy
import math
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass
from numbers import Real
from typing import Any, Generic, TypeVar

from mixwell.arguments import whole_number
from mixwell.compiled import Seed, root_seed
from mixwell.engine.budget import Budget, catching_interrupt
from mixwell.engine.executors import Workers
from mixwell.engine.results import Progress, Reason
from mixwell.engine.runners import Runner, require_sound
from mixwell.threads import thread_count

MAX_STEPS = 10**15
MAX_CHAINS = 10_000

# Seconds: one call of a loop, a round on threads, and a round on an executor.
_CHUNK, _ROUND, _REMOTE_ROUND = 0.02, 0.1, 1.0
# A run aims to end a little early, so that its last and coldest steps are not cut off.
_SPARE_TIME = 0.02
# Copying a state of more bytes than this at every new best would cost more than the search.
_LARGE_STATE = 1 << 15


class Chain(ABC):
    """What a chain carries from round to round, and into a run that resumes it."""

    def __init__(self, runner: Runner, working: Any, score: float, rng: Any) -> None:
        self.rng, self.kind = rng, type(runner.problem).__name__
        self.best, self.best_score = runner.snapshot(working), score
        self.large = runner.compiled and runner.weight(working) > _LARGE_STATE
        self.steps = self.accepted = self.inherited_steps = 0
        self.finished = False
        self.speed = 0.0  # steps a second, lately
        self.busy = 0.0  # seconds in the loops
        self.chunk = runner.first_chunk
        self._scale = abs(score)
        self.drift: tuple[float, float] | None = None

    @abstractmethod
    def advance(self, runner: Runner, steps: int, affordable: int, target: float) -> None:
        """Take up to `steps` steps, out of about `affordable` that are left. It may set `finished`."""

    @abstractmethod
    def current(self) -> Any:
        """The working state."""

    def run_loop(
        self, runner: Runner, loop: Any, own: tuple[Any, ...], done: int, until: int, target: float
    ) -> tuple[Any, int]:
        """Call one of the `loops` with its `own` arguments. Returns its own result, and the steps now done."""
        began = time.perf_counter()
        self.best_score, accepted, now_done, reached, outcome = (loop if runner.compiled else loop.__wrapped__)(
            runner.moves, self.best, self.best_score, self.large, self.rng, done, until, target, *own
        )
        seconds, steps = max(time.perf_counter() - began, 1e-9), now_done - done
        require_sound(self.best_score)
        self.steps += steps
        self.accepted += accepted
        self.finished |= reached
        if steps:
            self.busy += seconds
            # A chunk that was cut short is mostly overhead, and tells little.
            self.speed = steps / seconds if 2 * steps >= self.chunk else max(self.speed, steps / seconds)
        return outcome, now_done

    def rescored(self, runner: Runner, kept: Any, tracked: float) -> float:
        """The true score, free of the rounding that sums of changes gather. A larger gap is noted as `drift`."""
        score = runner.score(runner.state(kept))
        self._scale = max(self._scale, abs(tracked))
        if abs(score - tracked) > 1e-4 * self._scale + 1e-9 and runner.compiled:
            self.drift = tracked, score
        return score

    def settle(self, runner: Runner) -> None:
        """Make the best score exact, and let the present state compete with it."""
        self.best_score = self.rescored(runner, self.best, self.best_score)
        if (score := runner.score(runner.state(self.current()))) > self.best_score:
            self.best, self.best_score = runner.snapshot(self.current()), score


AnyChain = TypeVar("AnyChain", bound=Chain)


@dataclass(frozen=True)
class Limits:
    """When a run stops. `steps` is for each chain."""

    steps: int
    time_limit: float | None
    target: float

    @classmethod
    def checked(cls, runner: Runner, steps: int | None, time_limit: float | None, target: float | None) -> "Limits":
        Budget(time_limit)
        if target is not None and not (isinstance(target, Real) and math.isfinite(target)):
            raise ValueError(f"the target must be a finite score, not {target!r}")
        if steps is None:
            steps = MAX_STEPS if time_limit else runner.default_steps * (1 if target is None else 100)
        # A score that is summed from changes may fall short of the target by rounding alone.
        bar = math.inf if target is None else float(target) - 1e-13 * abs(float(target))
        return cls(whole_number(steps, "steps", 1, MAX_STEPS), time_limit, bar)


def new_chains(make: Callable[[Any, float, Any], AnyChain], runner: Runner, count: Any, rng: Seed) -> list[AnyChain]:
    """``make(working state, score, stream)`` for each chain, with its own start and stream."""
    root = root_seed(rng)
    generators = [runner.generators(root, index) for index in range(whole_number(count, "chains", 1, MAX_CHAINS))]
    return [make(*runner.begin(for_start), for_steps) for for_start, for_steps in generators]


def resumed(result: Any, kind: type[AnyChain], runner: Runner, **settings: Any) -> list[AnyChain]:
    """Copies of the chains of an earlier result. They keep their `settings`, so none may be given again."""
    chains = getattr(result, "_chains", ())
    if not chains or type(chains[0]) is not kind:
        raise ValueError("resume must be a result from the same function: anneal, sample or temper")
    if given := [name for name, value in settings.items() if value is not None]:
        raise ValueError(f"a resumed run keeps its own {' and '.join(given)}; leave that out")
    if chains[0].kind != type(runner.problem).__name__ or not runner.knows(result.best_state, result.best_score):
        raise ValueError(
            "resume is a result for another problem: its best state does not fit here, or has another score"
        )
    return copy.deepcopy(list(chains))


@dataclass(frozen=True)
class _Order(Generic[AnyChain]):
    """One chain's work in one round."""

    chain: AnyChain
    until: int  # pause at this many steps,
    seconds: float  # or after this long
    last_step: int
    seconds_left: float  # the chain's share of what is left of the time limit
    target: float


def _work(runner: Runner, order: _Order[AnyChain]) -> tuple[AnyChain, float]:
    chain, began, spent = order.chain, time.perf_counter(), 0.0
    if not order.seconds:
        chain.advance(runner, 0, order.last_step - chain.steps, order.target)
    while chain.steps < order.until and spent < order.seconds and not chain.finished:
        affordable, left = order.last_step - chain.steps, order.seconds_left - spent
        if chain.speed:
            affordable = max(1, int(min(affordable, chain.speed * left)))
            chain.chunk = max(1, int(min(8 * chain.chunk, chain.speed * min(_CHUNK, max(left / 6, 3e-4)))))
        chain.advance(runner, min(chain.chunk, order.until - chain.steps), affordable, order.target)
        spent = time.perf_counter() - began
    return chain, spent


class Run(Generic[AnyChain]):
    """Takes chains to their limits. Making one compiles what they need; the clock starts after that."""

    def __init__(self, runner: Runner, chains: Sequence[AnyChain], jobs: int | None, executor: Executor | None) -> None:
        self.runner, self.chains = runner, list(chains)
        # Threads that run Python only take turns.
        threads = min(thread_count(jobs), len(chains) if runner.compiled else 1)
        self._workers = Workers(runner, threads, executor)
        self._round = _ROUND if executor is None else _REMOTE_ROUND
        # The part of the clock that each chain gets. On an executor it is not known until a round has measured it.
        self._share = 1 / math.ceil(len(chains) / (threads if executor is None else 1))
        self._knows_share = executor is None or len(chains) == 1
        with runner.explaining(chains[0].current()):
            chains[0].advance(runner, 0, 1, math.inf)
        if executor is not None:
            self._play([_Order(chain, 0, 0.0, MAX_STEPS, math.inf, math.inf) for chain in chains])

    def finish(self, limits: Limits, budget: Budget, progress: Callable[[Progress], None] | None) -> Reason:
        """Advance the chains until one of the limits is met, and say which."""
        for chain in self.chains:
            chain.finished = False
        try:
            with catching_interrupt(budget.cancel):
                reason = self._rounds(limits, budget, progress)
        except KeyboardInterrupt:
            if budget.cancel.is_set():  # the second Ctrl-C
                raise
            reason = "interrupted"
        for chain in self.chains:
            chain.settle(self.runner)
        if drift := next((chain.drift for chain in self.chains if chain.drift), None):
            warnings.warn(
                f"the changes in score that propose gave add up to {drift[0]:.10g}, but score gives {drift[1]:.10g}; "
                "mixwell.engine.check(problem) will find the move at fault",
                RuntimeWarning,
                stacklevel=3,
            )
        return "target" if self.leader.best_score >= limits.target else reason

    @property
    def leader(self) -> AnyChain:
        """The first chain with the best score."""
        return max(self.chains, key=lambda chain: chain.best_score)

    def summary(self, reason: Reason, budget: Budget) -> dict[str, Any]:
        """The fields that all results have."""
        runner, steps = self.runner, sum(chain.steps for chain in self.chains)
        return {
            "best_state": runner.state(runner.snapshot(self.leader.best)),
            "best_score": self.leader.best_score,
            "steps": steps + sum(chain.inherited_steps for chain in self.chains),
            "acceptance_rate": sum(chain.accepted for chain in self.chains) / max(steps, 1),
            "stopped_by": reason,
            "seconds": budget.elapsed,
            "final_states": tuple(runner.state(runner.snapshot(chain.current())) for chain in self.chains),
            "_chains": tuple(self.chains),
        }

    def _rounds(self, limits: Limits, budget: Budget, progress: Callable[[Progress], None] | None) -> Reason:
        firsts = [chain.steps for chain in self.chains]
        # Chains learn that another has met the target only at set counts of steps, so that timing decides nothing.
        horizon = limits.steps if limits.target == math.inf or len(firsts) == 1 else 0
        while not (stop := budget.stop()):
            taken = [chain.steps - first for chain, first in zip(self.chains, firsts, strict=True)]
            waiting = [chain.finished or steps >= horizon for chain, steps in zip(self.chains, taken, strict=True)]
            if self.leader.best_score >= limits.target and (all(waiting) or limits.time_limit or not any(taken)):
                return "target"
            if all(waiting):
                if horizon == limits.steps or all(chain.finished for chain in self.chains):
                    return "steps" if min(taken) >= limits.steps else "time limit"
                horizon = limits.steps if limits.time_limit else min(horizon + horizon // 4 + 4096, limits.steps)
            left = self._share * ((limits.time_limit or math.inf) * (1 - _SPARE_TIME) - budget.elapsed)
            if left <= 0:
                return "time limit"
            # The share may change, so a round takes part of what is left; but the last must be long enough to cool in.
            usual = self._round * self._share
            seconds = left if self._knows_share and left < usual / 2 else min(usual, left / 2)
            orders = [
                _Order(chain, first + horizon, seconds, first + limits.steps, left, limits.target)
                for chain, first in zip(self.chains, firsts, strict=True)
            ]
            try:
                self._play(orders)
            except BrokenExecutor:
                if not budget.cancel.is_set():  # Ctrl-C in a terminal reaches a pool's processes too
                    raise
            if progress:
                steps = sum(chain.steps for chain in self.chains) - sum(firsts)
                share = max(steps / (limits.steps * len(firsts)), budget.elapsed / (limits.time_limit or math.inf))
                progress(Progress(steps, budget.elapsed, min(share, 1.0), self.leader.best_score))
        return stop

    def _play(self, orders: list[_Order[AnyChain]]) -> None:
        began, busy = time.perf_counter(), 0.0
        for index, (chain, seconds) in enumerate(self._workers.map(_work, orders)):
            self.chains[index] = chain
            busy = max(busy, seconds)
        if busy >= orders[0].seconds > 0:
            self._share, self._knows_share = min(1.0, busy / (time.perf_counter() - began)), True
