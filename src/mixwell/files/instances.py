"""Placement problems from QAPLIB files and tables, and max-cut problems from Gset files and edge lists."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mixwell.files.cells import Table, read_table
from mixwell.files.edges import EdgeList, read_edges
from mixwell.files.labels import folded, is_total
from mixwell.files.tables import LabelledMatrix, labelled_matrix
from mixwell.problems import MaxCut, Placement
from mixwell.problems.placement import MAX_SLOTS
from mixwell.storage import PathLike, describe

Metric = Literal["manhattan", "euclidean"]
Floats = NDArray[np.float64]
_Named = tuple[Any, Sequence[Hashable] | None]  # a matrix and its labels

MAX_NODES = 50_000_000
_TWO_TABLES = "one file must hold n and two n by n matrices, as in QAPLIB, or the flows' table above the distances'"


@dataclass(frozen=True)
class PlacementFile:
    """A problem with the names of its parts and slots, which are numbers from 0 if the file gave none."""

    problem: Placement
    parts: Sequence[Hashable]
    slots: Sequence[Hashable]
    positions: Floats | None  #: each slot's x and y, if they were given


@dataclass(frozen=True)
class MaxCutFile:
    problem: MaxCut
    nodes: Sequence[Hashable]
    repeats: int  #: edges that repeat another, in either direction; their weights are added


def read_placement(
    path: PathLike,
    slots: PathLike | None = None,
    *,
    grid: tuple[int, int] | None = None,
    metric: Metric = "manhattan",
    pins: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
) -> PlacementFile:
    """Read flows and distances from one file, or flows from `path` and the slots from another file or a `grid`.

    Flows are a matrix or an edge list. `slots` is a matrix of distances, or a table with columns x and y. `pins` go by
    the names of parts and slots.
    """
    if slots is not None and grid is not None:
        raise ValueError("give a file of slots or a grid, not both")
    positions = None
    if slots is None and grid is None:
        (flows, parts), (distances, names) = _both_matrices(read_table(path, encoding))
    else:
        from mixwell.files.graphs import read_graph

        graph = read_graph(path, encoding)
        flows, parts = graph.matrix, graph.labels
        table = None if slots is None else read_table(slots, encoding)
        if located := _grid(*grid) if grid else _coordinates(table) if table else None:
            positions, names = located
            distances = _distances(positions, metric)
        elif table:
            distances, names = _named(labelled_matrix(table))
    parts, names = parts or range(flows.shape[0]), names or range(len(distances))
    fixed = {_find(part, parts, "part"): _find(slot, names, "slot") for part, slot in (pins or {}).items()}
    if len(fixed) < len(pins or {}):
        raise ValueError("a part is pinned twice; give each one slot")
    return PlacementFile(Placement(flows, distances, fixed), parts, names, positions)


def _named(matrix: LabelledMatrix) -> _Named:
    return matrix.values, matrix.labels


def _both_matrices(table: Table) -> tuple[_Named, _Named]:
    if (pair := _qaplib(table)) is not None:
        return (pair[0], None), (pair[1], None)
    faults = []
    for split in _likely_splits(table):
        halves = [
            replace(table, rows=table.rows[part], lines=table.lines[part])
            for part in (slice(split), slice(split, None))
        ]
        try:
            flows, distances = (_named(labelled_matrix(half)) for half in halves)
        except ValueError as fault:
            faults.append(f" ({fault})")
            continue
        if len(flows[0]) > 1:
            headed = [folded(" ".join(half.rows[0][:1])) for half in halves]
            return (distances, flows) if "dist" in headed[0] and "dist" not in headed[1] else (flows, distances)
    raise ValueError(
        f"{table.name}: {_TWO_TABLES}; for flows alone, add a file of slots or --grid{''.join(faults[:1])}"
    )


def _likely_splits(table: Table) -> list[int]:
    """Where a second table may begin: at a title or a header, after the widest gap, or half way."""
    numeric = [any(table.number(cell) is not None for cell in row[1:]) and bool(row[0]) for row in table.rows]
    titled = [row for row in range(1, len(numeric)) if numeric[row - 1] and not numeric[row]]
    gaps = np.diff(table.lines)
    spaced = [int(gaps.argmax()) + 1] if len(gaps) and gaps.max() > 1 else []
    wider = [row for row in range(2, len(numeric)) if len(table.rows[row]) > len(table.rows[row - 1])]
    return [split for split in dict.fromkeys([*titled[:3], *spaced, *wider[:3], len(numeric) // 2]) if split]


def _qaplib(table: Table) -> Floats | None:
    """The two matrices, if the first line of numbers is just their size. They may be wrapped anyhow."""
    rows = [" ".join(row).split() for row in table.rows]
    kept = [index for index, row in enumerate(rows) if table.number(row[0]) is not None]
    if not kept or not re.fullmatch(r"[0-9]{1,18}", rows[kept[0]][0]):
        return None
    (size, *extras), cells = rows[kept[0]], [cell for index in kept[1:] for cell in rows[index]]
    count = int(size)
    if not cells and len(extras) == 2 * count**2:  # all on one line
        cells, extras = extras, []
    # Some files give the best known cost after the size.
    if len(extras) > 2 or (extras and len(cells) != 2 * count**2) or count < 1:
        return None
    if count > MAX_SLOTS:
        raise ValueError(f"{table.name} has {count:,} slots, which is past the limit of {MAX_SLOTS:,}")
    try:
        values = np.array(cells, float)
    except ValueError:  # decimal commas, fractions or a fault
        values = np.array([table.number(cell) for cell in cells], float)
    if not np.isfinite(values).all():
        index, cell = next((i, cell) for i in kept for cell in rows[i] if table.number(cell) is None)
        raise ValueError(f"{table.place(index)}: {cell[:40]!r} is not a number")
    if len(values) != 2 * count**2:
        raise ValueError(
            f"{table.name} gives the size {count}, so two matrices of {count**2:,} numbers should follow, "
            f"but there are {len(values):,} numbers in all"
        )
    return values.reshape(2, count, count)


def _grid(rows: int, columns: int) -> tuple[Floats, Sequence[Hashable]]:
    if min(rows, columns) < 1 or rows * columns > MAX_SLOTS:
        raise ValueError(f"a grid must have from 1 to {MAX_SLOTS:,} slots, not {rows} by {columns}")
    cells = list(np.ndindex(rows, columns))
    return np.array([(column, -row) for row, column in cells], float), [f"r{r + 1}c{c + 1}" for r, c in cells]


def _coordinates(table: Table) -> tuple[Floats, Sequence[Hashable] | None] | None:
    """The slots' positions and names, if the table has columns headed x and y, and no rows of those names."""
    headers = ([re.sub(r"\s*[(\[].*", "", folded(cell)) for cell in row] for row in table.rows[:20])
    top, header = next(((index, row) for index, row in enumerate(headers) if {"x", "y"} <= set(row)), (0, []))
    if not header or {"x", "y"} <= {folded(row[0]) for row in table.rows[top + 1 :]}:
        return None
    axes = [header.index(axis) for axis in ("x", "y", "z") if axis in header]
    others = [column for column in range(len(header)) if column not in axes]
    others.sort(key=lambda column: header[column] not in ("slot", "name", "label", "id"))
    body = [index for index in range(top + 1, len(table.rows)) if not any(map(is_total, table.rows[index]))]
    while body and len(table.rows[body[-1]]) == 1:  # a note under the table
        body.pop()
    if not 0 < len(body) <= MAX_SLOTS:
        raise ValueError(f"{table.name} must have from 1 to {MAX_SLOTS:,} slots, not {len(body):,}")
    rows = [table.rows[index] + [""] * len(header) for index in body]
    positions = np.array([[table.number(row[axis]) for axis in axes] for row in rows], float)
    for row, axis in np.argwhere(np.isnan(positions))[:1]:
        column = axes[axis]
        raise ValueError(f"{table.place(body[row])}: {header[column]} must be a number, not {rows[row][column][:40]!r}")
    names = [row[others[0]] for row in rows] if others else None
    if names and len(set(names) - {""}) < len(names):
        raise ValueError(f"{table.name}: each slot needs a name of its own; head the column of names 'slot'")
    return positions, names


