"""``mixwell audit``: were these shuffles fair?"""

import dataclasses
import os
import textwrap
from enum import StrEnum
from typing import Annotated

import typer

from mixwell.cli import options, output

app = typer.Typer()


class Reading(StrEnum):
    START = "start"
    PREVIOUS = "previous"
    BOTH = "both"


@app.command()
def audit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="One deck a line, top card first; - is standard input.")],
    start: Annotated[
        str | None,
        typer.Option(metavar="DECK", help="The starting order, or a file that holds it. Sorted by default."),
    ] = None,
    reading: Annotated[
        Reading,
        typer.Option(case_sensitive=False, help="Whether each deck was shuffled from the start or the previous deck."),
    ] = Reading.BOTH,
    level: Annotated[float, typer.Option(metavar="P", help="The accepted chance of a false alarm.")] = 0.01,
    every_test: Annotated[bool, typer.Option("--all", help="List every test, with its own p-value.")] = False,
    plot: options.Plot = None,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Test whether a log of decks could have come from a fair shuffle."""
    from mixwell.files.decks import read_decks
    from mixwell.shuffle import audit as audit_decks
    from mixwell.storage import read_text

    if start is not None and os.path.isfile(start):  # noqa: PTH113 (Path refuses a name as long as a deck)
        start = read_text(start, encoding, limit=100_000)
    report = audit_decks(read_decks(file, encoding), start=start, reading=reading.value, level=level)
    for note in report.notes:
        output.note(note)
    if plot:
        from mixwell.plot.audit import heat_map
        from mixwell.plot.canvas import save

        save(heat_map(report), plot)
    if as_json:
        output.answer_json(dataclasses.asdict(report))
        return
    lines = [textwrap.fill(line, 110, subsequent_indent="  ") for line in str(report).split("\n")]
    if every_test:
        lines += ["", f"{'test':34}{'reading':10}{'observed':>12}{'if fair':>12}{'own p':>10}"]
        lines += [
            f"{check.name:34}{check.reading:10}{check.observed:12.5g}{check.expected:12.5g}{check.p_value:10.2g}"
            for check in report.checks
        ]
    output.answer("\n".join(lines))
