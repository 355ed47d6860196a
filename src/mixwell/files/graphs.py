"""Weighted graphs from files: matrices, edge lists, Matrix Market, and the explicit formats of PRISM and Storm."""

import io
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import sparse

from mixwell.files.cells import MAX_CHARACTERS, TableStream, open_table, usual_width
from mixwell.files.edges import EdgeList, edge_list, find_header
from mixwell.files.labels import is_total, typed
from mixwell.files.tables import labelled_matrix
from mixwell.markov.matrices import MAX_ENTRIES, Floats, Matrix, check_weights
from mixwell.storage import PathLike, describe, read_text

Form = Literal["matrix", "list"]

MAX_NODES = 100_000_000


@dataclass(frozen=True)
class GraphFile:
    """``matrix[i, j]`` is the weight that the file gives from label i to label j. Repeated edges are added up."""

    name: str
    matrix: Matrix
    labels: Sequence[Hashable]
    form: str  #: what kind of file it was, in words
    finest_decimal: Callable[[], float]
    is_directed: bool = False  #: whether the file itself says which way is "from"

    def __post_init__(self) -> None:
        try:
            check_weights(self.matrix, lambda index: repr(self.labels[index]))
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None


def read_graph(
    path: PathLike,
    encoding: str = "utf-8",
    *,
    form: Form | None = None,
    sheet: str | None = None,
    is_chain: bool = False,
) -> GraphFile:
    """Read a graph. A small table of numbers could be a matrix or a list; `form` settles that."""
    if form not in (None, "matrix", "list"):
        raise ValueError(f"the form must be 'matrix' or 'list', not {form!r}")
    suffixes = [suffix.lower() for suffix in Path(path).suffixes[-2:]]
    if ".mtx" in suffixes:
        return _read_matrix_market(path, encoding)
    stream = open_table(path, encoding, sheet=sheet)
    if ".tra" in suffixes:
        return _read_model(stream)
    if (form or _guess_form(stream, is_chain)) == "list":
        is_directed = find_header(stream.head) is not None
        return _from_edges(stream.head.name, edge_list(stream), "a list of edges", is_directed)
    table = labelled_matrix(stream.whole())
    labels = typed(table.labels) if table.labels else range(len(table.values))
    return GraphFile(stream.head.name, table.values, labels, "a matrix", table.finest_decimal)


def read_state_sets(path: PathLike, encoding: str = "utf-8") -> dict[str, list[int]]:
    """The named sets of states in a ``.lab`` file of PRISM or Storm."""
    text = read_text(path, encoding, limit=MAX_CHARACTERS)
    declared, is_storm, body = text.partition("#END")
    if is_storm:
        names = {name: name for name in declared.replace("#DECLARATION", "").split()}
    else:
        names, body = dict(re.findall(r'(\d+)="([^"]*)"', text)), text
    sets: dict[str, list[int]] = {name: [] for name in names.values()}
    for state, marks in re.findall(r"^[ \t]*(\d{1,18}):?[ \t]+(.*)$", body, re.MULTILINE):
        for mark in marks.split():
            if mark not in names:
                raise ValueError(f"{describe(path)}: state {state} has the label {mark!r}, which is not declared")
            sets[names[mark]].append(int(state))
    return sets


def _guess_form(stream: TableStream, is_chain: bool) -> Form:
    table = stream.head
    if find_header(table) is not None:
        return "list"
    rows = [row for row in table.rows if len(row) > 1 and not is_total(row[0])]
    numeric = [row for row in rows if any(table.number(cell) is not None for cell in row[:4])]
    if not numeric:
        return "list" if rows else "matrix"
    width = usual_width(numeric)
    numeric = [row for row in numeric if len(row) == width]
    has_broken_ends = is_chain and all((table.number(row[min(1, width - 1)]) or 0) % 1 for row in numeric[-2:])
    if width > 3 or has_broken_ends or any(not row[0] for row in rows[:3]):
        return "matrix"
    if len(numeric) > width + 1 or all(table.number(row[1]) is None for row in numeric):
        return "list"
    values = [[table.number(cell) for cell in row] for row in numeric[-width:]]
    if width == 3 and all(row[0] is None for row in values):
        return "matrix"
    if not is_chain:
        return "matrix" if len(values) == width > 2 and all({0, 1} >= set(row) for row in values) else "list"
    # What is left is a few rows of numbers. A list's first two columns are whole, and its weights are chances.
    sums: dict[float | None, float] = {}
    for row in numeric:
        if width == 2 or not (row[0].isdecimal() and row[1].isdecimal()):
            return "matrix"
        sums[table.number(row[0])] = sums.get(table.number(row[0]), 0) + (table.number(row[2]) or 0)
    ends = {table.number(row[1]) for row in numeric}
    return "list" if ends <= sums.keys() and all(abs(total - 1) <= 0.02 for total in sums.values()) else "matrix"


