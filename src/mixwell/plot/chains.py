"""Pictures of a Markov chain."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mixwell.markov import MarkovChain
from mixwell.plot.canvas import literal, new_figure


def state_graph(chain: MarkovChain, labels: Sequence[str] | None = None) -> Figure:
    """The states as discs, and the moves as arrows marked with their chances."""
    figure = new_figure(6, 6)
    draw_state_graph(figure.add_subplot(), chain, labels)
    return figure


def draw_state_graph(axes: Axes, chain: MarkovChain, labels: Sequence[str] | None = None) -> None:
    """`state_graph`, on axes of the caller's. `labels` stand in for the states' own."""
    places = np.exp(2j * np.pi * np.arange(len(chain)) / len(chain))
    for place, label in zip(places, labels or chain.states, strict=True):
        axes.text(place.real, place.imag, literal(label), ha="center", va="center")
    for source, target in zip(*chain.matrix.nonzero(), strict=True):
        ends = [(places[end].real, places[end].imag) for end in (target, source)]
        axes.annotate("", *ends, arrowprops={"arrowstyle": "->", "shrinkA": 15, "shrinkB": 15})
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal")
    axes.set_axis_off()
