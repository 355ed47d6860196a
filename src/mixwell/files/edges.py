"""Edge lists: one ``from to [weight]`` a line, with or without a header."""

import io
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.files.cells import SPACES, Table, TableStream, open_table, usual_width
from mixwell.files.labels import LabelCodes, as_label, folded, is_rule, is_total
from mixwell.files.numerals import finest_decimal, is_missing, is_whole
from mixwell.storage import PathLike

MAX_EDGES = 200_000_000

_MAX_PADDED = 96
_ENDS = r"[ _-]?(node|state|vertex|page)?s?[ _-]?(id)?"
_HEADINGS = {
    "source": re.compile(rf"(from|source|src|origin|start|current|tail|(node|vertex|state)[ _]?1){_ENDS}"),
    "target": re.compile(rf"(to|target|dst|dest|destination|end|next|head|(node|vertex|state)[ _]?2){_ENDS}"),
    "weight": re.compile(r"weights?|w|p|prob|probability|chance|counts?|n|freq|frequency|value|percent|%|rate|flow"),
}
_NOT_A_WEIGHT = re.compile(r"(.*[ _])?(time|timestamp|date|year|id)")


@dataclass(frozen=True)
class EdgeList:
    """Edge k goes from ``nodes[sources[k]]`` to ``nodes[targets[k]]``. Repeated edges are kept."""

    nodes: NDArray[Any]  #: those that appear: whole numbers in rising order, or else names in order of appearance
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64] | None  #: of either sign; None if the file has two columns
    declared: tuple[int, int] | None = None  #: a first line of "nodes edges", as in Gset and PRISM files
    finest_decimal: float = field(default=0.0, repr=False)  #: among the first weights


@dataclass(frozen=True)
class _Layout:
    first_row: int
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None
    declared: tuple[int, int] | None = None


def read_edges(path: PathLike, encoding: str = "utf-8", *, sheet: str | None = None) -> EdgeList:
    """Read an edge list. Comments, titles and a total are left out."""
    return edge_list(open_table(path, encoding, sheet=sheet))


def find_header(table: Table) -> int | None:
    """The row that heads a "from" and a "to" column. States may have such names too, as in head and tail."""
    for index, row in enumerate(table.rows[:8]):
        roles, others = _roles(row), table.rows[:index] + table.rows[index + 1 :]
        if not {"source", "target"} <= roles.keys() or any(table.number(cell) is not None for cell in row):
            continue
        columns = roles["source"], roles["target"]
        headings = {folded(row[column]) for column in columns}
        if any(folded(cell) in headings for other in others for cell in other[:8]) and "from" not in headings:
            continue
        ends = [other[column] for other in others[index:] if len(other) > max(columns) for column in columns]
        is_title = table.separator == SPACES and all(len(other) != len(row) for other in others[index:])
        if not is_title and not any((table.number(cell) or 0) % 1 for cell in ends[:20]):
            return index
    return None


