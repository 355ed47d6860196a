"""Tables as people save them: `read_table` gives the cells, and `read_matrix` the numbers with their labels."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from mixwell.files.cells import Table, parse_table, read_table, usual_width
from mixwell.files.labels import as_label, folded, is_rule, is_total
from mixwell.files.numerals import finest_decimal, is_whole, number
from mixwell.storage import PathLike

__all__ = ["LabelledMatrix", "Table", "labelled_matrix", "number", "parse_table", "read_matrix", "read_table"]

Labels = tuple[str, ...]


@dataclass(frozen=True)
class LabelledMatrix:
    """A table's numbers. In a square matrix with both kinds of label, the columns are in the order of the rows."""

    values: NDArray[np.float64]
    row_labels: Labels | None
    column_labels: Labels | None
    cells: Table = field(repr=False)  #: the numbers as they were written

    @property
    def labels(self) -> Labels | None:
        """The labels of a square matrix, from whichever side has them."""
        return self.row_labels or self.column_labels

    def finest_decimal(self) -> float:
        """The unit of the last place that the file gives."""
        return finest_decimal(itertools.chain.from_iterable(self.cells.rows), self.cells.decimal_comma)


def read_matrix(
    path: PathLike, encoding: str = "utf-8", *, square: bool = True, sheet: str | None = None
) -> LabelledMatrix:
    """Read a matrix of numbers, with or without labels. Titles, notes and totals are left out."""
    return labelled_matrix(read_table(path, encoding, sheet=sheet), square=square)


def labelled_matrix(table: Table, *, square: bool = True) -> LabelledMatrix:
    """The matrix that a table holds."""
    table = _with_labels_first(table)
    header, body, width = _locate(table, square)
    rows = [table.rows[index] for index in body]
    if header and is_total(header[-1]):
        header, width = header[:-1], width - 1
        rows = [row[:width] if len(row) == width + 1 else row for row in rows]
    has_side = _has_side(table, header, rows, width, square)
    count = width - has_side
    if square and not header and len(rows) == count + 1 and _is_numbering(rows[0][has_side:]):
        header, body, rows = rows[0], body[1:], rows[1:]
    cells = Table(table.name, [row[has_side:] for row in rows], [table.lines[index] for index in body], table.separator)
    if square and abs(len(rows) - count) > 1:
        raise _not_square(table, len(rows), count)
    down = tuple(as_label(row[0]) for row in rows) if has_side else None
    across = tuple(map(as_label, header[-count:])) if header else None
    if not count or not rows or (across and len(across) < count):
        raise ValueError(f"{table.name} has no table of numbers with a label for each column, or for none")
    values = np.array([_numbers(cells, row, count, down, across) for row in range(len(rows))])
    if not square:
        return LabelledMatrix(values, down, across, cells)
    size = min(values.shape)
    if len(values) != count and not _ends_with_sums(values if len(values) > count else values.T):
        raise _not_square(table, len(rows), count)
    if size > 2 and down and folded(down[-1]) == "all" and _ends_with_sums(values) and _ends_with_sums(values.T):
        size -= 1
    return _matched(values[:size, :size], down and down[:size], across and across[:size], cells)


def _with_labels_first(table: Table) -> Table:
    """Of the columns that hold only words, one may be the labels, wherever it stands. The others are remarks."""
    rows = [row for row in table.rows if _has_numbers(table, row[::-1]) and len(row) > 1 and not is_total(row[0])]
    if len(rows) < 2:
        return table
    width = usual_width(rows)
    rows = [row for row in rows if len(row) == width][-max(2, len(rows) - 1) :]
    wordy = [place for place in range(width) if all(row[place] and table.number(row[place]) is None for row in rows)]
    if wordy in ([], [0]) or len(rows) < 2:
        return table
    headings = {folded(cell) for row in table.rows[:5] if row not in rows for cell in row}
    side = [place for place in wordy if place == 0 or all(folded(row[place]) in headings for row in rows)][:1]
    order = side + [place for place in range(width) if place not in wordy]
    padded = (row + [""] * (width - len(row)) for row in table.rows)
    arranged = [[cells[place] for place in order] + cells[width:] for cells in padded]
    return replace(
        table,
        rows=[
            old if len(old) < width - 1 or not any(new) else new for old, new in zip(table.rows, arranged, strict=True)
        ],
    )


def _locate(table: Table, square: bool) -> tuple[list[str] | None, list[int], int]:
    """The header, if its form gives it away; the rows of numbers; and their width."""
    rows = table.rows
    kept = [index for index, row in enumerate(rows) if not (is_total(row[0]) or is_rule(row))]
    numeric = [index for index in kept if _has_numbers(table, rows[index])]
    if not numeric:
        raise ValueError(f"{table.name} has no numbers in it")
    width = usual_width([rows[index] for index in numeric])
    full = [index for index in numeric if len(rows[index]) == width]
    # A short row of numbers at either end is a faulty row, which is to be named. Other lines there are titles or notes.
    named = {folded(cell) for row in rows[: full[0] + 1] for cell in row[1:]}

    def belongs(row: list[str]) -> bool:
        if folded(row[0]) in named and len(row) > 1:
            return True
        return len(row) > min(1, width - 2) and all(not cell or table.number(cell) is not None for cell in row)

    before, after = [index for index in kept if index < full[0]], [index for index in kept if index > full[-1]]
    leading = list(itertools.takewhile(lambda index: belongs(rows[index]), reversed(before)))[::-1]
    trailing = list(itertools.takewhile(lambda index: belongs(rows[index]), after))
    body = leading + [index for index in kept if full[0] <= index <= full[-1]] + trailing
    first, above = rows[body[0]], before[: len(before) - len(leading)]
    if len(body) > 1 and _looks_like_header(table, first, [rows[index] for index in body[1:]], width):
        return first, body[1:], width
    if above and (header := rows[above[-1]]) and len(header) > (width > 1):
        has_side = table.number(first[0]) is None or (square and len(body) == width - 1)
        if len(header) == width or (has_side and len(header) == width - 1):
            return header, body, width
    return None, body, width


