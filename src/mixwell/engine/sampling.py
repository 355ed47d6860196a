"""Drawing from the law proportional to exp(score / temperature), with one chain of states or with replica exchange.

Replica exchange (Geyer, 1991) runs copies of a chain at rising temperatures, and lets neighbours exchange their states
by the same acceptance rule. The coldest keeps its law, and the hot ones carry it between modes.
"""

import dataclasses
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from mixwell.arguments import whole_number
from mixwell.compiled import Seed, root_seed
from mixwell.engine.annealing import Annealer
from mixwell.engine.budget import Budget
from mixwell.engine.chains import MAX_CHAINS, MAX_STEPS, Limits, Run, new_chains, resumed
from mixwell.engine.diagnostics import ConvergenceWarning
from mixwell.engine.loops import Floats
from mixwell.engine.recording import Observables, Plan, Sampler, gathered
from mixwell.engine.results import Progress, Samples
from mixwell.engine.runners import Runner, runner_for
from mixwell.engine.schedule import checked_temperature, checked_temperatures

_USUAL_CHAINS = 4
_SURVEY_PART = 10


def sample(
    problem: Any,
    *,
    steps: int | None = None,
    time_limit: float | None = None,
    target: float | None = None,
    temperature: float | None = None,
    burn_in: int | None = None,
    thin: int | None = None,
    observe: Observables | None = None,
    chains: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
    resume: Samples | None = None,
    rng: Seed = None,
) -> Samples:
    """Draw states with chances proportional to exp(score / temperature). Warns if the chains have not converged.

    temperature
        1 by default, so that the score is the log of the chance, up to a constant.
    burn_in
        How many of each chain's `steps` to leave unrecorded. By default the first tenth.
    thin
        Record every this many steps. By default, so as to keep at most 10,000 draws a chain.
    observe
        Functions of a state, by name, to record instead of the states themselves.
    chains
        Independent chains; 4 by default.

    The other arguments are those of `anneal`. A resumed run returns the earlier draws together with the new.
    """
    runner = runner_for(problem)
    limits = Limits.checked(runner, steps, time_limit, target)
    if resume is not None:
        recording = {"burn_in": burn_in, "thin": thin, "observe": observe}
        team = resumed(resume, Sampler, runner, temperature=temperature, chains=chains, **recording)
    else:
        ladder = np.array([1.0 if temperature is None else checked_temperature(temperature)])
        plan = _plan(limits, burn_in, thin, observe)
        team = _samplers(runner, limits, ladder, plan, _USUAL_CHAINS if chains is None else chains, rng)
    remedy = "run longer, or use temper if the law has several modes"
    return _draw(Run(runner, team, jobs, executor), limits, progress, None, remedy)


def temper(
    problem: Any,
    *,
    steps: int | None = None,
    time_limit: float | None = None,
    target: float | None = None,
    temperature: float | None = None,
    temperatures: Sequence[float] | None = None,
    burn_in: int | None = None,
    thin: int | None = None,
    observe: Observables | None = None,
    chains: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
    resume: Samples | None = None,
    rng: Seed = None,
) -> Samples:
    """Search or sample by replica exchange. Each chain is a whole ladder of replicas, which share its `steps`.

    temperature
        Sample at this temperature, with 4 chains by default. Without it, search, with one.
    temperatures
        The whole ladder. By default it is found with a tenth of the budget.

    The other arguments are those of `sample`.
    """
    runner = runner_for(problem)
    limits = Limits.checked(runner, steps, time_limit, target)
    if temperature is not None and temperatures is not None:
        raise ValueError("give temperature or temperatures, not both; draws come from the lowest of temperatures")
    recording = {"burn_in": burn_in, "thin": thin, "observe": observe}
    cancel, spent = threading.Event(), 0.0
    if resume is not None:
        ladders = {"temperature": temperature, "temperatures": temperatures}
        team = resumed(resume, Sampler, runner, chains=chains, **ladders, **recording)
    else:
        plan = _plan(limits, burn_in, thin, observe, searching=temperature is None and temperatures is None)
        count = chains if chains is not None else 1 if temperature is None else _USUAL_CHAINS
        root = root_seed(rng)
        if temperatures is not None:
            team = _samplers(runner, limits, np.sort(checked_temperatures(temperatures)), plan, count, root)
        else:
            coldest = None if temperature is None else checked_temperature(temperature)
            surveyor, spent = _survey(runner, limits, root, cancel)
            left = limits.time_limit and max(limits.time_limit - spent, 1e-6)
            limits = Limits(limits.steps - surveyor.steps, left, limits.target)
            team = _samplers(runner, limits, surveyor.ladder(coldest), plan, count, root)
            team[0].inherit(surveyor)
    result = _draw(Run(runner, team, jobs, executor), limits, progress, cancel, "run longer")
    return dataclasses.replace(result, seconds=result.seconds + spent)


def _survey(runner: Runner, limits: Limits, root: int, cancel: threading.Event) -> tuple[Annealer, float]:
    """Anneal for a while, to learn how the score answers to the temperature. Returns the chain and its seconds."""
    for_start, for_steps = runner.generators(root, MAX_CHAINS)
    surveyor = Annealer(runner, *runner.begin(for_start), for_steps)
    steps = min(limits.steps // _SURVEY_PART + 1, runner.default_steps)
    run, budget = Run(runner, [surveyor], 1, None), Budget(limits.time_limit, cancel)
    share = Limits(steps, limits.time_limit and limits.time_limit / _SURVEY_PART, limits.target)
    if run.finish(share, budget, None) == "interrupted":
        cancel.set()
    return surveyor, budget.elapsed


def _plan(limits: Limits, burn_in: Any, thin: Any, observe: Observables | None, searching: bool = False) -> Plan:
    if observe is not None:
        if not (isinstance(observe, Mapping) and all(map(callable, observe.values()))):
            raise ValueError("observe must map names to functions of a state, such as {'total': sum}")
        if "score" in observe:
            raise ValueError("the score is always recorded; give that observable another name")
    if burn_in is not None and (burn_in := whole_number(burn_in, "burn_in", 0, MAX_STEPS)) >= limits.steps:
        raise ValueError(f"a burn-in of {burn_in:,} leaves none of the {limits.steps:,} steps to record; add steps")
    return Plan(observe, burn_in, None if thin is None else whole_number(thin, "thin", 1, MAX_STEPS), searching)


def _samplers(runner: Runner, limits: Limits, ladder: Floats, plan: Plan, count: int, rng: Seed) -> list[Sampler]:
    def make(working: Any, score: float, stream: Any) -> Sampler:
        if len(ladder) == 1:  # turns only set how often the target is looked at
            turn = max(runner.sweep(working), 4096 if runner.compiled else 256)
        else:
            turn = max(1, min(max(runner.sweep(working), 15), limits.steps // (20 * len(ladder))))
        return Sampler(runner, working, score, stream, ladder, turn, plan)

    return new_chains(make, runner, count, rng)


def _draw(
    run: Run[Sampler],
    limits: Limits,
    progress: Callable[[Progress], None] | None,
    cancel: threading.Event | None,
    remedy: str,
) -> Samples:
    for chain in run.chains:
        chain.allow(limits, len(run.chains))
    budget = Budget(limits.time_limit, cancel)
    reason = run.finish(limits, budget, progress)
    result = Samples(**run.summary(reason, budget), **gathered(run.chains))
    if not run.chains[0].plan.searching and result.warning:
        warnings.warn(f"the chains have not converged: {result.warning}; {remedy}", ConvergenceWarning, stacklevel=3)
    return result
