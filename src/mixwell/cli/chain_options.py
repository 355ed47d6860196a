"""Options that the commands for chains and graphs share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ChainPath = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="A matrix or a from,to,chance list: CSV, TSV, xlsx, .mtx or .tra; - for standard input."
    ),
]
By = Annotated[
    Literal["rows", "columns"] | None,
    typer.Option("--by", help="Which way the matrix sums to 1; found out by default."),
]
Form = Annotated[
    Literal["matrix", "list"] | None, typer.Option("--form", help="What the file holds; found out by default.")
]
Sheet = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet; the first by default.")
]
Counts = Annotated[bool, typer.Option("--counts", help="The numbers are counts or weights, not chances.")]
Smoothing = Annotated[float, typer.Option("--smoothing", metavar="N", help="Add this to every count.")]
Absorbing = Annotated[bool, typer.Option("--absorbing", help="Take states with no exit to be never left.")]
Start = Annotated[
    str | None,
    typer.Option("--start", metavar="STATE", help="Where the chain starts: a state, or a law like a=0.5,b=0.5."),
]
Top = Annotated[int, typer.Option("--top", min=1, metavar="N", help="The most lines in a table.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the whole result as CSV.")]