def _has_numbers(table: Table, row: list[str]) -> bool:
    return any(table.number(cell) is not None for cell in row[1:] or row)


def _looks_like_header(table: Table, row: list[str], others: list[list[str]], width: int) -> bool:
    """For a first row with numbers in it, which could as well be a faulty row of data."""
    if len(row) not in (width - 1, width) or not all(row[1:]):
        return False
    headings = [cell for cell in row[len(row) == width :] if not is_total(cell)]
    side = [other[0] for other in others]
    if sorted(folded(as_label(cell)) for cell in headings) == sorted(folded(as_label(cell)) for cell in side):
        return len(row) < width or table.number(row[0]) is None
    has_corner = len(row) == width and (
        not row[0] or (table.number(row[0]) is None and table.number(side[0]) is not None)
    )
    if has_corner and len(headings) > 1 and not any(as_label(cell).startswith(("0.", "0,")) for cell in headings):
        return len(set(headings)) == len(headings) and (
            bool(row[0]) or _is_numbering(side) or table.number(side[0]) is None
        )
    return is_total(row[-1]) or (
        len(row) > 2 and table.number(row[-1]) is None and _is_numbering(row[:-1]) and len(others) == width
    )


def _has_side(table: Table, header: list[str] | None, rows: list[list[str]], width: int, square: bool) -> bool:
    """Whether the first column holds labels."""
    side = [row[0] for row in rows]
    words = sum(bool(cell) and table.number(cell) is None for cell in side)
    if header and (len(header) == width - 1 or not header[0]):
        return True
    if square and header and len(rows) in (width, width - 1):
        return len(rows) == width - 1 and (2 * words > len(rows) or len(set(side)) == len(side))
    if square and not header and len(rows) == width - 1 and not words:
        return _is_numbering(side) and max(map(float, side)) - min(map(float, side)) == len(side) - 1
    return 2 * words > len(rows)


def _is_numbering(cells: Sequence[str]) -> bool:
    return all(is_whole(as_label(cell)) for cell in cells) and len(set(cells)) == len(cells)


def _numbers(cells: Table, row: int, count: int, down: Labels | None, across: Labels | None) -> NDArray[np.float64]:
    written = cells.rows[row]
    if len(written) == count and not cells.decimal_comma:
        try:
            if np.isfinite(values := np.array(written, float)).all():
                return values
        except ValueError:
            pass
    place = cells.place(row) + (f" (row {down[row]!r})" if down else "")
    if len(written) > count:
        raise ValueError(f"{place} has {len(written)} numbers, and the other rows have {count}")
    numbers = [cells.number(cell) for cell in written] + [None] * (count - len(written))
    if None in numbers:
        at = numbers.index(None)
        column = f"column {across[at]!r}" if across else f"column {at + 1}"
        if at >= len(written) or not written[at]:
            raise ValueError(f"{place}, {column} is empty; write 0 there if that is meant")
        raise ValueError(f"{place}, {column}: {written[at][:40]!r} is not a number")
    return np.array(numbers, float)


def _ends_with_sums(values: NDArray[np.float64]) -> bool:
    return len(values) > 2 and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3, atol=0)


def _not_square(table: Table, rows: int, columns: int) -> ValueError:
    return ValueError(
        f"{table.name} is not one square table: it has {rows:,} rows of {columns:,} numbers; "
        "keep one table, with a row and a column for each label"
    )


def _matched(values: NDArray[np.float64], down: Labels | None, across: Labels | None, cells: Table) -> LabelledMatrix:
    for kind, labels in (("row", down), ("column", across)):
        if labels and "" in labels:
            raise ValueError(f"{cells.name}: {kind} {labels.index('') + 1} has no label")
        if labels and len(set(labels)) < len(labels):
            raise ValueError(f"{cells.name} has more than one {kind} named {Counter(labels).most_common(1)[0][0]!r}")
    if not (down and across):
        return LabelledMatrix(values, down, across, cells)
    for key in (str, folded, lambda label: re.sub(r"^(from|to|x)[ _:]*", "", folded(label))):
        places = {key(label): place for place, label in enumerate(across)}
        if len(places) == len(across) and places.keys() == set(map(key, down)):
            return LabelledMatrix(values[:, [places[key(label)] for label in down]], down, down, cells)
    for labels, other in ((down, across), (across, down)):
        if _is_automatic(other) and not set(labels) & set(other):
            return LabelledMatrix(values, labels, labels, cells)
    row, column = (next(label for label in a if label not in b) for a, b in ((down, across), (across, down)))
    raise ValueError(
        f"{cells.name}: row {row!r} has no column, and column {column!r} has no row; the labels must match"
    )


def _is_automatic(labels: Labels) -> bool:
    """Whether these are the 0, 1, 2 or V1, V2, V3 that programs write for want of labels."""
    numbers = [label.lstrip("VX") for label in labels]
    return any(numbers == [str(place + first) for place in range(len(labels))] for first in (0, 1))
