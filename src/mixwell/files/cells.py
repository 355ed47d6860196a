"""Cells from CSV, TSV, spaced text and workbooks."""

import csv
import io
import itertools
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mixwell.files.numerals import has_decimal_commas, number
from mixwell.storage import PathLike, describe, line_blocks

#: For a table that is held whole. Lists are read piece by piece, and may be longer.
MAX_CHARACTERS = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPACES = " "

_SEPARATORS = ("\t", ";", "|", ",")
_HEAD_LINES = 200
_MAX_SHEET_CELLS = 50_000_000
_MAX_LINE = 100_000_000
_QUOTED = re.compile(r'"[^"]*"')
_COMMENT = re.compile(r"#(?!\w)|%(?!\w)|//|```")
# Full-width letters and digits, and the non-breaking space, stand for plain ones.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()} | {0xA0: 0x20}
# A line like "sunny 0,9 0,1": no comma but a lone one between digits, and spaces between numbers.
_SEPARATING_COMMA = re.compile(r",\D|\D,|,\d+,|\.\d+,|,\d+\.")
_SPACED_NUMBERS = re.compile(r"\d%? +[+-]?[\d.]| -?\d+,\d")


@dataclass(frozen=True)
class Table:
    """The rows of a file that hold anything. Cells are stripped text, and rows may differ in length."""

    name: str
    rows: list[list[str]]
    lines: list[int]  #: where each row is in the file, from 1
    separator: str = ""

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.name}, line {self.lines[row]}"

    @cached_property
    def decimal_comma(self) -> bool:
        """Whether the numbers are written like 0,5."""
        if not any("," in "".join(row) for row in self.rows):
            return False
        return has_decimal_commas(itertools.chain.from_iterable(self.rows), self.separator == ",", self.name)

    def number(self, cell: str) -> float | None:
        """The value of a decimal, a fraction or a percentage; None for anything else."""
        return number(cell, self.decimal_comma)


class TableStream:
    """A table of any length: a `head` to study, and the `rest` as text, which can be read once."""

    def __init__(self, name: str, blocks: Iterable[tuple[int, str]], separator: str | None = None) -> None:
        pieces = ((line, _composed(text)) for line, text in blocks)
        lines = next(pieces)[1].split("\n")
        starts = (place for place, line in enumerate(lines) if line.strip() and not _COMMENT.match(line))
        cut = next(itertools.islice(starts, _HEAD_LINES, None), len(lines))
        head, following = lines[:cut], "\n".join(lines[cut:])
        if declared := re.fullmatch(r'"?sep=([,;|\t])"?', head[0]):
            head[0] = ""
        table = _split(name, "\n".join(head), separator or (declared[1] if declared else _find_separator(head)), 1)
        #: How many empty columns stand to the left of the table.
        self.margin = _margin(table)
        self.head = _without_leading_comments(_trimmed(table, self.margin))
        #: Pieces of whole lines, each with the number of its first line.
        self.rest = (piece for piece in itertools.chain([(cut + 1, following)], pieces) if piece[1].strip())

    def parse(self, line: int, text: str) -> Table:
        """A piece of `rest` as cells."""
        return _trimmed(_split(self.head.name, text, self.head.separator, line), self.margin)

    def whole(self) -> Table:
        # Cells take ten times the room of their text, so the length is checked before any are made.
        waiting, length = deque[tuple[int, str]](), 0
        for line, text in self.rest:
            if (length := length + len(text)) > MAX_CHARACTERS:
                raise ValueError(f"{self.head.name} is past the limit of {MAX_CHARACTERS:,} characters for a table")
            waiting.append((line, text))
        rows, lines = list(self.head.rows), list(self.head.lines)
        while waiting:
            piece = self.parse(*waiting.popleft())
            rows += piece.rows
            lines += piece.lines
        return replace(self.head, rows=rows, lines=lines)


def open_table(path: PathLike, encoding: str = "utf-8", *, sheet: str | None = None) -> TableStream:
    """Start on a table, in text or in a workbook (`sheet`, or else the first that has numbers)."""
    if Path(path).suffix.lower() in WORKBOOKS:
        return TableStream(describe(path), [(1, _sheet_as_text(path, sheet))], ",")
    return TableStream(describe(path), line_blocks(path, encoding, longest=_MAX_LINE))


