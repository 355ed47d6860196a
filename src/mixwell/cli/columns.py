"""Tables for the terminal, and CSV for spreadsheets."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

from mixwell.cli.output import inert

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEGATIVE = re.compile(r"-\d+(\.\d+)?")


def shown(label: object) -> str:
    """A user's label, on one line."""
    return inert(" ".join(str(label).splitlines()).expandtabs(1))


def aligned(header: Sequence[object], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """An indented table. The first `labels` columns are set to the left, and the rest to the right."""
    lines = [[shown(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - _width(cell))
        return cell + gap if column < labels else gap + cell

    return "\n".join(("  " + "  ".join(padded(*placed) for placed in enumerate(line))).rstrip() for line in lines)


def spreadsheet_text(label: object) -> str:
    """A user's label, kept from being run as a formula."""
    text = str(label)
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Labels among the cells must already be `spreadsheet_text`."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
