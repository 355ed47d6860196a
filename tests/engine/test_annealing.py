import dataclasses
import math
import signal
import time

import numpy as np
import pytest

from mixwell import Problem, anneal, sample, temper
from mixwell.engine import chains
from mixwell.plot.traces import trace

pytestmark = pytest.mark.filterwarnings("ignore::mixwell.engine.ConvergenceWarning")
every_driver = pytest.mark.parametrize("driver", [anneal, sample, temper])


def essence(result):
    return (
        result.best_score,
        result.steps,
        result.acceptance_rate,
        np.array(result.final_states).tolist(),
        list(result.best_state),
    )


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("driver", [anneal, temper])
def test_temperatures_suit_any_scale(driver, sorting, scale):
    result = driver(dataclasses.replace(sorting, score=lambda order: scale * sorting.score(order)), steps=20_000, rng=0)
    assert result.best_state == list(range(12))
    assert (result.best_score, result.steps, result.stopped_by) == (0, 20_000, "steps")


def test_annealing_beats_a_quench_and_a_walk(glass):
    found, quenched, boiled = (
        anneal(glass, steps=10**6, temperatures=temperatures, rng=0).best_score for temperatures in (None, [1e-9], [9])
    )
    assert found > quenched + 10 > boiled + 10


@pytest.mark.parametrize("steps", [1, 2, 7, 99, 150, 1001])
@every_driver
def test_any_budget_will_do(driver, sorting, steps):
    result = driver(sorting, steps=steps, chains=1, rng=0)
    assert result.steps == steps
    assert result.best_score == sorting.score(result.best_state) >= sorting.score(sorting.start)


@pytest.mark.parametrize("target", [None, 150.0])
@every_driver
def test_a_seed_gives_one_result_whatever_the_threads_and_the_clock(driver, glass, target, monkeypatch):
    def run(jobs, rng=1):
        return essence(driver(glass, steps=200_000, target=target, chains=3, jobs=jobs, rng=rng))

    expected = run(1)
    monkeypatch.setattr(chains, "_CHUNK", 2e-5)
    monkeypatch.setattr(chains, "_ROUND", 5e-4)
    assert run(2) == expected != run(2, rng=2)


@every_driver
def test_a_target_ends_the_run(driver, sorting):
    result = driver(sorting, steps=10**12, target=-6, rng=0)
    assert (result.stopped_by, result.best_score >= -6, result.steps < 10**5) == ("target", True, True)
    assert driver(sorting, steps=500, target=1, rng=0).stopped_by == "steps"


@every_driver
def test_a_time_limit_holds_for_a_slow_score(driver, sorting):
    slow = dataclasses.replace(sorting, score=lambda order: time.sleep(0.002) or sorting.score(order))
    result = driver(slow, time_limit=0.15, rng=0)
    assert result.stopped_by == "time limit"
    assert 0 < result.steps < 90


def test_a_timed_run_ends_cold(glass):
    result = anneal(glass, time_limit=0.3, temperatures=(3, 0.01), rng=0)
    assert (np.diff(result.traces[0].temperatures) < 0).all()
    assert result.traces[0].temperatures[-1] < 0.5


@every_driver
def test_ctrl_c_keeps_the_best_and_the_run_can_carry_on(driver, glass):
    seen = []

    def progress(now):
        seen.append(now)
        signal.raise_signal(signal.SIGINT)

    first = driver(glass, steps=10**14, progress=progress, rng=0)
    assert (first.stopped_by, len(seen)) == ("interrupted", 1)
    assert first.best_score == glass.score(first.best_state) == pytest.approx(seen[0].best_score)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    before = essence(first)
    second = driver(glass, steps=50_000, resume=first)
    assert second.steps == first.steps + 50_000 * len(first.final_states)
    assert second.best_score >= first.best_score
    assert essence(first) == before


def test_an_interrupt_raised_inside_the_score_keeps_the_best(sorting):
    scores = []

    def score(order):
        scores.append(sorting.score(order))
        if len(scores) == 3000:
            raise KeyboardInterrupt
        return scores[-1]

    result = anneal(dataclasses.replace(sorting, score=score), rng=0)
    assert result.stopped_by == "interrupted"
    assert result.best_score == sorting.score(result.best_state) > -10


def test_resuming_refuses_what_does_not_fit(glass, ring, sorting):
    result = anneal(glass, steps=100, rng=0)
    for call, complaint in [
        (lambda: anneal(ring, resume=result), "another problem"),
        (lambda: anneal(sorting, resume=result), "another problem"),
        (lambda: sample(glass, resume=result), "same function"),
        (lambda: anneal(glass, resume=result, chains=2), "keeps its own chains"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            call()


def test_minus_infinity_is_never_visited():
    problem = Problem(0, lambda x: x if x <= 10 else -math.inf, lambda x, rng: x + rng.choice([-1, 1]))
    assert anneal(problem, steps=3000, rng=0).best_state == 10
    assert sample(problem, steps=3000, rng=0).draws["state"].max() == 10


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"score": lambda x: math.nan if x[0] > 2 else 0}, "NaN"),
        ({"score": lambda x: math.inf if x[0] > 2 else 0}, "inf"),
        ({"score": lambda x: -math.inf}, "start"),
        ({"score": lambda x: None}, "one number"),
        ({"neighbour": lambda x, rng: None}, "returned None"),
        ({"neighbour": lambda x, rng: x.append(1) or x}, "change a copy"),
    ],
)
@every_driver
def test_faulty_functions_are_named(driver, changes, complaint):
    problem = Problem([0], sum, lambda x, rng: [x[0] + 1])
    with pytest.raises(ValueError, match=complaint):
        driver(dataclasses.replace(problem, **changes), steps=1000)
    assert problem.start == [0]


@pytest.mark.parametrize(
    "bad",
    [
        {"steps": 0},
        {"steps": 1.5},
        {"time_limit": -1},
        {"target": math.nan},
        {"chains": 0},
        {"jobs": 0},
        {"executor": 2},
    ],
)
@every_driver
def test_bad_settings_are_refused(driver, sorting, bad):
    with pytest.raises(ValueError, match=next(iter(bad)).replace("_", " ")):
        driver(sorting, **{"steps": 100} | bad)


def test_the_trace_shows_each_chain(glass):
    result = anneal(glass, steps=10**5, chains=2, rng=0)
    assert [chain.steps[-1] for chain in result.traces] == [10**5, 10**5]
    assert trace(result).axes[0].lines[1].get_ydata()[-1] == pytest.approx(glass.score(result.final_states[1]))
