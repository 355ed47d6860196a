"""Pictures of shuffles: distances, the graph of a tiny deck's orders, and probability spreading over all orders."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from PIL import Image

from mixwell.arguments import whole_number
from mixwell.plot.canvas import literal, new_figure, tidy
from mixwell.shuffle import Curve, Kind, Shuffle, TopToRandomTheory
from mixwell.shuffle.distances import Floats
from mixwell.shuffle.orders import all_orders
from mixwell.storage import PathLike, replacing

MAX_GRAPH_CARDS = 4
MAX_FRAMES = 100
#: For chances as multiples of the fair chance, on a logarithmic scale: blue is rare, white fair and red common.
BIAS_COLOURS = LinearSegmentedColormap.from_list("bias", ["#2166ac", "#f7f7f7", "#b2182b"]).with_extremes(bad="#30343b")


def distance_curves(curves: Mapping[str, Curve], epsilon: float = 0.25) -> Figure:
    """Total variation and separation against steps, for each named curve. Bounds and estimates are dashed."""
    figure = new_figure(10, 4.2)
    lasts = [max(1, curve.steps.max()) for curve in curves.values()]
    variation_axes, separation_axes = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, measure in ((variation_axes, "total_variation"), (separation_axes, "separation")):
        for name, curve in curves.items():
            kind = getattr(curve, f"{measure}_kind")
            style = ("." if len(curve.steps) <= 40 else "") + ("-" if kind is Kind.EXACT else "--")
            axes.plot(curve.steps, getattr(curve, measure), style, label=literal(f"{name}: {kind}"))
        axes.axhline(epsilon, color="grey", linewidth=0.8)
        tidy(axes).set(title=measure.replace("_", " ").capitalize(), xlabel="steps", ylim=(-0.02, 1.02))
        axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.16), frameon=False)
    if max(lasts) > 8 * min(lasts):
        variation_axes.set(xscale="log", xlim=(1, None))
        variation_axes.xaxis.set_major_formatter("{x:,.0f}")
    else:
        variation_axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    variation_axes.set_ylabel("distance from random")
    return figure


def order_graph(shuffle: Shuffle) -> Figure:
    """Each order of a tiny deck, top card first, with an arrow for each move."""
    from mixwell.plot.chains import state_graph

    if shuffle.cards > MAX_GRAPH_CARDS:
        raise ValueError(f"the graph of all orders can be drawn for up to {MAX_GRAPH_CARDS} cards; 3 is clearest")
    chain = shuffle.chain()
    figure = state_graph(chain, ["".join("ABCD"[card] for card in order) for order in all_orders(shuffle.cards)])
    figure.suptitle(literal(f"{shuffle.title}: the {len(chain.states)} orders of {shuffle.cards} cards"))
    return figure


def spread_panels(shuffle: Shuffle, steps: int | None = None) -> Figure:
    """The chance of every order of a small deck, one square each, at up to 12 of the first `steps` steps."""
    laws = _laws(shuffle, steps)
    shown = np.unique(np.linspace(0, len(laws) - 1, 12).round().astype(int))
    columns = min(4, len(shown))
    rows = math.ceil(len(shown) / columns)
    figure = new_figure(2.2 * columns + 1, 2.15 * rows + 0.5)
    panels = [figure.add_subplot(rows, columns, place + 1) for place in range(len(shown))]
    images = [_draw_law(axes, laws[step], step) for axes, step in zip(panels, shown, strict=True)]
    _explain(figure, images[0], panels, shuffle)
    return figure


def save_spread_animation(shuffle: Shuffle, path: PathLike, steps: int | None = None) -> None:
    """Write `spread_panels` as an animated GIF, one frame a step."""
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"cannot write an animation to {path}: end its name with .gif")
    laws = _laws(shuffle, steps)
    figure = new_figure(4.8, 3.9)
    canvas, axes = FigureCanvasAgg(figure), figure.add_subplot()
    _explain(figure, _draw_law(axes, laws[0], 0), [axes], shuffle)
    frames = []
    for step, law in enumerate(laws):
        axes.clear()
        _draw_law(axes, law, step)
        canvas.draw()  # type: ignore[no-untyped-call]
        figure.set_layout_engine("none")
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))  # type: ignore[no-untyped-call]
    with replacing(path) as stream:
        frames[0].save(stream, "GIF", save_all=True, append_images=frames[1:], duration=700, loop=0)


def rise_times(theory: TopToRandomTheory, simulated: Sequence[int] | np.ndarray) -> Figure:
    """The law of the time that the bottom card takes to reach the top, over a histogram of `simulated` times."""
    law = theory.rise_time_law(int(np.max(simulated)))
    figure = new_figure()
    axes = tidy(figure.add_subplot())
    width = 1 + len(law) // 80
    edges = (np.arange(0, len(law) + width, width) - 0.5).tolist()
    axes.hist(simulated, edges, density=True, color="lightsteelblue", label=f"{len(simulated):,} simulated decks")
    axes.plot(law, label="exact law")
    axes.axvline(theory.mean_rise_time, color="grey", linestyle="--", label=f"mean, {theory.mean_rise_time:.1f}")
    axes.set(title=f"Top-to-random: the bottom card of {theory.cards} reaches the top", xlabel="moves", ylabel="chance")
    axes.legend(frameon=False)
    return figure


def _laws(shuffle: Shuffle, steps: int | None) -> Floats:
    """By default, until the deck is well mixed or 12 laws are in hand."""
    if steps is not None:
        return shuffle.laws(whole_number(steps, "the steps to draw", 0, MAX_FRAMES))
    laws = shuffle.laws(11)
    unmixed = abs(laws * laws.shape[1] - 1).max(axis=1) > 0.05
    return laws[: unmixed.sum() + 1]


def _draw_law(axes: Axes, law: Floats, step: int) -> AxesImage:
    rows = max(side for side in range(1, math.isqrt(len(law)) + 1) if len(law) % side == 0)
    doublings = np.ma.log2((law * len(law)).reshape(rows, -1))
    image = axes.imshow(doublings, BIAS_COLOURS, Normalize(-2, 2), interpolation="nearest")
    if len(law) <= 120:
        axes.hlines(np.arange(rows) + 0.5, *axes.get_xlim(), color="grey", linewidth=0.3)
        axes.vlines(np.arange(len(law) // rows) + 0.5, *axes.get_ylim(), color="grey", linewidth=0.3)
    variation = abs(law - 1 / len(law)).sum() / 2
    axes.set_title(f"step {step}: {np.count_nonzero(law):,} reached\ntotal variation {variation:.3f}", fontsize=9)
    axes.set(xticks=[], yticks=[])
    return image


def _explain(figure: Figure, image: AxesImage, panels: list[Axes], shuffle: Shuffle) -> None:
    bar = figure.colorbar(image, ax=panels, shrink=0.7, extend="both")
    bar.set_ticks([-2, -1, 0, 1, 2], labels=["¼", "½", "fair", "2", "4"])
    bar.set_label("chance, as a multiple of fair (dark: none)", fontsize=9)
    title = f"{shuffle.title}: the {math.factorial(shuffle.cards):,} orders of {shuffle.cards} cards"
    figure.suptitle(literal(title), fontsize=11)
