"""Chains and graphs to and from pandas and NetworkX, which are imported only when asked for, and into a notebook."""

import html
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from mixwell.markov.matrices import Matrix, as_dense, listed, square_matrix
from mixwell.markov.states import States

if TYPE_CHECKING:
    import networkx
    import pandas

_SHOWN = 12


def labelled(source: Any, labels: Iterable[Hashable] | None = None, *, copy: bool = True) -> tuple[Matrix, States]:
    """A square matrix and its states, from lists, an array, a sparse matrix, a DataFrame or a NetworkX graph."""
    own: Any = None
    if hasattr(source, "columns") and hasattr(source, "index"):
        source, own = _from_frame(source)
    elif hasattr(source, "adj") and hasattr(source, "nodes"):
        source, own = _from_graph(source), list(source)
    matrix = square_matrix(source, copy=copy)
    return matrix, States(matrix.shape[0], own if labels is None else labels)


def _from_frame(frame: "pandas.DataFrame") -> tuple[Any, list[Hashable]]:
    rows, columns = list(frame.index), list(frame.columns)
    numbered = list(range(len(rows)))
    if len(rows) != len(columns) or rows == columns:
        return frame.to_numpy(), rows
    # A table read from CSV has its numeric labels as numbers down the side, and as text along the top.
    places = {str(label): place for place, label in enumerate(columns)}
    unmatched = [repr(label) for label in rows if str(label) not in places]
    if not unmatched:
        return frame.to_numpy()[:, [places[str(label)] for label in rows]], rows
    if numbered in (rows, columns):
        return frame.to_numpy(), columns if rows == numbered else rows
    raise ValueError(
        f"rows and columns must have the same labels, but no column is {listed(unmatched, len(unmatched))}"
    )


def _from_graph(graph: "networkx.Graph[Any]") -> Any:
    import networkx

    return networkx.to_scipy_sparse_array(graph, dtype=float) if len(graph) else []


def to_pandas(values: Any, labels: Sequence[Hashable], *, square: bool) -> "pandas.Series | pandas.DataFrame":
    """A vector as a Series, or a matrix as a DataFrame with a column for each state."""
    import pandas

    index, array = pandas.Index(labels, tupleize_cols=False), as_dense(values)
    if array.ndim == 1:
        return pandas.Series(array, index)
    if array.shape[1] != len(index):
        return pandas.DataFrame(array, index, copy=True)
    return pandas.DataFrame(array, index if square else None, index, copy=True)


def to_networkx(matrix: Matrix, labels: Sequence[Hashable]) -> "networkx.DiGraph[Any]":
    import networkx

    entries = sparse.coo_array(matrix)
    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    graph.add_nodes_from(labels)
    graph.add_weighted_edges_from(
        (labels[source], labels[target], chance)
        for source, target, chance in zip(
            entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True
        )
    )
    return graph


def to_html(matrix: Matrix, states: States, caption: str) -> str:
    """The top left of the matrix, shaded by chance."""
    shown = min(states.size, _SHOWN)
    names = [html.escape(str(label)) for label in states.pick(np.arange(shown))]
    more = "<td>…</td>" if states.size > shown else ""
    lines = ["<tr><th>from \\ to</th>" + "".join(f"<th>{name}</th>" for name in names) + more + "</tr>"]
    for name, row in zip(names, as_dense(matrix[:shown, :shown]), strict=True):
        cells = "".join(
            "<td>?</td>"
            if np.isnan(chance)
            else f'<td style="background: rgba(31, 119, 180, {chance / 2:.2f})">{chance:.4g}</td>'
            for chance in row
        )
        lines.append(f"<tr><th>{name}</th>{cells}{more}</tr>")
    if more:
        lines.append("<tr><th>…</th></tr>")
    return f"<p>{html.escape(caption)}</p><table>{''.join(lines)}</table>"
