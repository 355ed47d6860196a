"""A picture of a placement."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from mixwell.plot.canvas import literal, new_figure
from mixwell.plot.layout import embedded

if TYPE_CHECKING:
    from mixwell.problems import Placement

_MOST_LABELS, _WIRES_A_PART = 150, 4


def placement(
    problem: "Placement",
    state: ArrayLike,
    parts: Sequence[Hashable] | None = None,
    slots: Sequence[Hashable] | None = None,
    positions: NDArray[np.float64] | None = None,
) -> Figure:
    """The parts on their slots, with the heaviest wires. Without `positions`, slots are laid out by their distances."""
    title, where = f"Cost {problem.cost(state):.12g}", np.asarray(state)
    flows, distances, names, pinned = problem.flows, problem.distances, parts, list(problem.pins)
    if positions is None and problem.parts == problem.slots and _is_spacious(flows) and not _is_spacious(distances):
        # Many benchmark files give the distances first. The cost is the same with the roles exchanged.
        flows, distances, names, pinned = distances, flows, slots, list(problem.pins.values())
        where, title = np.argsort(where), f"{title}, with the first matrix as distances"
    points = embedded(distances) if positions is None else positions[:, :2]
    weights = np.triu(np.abs(flows) + np.abs(flows.T), 1)
    ends = np.argwhere(weights)
    drawn = ends[np.argsort(weights[tuple(ends.T)])[-_WIRES_A_PART * len(where) :]]
    strengths = np.sqrt(weights[tuple(drawn.T)] / (weights.max() or 1))

    figure = new_figure(7.5, 5.5)
    axes = figure.add_subplot(aspect="equal")
    colours = [(0.12, 0.47, 0.71, 0.2 + 0.7 * strength) for strength in strengths]
    scale = min(1.0, 7 / np.sqrt(len(points)))
    axes.add_collection(
        LineCollection(list(points[where[drawn]]), linewidths=(0.3 + 5 * strengths) * scale, colors=colours)
    )
    empty = np.delete(points, where, axis=0)
    axes.scatter(empty[:, 0], empty[:, 1], s=160 * scale**2, marker="s", color="none", edgecolors="0.7")
    if len(where) > _MOST_LABELS:
        axes.scatter(points[where, 0], points[where, 1], s=60 * scale**2, color="0.2", zorder=3)
    for part, point in enumerate(points[where] if len(where) <= _MOST_LABELS else ()):
        box = {"boxstyle": "square" if part in pinned else "round", "facecolor": "gold" if part in pinned else "white"}
        name = literal(part if names is None else names[part])[:16]
        axes.annotate(name, point, ha="center", va="center", fontsize=max(5, 9 * scale), bbox=box)
    axes.update_datalim(points)
    axes.margins(0.08)
    axes.set_axis_off()
    axes.set_title(title + (f"\nthe {len(drawn):,} heaviest of {len(ends):,} wires" if len(drawn) < len(ends) else ""))
    return figure


def _is_spacious(matrix: NDArray[np.float64]) -> bool:
    """Whether every two points are apart, as slots are."""
    return bool(np.count_nonzero(matrix) - np.count_nonzero(matrix.diagonal()) == matrix.size - len(matrix))
