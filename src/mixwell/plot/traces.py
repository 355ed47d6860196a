"""How a search or a sampler went."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from mixwell.plot.canvas import literal, new_figure, tidy

if TYPE_CHECKING:
    from mixwell.engine import Result, Samples

_MOST_CHAINS, _MOST_ROWS, _MOST_POINTS = 8, 6, 2000


def trace(result: "Result", name: str = "score") -> Figure:
    """For a search, score and temperature against step. For samples, each number drawn against step, and its law."""
    from mixwell.engine import Samples

    if isinstance(result, Samples):
        return _draws(result)
    figure = new_figure(height=5)
    scores, temperatures = map(tidy, figure.subplots(2, sharex=True, height_ratios=(3, 1)))
    for chain in result.traces[:_MOST_CHAINS]:
        scores.plot(chain.steps, chain.scores, linewidth=0.8)
        temperatures.plot(chain.steps, chain.temperatures, linewidth=0.8)
    scores.axhline(result.best_score, color="black", linestyle=":", linewidth=1)
    scores.set(ylabel=literal(name), title=f"Best score {result.best_score:.12g}")
    temperatures.set(xlabel="step", ylabel="temperature", yscale="log")
    return figure


def _draws(result: "Samples") -> Figure:
    rows = [
        (name + (str(list(entry)) if entry else ""), values[:, :, *entry].astype(float))
        for name, values in result.draws.items()
        for entry, _ in zip(np.ndindex(values.shape[2:]), range(2), strict=False)
    ][:_MOST_ROWS]
    figure = new_figure(8.5, 1 + 1.6 * len(rows))
    grid = figure.subplots(len(rows), 2, sharex="col", sharey="row", width_ratios=(4, 1), squeeze=False)
    steps = result.traces[0].steps
    shown = slice(None, None, len(steps) // _MOST_POINTS + 1)
    for (name, values), (path, law) in zip(rows, grid, strict=True):
        edges = _bin_edges(values[np.isfinite(values)])
        for chain in values[:_MOST_CHAINS]:
            tidy(path).plot(steps[shown], chain[shown], linewidth=0.5, alpha=0.7)
            tidy(law).stairs(np.histogram(chain, edges)[0] / max(len(chain), 1), edges, orientation="horizontal")
        path.set_ylabel(literal(name))
    grid[-1, 0].set_xlabel("step")
    grid[-1, 1].set_xlabel("share of draws")
    verdict = "no sign of trouble" if result.converged else f"not converged: {result.warning}"
    figure.suptitle(literal(f"{result.acceptance_rate:.0%} of moves accepted; {verdict}"), fontsize="medium")
    return figure


def _bin_edges(values: np.ndarray) -> np.ndarray:
    """Scores often come in equal steps, and each bin must span the same number of them."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return np.histogram_bin_edges(values, 1)
    step, span = max(np.diff(distinct).min(), np.ptp(distinct) * 1e-6), np.ptp(distinct)
    width = step * np.ceil(span / step / 30)
    return np.asarray(distinct[0] - step / 2 + width * np.arange((span + step / 2) // width + 2))
