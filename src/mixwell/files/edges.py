"""Edge lists: one ``from to [weight]`` a line."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.files.cells import read_table, usual_width
from mixwell.storage import PathLike


@dataclass(frozen=True)
class EdgeList:
    """Edge k goes from ``nodes[sources[k]]`` to ``nodes[targets[k]]``. Repeated edges are kept."""

    nodes: NDArray[Any]  #: those that appear: whole numbers in rising order, or else names in order of appearance
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64] | None  #: of either sign; None if the file has two columns
    declared: tuple[int, int] | None = None  #: a first line of "nodes edges", as in Gset and PRISM files


def read_edges(path: PathLike, encoding: str = "utf-8") -> EdgeList:
    """Read an edge list, with or without a header, comments and weights."""
    table = read_table(path, encoding)
    rows = [row if len(row) > 1 else row[0].split() for row in table.rows]
    width, declared = usual_width(rows), None
    if width == 3 and len(rows[0]) == 2 and all(map(str.isdecimal, rows[0])):
        declared = (int(rows[0][0]), int(rows[0][1]))
    skip = int(bool(declared) or rows[0][0].lower() in ("from", "source") or len(rows[0]) != width)
    for index, row in enumerate(rows[skip:], skip):
        if len(row) != width or width not in (2, 3) or (width == 3 and table.number(row[2]) is None):
            raise ValueError(f"{table.place(index)}: expected from, to and perhaps a weight")
    ends = [cell for row in rows[skip:] for cell in row[:2]]
    if all(map(str.isdecimal, ends)):
        nodes, codes = np.unique(np.array(ends, np.int64), return_inverse=True)
    else:
        seen: dict[str, int] = {}
        codes = np.array([seen.setdefault(end, len(seen)) for end in ends])
        nodes = np.array(list(seen), object)
    weights = np.array([table.number(row[2]) for row in rows[skip:]]) if width == 3 else None
    return EdgeList(nodes, codes[::2].astype(np.int32), codes[1::2].astype(np.int32), weights, declared)
