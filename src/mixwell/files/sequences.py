"""Observed sequences of states: down a column, or one to a row."""

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from mixwell.files.cells import SPACES, Table, TableStream, open_table, usual_width
from mixwell.files.labels import LabelCodes, folded, is_rule, is_total, typed
from mixwell.files.numerals import is_missing
from mixwell.storage import PathLike

MAX_OBSERVATIONS = 200_000_000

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
    if column is None and group is None:
        if steps := _step_columns(headings or []):
            lines = ([_cell(row, place) for place in steps] for row in _rows(stream, first))
            return _finished(table, lines, f"one sequence a row, of {len(steps)} steps")
        if not headings and not _is_lone_column(table, first):
            has_ids = _has_identifiers(table.rows[first:])
            lines = (row[has_ids:] for row in _rows(stream, first))
            return _finished(table, lines, "one sequence a row" + (", after its id" if has_ids else ""))
    states, groups = _choose_columns(table, first, headings, column, group)
    form = f"column {headings[states]!r}" if headings else f"column {states + 1}"
    if groups is None:
        return _finished(table, iter([_column(stream, first, states)]), f"one sequence down {form}")
    grouped: dict[str, list[str]] = defaultdict(list)
    for row in itertools.islice(_rows(stream, first), MAX_OBSERVATIONS + 1):
        grouped[_cell(row, groups)].append(_cell(row, states))
    by = repr(headings[groups]) if headings else f"column {groups + 1}"
    return _finished(table, iter(grouped.values()), f"a sequence down {form} for each {by}")


def _find_header(table: Table, wanted: bool | None) -> tuple[int, list[str] | None]:
    """The first row of data, and the headings. A header is a row of distinct words that never come again."""
    rows = table.rows
    width = usual_width(rows)
    titles = 0
    while titles < min(5, len(rows) - 1) and _is_title(rows[titles], width):
        titles += 1
    if wanted is not False:
        # Of several rows of headings, the last names the columns.
        for index in reversed(range(titles, min(titles + 3, len(rows) - 1))):
            if _is_header(table, index, is_first=index == titles):
                return index + 1 + is_rule(rows[index + 1]), rows[index]
    return (titles + 1, rows[titles]) if wanted else (titles, None)


def _is_title(row: list[str], width: int) -> bool:
    if width > 1:
        return len(row) == 1 and " " in row[0]
    return len(row) > 2 and len(set(row)) == len(row)


def _is_header(table: Table, index: int, is_first: bool) -> bool:
    words, later = list(filter(None, table.rows[index])), table.rows[index + 1 :]
    if len(set(words)) < len(words) or not set(words).isdisjoint(itertools.chain.from_iterable(later)):
        return False
    if any(pattern.fullmatch(folded(word)) for word in words for pattern in (_IDENTIFIER, _STATE, _CLOCK)):
        return True
    if all(table.number(word) is None for word in words) and all(table.number(row[-1]) is not None for row in later):
        return True
    return is_first and (len(_step_columns(words)) > 2 or (len(later) > 20 and table.number(words[-1]) is None))


def _step_columns(headings: list[str]) -> list[int]:
    """The columns with headings like time1, time2 or 2019, 2020, in that order, if they are most of the table."""
    numbered: dict[str, list[tuple[list[int], int]]] = defaultdict(list)
    for place, heading in enumerate(headings):
        if numbers := re.findall(r"\d{1,9}", heading):
            numbered[re.sub(r"\d+", "", folded(heading))].append((list(map(int, numbers)), place))
    steps = max(numbered.values(), key=len, default=[])
    if len(steps) < max(2, len(headings) / 2):
        return []
    # Dates may be written in any order of day and month, so they stay as they stand.
    return [place for _, place in (sorted(steps) if len(steps[0][0]) == 1 else steps)]


def _has_identifiers(rows: list[list[str]]) -> bool:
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


def _is_lone_column(table: Table, first: int) -> bool:
    """Such a file has no separator, so any spaces belong to its labels."""
    rows = table.rows[max(first - 1, 0) :]
    return table.separator == SPACES and (
        sum(len(row) == 1 for row in rows) * 4 > len(rows) or (first > 0 and len(rows[0]) == 1)
    )


def _column(stream: TableStream, first: int, column: int) -> Iterator[str]:
    if column or not _is_lone_column(stream.head, first):
        return (_cell(row, column) for row in _rows(stream, first))
    rest = (line.strip().strip('"') for _, text in stream.rest for line in text.split("\n"))
    return itertools.chain(map(" ".join, stream.head.rows[first:]), filter(None, rest))


def _finished(table: Table, lines: Iterator[Iterator[str] | list[str]], form: str) -> SequenceFile:
    codes, total = LabelCodes(), 0
    coded_lines = []
    for line in lines:
        coded_lines.append(list(map(codes.__getitem__, itertools.islice(line, MAX_OBSERVATIONS + 1))))
        if (total := total + len(coded_lines[-1])) > MAX_OBSERVATIONS:
            raise ValueError(f"{table.name} is past the limit of {MAX_OBSERVATIONS:,} observations")
    is_seen = [not is_missing(label) for label in codes.labels]
    states = iter(typed(list(itertools.compress(codes.labels, is_seen))))
    labels = [next(states) if seen else None for seen in is_seen]
    runs = [
        list(map(labels.__getitem__, run))
        for coded in coded_lines
        for seen, run in itertools.groupby(coded, is_seen.__getitem__)
        if seen
    ]
    if not any(len(run) > 1 for run in runs):
        raise ValueError(f"{table.name} has no transitions, when read as {form}; see --column, --group and --letters")
    return SequenceFile(runs, form)
