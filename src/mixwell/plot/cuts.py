"""A picture of a graph's cut."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from mixwell.plot.canvas import literal, new_figure
from mixwell.plot.layout import embedded

if TYPE_CHECKING:
    from mixwell.problems import MaxCut

_MOST_NODES, _MOST_EDGES, _BINS = 80, 400, 40


def cut(problem: "MaxCut", sides: ArrayLike, nodes: Sequence[Hashable] | None = None) -> Figure:
    """A small graph with its sides and cut edges marked; for a large one, where its weight lies, side by side."""
    figure = new_figure(7, 5.8)
    axes = figure.add_subplot()
    axes.set_title(f"Cut {problem.cut(sides):.12g} of a total weight of {problem.edges.sum():.12g}")
    if problem.size <= _MOST_NODES and problem.edges.nnz <= _MOST_EDGES:
        _graph(axes, problem.edges.tocoo(), np.asarray(sides), nodes or range(problem.size))
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
    else:
        figure.colorbar(_blocks(axes, problem.edges.tocoo(), np.asarray(sides)), label="mean weight between two nodes")
    return figure


def _graph(axes: Axes, edges: Any, sides: NDArray[Any], nodes: Sequence[Hashable]) -> None:
    from scipy.sparse.csgraph import shortest_path

    hops = shortest_path(abs(edges).tocsr(), directed=False, unweighted=True)
    points = embedded(np.where(np.isinf(hops), hops[np.isfinite(hops)].max() + 1, hops))
    ends = np.column_stack([edges.row, edges.col])
    is_cut, widths = (
        sides[edges.row] != sides[edges.col],
        0.6 + 1.6 * abs(edges.data) / abs(edges.data).max(initial=1e-300),
    )
    for chosen, label, colour, style in ((is_cut, "cut", "0.35", "-"), (~is_cut, "not cut", "tab:red", ":")):
        lines = list(points[ends[chosen]])
        axes.add_collection(
            LineCollection(lines, linewidths=widths[chosen].tolist() or 1, colors=colour, linestyles=style, label=label)
        )
    for side, marker, colour in ((1, "o", "lightskyblue"), (-1, "s", "navajowhite")):
        x, y = points[sides == side].T
        axes.scatter(x, y, s=90, marker=marker, color=colour, zorder=3, label=f"side {side:+}")
        box = {"boxstyle": "round,pad=0.4" if side == 1 else "square,pad=0.4", "color": colour}
        for node in np.flatnonzero(sides == side).tolist():
            axes.annotate(literal(nodes[node])[:16], points[node], ha="center", va="center", fontsize=8, bbox=box)
    axes.margins(0.08)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _blocks(axes: Axes, edges: Any, sides: NDArray[Any]) -> Any:
    """The adjacency matrix, averaged in blocks, with side +1 first. The cut is the two quarters off the diagonal."""
    size, border = len(sides), int((sides == 1).sum())
    places = np.empty(size)
    places[np.argsort(-sides, kind="stable")] = np.arange(size)
    halves = np.linspace(0, border, _BINS // 2 + 1), np.linspace(border, size, _BINS // 2 + 1)
    bins = np.unique(np.concatenate(halves).round())
    totals = np.histogram2d(places[edges.row], places[edges.col], [bins, bins], weights=edges.data)[0]
    means = (totals + totals.T) / np.outer(np.diff(bins), np.diff(bins))
    most = np.quantile(np.abs(means[means != 0]), 0.98) if means.any() else 1
    colours = {"cmap": "RdBu", "vmin": -most} if (means < 0).any() else {"cmap": "Blues", "vmin": 0}
    for line in (axes.axhline, axes.axvline):
        line(border, color="black", linewidth=1)
    middles, names = (
        [border / 2, (border + size) / 2],
        [f"side +1\n{border:,} nodes", f"side -1\n{size - border:,} nodes"],
    )
    axes.set(xticks=middles, xticklabels=names, yticks=middles, yticklabels=names, ylim=(size, 0))
    return axes.pcolormesh(bins, bins, means, vmax=most, **colours)