def read_table(path: PathLike, encoding: str = "utf-8", *, sheet: str | None = None) -> Table:
    """A whole table, split at tabs, semicolons, bars, commas or spaces, whichever it uses."""
    return open_table(path, encoding, sheet=sheet).whole()


def parse_table(text: str, name: str = "the table") -> Table:
    """`read_table`, for text."""
    return TableStream(name, [(1, text)]).whole()


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells in a row; the larger, in a tie."""
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1])[0]


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def _find_separator(lines: Sequence[str]) -> str:
    """The separator that most lines use, allowing for a few titles and notes."""
    bare = [_QUOTED.sub("x", line[:2000]).rstrip(" ") for line in lines if line.strip() and not _COMMENT.match(line)]
    spaced = [line for line in bare if _SPACED_NUMBERS.search(line)]
    counts = {separator: sum(separator in line for line in bare) for separator in _SEPARATORS}
    if 2 * sum("," in line and not _SEPARATING_COMMA.search(line) for line in spaced) > counts[","]:
        counts[","] = 0
    for separator, count in counts.items():
        if (count > 1 or (len(bare) < 3 and len(spaced) < 2)) and 2 * count >= max(
            *counts.values(), len(spaced), len(bare) - 6, 1
        ):
            return separator
    return SPACES


def _split(name: str, text: str, separator: str, first_line: int) -> Table:
    numbered: Iterable[tuple[int, list[str]]]
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != SPACES)
    if separator == SPACES:
        numbered = enumerate(map(_split_spaced, text.split("\n")), first_line)
    else:
        numbered = ((reader.line_num + first_line - 1, list(map(str.strip, row))) for row in reader)
    rows, lines = [], []
    try:
        for line, row in numbered:
            while row and not row[-1]:
                row.pop()
            # A lone mark before a separator is the corner of a header.
            if row and (not _COMMENT.match(row[0]) or (len(row[0]) == 1 < len(row) and separator != SPACES)):
                if len(row) == 1 and separator == "\t" and None not in map(number, parts := row[0].split()):
                    row = parts
                rows.append(row)
                lines.append(line)
    except csv.Error as error:
        raise ValueError(f"{name}, line {reader.line_num + first_line - 1}: {error}; check its quotes") from None
    return Table(name, rows, lines, separator)


def _split_spaced(line: str) -> list[str]:
    return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)] if '"' in line else line.split()


def _margin(table: Table) -> int:
    """A title may stand in the margin."""
    rows = [row for row in table.rows if len(row) > 1] or table.rows
    return min((next(column for column, cell in enumerate(row) if cell) for row in rows), default=0)


def _trimmed(table: Table, margin: int) -> Table:
    if not margin:
        return table
    return replace(table, rows=[row if any(row[:margin]) else row[margin:] for row in table.rows])


def _without_leading_comments(table: Table) -> Table:
    """``#word`` is a comment above the data, unless the data has such labels too."""
    marked = [row[0].startswith(("#", "%")) and len(row[0]) > 1 for row in table.rows]
    skipped = marked.index(False) if False in marked else 0
    if any(cell.startswith(("#", "%")) for row in table.rows[skipped:] for cell in row):
        skipped = 0
    if not table.rows:
        raise ValueError(f"{table.name} is empty")
    return replace(table, rows=table.rows[skipped:], lines=table.lines[skipped:])


def _sheet_as_text(path: PathLike, sheet: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    rows: list[list[Any]] = []
    try:
        with Path(path).open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"{path} has no sheet {sheet!r}; it has {', '.join(map(repr, book.sheet_names))}")
        for title in book.sheet_names if sheet is None else [sheet]:
            cells = book.get_sheet_by_name(title, load_merged_cells=False)
            if cells.end and (cells.end[0] + 1) * (cells.end[1] + 1) > _MAX_SHEET_CELLS:
                raise ValueError(f"{path} is past the limit of {_MAX_SHEET_CELLS:,} cells in a sheet")
            found = cells.to_python(skip_empty_area=False) if cells.end else []
            found = [row if row.count("") < len(row) else [] for row in found]
            if sum(any(isinstance(cell, int | float) for cell in row) for row in found[:_HEAD_LINES]) > 1:
                rows = found
                break
            rows = max(rows, found, key=len)
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook ({error}); save it again, or as CSV") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
        [f"{cell:.15g}" if isinstance(cell, float) else str(cell).replace("\n", " ") for cell in row] for row in rows
    )
    return text.getvalue()
