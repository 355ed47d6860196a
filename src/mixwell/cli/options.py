"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[int | None, typer.Option("--seed", min=0, metavar="N", help="Make the run repeatable.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Plot = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Draw the result (.png, .svg or .pdf).")]
Encoding = Annotated[str, typer.Option("--encoding", metavar="NAME", help="The input's text encoding.")]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, metavar="N", help="Threads to use; all cores by default.")]
TimeLimit = Annotated[
    float | None, typer.Option("--time-limit", metavar="SECONDS", help="Stop then, with the best found so far.")
]