def edge_list(stream: TableStream) -> EdgeList:
    """The edges that a table holds."""
    head = stream.head
    layout = _find_layout(head)
    body = Table(head.name, head.rows[layout.first_row :], head.lines[layout.first_row :], head.separator)
    names = LabelCodes()
    ends, weights = _from_cells(body, layout)
    is_numbered = all(map(is_whole, ends.ravel()))
    pieces = [(ends.astype(np.int64) if is_numbered else _encoded(ends, names), weights)]
    padded = 8
    for line, text in stream.rest:
        padded = max(padded, max(map(len, names.labels[-10_000:]), default=0) // 8 * 8 + 8)
        is_short = padded <= _MAX_PADDED and text.isascii()
        forms: list[Any] = [np.int64] if is_numbered else [f"S{padded}", object] if is_short else [object]
        plain = (_from_text(text, stream, layout, np.dtype(form)) for form in forms)
        ends, weights = next(filter(None, plain), None) or _from_cells(stream.parse(line, text), layout)
        if is_numbered and ends.dtype == object and not all(map(is_whole, ends.ravel())):
            is_numbered = False
            pieces = [(_encoded(earlier.astype(str), names), kept) for earlier, kept in pieces]
        pieces.append((_compact(ends.astype(np.int64)) if is_numbered else _encoded(ends, names), weights))
        if sum(len(piece[0]) for piece in pieces) > MAX_EDGES:
            raise ValueError(f"{head.name} is past the limit of {MAX_EDGES:,} edges")
    codes = np.concatenate([_compact(piece[0]) for piece in pieces])
    all_weights = None if layout.weight is None else np.concatenate([piece[1] for piece in pieces])
    del pieces
    if not len(codes):
        raise ValueError(f"{head.name} has no edges")
    if names.labels and all(is_whole(label) or is_missing(label) for label in names.labels):
        gap = next(filter(is_missing, names.labels))
        raise ValueError(f"{head.name}: an edge has {gap!r} where the others have a node's number")
    nodes, codes = _renumbered(codes) if is_numbered else (np.array(names.labels, object), codes)
    written = [] if layout.weight is None else [row[layout.weight] for row in body.rows if len(row) > layout.weight]
    unit = finest_decimal(written, body.decimal_comma) if written else 0.0
    return EdgeList(nodes, codes[:, 0], codes[:, 1], all_weights, layout.declared, unit)


def _roles(header: list[str]) -> dict[str, int]:
    cells = list(enumerate(map(folded, header)))[::-1]
    return {role: column for role, pattern in _HEADINGS.items() for column, cell in cells if pattern.fullmatch(cell)}


def _find_layout(table: Table) -> _Layout:
    rows = table.rows
    if (header := find_header(table)) is not None:
        return _headed_layout(table, header)
    width = usual_width([row for row in rows if len(row) > 1] or rows)
    if width < 2:
        raise ValueError(f"{table.place(0)}: expected from, to and perhaps a weight")
    full = [row for row in rows if len(row) == width]
    numeric = [2 * sum(table.number(row[column]) is not None for row in full) >= len(full) for column in range(width)]

    def fits(row: list[str]) -> bool:
        """Whether the row has numbers where the others do; it may still be faulty."""
        pairs = [table.number(cell) is not None for cell, wanted in zip(row, numeric, strict=False) if wanted]
        return len(row) > 1 and (any(pairs) or not pairs) and (len(row) == width or all(pairs))

    first = next(index for index, row in enumerate(rows) if fits(row) or row is full[-1])
    declared = None
    if width > 2 and len(rows[first]) == 2 and all(map(is_whole, rows[first])):
        declared, first = (int(rows[first][0]), int(rows[first][1])), first + 1
    if width > 3 and not declared:
        raise ValueError(f"{table.name} has {width} columns; head the right ones from, to and weight")
    if width == 2:
        return _Layout(first, width)
    weight = 2
    if not declared and first and "weight" in (roles := _roles(rows[first - 1])):
        weight = min(roles["weight"], 2)
    elif not declared and not numeric[2] and numeric.count(True) == 1:
        weight = numeric.index(True)
    source, target = (column for column in range(3) if column != weight)
    return _Layout(first, width, source, target, weight, declared)


def _headed_layout(table: Table, index: int) -> _Layout:
    header = table.rows[index]
    roles = _roles(header)
    first = index + 1 + any(map(is_rule, table.rows[index + 1 : index + 2]))
    following = table.rows[first] if first < len(table.rows) else []
    others = [
        column
        for column, (heading, cell) in enumerate(zip(header, following, strict=False))
        if column not in roles.values() and heading and not _NOT_A_WEIGHT.fullmatch(folded(heading))
        if table.number(cell) is not None
    ]
    if "weight" not in roles and len(others) > 1:
        raise ValueError(f"{table.place(index)}: several columns could be the weights; head the right one 'weight'")
    weight = roles.get("weight", others[0] if others else None)
    return _Layout(first, len(header), roles["source"], roles["target"], weight)


def _from_cells(table: Table, layout: _Layout) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The ends as text, and the weights. This takes any form of number, and names a faulty line."""
    ends, weights = [], []
    needed = max(layout.source, layout.target, layout.weight or 0) + 1
    for index, row in enumerate(table.rows):
        is_whole_row = needed <= len(row) <= max(layout.width, 4 * bool(layout.declared))
        if index >= len(table.rows) - 5 and _is_footer(row, is_whole_row):
            continue
        if not (is_whole_row and row[layout.source] and row[layout.target]):
            wanted = "from and to" if layout.weight is None else "from, to and a weight"
            raise ValueError(f"{table.place(index)}: expected {wanted}, with no cell empty, not {' '.join(row)[:60]!r}")
        ends.append((as_label(row[layout.source]), as_label(row[layout.target])))
        if layout.weight is not None:
            weights.append(table.number(row[layout.weight]))
            if weights[-1] is None:
                raise ValueError(f"{table.place(index)}: the weight {row[layout.weight][:40]!r} is not a number")
    return np.array(ends, object).reshape(-1, 2), np.array(weights, float)


def _is_footer(row: list[str], is_whole_row: bool) -> bool:
    if is_total(row[0]) or (not all(row) and any(map(is_total, row))):
        return True
    return row[0].endswith(":") or (not is_whole_row and len(row) == 1 and " " in row[0])


def _from_text(
    text: str, stream: TableStream, layout: _Layout, form: np.dtype[Any]
) -> tuple[NDArray[Any], NDArray[np.float64]] | None:
    """`_from_cells` at NumPy's speed, or None if the lines are not all plain, with ends of this `form`."""
    separator, is_numbered = stream.head.separator, form == np.int64
    if stream.margin or "\n#" in text or "\n%" in text or text.startswith(("#", "%")):
        return None
    kinds: list[Any] = [object] * layout.width
    kinds[layout.source] = kinds[layout.target] = form
    if layout.weight is not None:
        kinds[layout.weight] = float
    if stream.head.decimal_comma and is_numbered and separator != "," and "." not in text:
        text = text.replace(",", ".")
    by_spaces = separator == SPACES or (separator == "\t" and is_numbered and object not in kinds)
    try:
        with warnings.catch_warnings(action="ignore"):
            fields = np.loadtxt(
                io.StringIO(text),
                [(str(column), kind) for column, kind in enumerate(kinds)],
                delimiter=None if by_spaces else separator,
                comments=None,
                quotechar='"',
                ndmin=1,
            )
    except ValueError:
        return None
    ends = np.column_stack((fields[str(layout.source)], fields[str(layout.target)]))
    weights = np.empty(0) if layout.weight is None else fields[str(layout.weight)].copy()
    return (ends, weights) if np.isfinite(weights).all() and (is_numbered or _are_names(ends.ravel())) else None


def _are_names(cells: NDArray[Any]) -> bool:
    """None is blank, none fills its bytes and so may have been cut short, and the last are no total."""
    if any(map(is_total, cells[-10:].astype(str))):
        return False
    if cells.dtype == object:
        return all(map(str.strip, cells))
    lengths = np.strings.str_len(cells)
    return bool(lengths.min() > 0 and lengths.max() < cells.itemsize and not np.strings.isspace(cells).any())


def _encoded(ends: NDArray[Any], names: LabelCodes) -> NDArray[np.int32]:
    return names.of_all(ends.ravel()).reshape(-1, 2)


def _compact(numbers: NDArray[Any]) -> NDArray[Any]:
    fits = numbers.min(initial=0) >= -(2**31) and numbers.max(initial=0) < 2**31
    return numbers.astype(np.int32, copy=False) if fits else numbers


def _renumbered(ends: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The numbers that appear, and each end's place among them."""
    if ends.min() < 0 or ends.max() > 8 * ends.size:
        nodes, codes = np.unique(ends, return_inverse=True)
        return nodes.astype(np.int64), codes.reshape(ends.shape).astype(np.int32)
    appears = np.zeros(ends.max() + 1, bool)
    appears[ends] = True
    codes = ends if appears.all() else (np.cumsum(appears, dtype=np.int32) - 1)[ends]
    return np.flatnonzero(appears), codes.astype(np.int32, copy=False)
