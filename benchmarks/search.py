"""The engine beside simanneal, SciPy and dwave-samplers, on one thread each."""

import functools
import itertools
import math
import os
import random
import statistics
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import header, mixwell_command, row, run_parts, timed
from scipy import optimize, sparse

import mixwell
from mixwell.files.instances import read_maxcut, read_placement
from mixwell.problems import Ising, MaxCut, Placement

BEST_COSTS = {
    "nug30": 6124,
    "ste36a": 9526,
    "kra30a": 88900,
    "bur26a": 5426670,
    "tai50a": 4938796,
    "sko100a": 152002,
}
BEST_CUTS = {"G1": 11624, "G11": 564, "G14": 3064, "G22": 13359, "G55": 10299}


def warmed(problem):
    mixwell.anneal(problem, steps=100)
    return problem


def qaplib(data, name):
    return warmed(read_placement(data / "problems" / "qaplib" / f"{name}.dat").problem)


def gset(data, name):
    return warmed(read_maxcut(data / "problems" / "gset" / f"{name}.txt").problem)


def simanneal_run(state, move, energy, steps, hot, cold, copy_strategy="slice"):
    """simanneal with its quickest copying and no printing. `move` changes a state, and may return its change."""
    import simanneal

    members = {"move": lambda self: move(self.state), "energy": lambda self: energy(self.state)}
    settings = {"copy_strategy": copy_strategy, "updates": 0, "steps": steps, "Tmax": hot, "Tmin": cold}
    return type("Peer", (simanneal.Annealer,), members | settings)(state).anneal()[1]


def simanneal_cost(problem, seconds):
    """With differences in NumPy, for symmetric matrices, and the temperatures that mixwell found."""
    flows, distances, size = problem.flows, problem.distances, problem.parts
    found = mixwell.anneal(problem, steps=10**6, rng=0).traces[0].temperatures[-100:]

    def swap(slots):
        one, other = random.randrange(size), random.randrange(size)
        here, there = slots[one], slots[other]
        change = (flows[one] - flows[other]) @ (distances[there] - distances[here])[slots]
        slots[one], slots[other] = there, here
        return 2 * change + 4 * flows[one, other] * distances[here, there]

    def run(steps):
        start = np.random.default_rng(0).permutation(size)
        return simanneal_run(start, swap, problem.cost, steps, found[2], found[85], "method")

    return run(int(seconds * 30_000 / timed(lambda: run(30_000))[0]))


def scipy_cost(problem, seconds):
    rng, deadline, best = np.random.default_rng(0), time.perf_counter() + seconds, math.inf
    while time.perf_counter() < deadline:
        options = {"P0": "randomized", "rng": rng}
        best = min(best, optimize.quadratic_assignment(problem.flows, problem.distances, options=options).fun)
    return best


def gaps(data):
    """Per cent above the best known cost."""
    random.seed(0)
    header("instance", "mixwell, 1 s: mean of 5", "worst of 5", "simanneal, 10 s", "SciPy, 10 s")
    for name in ("ste36a", "tai50a", "sko100a"):
        problem = qaplib(data, name)
        ours = [-mixwell.anneal(problem, time_limit=1, rng=seed).best_score for seed in range(5)]
        costs = statistics.mean(ours), max(ours), simanneal_cost(problem, 10), scipy_cost(problem, 10)
        row(name, *(f"{100 * (cost / BEST_COSTS[name] - 1):.2f}" for cost in costs))


def best_known(data):
    """The target only ends the run; the schedule is that of ten seconds."""
    header("instance", "seeds of 10 that reach it in 10 s", "median s", "slowest s")
    for name in ("nug30", "ste36a", "kra30a", "bur26a"):
        problem = qaplib(data, name)
        runs = [mixwell.anneal(problem, time_limit=10, target=-BEST_COSTS[name], rng=seed) for seed in range(100, 110)]
        seconds = [run.seconds for run in runs]
        row(name, sum(run.stopped_by == "target" for run in runs), statistics.median(seconds), max(seconds))


