"""A chain as discs and arrows. Places in the plane are complex numbers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path
from numpy.typing import NDArray
from scipy.sparse import csgraph

from mixwell.markov import MarkovChain
from mixwell.plot.canvas import literal

MAX_STATES = 60
_MAX_MARKED = 40
_RADIUS = 0.17
_COLOURS = ("#cfe3f5", "#fde0c0", "#d3ecd0", "#f6d0d0", "#e2d7f0")
_TRANSIENT = "#f2f2f2"
_INK = "#44546a"


def draw_state_graph(axes: Axes, chain: MarkovChain, labels: Sequence[str] | None = None) -> None:
    """Draw on axes of the caller's. `labels` stand in for the states' own. Each recurrent class has a colour."""
    if len(chain) > MAX_STATES:
        raise ValueError(f"a state graph can show up to {MAX_STATES} states, and this chain has {len(chain):,}")
    chances = np.nan_to_num(chain.to_numpy())
    places = _layout(chances > 0)
    margin = 3.6 * _RADIUS if chances.diagonal().any() else 2 * _RADIUS
    axes.set(
        xlim=(places.real.min() - margin, places.real.max() + margin),
        ylim=(places.imag.min() - margin, places.imag.max() + margin),
        aspect="equal",
    )
    axes.set_axis_off()
    scale = min(1, 3.4 / (max(np.ptp(places.real) / 1.4, np.ptp(places.imag)) + 2 * margin))
    colours = dict.fromkeys(chain.states, _TRANSIENT)
    for number, states in enumerate(chain.recurrent_classes if chain.is_complete else ()):
        colours |= dict.fromkeys(states, _COLOURS[number % len(_COLOURS)])
    for place, state, label in zip(places, chain.states, chain.states if labels is None else labels, strict=True):
        text = literal(label) if len(str(label)) <= 14 else literal(str(label)[:13]) + "…"
        axes.add_patch(Circle(_point(place), _RADIUS, facecolor=colours[state], edgecolor=_INK, zorder=3))
        size = max(5, scale * min(12, 54 / max(len(text), 1)))
        axes.text(*_point(place), text, ha="center", va="center", fontsize=size, zorder=4)
    curves = [
        _loop(places, source, (chances[source] + chances[:, source]) > 0)
        if source == target
        else _arc(places[source], places[target], 0.13 if chances[target, source] else 0.04)
        for source, target in np.argwhere(chances)
    ]
    for curve, chance in zip(curves, chances[chances > 0], strict=True):
        _draw_arrow(axes, curve, chance, scale)
    if len(curves) <= _MAX_MARKED:
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.8, "alpha": 0.9}
        for place, chance in zip(_clear_places(curves, places), chances[chances > 0], strict=True):
            axes.text(*_point(place), f"{chance:.3g}", ha="center", va="center", fontsize=max(5, 9 * scale), bbox=box)


def _layout(moves: NDArray[np.bool_]) -> NDArray[np.complex128]:
    """A ring, or where the moves are few, the places whose distances best match the numbers of steps between them."""
    size = len(moves)
    links = (moves | moves.T) & ~np.eye(size, dtype=bool)
    ring = -np.exp(-2j * np.pi * np.arange(size) / size) / (2 * np.sin(np.pi / max(size, 2)))
    if size < 3 or links.sum() > 0.65 * size * (size - 1):
        return np.asarray(ring)
    steps = csgraph.shortest_path(links, unweighted=True)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 1
    weights = 1 / np.maximum(steps, 1) ** 2 * (steps > 0)
    # Stress majorisation (Gansner, Koren and North, 2004), from the first two principal coordinates.
    centring = np.eye(size) - 1 / size
    spreads, directions = np.linalg.eigh(-centring @ steps**2 @ centring / 2)
    places = (directions[:, -2:] * np.sqrt(spreads[-2:].clip(0))) @ [1j, 1] + ring / size / 10
    for _ in range(300):
        apart = places[:, None] - places
        wanted = places + steps * apart / np.maximum(abs(apart), 1e-9)
        places = (places + (weights * wanted).sum(axis=1) / weights.sum(axis=1)) / 2
    closest = (abs(places[:, None] - places) + np.eye(size)).min()
    if closest < _RADIUS:
        return np.asarray(ring)
    return np.asarray(places * (-1 if places[0].real > places[-1].real else 1) * max(1, 3 * _RADIUS / closest))


def _arc(source: complex, target: complex, bend: float) -> list[complex]:
    """The control points of a cubic curve between two discs' edges."""
    span = target - source
    near, far = source + span * (1 / 3 + bend * 1j), source + span * (2 / 3 + bend * 1j)
    return [source + _RADIUS * np.sign(near - source), near, far, target + _RADIUS * np.sign(far - target)]


def _loop(places: NDArray[np.complex128], state: int, is_neighbour: NDArray[np.bool_]) -> list[complex]:
    """A curve from a disc to itself, as far as can be from its other arrows."""
    others = places[is_neighbour & (np.arange(len(places)) != state)] - places[state]
    options = 1j * np.exp(2j * np.pi * np.arange(24) / 24)
    outward = options[abs(options[:, None] - np.sign(others)).min(axis=1, initial=2).round(2).argmax()]
    return list(
        places[state] + outward * _RADIUS * np.array([1, 3.4, 3.4, 1]) * np.exp(1j * np.array([5, 6, -6, -5]) / 10)
    )


def _draw_arrow(axes: Axes, curve: list[complex], chance: float, scale: float) -> None:
    path = Path([_point(place) for place in curve], [Path.MOVETO, *[Path.CURVE4] * 3])
    style = {"color": _INK, "linewidth": (0.5 + 2 * chance) * scale**0.5, "alpha": 0.45 + 0.5 * chance}
    axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=13 * scale**0.5, **style))


def _clear_places(curves: list[list[complex]], discs: NDArray[np.complex128]) -> list[complex]:
    """On each curve, the place nearest its middle that is clear of discs, other curves and the places before it."""
    t = np.linspace(0, 1, 41)
    points = np.array(curves) @ np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    taken: list[complex] = []
    for index, curve in enumerate(points):
        options = curve[abs(t - 0.5) < 0.3]
        room = np.minimum.reduce(
            [
                abs(options[:, None] - discs).min(axis=1) - _RADIUS,
                abs(options[:, None] - np.delete(points, index, axis=0).ravel()).min(axis=1, initial=1) + _RADIUS / 4,
                abs(options[:, None] - np.array(taken)).min(axis=1, initial=1) / 2,
            ]
        )
        taken.append(options[(room.clip(max=_RADIUS) - abs(options - curve[len(t) // 2]) / 20).argmax()])
    return taken


def _point(place: complex) -> tuple[float, float]:
    return place.real, place.imag
