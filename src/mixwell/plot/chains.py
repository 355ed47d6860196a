"""Pictures of a Markov chain, its paths, and a graph's ranks."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from mixwell.markov import MarkovChain
from mixwell.markov.matrices import Floats
from mixwell.plot.canvas import literal, new_figure, tidy
from mixwell.plot.state_graph import MAX_STATES, draw_state_graph

__all__ = ["distance_curve", "draw_state_graph", "law_over_time", "overview", "paths", "ranking", "state_graph"]

_MAX_LINES = 8
_MAX_POINTS = 60
_MAX_STEPS_SHOWN = 2000
#: With more states than this, the distance is drawn from one start, and over no more than `_MAX_STEPS_SHOWN` steps.
_QUICK_STATES = 500


def state_graph(chain: MarkovChain, labels: Sequence[str] | None = None) -> Figure:
    """The states as discs, and the moves as arrows marked with their chances."""
    figure = new_figure(7, 5.5)
    draw_state_graph(figure.add_subplot(), chain, labels)
    return figure


def law_over_time(chain: MarkovChain, start: Any = None, steps: int | None = None) -> Figure:
    """The chance of the likeliest states at each step, from `start` or else the least likely state."""
    figure = new_figure()
    _draw_laws(figure.add_subplot(), chain, start, _times(chain, start, steps))
    return figure


def distance_curve(chain: MarkovChain, start: Any = None, steps: int | None = None) -> Figure:
    """Total variation and separation from the stationary law, from `start` or else the worst start."""
    figure = new_figure()
    _draw_distances(figure.add_subplot(), chain, start, _times(chain, start, steps))
    return figure


def overview(chain: MarkovChain, start: Any = None, steps: int | None = None) -> Figure:
    """Those of the three pictures above that make sense for this chain."""
    if not chain.is_complete:
        return state_graph(chain)
    has_graph, has_distances = len(chain) <= MAX_STATES, len(chain.periods) == 1
    figure = new_figure(12 if has_graph else 7.5, 6 if has_distances else 4.5)
    grid = figure.add_gridspec(1 + has_distances, 1 + has_graph)
    if has_graph:
        draw_state_graph(figure.add_subplot(grid[:, 0]), chain)
    times = _times(chain, start, steps)
    _draw_laws(figure.add_subplot(grid[0, -1]), chain, start, times)
    if has_distances:
        _draw_distances(figure.add_subplot(grid[1, -1]), chain, start, times)
    return figure


def paths(chain: MarkovChain, drawn: NDArray[Any]) -> Figure:
    """The beginnings of the first few paths that `MarkovChain.simulate` drew."""
    figure = new_figure()
    axes = tidy(figure.add_subplot())
    rows = np.atleast_2d(drawn)[:_MAX_LINES, :_MAX_STEPS_SHOWN]
    for number, path in enumerate(rows):
        apart = 0.04 * (number - (len(rows) - 1) / 2)
        axes.step(range(len(path)), [chain.index(state) + apart for state in path], where="post", linewidth=1.2)
    ticks = range(0, len(chain), len(chain) // 20 + 1)
    axes.set_yticks(ticks, [literal(chain.states[place]) for place in ticks])
    axes.set(xlabel="step", ylabel="state")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def ranking(labels: Sequence[Hashable], ranks: Floats) -> Figure:
    """A bar for each of up to 50 nodes, from the top down."""
    count = min(len(ranks), 50)
    figure = new_figure(height=1.2 + 0.26 * count)
    axes = tidy(figure.add_subplot())
    axes.barh(range(count), ranks[:count], tick_label=[literal(str(label)[:40]) for label in labels[:count]], zorder=2)
    axes.set(xlabel="PageRank", ylim=(count - 0.4, -0.6))
    return figure


def _times(chain: MarkovChain, start: Any, steps: int | None) -> list[int]:
    """Evenly spread, by default until the chain has nearly settled."""
    if steps is None and chain.periods == (1,):
        is_quick = len(chain) <= _QUICK_STATES
        origin = start if is_quick else _origin(chain, start)[0]
        steps = max(10, chain.mixing(0.01, origin, max_steps=None if is_quick else _MAX_STEPS_SHOWN).steps)
    elif steps is None:
        wait = 3 * chain.absorption_times().max() + 4 * chain.period
        steps = int(max(20, wait if len(chain) <= _QUICK_STATES else min(wait, _MAX_STEPS_SHOWN)))
    return list(range(0, steps + 1, max(1, -(-steps // _MAX_POINTS))))


def _origin(chain: MarkovChain, start: Any) -> tuple[Any, str]:
    if start is None:
        start = chain.states[chain.class_shares().argmin()]
    return start, literal(start) if isinstance(start, Hashable) else "the given law"


def _draw_laws(axes: Axes, chain: MarkovChain, start: Any, times: list[int]) -> None:
    origin, name = _origin(chain, start)
    laws = chain.distributions(times, origin)
    chosen = np.sort(np.argsort(-laws.sum(axis=0), kind="stable")[:_MAX_LINES])
    limit = chain.long_run(origin)
    lines = axes.plot(np.array(times, float), laws[:, chosen], marker="." if len(times) <= 30 else "")
    for line, state in zip(lines, chosen, strict=True):
        axes.axhline(limit[state], color=line.get_color(), linestyle=":", linewidth=0.8)
    title = None if len(chosen) == len(chain) else f"likeliest {len(chosen)}"
    labels = [literal(chain.states[state])[:24] for state in chosen]
    axes.legend(lines, labels, title=title, fontsize=8, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    _finish(axes, f"The law from {name} (dotted: the long run)", "chance")


def _draw_distances(axes: Axes, chain: MarkovChain, start: Any, times: list[int]) -> None:
    origin, name = (None, "the worst start") if start is None and len(chain) <= _QUICK_STATES else _origin(chain, start)
    curve, marker = chain.curve(times, origin), "." if len(times) <= 30 else ""
    axes.plot(np.array(times, float), curve.total_variation, color="black", marker=marker, label="total variation")
    axes.plot(np.array(times, float), curve.separation, color="grey", linestyle="--", label="separation")
    axes.legend(fontsize=8, frameon=False)
    _finish(axes, f"Distance from the stationary law, from {name}", "distance")
    axes.set_ylim(0, 1.04)


def _finish(axes: Axes, title: str, measure: str) -> None:
    tidy(axes).set(xlabel="steps", ylabel=measure, ylim=(0, None))
    axes.set_title(title, fontsize=10)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