def _distances(positions: Floats, metric: Metric) -> Floats:
    if metric not in ("manhattan", "euclidean"):
        raise ValueError(f"the metric must be manhattan or euclidean, not {metric!r}")
    power = 1 if metric == "manhattan" else 2
    with np.errstate(over="ignore"):
        return np.asarray(sum(np.abs(axis[:, None] - axis) ** power for axis in positions.T) ** (1 / power))


def _find(name: str, labels: Sequence[Hashable], kind: str) -> int:
    for key in (str, folded):
        places = [place for place, label in enumerate(labels) if key(str(label)) == key(str(name).strip())]
        if len(places) == 1:
            return places[0]
    raise ValueError(f"there is no {kind} {name!r} to pin; the {kind}s run from {labels[0]!r} to {labels[-1]!r}")


def read_maxcut(path: PathLike, encoding: str = "utf-8") -> MaxCutFile:
    """Read a Gset file, or an edge list with or without weights. Direction is ignored."""
    from scipy import sparse

    edges = _with_declaration(read_edges(path, encoding))
    nodes: Sequence[Hashable] = edges.nodes.tolist()
    ends = np.sort([edges.sources, edges.targets], axis=0)
    if edges.declared:
        nodes = _declared_nodes(edges, *edges.declared, describe(path))
        ends = (edges.nodes - nodes[0])[ends]
    weights = np.ones(ends.shape[1]) if edges.weights is None else edges.weights
    matrix = sparse.csr_array((weights, tuple(ends)), shape=(len(nodes), len(nodes)))
    return MaxCutFile(MaxCut(matrix), nodes, len(weights) - matrix.nnz)


def _with_declaration(edges: EdgeList) -> EdgeList:
    """Without weights, a line of "nodes edges" looks like an edge to a node that is numbered far too high."""
    if edges.weights is None and edges.nodes.dtype != object and len(edges.sources) > 1:
        nodes, count = edges.nodes[[edges.sources[0], edges.targets[0]]].tolist()
        sources, targets = edges.sources[1:], edges.targets[1:]
        last = max(sources.max(), targets.max())
        if count == len(sources) and edges.nodes[last] <= nodes < count:
            return EdgeList(edges.nodes[: last + 1], sources, targets, None, (nodes, count))
    return edges


def _declared_nodes(edges: EdgeList, size: int, count: int, name: str) -> range:
    """All the nodes, with those that no edge touches."""
    if count != len(edges.sources):
        raise ValueError(f"{name} declares {count:,} edges on its first line, but has {len(edges.sources):,}")
    if size > MAX_NODES:
        raise ValueError(f"{name} declares {size:,} nodes, which is past the limit of {MAX_NODES:,}")
    first = int(edges.nodes[0] != 0)
    if edges.nodes.dtype == object or edges.nodes[0] < 0 or edges.nodes[-1] >= first + size:
        raise ValueError(f"{name} declares {size:,} nodes, so its edges must number them from 1 to {size:,}")
    return range(first, first + size)
