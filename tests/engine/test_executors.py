"""A seed gives one result on threads, on processes and on a Dask cluster on the loopback address."""

import json
import multiprocessing
import os
import signal
import socket
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from mixwell import Problem, anneal, sample, temper
from mixwell.cli import cluster as cluster_option
from mixwell.engine import chains
from mixwell.engine.executors import Workers, capacity

pytestmark = pytest.mark.filterwarnings("ignore::mixwell.engine.ConvergenceWarning")

EXAMPLES = Path(__file__).parents[2] / "examples"
# Even without a dashboard a scheduler serves HTTP, by default on every interface.
LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    "silence_logs": 50,
}


def essence(result):
    return result.best_score, result.steps, [chain.scores.tolist() for chain in result.traces]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOCAL) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        yield request.getfixturevalue("client").get_executor()
    elif request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    else:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield pool


def test_every_driver_gives_the_same_result_on_any_executor(executor, glass):
    plain = Problem(0, lambda x: -abs(x - 5), lambda x, rng: x + rng.choice([-1, 1]))
    for driver in anneal, sample, temper:
        for problem in glass, plain:
            here, there = (driver(problem, steps=5000, chains=3, executor=on, rng=0) for on in (None, executor))
            assert essence(here) == essence(there)


def test_a_class_from_a_script_runs_on_dask(client):
    class Climb(NamedTuple):
        top: int

        def start(self, rng):
            return np.zeros(1, int)

        def score(self, state):
            return -abs(state[0] - self.top)

        def propose(self, state, rng):
            place = state[0] + rng.choice((-1, 1))
            return place, -abs(place - self.top) - self.score(state), 0.0

        def apply(self, state, place):
            state[0] = place

    assert anneal(Climb(17), steps=10_000, chains=2, executor=client, rng=0).best_state == 17


def test_the_shared_argument_is_sent_once_and_errors_come_back(client):
    packings = []

    class Heavy:
        def __reduce__(self):
            packings.append(1)
            return list, ([100],)

    def holders():
        return client.run_on_scheduler(lambda dask_scheduler: {key for key in dask_scheduler.tasks if "hold" in key})

    earlier = holders()
    workers = Workers(Heavy(), executor=client)
    for _ in range(2):
        assert list(workers.map(lambda shared, task: shared[0] + task, range(20))) == list(range(100, 120))
    assert packings == [1]
    assert len(holders() - earlier) == 1
    with pytest.raises(IndexError):
        list(workers.map(lambda shared, task: shared[task], [5]))
    assert capacity(client) == 2


def test_the_commands_take_a_scheduler(client, command):
    for job in ["maxcut", EXAMPLES / "rivals.csv"], ["place", EXAMPLES / "wires.csv", "--grid", "3x4"]:
        here, there = (
            json.loads(command(*job, "--steps", 3000, "--seed", 1, "--json", *where).out) | {"seconds": 0}
            for where in ([], ["--scheduler", client.scheduler.address])
        )
        assert here == there


def test_no_scheduler_or_no_workers_is_one_line(command, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_option, "_PATIENCE", 1)
    job = "maxcut", EXAMPLES / "rivals.csv", "--scheduler"
    with distributed.LocalCluster(n_workers=0, **LOCAL) as cluster:
        assert "has no workers" in command(*job, cluster.scheduler_address).err
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, err = command(*job, f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, err.count("\n")) == (2, 1)
    assert "no Dask scheduler answers" in err


def test_without_dask_the_command_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert ".[dask]" in command("maxcut", EXAMPLES / "rivals.csv", "--scheduler", "unused").err


def test_workers_that_die_midway_change_nothing(client, glass, monkeypatch):
    monkeypatch.setattr(chains, "_REMOTE_ROUND", 0.02)
    victims, fractions = list(client.run(os.getpid).values()), []

    def kill_one(now):
        if victims:
            os.kill(victims.pop(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        fractions.append(now.fraction)

    there = anneal(glass, steps=10**7, chains=4, executor=client, progress=kill_one, rng=0)
    assert fractions[1] < 1
    assert essence(there) == essence(anneal(glass, steps=10**7, chains=4, rng=0))
