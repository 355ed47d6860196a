"""Markov chains and PageRank, from raw matrix to answer, beside QuantEcon, deeptime, igraph and SciPy."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import header, measured, mixwell_command, row, run_parts, timed
from scipy import sparse
from scipy.sparse import linalg

import mixwell
from mixwell import MarkovChain

EXAMPLES = Path(__file__).parents[1] / "examples"
COLUMNS = ("job", "mixwell, s", "peer, s", "times as fast", "mixwell's error", "peer's error")


def with_diagonal(moves):
    return (moves + sparse.diags_array(1 - moves.sum(axis=1))).tocsr()


def from_logs(logs):
    weights = np.exp(logs - logs.max())
    return (weights / weights.sum()).astype(float)


def ring_of_queues(jobs, service=(0.30, 0.33, 0.36)):
    """The chain, and its product-form law."""
    first, upto = np.triu_indices(jobs + 1)
    lengths, size = np.stack([first, upto - first, jobs - upto]), len(first)
    index = np.zeros((jobs + 1, jobs + 1), np.int32)
    index[lengths[0], lengths[1]] = np.arange(size)
    moves = sparse.csr_array((size, size))
    for queue, chance in enumerate(service):
        busy = np.flatnonzero(lengths[queue]).astype(np.int32)
        after = lengths[:, busy]
        after[queue] -= 1
        after[(queue + 1) % 3] += 1
        moves += sparse.csr_array((np.full(len(busy), chance), (busy, index[after[0], after[1]])), (size, size))
    return with_diagonal(moves), from_logs(-np.log(np.array(service, np.longdouble)) @ lengths)


def birth_and_death(size, rng):
    up, down = rng.uniform(0.29, 0.31, (2, size - 1))
    logs = np.append(0, np.cumsum(np.log(up.astype(np.longdouble) / down)))
    return with_diagonal(sparse.diags_array([down, up], offsets=[-1, 1])), from_logs(logs)


def random_sparse(size, degree, rng):
    """One move from each state goes round a ring, so that the chain is irreducible."""
    targets = rng.integers(size, size=(size, degree), dtype=np.int32)
    targets[:, 0] = (np.arange(size) + 1) % size
    chances = rng.dirichlet(np.ones(degree), size)
    matrix = sparse.csr_array((chances.ravel(), targets.ravel(), np.arange(size + 1, dtype=np.int32) * degree))
    matrix.sum_duplicates()
    return matrix


def web(nodes, links, rng, is_local):
    """Links to popular nodes; or mostly within sites of 100 nodes, which makes the surfer slow to forget."""
    sources = rng.integers(nodes * 9 // 10, size=links, dtype=np.int32)
    targets = (nodes * rng.random(links, np.float32) ** 3).astype(np.int32).clip(max=nodes - 1)
    if is_local:
        targets = np.where(rng.random(links) < 0.9, sources // 100 * 100 + targets % 100, targets)
    matrix = sparse.csr_array((np.ones(links), (sources, targets)), (nodes, nodes))
    matrix.data[:] = 1
    return matrix


def write_links(path, ends):
    path.write_text("".join(map("{}\t{}\n".format, ends[0].tolist(), ends[1].tolist())))


def both_orders(matrix, values):
    yield "", matrix, values
    order = np.random.default_rng(1).permutation(len(values))
    yield ", shuffled", matrix[order][:, order], values[order]


def by_long_iteration(matrix, steps):
    """A reference for a chain that mixes fast."""
    law = np.ones(matrix.shape[0])
    for _ in range(steps):
        law = law @ matrix
    return law / law.sum()


def error(found, right):
    """The largest relative error among the entries that floating point can hold."""
    held = right > 1e-300
    return f"{abs(np.ravel(found)[held] / right[held] - 1).max():.0e}"


def compare(job, ours, theirs, right=None, repeats=3, peer_repeats=1):
    seconds, found = timed(ours, repeats)
    peer_seconds, peer_found = timed(theirs, peer_repeats)
    errors = ["", ""] if right is None else [error(found, right), error(peer_found, right)]
    row(job, seconds, peer_seconds, peer_seconds / seconds, *errors)


def by_spsolve(matrix, fixed):
    """With the likeliest state held fixed, which is kindest to it."""
    others = np.arange(matrix.shape[0]) != fixed
    system = (sparse.eye_array(matrix.shape[0]) - matrix).T.tocsc()[others]
    law = np.ones(len(others))
    law[others] = linalg.spsolve(system[:, others], -system[:, [fixed]].toarray())
    return law / law.sum()


def by_eigs(matrix):
    law = linalg.eigs(matrix.T, k=1, tol=1e-12)[1].real.ravel()
    return law / law.sum()


def stationary(job, matrix, law, peer, **repeats):
    for order, ordered, right in both_orders(matrix, law):
        compare(
            job + order,
            lambda ordered=ordered: MarkovChain(ordered).stationary(),
            lambda ordered=ordered, right=right: peer(ordered, right.argmax()),
            right,
            **repeats,
        )


def peak_megabytes(matrix, *statements):
    """Of a process that loads `matrix` and runs the statements."""
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(path := Path(folder, "matrix.npz"), matrix, compressed=False)
        load = f"import numpy, scipy.sparse; matrix = scipy.sparse.load_npz({str(path)!r})"
        return measured(sys.executable, "-c", "; ".join([load, *statements]))[1]


def queues(_):
    import deeptime.markov.tools.analysis as peer

    header(*COLUMNS)
    matrix, law = ring_of_queues(446)
    stationary("stationary, 100,128 states (spsolve)", matrix, law, by_spsolve, peer_repeats=2)
    target = law == law.max()
    # The reference is SuperLU's answer, refined on residuals in extended precision.
    moves = (matrix - sparse.diags_array(matrix.diagonal())).astype(np.longdouble)
    system = (sparse.diags_array(moves.sum(axis=1)) - moves).tocsr()[~target][:, ~target]
    factors, times = linalg.splu(system.astype(float).tocsc()), np.zeros(len(law), np.longdouble)
    for _ in range(3):
        times[~target] += factors.solve((1 - system @ times[~target]).astype(float))
    for order, ordered, right in both_orders(matrix, times.astype(float)):
        targets = [int(right.argmin())]
        compare(
            f"hitting times, 100,128 states (deeptime){order}",
            lambda ordered=ordered, targets=targets: MarkovChain(ordered).hitting_times(targets),
            lambda ordered=ordered, targets=targets: peer.mfpt(sparse.csr_matrix(ordered), targets),
            right,
            peer_repeats=2,
        )


def large_queues(_):
    header(*COLUMNS)
    MarkovChain(ring_of_queues(50)[0]).stationary()
    matrix, law = ring_of_queues(1413)
    stationary("stationary, 1,000,405 states (spsolve)", matrix, law, by_spsolve, repeats=1)
    print(f"\nPeak memory: {peak_megabytes(matrix, 'import mixwell; mixwell.MarkovChain(matrix).stationary()'):.0f} MB")


def line(_):
    header(*COLUMNS)
    matrix, law = birth_and_death(10**6, np.random.default_rng(0))
    stationary("stationary, birth-death, 1e6 states (spsolve)", matrix, law, by_spsolve, peer_repeats=2)


def expander(_):
    header(*COLUMNS)
    matrix = random_sparse(10**6, 5, np.random.default_rng(0))
    law = by_long_iteration(matrix, 200)
    stationary("stationary, random sparse, 1e6 states (eigs)", matrix, law, lambda given, _: by_eigs(given), repeats=2)


def dense(_):
    import quantecon

    header(*COLUMNS)
    quantecon.gth_solve(np.eye(2)[::-1])
    for size in (1000, 3000):
        matrix = np.random.default_rng(size).dirichlet(np.ones(size), size)
        law = by_long_iteration(matrix, 20)
        compare(
            f"stationary, dense, {size:,} states (QuantEcon)",
            lambda matrix=matrix: MarkovChain(matrix).stationary(),
            lambda matrix=matrix: quantecon.MarkovChain(matrix).stationary_distributions,
            law,
            repeats=5,
            peer_repeats=3 if size == 1000 else 1,
        )


def fit_by_deeptime(path):
    from deeptime.markov import TransitionCountEstimator

    counts = TransitionCountEstimator(1, "sliding").fit_fetch([path]).count_matrix
    return counts / counts.sum(axis=1, keepdims=True)


def paths(_):
    import quantecon

    header(*COLUMNS)
    for size in (2, 10, 100):
        matrix = np.random.default_rng(size).dirichlet(np.full(size, 3), size)
        compare(
            f"simulating 1e7 steps, {size} states (QuantEcon)",
            lambda matrix=matrix: MarkovChain(matrix).simulate(10**7, 0, rng=0),
            lambda matrix=matrix: quantecon.MarkovChain(matrix).simulate(10**7, 0, random_state=0),
            peer_repeats=2,
        )
    for size in (10, 1000):
        path = MarkovChain(np.random.default_rng(size).dirichlet(np.ones(size), size)).simulate(10**7 + 1, rng=0)
        compare(
            f"fitting 1e7 transitions, {size} states (deeptime)",
            lambda path=path: MarkovChain.fit([path]).matrix,
            lambda path=path: fit_by_deeptime(path),
        )


def pagerank(_):
    import igraph

    header(*COLUMNS)
    for name, is_local in (("popular pages", False), ("sites", True)):
        matrix = web(10**6, 10**7 + 4 * 10**6 * is_local, np.random.default_rng(0), is_local)
        right = mixwell.pagerank(matrix, tolerance=1e-12)
        for order, ordered, ranks in both_orders(matrix, right):
            graph = igraph.Graph(10**6, zip(*(ends.tolist() for ends in ordered.nonzero()), strict=True), directed=True)
            job = f"PageRank, {name}, {ordered.nnz / 1e6:.1f}e6 links (igraph){order}"
            compare(job, lambda ordered=ordered: mixwell.pagerank(ordered), graph.pagerank, ranks, repeats=2)


def pagerank_memory(_):
    """igraph reads its graph from a file, which is its leanest way."""
    matrix = web(10**6, 10**7, np.random.default_rng(0), is_local=False)
    header("PageRank of 1e7 links", "peak with the graph alone, MB", "peak with the call, MB")
    ready = "import mixwell.markov"
    row("mixwell", *(round(peak_megabytes(matrix, ready, call)) for call in ("pass", "mixwell.pagerank(matrix)")))
    with tempfile.TemporaryDirectory() as folder:
        write_links(links := Path(folder, "links.txt"), matrix.nonzero())
        ready = f"import igraph; graph = igraph.Graph.Read_Edgelist({str(links)!r})"
        row("igraph", *(round(measured(sys.executable, "-c", ready + call)[1]) for call in ("", "; graph.pagerank()")))


def commands(data):
    header("command", "seconds", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        links, days = Path(folder, "links.txt"), Path(folder, "days.csv")
        write_links(links, np.random.default_rng(0).integers(10**6, size=(2, 10**7)))
        for name, arguments in {
            "chain analyse, 2 states": ("chain", "analyse", EXAMPLES / "weather.csv"),
            "chain analyse, 2 states, with a plot": (
                "chain",
                "analyse",
                EXAMPLES / "weather.csv",
                "--plot",
                Path(folder, "a.png"),
            ),
            "chain analyse, crowds5_5.tra": ("chain", "analyse", data / "chains/crowds5_5.tra"),
            "chain simulate, 1e7 steps to a file": (
                "chain",
                "simulate",
                EXAMPLES / "weather.csv",
                "-n",
                10**7,
                "-o",
                days,
            ),
            "chain fit, that file": ("chain", "fit", days),
            "pagerank, p2p-Gnutella08.txt": ("pagerank", data / "chains/p2p-Gnutella08.txt"),
            "pagerank, a file of 1e7 links": ("pagerank", links),
        }.items():
            seconds, megabytes = mixwell_command(*arguments)
            row(name, seconds, round(megabytes))


def first_use(data):
    header("command, with nothing compiled yet", "seconds")
    for name, arguments in {
        "chain analyse, 2 states": ("chain", "analyse", EXAMPLES / "weather.csv"),
        "chain simulate": ("chain", "simulate", EXAMPLES / "weather.csv"),
        "chain analyse, crowds5_5.tra": ("chain", "analyse", data / "chains/crowds5_5.tra"),
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            row(name, mixwell_command(*arguments, env=os.environ | {"MIXWELL_CACHE_DIR": folder})[0])


if __name__ == "__main__":
    parts = (queues, large_queues, line, expander, dense, paths, pagerank, pagerank_memory, commands, first_use)
    run_parts(__doc__, {part.__name__: part for part in parts})