def scales(data):
    """New instances with clustered slots and flows over many orders of magnitude. Per cent above the best of all."""
    header("parts", "orders of magnitude", "mixwell, 1 s: mean of 3", "SciPy, 3 s")
    for size, orders in (40, 5), (80, 5), (60, 12):
        rng = np.random.default_rng(size)
        points = 1000 * rng.random((size // 6, 2))[rng.integers(size // 6, size=size)] + rng.normal(0, 20, (size, 2))
        flows = np.floor(10 ** rng.uniform(-3, orders, (size, size)))
        problem = warmed(Placement(flows, np.linalg.norm(points[:, None] - points, axis=2)))
        ours = [-mixwell.anneal(problem, time_limit=1, rng=seed).best_score for seed in range(3)]
        costs = statistics.mean(ours), scipy_cost(problem, 3)
        row(size, orders, *(f"{100 * (cost / min(*ours, *costs) - 1):.3f}" for cost in costs))


def ising(data):
    """Mean times and cuts of 20 seeds, at dwave-samplers' own 1,000 sweeps and temperatures, and with defaults."""
    header("graph", "dwave ms", "mixwell ms", "ratio", "dwave cut", "mixwell cut")
    graphs = {name: gset(data, name) for name in BEST_CUTS}
    upper = sparse.triu(sparse.random_array((3000, 3000), density=0.003, rng=np.random.default_rng(0)), 1)
    graphs["new, real weights"] = warmed(MaxCut(upper))
    table = [(name, *against_dwave(problem)) for name, problem in graphs.items()]
    for name, theirs, ours, *_ in table:
        row(name, 1e3 * theirs[0], 1e3 * ours[0], theirs[0] / ours[0], f"{theirs[1]:.1f}", f"{ours[1]:.1f}")
    print()
    header("graph", "dwave default ms", "cut", "mixwell default ms", "cut", "given half dwave's time: ms", "cut")
    for name, _, _, *defaults in table:
        row(name, *itertools.chain.from_iterable((1e3 * seconds, f"{cut:.1f}") for seconds, cut in defaults))


def against_dwave(problem):
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    edges = problem.edges.tocoo()
    model = dimod.BQM.from_numpy_vectors(np.zeros(problem.size), (edges.row, edges.col, edges.data), 0, "SPIN")
    betas = SimulatedAnnealingSampler().sample(model, num_sweeps=1).info["beta_range"]

    def dwave(**settings):
        return lambda seed: (
            (edges.sum() - SimulatedAnnealingSampler().sample(model, seed=seed, **settings).record.energy[0]) / 2
        )

    def ours(**settings):
        return lambda seed: mixwell.anneal(problem, rng=seed, **settings).best_score

    def means(run):
        return np.mean([timed(lambda seed=seed: run(seed)) for seed in range(20)], axis=0)

    # The energy changes by twice as much as the cut.
    equal = ours(steps=1000 * problem.size, temperatures=[0.5 / beta for beta in betas])
    usual = means(dwave())
    return means(dwave(beta_range=betas)), means(equal), usual, means(ours()), means(ours(time_limit=0.48 * usual[0]))


class Tour(NamedTuple):
    """The travelling salesman, with a move that reverses a stretch of the tour."""

    distances: np.ndarray

    def start(self, rng):
        return rng.permutation(len(self.distances))

    def score(self, tour):
        return -tour_length(self.distances, tour)

    def propose(self, tour, rng):
        one, other = rng.integers(1, len(tour) - 1), rng.integers(1, len(tour) - 1)
        first, last = min(one, other), max(one, other)
        before, a, b, after = tour[first - 1], tour[first], tour[last], tour[last + 1]
        apart = self.distances
        return (first, last), apart[before, a] + apart[b, after] - apart[before, b] - apart[a, after], 0.0

    def apply(self, tour, move):
        first, last = move
        while first < last:
            tour[first], tour[last] = tour[last], tour[first]
            first, last = first + 1, last - 1


def tour_length(distances, tour):
    total = 0.0
    for leg in range(len(tour)):
        total += distances[tour[leg - 1]][tour[leg]]
    return total


def proposals(data):
    """Millions of proposals a second for the travelling salesman, at equal temperatures."""
    header("cities", "simanneal", "plain Python", "ratio", "compiled", "ratio", "simanneal with differences", "ratio")
    for size in (10, 50, 200):
        peer, plain, compiled, clever = tour_speeds(size)
        row(size, peer, plain, plain / peer, compiled, compiled / peer, clever, compiled / clever)


def tour_speeds(size):
    points = np.random.default_rng(size).random((size, 2))
    problem = warmed(Tour(np.linalg.norm(points[:, None] - points, axis=2)))
    apart, start, temperatures = problem.distances.tolist(), list(range(size)), (size**-0.5, size**-0.5 / 30)

    def length(tour):
        return tour_length(apart, tour)

    def reverse(tour):
        one, other = random.randrange(1, size - 1), random.randrange(1, size - 1)
        first, last = (one, other) if one < other else (other, one)
        tour[first : last + 1] = tour[last : first - 1 : -1]

    def with_difference(tour):
        one, other = random.randrange(1, size - 1), random.randrange(1, size - 1)
        first, last = (one, other) if one < other else (other, one)
        before, a, b, after = tour[first - 1], tour[first], tour[last], tour[last + 1]
        tour[first : last + 1] = tour[last : first - 1 : -1]
        return apart[before][b] + apart[a][after] - apart[before][a] - apart[b][after]

    def neighbour(tour, rng):
        one, other = rng.integers(1, size - 1), rng.integers(1, size - 1)
        first, last = (one, other) if one < other else (other, one)
        tour = tour[:]
        tour[first : last + 1] = tour[last : first - 1 : -1]
        return tour

    plain = mixwell.Problem(start, lambda tour: -tour_length(apart, tour), neighbour)
    runs = [
        (30_000, lambda steps: simanneal_run(start, reverse, length, steps, *temperatures)),
        (30_000, lambda steps: mixwell.anneal(plain, steps=steps, temperatures=temperatures)),
        (3 * 10**6, lambda steps: mixwell.anneal(problem, steps=steps, temperatures=temperatures)),
        (30_000, lambda steps: simanneal_run(start, with_difference, length, steps, *temperatures)),
    ]
    # The runs take turns, so that a busy moment slows them all alike.
    speeds = [[steps / timed(functools.partial(run, steps))[0] / 1e6 for steps, run in runs] for _ in range(7)]
    return np.max(speeds, axis=0)


def drivers(data):
    """Millions of steps a second on a 100 by 100 Ising grid, whole calls with their diagnostics."""
    ring = sparse.diags_array([np.ones(99)] * 2, offsets=[-1, 1])
    problem = Ising(sparse.kronsum(ring, ring))
    header("driver", "1 thread", "2 threads")
    warnings.simplefilter("ignore")
    for driver, settings in (mixwell.anneal, {}), (mixwell.sample, {"temperature": 3}), (mixwell.temper, {}):
        driver(problem, steps=1000, **settings)
        runs = [
            timed(lambda d=driver, s=settings, jobs=jobs: d(problem, steps=5 * 10**7, chains=2, jobs=jobs, rng=0, **s))
            for jobs in (1, 2)
        ]
        row(driver.__name__, *(result.steps / seconds / 1e6 for seconds, result in runs))


def commands(data):
    """Whole commands with one second of search, on newly made files."""
    rng = np.random.default_rng(0)
    header("command", "input", "s", "MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.txt")

        def report(name, size, *arguments):
            mixwell_command(name, path, *arguments, "--steps", 1)
            seconds, megabytes = mixwell_command(name, path, *arguments, "--time-limit", 1, "--jobs", 1, "--json")
            row(name, size, seconds, round(megabytes))

        for name, text in ("place", "2 0 1 1 0 0 1 1 0"), ("maxcut", "1 2\n2 3"):
            path.write_text(text)
            empty_cache = os.environ | {"MIXWELL_CACHE_DIR": str(Path(folder, name))}
            seconds, megabytes = mixwell_command(name, path, "--time-limit", 1, "--json", env=empty_cache)
            row(name, "first use, with compiling", seconds, round(megabytes))
        for size in (30, 300, 1000):
            np.savetxt(path, rng.integers(100, size=(2 * size, size)), "%d", header=str(size), comments="")
            report("place", f"{size:,} parts, dense")
        np.savetxt(path, rng.integers(3000, size=(12_000, 2)), "%d")
        report("place", "3,000 parts, 12,000 wires", "--grid", "56x56")
        for size in (10**3, 10**5, 10**6):
            np.savetxt(path, rng.integers(size, size=(3 * size, 2)), "%d")
            report("maxcut", f"{size:,} nodes, {3 * size:,} edges")


if __name__ == "__main__":
    parts = gaps, best_known, scales, ising, proposals, drivers, commands
    run_parts(__doc__, {part.__name__: part for part in parts})
