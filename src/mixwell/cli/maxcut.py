"""``mixwell maxcut``: split a graph in two so as to cut the most weight."""

from typing import Annotated

import typer

from mixwell.cli import output
from mixwell.cli.cluster import Scheduler
from mixwell.cli.options import Encoding, Jobs, Json, Plot, Seed, TimeLimit
from mixwell.cli.search import Chains, Steps, Trace, check_pictures, conclude, effort, plain, search

app = typer.Typer()


@app.command()
def maxcut(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A Gset file, or a from,to[,weight] list; - for standard input.")
    ],
    time_limit: TimeLimit = None,
    steps: Steps = None,
    target: Annotated[float | None, typer.Option(metavar="CUT", help="Stop at this cut or more.")] = None,
    chains: Chains = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
    plot: Plot = None,
    trace: Trace = None,
) -> None:
    """Split a graph's nodes into two sides, with the most weight on the edges between them."""
    check_pictures(plot, trace)

    import numpy as np

    from mixwell.cli.columns import shown
    from mixwell.files.instances import read_maxcut
    from mixwell.files.labels import lookalike_note

    read = read_maxcut(file, encoding)
    if warning := lookalike_note(read.nodes):
        output.note(warning)
    if read.repeats:
        output.note(f"Edges that repeat another, in either direction: {read.repeats:,}. Their weights are added.")
    result = search(
        read.problem,
        steps=steps,
        time_limit=time_limit,
        target=target,
        chains=chains,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
        describe=lambda score: f"cut {score:.12g}",
    )
    # A cut is the same with its sides exchanged, so the first node is always on side +1.
    sides = result.best_state * result.best_state[0]
    cut = plain(read.problem.cut(sides))
    if json:
        output.answer_json({"sides": sides, "cut": cut, "nodes": list(read.nodes), **effort(result)})
    else:
        output.answer(f"cut {cut:.15g} of a total weight of {read.problem.edges.sum():.15g}")
        for side in (1, -1):
            members = [str(read.nodes[node]) for node in np.flatnonzero(sides == side).tolist()]
            output.answer(f"side {side:+} ({len(members):,}): {shown(', '.join(members))}")
    if plot or trace:
        from mixwell.plot import canvas, cuts, traces

        if plot:
            canvas.save(cuts.cut(read.problem, sides, read.nodes), plot)
        if trace:
            canvas.save(traces.trace(result, "cut"), trace)
    conclude(result, target is not None, json)
