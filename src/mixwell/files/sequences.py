"""Observed sequences of states: down a column, or one to a row."""

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from mixwell.files.cells import SPACES, Table, TableStream, folded, is_total, open_table, typed, usual_width
from mixwell.storage import PathLike

MAX_OBSERVATIONS = 200_000_000

_MISSING = ("", "NA", "N/A", "NaN", "nan", "#N/A")
_IDENTIFIER = re.compile(r"(.*[ _])?id|subject|patient|user|customer|session|sequence|person|path|name|")
_STATE = re.compile(r"states?|status|value|x|observation|event|weather|rating|category|class")
_CLOCK = re.compile(r"(.*[ _])?(time|date|day|week|month|year|step|period|index|t)")


@dataclass(frozen=True)
class SequenceFile:
    """A missing value ends one sequence and begins another."""

    sequences: list[list[Hashable]]
    form: str  #: how the file was understood, in words


def read_sequences(
    path: PathLike,
    *,
    column: str | None = None,
    group: str | None = None,
    header: bool | None = None,
    letters: bool = False,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> SequenceFile:
    """Read sequences in the order of the file.

    `column` (a heading, or a number from 1) holds the states, and `group` says which sequence each line belongs to.
    Without them a single column is one sequence, and otherwise each row is. With `letters`, each character is a state.
    """
    stream = open_table(path, encoding, sheet=sheet)
    table = stream.head
    if letters or (len(table.rows) == 1 and len(table.rows[0]) == 1):
        lines = (list("".join(row)) for row in _rows(stream, 0))
        return _finished(table, lines, "one sequence of characters a line")
    is_named = any(name and not name.isdecimal() for name in (column, group))
    first, headings = _find_header(table, True if is_named else header)
    width = usual_width(table.rows[first:] or table.rows)
    if column is None and group is None and (width > 1 or len(headings or "") > 1) and _is_by_rows(table, headings):
        has_ids = _has_identifiers(table.rows[first:], headings)
        lines = (row[has_ids:] for row in _rows(stream, first))
        return _finished(table, lines, "one sequence a row" + (", after its id" if has_ids else ""))
    states, groups = _choose_columns(table, first, headings, column, group)
    form = f"column {headings[states]!r}" if headings else f"column {states + 1}"
    if groups is None:
        return _finished(table, iter([_column(stream, first, states)]), f"one sequence down {form}")
    grouped: dict[str, list[str]] = defaultdict(list)
    for row in _rows(stream, first):
        grouped[_cell(row, groups)].append(_cell(row, states))
    by = repr(headings[groups]) if headings else f"column {groups + 1}"
    return _finished(table, iter(grouped.values()), f"a sequence down {form} for each {by}")


def _find_header(table: Table, wanted: bool | None) -> tuple[int, list[str] | None]:
    """The first row of data, and the headings. A header is a row of distinct words that never come again."""
    rows = table.rows
    width = usual_width(rows)
    first = 0
    while first < min(5, len(rows) - 1) and _is_title(rows[first], width):
        first += 1
    top, later = rows[first], {cell for row in rows[first + 1 :] for cell in row}
    if wanted is None:
        words = [cell for cell in top if cell]
        is_new = bool(later) and len(set(words)) == len(words) and later.isdisjoint(words)
        is_known = any(pattern.fullmatch(folded(word)) for word in words for pattern in (_IDENTIFIER, _STATE, _CLOCK))
        over_numbers = table.number(words[-1]) is None and all(table.number(row[-1]) is not None for row in rows[-2:])
        wanted = is_new and (is_known or over_numbers or (len(rows) > 20 and table.number(words[-1]) is None))
    return (first + 1, top) if wanted else (first, None)


def _is_title(row: list[str], width: int) -> bool:
    if width > 1:
        return len(row) == 1 and " " in row[0]
    return len(row) > 2 and len(set(row)) == len(row)


def _is_by_rows(table: Table, headings: list[str] | None) -> bool:
    if headings:
        # Headings like time1, time2 or 2019, 2020 are steps.
        stems = {re.sub(r"\d+", "#", heading) for heading in headings[1:]}
        return len(headings) > 2 and len(stems) == 1 and "#" in stems.pop()
    return table.separator != SPACES or sum(len(row) == 1 for row in table.rows) * 4 < len(table.rows)


def _has_identifiers(rows: list[list[str]], headings: list[str] | None) -> bool:
    if headings:
        return re.sub(r"\d+", "#", headings[0]) != re.sub(r"\d+", "#", headings[1])
    firsts = {row[0] for row in rows}
    states = {cell for row in rows for cell in row[1:]}
    return len(firsts) == len(rows) > 2 and len(firsts - states) > len(rows) / 2


def _choose_columns(
    table: Table, first: int, headings: list[str] | None, column: str | None, group: str | None
) -> tuple[int, int | None]:
    width = len(headings) if headings else max(map(len, table.rows))
    groups = None if group is None else _column_named(table, headings, width, group)
    names = list(map(folded, headings or []))
    values = [[_cell(row, place) for row in table.rows[first:]] for place in range(len(names))]
    repeating = [place for place, cells in enumerate(values) if len(set(cells)) < len(cells)]
    if groups is None:
        groups = next((place for place in repeating if names[place] and _IDENTIFIER.fullmatch(names[place])), None)
    if column is not None:
        states = _column_named(table, headings, width, column)
        return states, None if groups == states else groups
    if width == 1 or (not headings and groups is None):
        return 0, None
    candidates = [place for place in repeating if place != groups and not _CLOCK.fullmatch(names[place])]
    candidates = [place for place in candidates if _STATE.fullmatch(names[place])] or candidates
    candidates = [place for place in candidates if None in map(table.number, filter(None, values[place]))] or candidates
    if len(candidates) != 1:
        choices = ", ".join(map(repr, (headings or [])[:12])) or f"1 to {width}"
        raise ValueError(f"{table.name}: say which column holds the states with --column; the columns are {choices}")
    return candidates[0], groups


def _column_named(table: Table, headings: list[str] | None, width: int, name: str) -> int:
    names = list(map(folded, headings or []))
    if folded(name) in names:
        return names.index(folded(name))
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    choices = ", ".join(map(repr, (headings or [])[:12])) or f"1 to {width}"
    raise ValueError(f"{table.name} has no column {name!r}; the columns are {choices}")


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _rows(stream: TableStream, first: int) -> Iterator[list[str]]:
    """Without a last row of totals."""
    rows = itertools.chain(
        stream.head.rows[first:], (row for piece in stream.rest for row in stream.parse(*piece).rows)
    )
    held = next(rows, None)
    for row in rows:
        yield held or []
        held = row
    if held and not is_total(held[0]):
        yield held


def _column(stream: TableStream, first: int, column: int) -> Iterator[str]:
    head = stream.head
    if head.separator != SPACES or column or all(len(row) > 1 for row in head.rows[first:]):
        return (_cell(row, column) for row in _rows(stream, first))
    # A lone column has no separator, so its spaces belong to its labels, and its lines need no splitting.
    rest = (line.strip().strip('"') for _, text in stream.rest for line in text.split("\n"))
    return itertools.chain(map(" ".join, head.rows[first:]), filter(None, rest))


def _finished(table: Table, lines: Iterator[Iterator[str] | list[str]], form: str) -> SequenceFile:
    codes: dict[str, int] = defaultdict(itertools.count(len(_MISSING)).__next__, zip(_MISSING, itertools.count()))
    runs, total = [], 0
    for line in lines:
        coded = list(map(codes.__getitem__, itertools.islice(line, MAX_OBSERVATIONS + 1)))
        if (total := total + len(coded)) > MAX_OBSERVATIONS:
            raise ValueError(f"{table.name} is past the limit of {MAX_OBSERVATIONS:,} observations")
        if min(coded, default=0) >= len(_MISSING):
            runs.append(coded)
        else:
            runs += [list(run) for is_gap, run in itertools.groupby(coded, len(_MISSING).__gt__) if not is_gap]
    if not any(len(run) > 1 for run in runs):
        raise ValueError(f"{table.name} has no transitions, when read as {form}; see --column, --group and --letters")
    labels = [*_MISSING, *typed(list(codes)[len(_MISSING) :])]
    return SequenceFile([list(map(labels.__getitem__, run)) for run in runs], form)
