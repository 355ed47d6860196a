"""Cells from CSV, TSV, spaced text and workbooks, and the numbers that people type in them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mixwell.storage import PathLike, describe, read_text

MAX_CHARACTERS = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPACES = " "

_SEPARATORS = ("\t", ";", "|", ",")
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?\s*%?")


@dataclass(frozen=True)
class Table:
    """The rows of a file that hold anything. Cells are stripped text, and rows may differ in length."""

    name: str
    rows: list[list[str]]
    lines: list[int]  #: where each row is in the file, from 1

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.name}, line {self.lines[row]}"

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether the numbers are written like 0,5."""
        return any("," in cell and _COMMA_DECIMAL.fullmatch(cell) for row in self.rows for cell in row)

    def number(self, cell: str) -> float | None:
        """The value of a decimal, a fraction or a percentage; None for anything else."""
        return number(cell, self.decimal_comma)


def number(cell: str, decimal_comma: bool = False) -> float | None:
    """The finite value of ``0.25``, ``1/4`` or ``25%``; None for anything else."""
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace("⁄", "/")
    if decimal_comma:
        text = text.replace(",", ".")
    top, slash, bottom = (text[:-1], "/", "100") if text.endswith("%") else text.partition("/")
    if not _DECIMAL.fullmatch(top.strip()) or (slash and not (_DECIMAL.fullmatch(bottom.strip()) and float(bottom))):
        return None
    value = float(top) / float(bottom or 1)
    return value if math.isfinite(value) else None


def read_table(path: PathLike, encoding: str = "utf-8", *, sheet: str | None = None) -> Table:
    """Read a table from text or from a workbook (its first sheet with anything on it, or `sheet`)."""
    if Path(path).suffix.lower() in WORKBOOKS:
        return _table(describe(path), list(enumerate(_workbook_rows(path, sheet), 1)))
    return parse_table(read_text(path, encoding, limit=MAX_CHARACTERS), describe(path))


def parse_table(text: str, name: str = "the table") -> Table:
    """Split text into cells at tabs, semicolons, bars, commas or spaces, whichever it uses."""
    lines = text.split("\n")
    separator = find_separator(lines[:_SAMPLE_LINES])
    if separator == SPACES:
        return _table(name, [(place, split_spaced(line)) for place, line in enumerate(lines, 1)])
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        return _table(name, [(reader.line_num, row) for row in reader])
    except csv.Error as error:
        raise ValueError(f"{name}, line {reader.line_num}: {error}; check its quotation marks") from None


def find_separator(lines: Sequence[str]) -> str:
    """The separator that most of these lines use."""
    bare = [_QUOTED.sub("x", line) for line in lines if line.strip() and not line.startswith("#")]
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in bare) > len(bare):
            return separator
    return SPACES


def split_spaced(line: str) -> list[str]:
    """The cells of a line that spaces separate; quotation marks keep words together."""
    return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)] if '"' in line else line.split()


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells in a row; the larger, in a tie."""
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])[0]


def _table(name: str, numbered: list[tuple[int, list[str]]]) -> Table:
    rows, lines = [], []
    for line, cells in numbered:
        row = [cell.strip() for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row and not row[0].startswith("#"):
            rows.append(row)
            lines.append(line)
    if not rows:
        raise ValueError(f"{name} is empty")
    margin = min(next(column for column, cell in enumerate(row) if cell) for row in rows)
    return Table(name, [row[margin:] for row in rows] if margin else rows, lines)


def _workbook_rows(path: PathLike, sheet: str | None) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with Path(path).open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"{path} has no sheet {sheet!r}; it has {', '.join(map(repr, book.sheet_names))}")
        for title in book.sheet_names if sheet is None else [sheet]:
            if rows := book.get_sheet_by_name(title).to_python(skip_empty_area=False):
                return [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook ({error}); save it again, or as CSV") from None
    return []
