"""``mixwell pagerank``: rank a graph's nodes."""

from typing import TYPE_CHECKING, Annotated

import typer

from mixwell.cli import output, texts
from mixwell.cli.chain_options import Form, Output, Sheet, Top
from mixwell.cli.options import Encoding, Json, Plot

if TYPE_CHECKING:
    from mixwell.markov.matrices import Floats
    from mixwell.markov.states import States

app = typer.Typer()


@app.command()
def pagerank(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A from,to[,weight] list, a matrix or a .mtx file; - for standard input."),
    ],
    damping: Annotated[float, typer.Option(metavar="X", help="The chance of following a link.")] = 0.85,
    personalise: Annotated[
        list[str] | None,
        typer.Option("--personalise", "--personalize", metavar="NODE[=WEIGHT]", help="Restart here; may be repeated."),
    ] = None,
    dangling: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE[=WEIGHT]", help="Go here from nodes with no links; may be repeated."),
    ] = None,
    undirected: Annotated[bool, typer.Option("--undirected", help="Each link goes both ways.")] = False,
    unweighted: Annotated[
        bool, typer.Option("--unweighted", help="Count each link once, whatever its weight.")
    ] = False,
    tolerance: Annotated[float, typer.Option(metavar="X", help="The relative error allowed in each rank.")] = 1e-10,
    form: Form = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    top: Top = 10,
    to: Output = None,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Rank a graph's nodes by the share of time that a random surfer spends at each."""
    import numpy as np
    from scipy import sparse

    from mixwell.cli.columns import aligned, as_csv, spreadsheet_text
    from mixwell.files.graphs import read_graph
    from mixwell.files.labels import lookalike_note
    from mixwell.markov import pagerank as rank
    from mixwell.markov.matrices import as_sparse, row_sums
    from mixwell.markov.states import States
    from mixwell.storage import write_text

    texts.check_output(to, [file])
    graph = read_graph(file, encoding, form=form, sheet=sheet)
    links, labels = as_sparse(graph.matrix), graph.labels
    if warning := lookalike_note(labels):
        output.note(warning)
    if undirected:
        links = links + links.T - sparse.diags_array(links.diagonal())
    if unweighted:
        links = links.sign()
    nodes = States(len(labels), labels) if personalise or dangling else States(len(labels))
    restart, escape = (_weights(nodes, given) if given else None for given in (personalise, dangling))
    ranks = rank(links, damping, personalisation=restart, dangling=escape, tolerance=tolerance)
    # Ranks that differ only by rounding stay in the order of the nodes.
    order = np.argsort(-ranks.astype(np.float32), kind="stable")
    best = order[:top].tolist()
    if plot:
        from mixwell.plot import canvas, chains

        canvas.save(chains.ranking([labels[node] for node in best], ranks[best]), plot)
    if to:
        names = (spreadsheet_text(labels[node]) for node in order.tolist())
        write_text(to, "node,rank\n" + as_csv(zip(names, ranks[order].tolist(), strict=True)))
    if json:
        output.answer_json({"nodes": list(labels), "ranks": ranks, "damping": damping, "tolerance": tolerance})
        return
    weighted = " weighted" * bool((links.data != 1).any())
    output.answer(
        f"{len(labels):,} nodes and {links.nnz:,}{weighted} links, read as {graph.form}; "
        f"nodes with no link out: {(row_sums(links) == 0).sum():,}.\n"
        f"PageRank with damping {damping:g}, each within a relative {tolerance:g}:\n"
        + aligned(["node", "rank"], [[labels[node], f"{ranks[node]:#.8g}"] for node in best])
        + (f"\n  (the highest {top}; see --top, --output and --json)" if top < len(labels) else "")
    )


def _weights(nodes: "States", given: list[str]) -> "Floats":
    from mixwell.files.numerals import number

    weights = {}
    for text in given:
        name, equals, written = text.rpartition("=")
        weight = number(written) if equals and text not in nodes.labels else None
        weights[text if weight is None else name] = 1 if weight is None else weight
    return nodes.weights(weights)
