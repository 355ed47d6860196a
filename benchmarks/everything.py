"""Every public feature through the library and the command, at three sizes, on inputs made afresh for each run."""

import contextlib
import functools
import random
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import chains
import numpy as np
import passages
import search
import shuffles
from harness import header, mixwell_command, row, run_parts, timed
from scipy import sparse

import mixwell
from mixwell import LanguageModel, MarkovChain
from mixwell.files.edges import read_edges
from mixwell.problems import Ising, MaxCut, Placement
from mixwell.shuffle import NaiveSwap, Overhand, RandomTransposition, Riffle, Shelf, TopToRandom, audit, counting

PARTS = {}
rng = np.random.default_rng()


class Job(NamedTuple):
    """One input. The command, and any files that it names, are in the current folder."""

    library: Callable
    command: str = ""
    peer: Callable | None = None
    #: Says how good the library's answer is.
    verdict: Callable = lambda answer: ""


def feature(part, name, unit, sizes, peer="", **settings):
    """Register ``make(data, size, **settings) -> Job`` for a small size, a usual one, and ten times that."""

    def register(make):
        PARTS.setdefault(part, []).append((name, unit, (*sizes, 10 * sizes[1]), peer, make, settings))
        return make

    return register


def saved(text, name="input.txt"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def cracking(cipher, plain, peer=None, **options):
    def verdict(found):
        if not found.solved:
            return "not solved"
        if "method" in options:  # the classic key may turn a letter into a full stop, so places must be kept
            return f"{np.mean([a != b for a, b in zip(found.plaintext, plain, strict=True)]):.1%} wrong"
        return f"{passages.error_rate(found.plaintext, plain):.1%} wrong"

    flags = "".join(f" --{name} {value}" for name, value in options.items())
    return Job(lambda: mixwell.crack(cipher, rng=0, **options), f"crack {saved(cipher)} --seed 0{flags}", peer, verdict)


@functools.cache
def subbreaker():
    from subbreaker.breaker import Breaker

    with files("subbreaker").joinpath("quadgram/EN.json").open() as table:
        return Breaker(table)


@feature("ciphers", "crack, classic method", "characters", (256, 1000), method="classic")
@feature("ciphers", "crack, German", "characters", (64, 256), tongue="de")
@feature("ciphers", "crack, no spaces", "letters", (64, 256), "subbreaker", spaced=False)
@feature("ciphers", "crack", "characters", (64, 256), "subbreaker")
def substitution(data, size, spaced=True, tongue="en", **options):
    plain = passages.passage(data, random, size, spaced, tongue)
    cipher = passages.enciphered(plain, random)
    return cracking(cipher, plain, lambda: subbreaker().break_cipher(cipher, max_rounds=1000), **options)


@feature("ciphers", "crack, columnar", "letters", (100, 256), kind="columnar")
@feature("ciphers", "crack, Beaufort", "letters", (100, 256), kind="beaufort")
@feature("ciphers", "crack, Vigenère", "letters", (100, 256), kind="vigenere")
@feature("ciphers", "crack, homophonic", "letters", (250, 400), kind="homophonic")
def other_kinds(data, size, kind):
    plain = passages.passage(data, random, size, spaced=False)
    return cracking(mixwell.encrypt(plain, mixwell.random_key(kind=kind)), plain)


@feature("ciphers", "crack, random letters", "letters", (64, 256))
def noise(data, size):
    letters = "".join(random.choices(ascii_lowercase, k=size))
    return cracking(letters, letters)


@feature("ciphers", "crack_many", "ciphers", (2, 20))
def batch(data, size):
    ciphers = [passages.enciphered(passages.passage(data, random, 256, spaced=True), random) for _ in range(size)]
    return Job(
        lambda: mixwell.crack_many(ciphers, rng=0),
        "crack --lines " + saved("\n".join(ciphers)),
        verdict=lambda found: f"{sum(each.solved for each in found)} solved",
    )


def prose(data, size):
    lines = [line for genre in passages.paragraphs(data, "en") for line in genre]
    return "\n".join(random.choices(lines, k=size // 20))[:size]


@feature("texts", "decrypt", "characters", (1000, 10**6), "str.translate", verb="decrypt")
@feature("texts", "encrypt", "characters", (1000, 10**6), "str.translate", verb="encrypt")
def with_a_key(data, size, verb):
    text, key = prose(data, size), "".join(random.sample(ascii_lowercase, 26))
    table = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), key + key.upper())
    function = getattr(mixwell, verb)
    return Job(lambda: function(text, key), f"{verb} {saved(text)} --key {key}", lambda: text.translate(table))


@feature("texts", "score", "characters", (1000, 10**6))
def score(data, size):
    text = prose(data, size)
    return Job(lambda: LanguageModel.bundled("en").rate(text), f"score {saved(text)}")


@feature("texts", "train", "characters", (10**4, 10**6))
def train(data, size):
    path = saved(prose(data, size))
    return Job(lambda: LanguageModel.train(path), f"train {path} -o own.model")


def dense_chain(size):
    matrix = rng.dirichlet(np.ones(size), size)
    np.savetxt("chain.csv", matrix, "%.17g", ",")
    return matrix


def ring_of_queues(size):
    matrix, law = chains.ring_of_queues(round((2 * size) ** 0.5) - 1, rng.uniform(0.3, 0.33, 3))
    moves = matrix.tocoo()
    np.savetxt("chain.csv", np.c_[moves.row, moves.col, moves.data], "%d,%d,%.17g", header="from,to,p", comments="")
    return matrix, law


@feature("chains", "read_chain, dense", "states", (10, 100), "numpy.loadtxt")
def reading(data, size):
    dense_chain(size)
    return Job(lambda: mixwell.read_chain("chain.csv"), peer=lambda: np.loadtxt("chain.csv", delimiter=","))


@feature("chains", "stationary, dense", "states", (10, 100), "QuantEcon")
def dense_stationary(data, size):
    import quantecon

    matrix = dense_chain(size)
    return Job(
        lambda: MarkovChain(matrix).stationary(),
        "chain analyse chain.csv",
        lambda: quantecon.MarkovChain(matrix).stationary_distributions,
    )


@feature("chains", "stationary, queues", "states", (100, 10**4), "spsolve")
def sparse_stationary(data, size):
    matrix, law = ring_of_queues(size)
    return Job(
        lambda: MarkovChain(matrix).stationary(),
        "chain analyse chain.csv",
        lambda: chains.by_spsolve(matrix, law.argmax()),
        lambda found: f"error {chains.error(found, law)}",
    )


@feature("chains", "hitting_times, queues", "states", (100, 10**4), "deeptime")
def hitting(data, size):
    from deeptime.markov.tools.analysis import mfpt

    matrix, law = ring_of_queues(size)
    targets = [int(law.argmax())]
    return Job(
        lambda: MarkovChain(matrix).hitting_times(targets),
        f"chain analyse chain.csv --target {targets[0]} --json",
        lambda: mfpt(sparse.csr_matrix(matrix), targets),
    )


@feature("chains", "spectral_gap, dense", "states", (10, 100), "numpy.linalg.eigvals")
def gap(data, size):
    matrix = dense_chain(size)
    return Job(lambda: MarkovChain(matrix).spectral_gap(), peer=lambda: np.linalg.eigvals(matrix))


@feature("chains", "power 1,000, dense", "states", (10, 100), "numpy.linalg.matrix_power")
def power(data, size):
    matrix = dense_chain(size)
    return Job(lambda: MarkovChain(matrix).power(1000), peer=lambda: np.linalg.matrix_power(matrix, 1000))


@feature("chains", "mixing_time, queues; the command plots", "states", (10, 100))
def mixing(data, size):
    matrix, _ = ring_of_queues(size)
    return Job(lambda: MarkovChain(matrix).mixing_time(), "chain analyse chain.csv --plot chain.png")


@feature("chains", "simulate, 10 states", "steps", (100, 10**6), "QuantEcon")
def simulate(data, size):
    import quantecon

    matrix = dense_chain(10)
    return Job(
        lambda: MarkovChain(matrix).simulate(size),
        f"chain simulate chain.csv -n {size}",
        lambda: quantecon.MarkovChain(matrix).simulate(size),
    )


@feature("chains", "fit, 10 states", "steps", (100, 10**6), "deeptime")
def fit(data, size):
    path = MarkovChain(dense_chain(10)).simulate(size)
    name = saved("\n".join(map(str, path.tolist())))
    return Job(lambda: MarkovChain.fit([path]).matrix, f"chain fit {name}", lambda: chains.fit_by_deeptime(path))


@feature("chains", "pagerank", "links", (100, 300_000), "igraph")
def pagerank(data, size):
    import igraph

    links = chains.web(size // 10, size, rng, is_local=False)
    chains.write_links(Path("links.txt"), ends := links.nonzero())
    graph = igraph.Graph(size // 10, np.transpose(ends), directed=True)
    return Job(lambda: mixwell.pagerank(links), "pagerank links.txt", graph.pagerank)


@feature("chains", "read_edges, named nodes", "links", (100, 300_000), "igraph")
def named_links(data, size):
    import igraph

    name = saved("".join(map("page_{} page_{}\n".format, *rng.integers(size // 10, size=(2, size)).tolist())))
    return Job(lambda: read_edges(name), f"pagerank {name}", lambda: igraph.Graph.Read_Ncol(name))


@feature("shuffles", "mixing_time, naive swap", "cards", (5, 52), kind=NaiveSwap, word="naive-swap")
@feature("shuffles", "mixing_time, overhand", "cards", (5, 52), kind=Overhand, word="overhand")
@feature("shuffles", "mixing_time, transposition", "cards", (5, 52), kind=RandomTransposition, word="transposition")
@feature("shuffles", "mixing_time, shelf", "cards", (5, 52), kind=Shelf, word="shelf")
@feature("shuffles", "mixing_time, top-to-random", "cards", (5, 52), kind=TopToRandom, word="top-to-random")
@feature("shuffles", "mixing_time, riffle", "cards", (5, 52), kind=Riffle, word="riffle")
def enough(data, size, kind, word):
    def afresh():
        counting.orders_by_descents.cache_clear()
        counting.orders_by_valleys.cache_clear()
        return kind(size).mixing_time()

    return Job(afresh, f"shuffle {word} --cards {size}", verdict=str)


@feature("shuffles", "sample, 7 riffles", "decks", (10, 10**5), "NumPy")
def decks(data, size):
    return Job(
        lambda: Riffle(52).sample(7, size),
        f"shuffle riffle --steps 7 --sample {size}",
        lambda: shuffles.numpy_riffle(52, 7, size, rng),
    )


@feature("shuffles", "audit", "decks", (30, 10**4))
def audits(data, size):
    log = shuffles.fair(size, 52, rng)
    np.savetxt("decks.txt", log, "%d")
    return Job(lambda: audit(log), "audit decks.txt")


@feature("search", "anneal, Placement, a million steps", "parts", (12, 50))
def place(data, size):
    both = rng.integers(100, size=(2, size, size))
    np.savetxt("parts.dat", both.reshape(-1, size), "%d", header=str(size), comments="")
    return Job(lambda: mixwell.anneal(Placement(*both), steps=10**6), "place parts.dat --steps 1000000")


@feature("search", "anneal, MaxCut", "nodes", (20, 2000), "dwave-samplers")
def maxcut(data, size):
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    edges = sparse.triu(sparse.coo_array((np.ones(6 * size), rng.integers(size, size=(2, 6 * size))), (size, size)), 1)
    chains.write_links(Path("edges.txt"), edges.coords)
    model = dimod.BQM.from_numpy_vectors(np.zeros(size), (*edges.coords, edges.data), 0, "SPIN")
    return Job(
        lambda: mixwell.anneal(MaxCut(edges)), "maxcut edges.txt", lambda: SimulatedAnnealingSampler().sample(model)
    )


@feature("search", "temper, Ising", "steps", (10**4, 10**6), driver="temper")
@feature("search", "sample, Ising", "steps", (10**4, 10**6), driver="sample")
def spins(data, size, driver):
    line = sparse.diags_array([rng.normal(size=19)], offsets=[1], shape=(20, 20))
    couplings = sparse.kronsum(line + line.T, line + line.T)
    return Job(lambda: getattr(mixwell, driver)(Ising(couplings), steps=size, temperature=3))


def tour(cities):
    points = rng.random((cities, 2))
    return search.Tour(np.linalg.norm(points[:, None] - points, axis=2))


@feature("search", "anneal, your compiled class", "steps", (1000, 10**6))
def own_class(data, size):
    problem = tour(50)
    return Job(lambda: mixwell.anneal(problem, steps=size))


@feature("search", "anneal, your functions", "steps", (100, 10**4), "simanneal")
def own_functions(data, size):
    length, start = functools.partial(search.tour_length, tour(50).distances.tolist()), list(range(50))

    def swapped(order):
        one, other = random.randrange(50), random.randrange(50)
        order[one], order[other] = order[other], order[one]
        return order

    problem = mixwell.Problem(start, lambda order: -length(order), lambda order, _: swapped(order[:]))
    return Job(
        lambda: mixwell.anneal(problem, steps=size, temperatures=(0.1, 0.005)),
        peer=lambda: search.simanneal_run(start, lambda order: swapped(order) and None, length, size, 0.1, 0.005),
    )


@feature("search", "check", "steps", (10, 100))
def check(data, size):
    problem = tour(20)
    return Job(lambda: mixwell.check(problem, size))


@feature("search", "transition_matrix", "states", (10, 1000))
def exact(data, size):
    scores = rng.normal(size=size).tolist()
    ring = mixwell.Problem(0, scores.__getitem__, lambda place, rng: (place + rng.integers(-2, 3)) % size)
    return Job(lambda: mixwell.transition_matrix(ring))


def allocated(function):
    """The most MB that a call holds at once, in Python, NumPy and Numba."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def warm_time(function):
    """A quick call is made again, since the first may have loaded code or a model."""
    seconds, answer = timed(function)
    return (min(seconds, timed(function, 1 + (seconds < 0.1))[0]) if seconds < 1 else seconds), answer


def measure(features, data):
    data = data.resolve()
    header("feature", "size", "library, s", "MB", "peer, s", "times as fast", "command, s", "MB", "answer")
    for name, unit, sizes, peer, make, settings in features:
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                job = make(data, size, **settings)
                if size == sizes[0]:
                    job.library()
                if size == sizes[0] and peer and peer != "subbreaker":
                    job.peer()
                seconds, answer = warm_time(job.library)
                held = f"{allocated(job.library):.0f}"
                rival = warm_time(job.peer)[0] if peer else None
                whole = mixwell_command(*job.command.split()) if job.command else None
            row(
                name + f" (peer: {peer})" * bool(peer) if size == sizes[0] else "",
                f"{size:,} {unit}",
                *(seconds, held),
                *((rival, rival / seconds) if rival else ("", "")),
                *((whole[0], round(whole[1])) if whole else ("", "")),
                job.verdict(answer),
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore", mixwell.engine.ConvergenceWarning)
    run_parts(__doc__, {part: functools.partial(measure, features) for part, features in PARTS.items()})