def _from_edges(name: str, edges: EdgeList, form: str, is_directed: bool) -> GraphFile:
    size = len(edges.nodes)
    if edges.declared and (edges.declared[0] < size or edges.declared[1] != len(edges.sources)):
        raise ValueError(
            f"{name}: the first line has no weight, so it declares {edges.declared[0]:,} nodes and "
            f"{edges.declared[1]:,} edges; but there are {size:,} and {len(edges.sources):,}"
        )
    weights = np.ones(len(edges.sources)) if edges.weights is None else edges.weights
    for edge in np.flatnonzero(weights < 0)[:1]:
        source, target = edges.nodes[[edges.sources[edge], edges.targets[edge]]].tolist()
        raise ValueError(f"{name}: the weight from {source!r} to {target!r} is negative ({weights[edge]:g})")
    matrix = sparse.csr_array((weights, (edges.sources, edges.targets)), shape=(size, size))
    is_numbering = edges.nodes.dtype != object and edges.nodes[-1] - edges.nodes[0] == size - 1
    labels = range(edges.nodes[0], edges.nodes[-1] + 1) if is_numbering else edges.nodes.tolist()
    return GraphFile(name, matrix, labels, form, lambda: min(edges.finest_decimal, _unit(weights)), is_directed)


def _read_model(stream: TableStream) -> GraphFile:
    name, first = stream.head.name, stream.head.rows[0]
    if first[0].lower() in ("ctmc", "mdp", "ma", "pomdp") or (len(first) == 3 and len(stream.head.rows[-1]) > 3):
        raise ValueError(f"{name} is not a discrete-time Markov chain (dtmc), which is the only kind that is read")
    edges = edge_list(stream)
    if edges.weights is None or edges.nodes.dtype == object:
        raise ValueError(f"{name}: each line must be two state numbers and a chance")
    if edges.declared and edges.declared[0] > len(edges.nodes) and edges.declared[1] == len(edges.sources):
        raise ValueError(f"{name} declares {edges.declared[0]:,} states, but only {len(edges.nodes):,} have moves")
    return _from_edges(name, edges, "a model checker's transitions", is_directed=True)


def _read_matrix_market(path: PathLike, encoding: str) -> GraphFile:
    from scipy.io import mminfo, mmread

    name, content = describe(path), (read_text(path, encoding, limit=4 * MAX_CHARACTERS).strip() + "\n").encode()
    try:
        rows, columns, entries, _, field, _ = mminfo(io.BytesIO(content))
        if rows != columns or field == "complex" or not rows:
            raise ValueError(f"it must be square and real, not {rows:,} by {columns:,} and {field}")
        if rows > MAX_NODES or entries > min(MAX_ENTRIES, len(content)):
            raise ValueError(f"it declares more than {MAX_NODES:,} rows, or more entries than it has")
        matrix = sparse.csr_array(mmread(io.BytesIO(content), spmatrix=False), dtype=float)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} cannot be read as Matrix Market: {error}") from None
    return GraphFile(name, matrix, range(1, rows + 1), "a Matrix Market matrix", lambda: _unit(matrix.data))


def _unit(values: Floats) -> float:
    """The unit of the finest decimal that these numbers need."""
    for places in range(13):
        values = values[abs(values - values.round(places)) > 1e-15 * abs(values)]
        if not len(values):
            return 10.0**-places
    return 0.0
