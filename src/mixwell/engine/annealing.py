"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), with temperatures and restarts that tune themselves.

A chain makes a series of runs from hot to cold, each of which measures the temperatures for the next.
"""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from mixwell.compiled import Seed
from mixwell.engine.budget import Budget
from mixwell.engine.chains import Chain, Limits, Run, new_chains, resumed
from mixwell.engine.executors import capacity
from mixwell.engine.loops import Floats, cool
from mixwell.engine.restarts import Restarts
from mixwell.engine.results import Progress, Result, Trace
from mixwell.engine.runners import Runner, require_sound, runner_for
from mixwell.engine.schedule import BOILING, STAGES, Range, checked_temperatures
from mixwell.threads import thread_count

_FIRST_SWEEPS = 16


def anneal(
    problem: Any,
    *,
    steps: int | None = None,
    time_limit: float | None = None,
    target: float | None = None,
    temperatures: Sequence[float] | None = None,
    chains: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
    resume: Result | None = None,
    rng: Seed = None,
) -> Result:
    """Search for the state with the highest score. Ctrl-C ends the search, and returns the best so far.

    steps, time_limit, target
        Stop at the first of these: proposals for each chain, seconds (compiling aside), or a score.
    temperatures
        ``(hot, cold)`` for one run that cools geometrically over the whole budget, or a longer list of stages. By
        default temperatures and restarts are found within the budget.
    chains
        Independent searches, on `jobs` threads or on `executor`. By default one; with a time limit, one for each of
        the `jobs` or of the executor's threads.
    progress
        Called with a `Progress` about ten times a second.
    resume
        An earlier result to carry on from, with a new budget.
    """
    runner = runner_for(problem, reversible=False)
    limits = Limits.checked(runner, steps, time_limit, target)
    stages = None if temperatures is None else checked_temperatures(temperatures)
    if stages is not None and len(stages) <= 2:
        stages = stages[0] * (stages[-1] / stages[0]) ** np.linspace(0, 1, STAGES)
    if resume is not None:
        team = resumed(resume, Annealer, runner, chains=chains)
    else:
        count = chains if chains is not None else _usual_chains(runner, jobs, executor) if time_limit else 1
        team = new_chains(functools.partial(Annealer, runner), runner, count, rng)
    for chain in team:
        chain.follow(stages)
    run = Run(runner, team, jobs, executor)
    budget = Budget(time_limit)
    reason = run.finish(limits, budget, progress)
    return Result(**run.summary(reason, budget), traces=tuple(chain.trace() for chain in run.chains))


def _usual_chains(runner: Runner, jobs: int | None, executor: Executor | None) -> int:
    if executor is not None:
        return capacity(executor, jobs)
    return thread_count(jobs) if jobs is not None and runner.compiled else 1


class Annealer(Chain):
    """A chain that makes one run after another. Unless it is given stages, the first is a short random walk."""

    def __init__(self, runner: Runner, working: Any, score: float, rng: Any) -> None:
        super().__init__(runner, working, score, rng)
        self.working, self.score = working, score
        self.range: Range | None = None
        self.measured: tuple[Range, Floats] | None = None  # the range and the scores of the last whole run
        self._given: Floats | None = None
        self._restarts = Restarts(max(STAGES, _FIRST_SWEEPS * runner.sweep(working)))
        self._traces: list[Trace] = []
        # The run under way.
        self._temperatures, self._scores = np.ones(1), np.full(1, np.nan)
        self._length = self._done = 1
        self._is_last = self._is_short = False
        self._steps_before, self._best_before = 0, score

    def current(self) -> Any:
        return self.working

    def follow(self, stages: Floats | None) -> None:
        """Take the stages for a new budget, or None to find them."""
        if stages is not None or self._given is not None:
            self._given, self._done = stages, self._length
        self._is_last = False

    def advance(self, runner: Runner, steps: int, affordable: int, target: float) -> None:
        if steps and self._done == self._length:
            self._begin_run(affordable)
        if steps and (self._is_last or affordable < self._length - self._done):
            # Stretch or squeeze what is left of the run to fit what is left of the budget.
            length = round(affordable * self._length / (self._length - self._done))
            self._length, self._done, self._is_last = length, length - affordable, True
        self.score, self._done = self.run_loop(
            runner,
            cool,
            (self.working, self.score, self._length, self._temperatures, self._scores),
            self._done,
            min(self._done + steps, self._length),
            target,
        )
        require_sound(self.score)
        if steps and self._done == self._length:
            self._end_run(runner)

    def _begin_run(self, affordable: int) -> None:
        self._traces.append(self._run_trace())
        self._is_short, self._is_last = False, self._given is not None
        if self._given is not None:
            self._temperatures, self._length = self._given, affordable
        elif self.range is None:
            self._length = min(STAGES, max(2, affordable // 10))
            self._temperatures = np.full(self._length, BOILING)
        else:
            self._temperatures = self.range.stages()
            self._length, self._is_short = self._restarts.next_run(affordable)
            self._is_last = self._length == affordable
        self._done, self._scores = 0, np.full(len(self._temperatures), np.nan)
        self._steps_before, self._best_before = self.steps, self.best_score

    def _end_run(self, runner: Runner) -> None:
        self.finished |= self._is_last
        # Cold steps are the quickest, and the next run begins hot.
        self.speed = self.steps / self.busy
        if self._given is not None or np.isnan(self._scores).any():
            return
        if self.range is None:
            self.range = Range.guessed(self._scores)
            return
        if not self._is_short:
            self.measured, self.range = (self.range, self._scores), self.range.refined(self._scores)
            self.score = self.rescored(runner, self.working, self.score)
            self.best_score = self.rescored(runner, self.best, self.best_score)
        self._restarts.learn(self._is_short, self.best_score > self._best_before + 1e-10 * abs(self._best_before))

    def ladder(self, coldest: float | None) -> Floats:
        """Temperatures for replica exchange, from `coldest` or else from where little is left to decide."""
        if self.range is None or self.measured is None:  # too few steps to measure anything
            return (coldest or (self.range.cold if self.range else 1.0)) * 2.0 ** np.arange(6)
        measured, scores = self.measured
        return measured.ladder(scores, coldest or self.range.cold)

    def _run_trace(self) -> Trace:
        seen = ~np.isnan(self._scores) & (self._temperatures < BOILING)
        if self._is_short:  # there are too many to keep whole
            seen &= np.arange(STAGES) % 33 == 0
        steps = np.linspace(self._steps_before, self.steps, seen.sum() + 1)[1:]
        return Trace(steps.round().astype(np.int64), self._scores[seen], self._temperatures[seen])

    def trace(self) -> Trace:
        runs = [(run.steps, run.scores, run.temperatures) for run in (*self._traces, self._run_trace())]
        return Trace(*map(np.concatenate, zip(*runs, strict=True)))
