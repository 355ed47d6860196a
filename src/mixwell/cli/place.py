"""``mixwell place``: put parts on slots so as to shorten the wiring."""

import re
from typing import Annotated

import typer

from mixwell.cli import output
from mixwell.cli.cluster import Scheduler
from mixwell.cli.options import Encoding, Jobs, Json, Plot, Seed, TimeLimit
from mixwell.cli.search import Chains, Steps, Trace, check_pictures, conclude, effort, plain, search

app = typer.Typer()


@app.command()
def place(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A QAPLIB file, or both tables in one; or the flows, as a matrix or from,to,weight."
        ),
    ],
    slots: Annotated[
        str | None, typer.Argument(metavar="SLOTS", help="A matrix of distances, or a table of slot,x,y.")
    ] = None,
    grid: Annotated[str | None, typer.Option(metavar="ROWSxCOLUMNS", help="Use a grid of slots, such as 4x9.")] = None,
    euclidean: Annotated[
        bool, typer.Option("--euclidean", help="Measure between positions in a straight line, not along the axes.")
    ] = False,
    pin: Annotated[list[str] | None, typer.Option(metavar="PART=SLOT", help="Fix a part; may be repeated.")] = None,
    time_limit: TimeLimit = None,
    steps: Steps = None,
    target: Annotated[float | None, typer.Option(metavar="COST", help="Stop at this cost or less.")] = None,
    chains: Chains = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = None,
    encoding: Encoding = "utf-8",
    json: Json = False,
    plot: Plot = None,
    trace: Trace = None,
) -> None:
    """Put parts on slots so that the sum of flow times distance is least."""
    check_pictures(plot, trace)
    shape, pins = None if grid is None else _shape(grid), _pins(pin or [])

    from mixwell.cli.columns import aligned
    from mixwell.files.instances import Metric, read_placement

    metric: Metric = "euclidean" if euclidean else "manhattan"
    read = read_placement(file, slots, grid=shape, metric=metric, pins=pins, encoding=encoding)
    result = search(
        read.problem,
        steps=steps,
        time_limit=time_limit,
        target=None if target is None else -target,
        chains=chains,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
        describe=lambda score: f"cost {-score:.12g}",
    )
    placement, cost = result.best_state.tolist(), plain(-result.best_score)
    chosen = [read.slots[slot] for slot in placement]
    if json:
        output.answer_json(
            {"placement": placement, "cost": cost, "parts": list(read.parts), "slots": chosen, **effort(result)}
        )
    else:
        output.answer(f"cost {cost:.15g}\n" + aligned(["part", "slot"], zip(read.parts, chosen, strict=True), labels=2))
    if plot or trace:
        from mixwell.plot import canvas, placements, traces

        if plot:
            canvas.save(placements.placement(read.problem, placement, read.parts, read.slots, read.positions), plot)
        if trace:
            canvas.save(traces.trace(result, "minus the cost"), trace)
    conclude(result, target is not None, json)


def _shape(grid: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,9})\s*[x×*,]\s*(\d{1,9})\s*", grid, re.IGNORECASE)):
        raise ValueError(f"--grid takes rows and columns, such as 4x9, not {grid!r}")
    return int(found[1]), int(found[2])


def _pins(given: list[str]) -> dict[str, str]:
    pins: dict[str, str] = {}
    for text in given:
        part, equals, slot = text.rpartition("=")
        if not equals:
            raise ValueError(f"--pin takes PART=SLOT, not {text!r}")
        if pins.setdefault(part, slot) != slot:
            raise ValueError(f"the part {part!r} is pinned twice; give it one slot")
    return pins
