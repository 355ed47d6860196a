"""The audit's heat map."""

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from mixwell.plot.canvas import literal, new_figure
from mixwell.plot.shuffles import BIAS_COLOURS
from mixwell.shuffle import Report
from mixwell.shuffle.fairness.report import p_text

_MAX_LABELS = 54


def heat_map(report: Report) -> Figure:
    """How often each card landed in each position, in standard deviations from fair. Chance alone gives up to 4."""
    cards, decks = len(report.start), report.positions[0].sum()
    deviations = (report.positions - decks / cards) / np.sqrt(decks / cards * (1 - 1 / cards))
    reach = max(5.0, float(np.quantile(abs(deviations), 0.995)))
    figure = new_figure(7.5, 6.6)
    axes = figure.add_subplot()
    edges = (0.5, cards + 0.5, cards + 0.5, 0.5)
    image = axes.imshow(deviations, BIAS_COLOURS, Normalize(-reach, reach), extent=edges, interpolation="nearest")
    figure.colorbar(image, shrink=0.8, extend="both", label="standard deviations more often than fair")
    axes.locator_params(integer=True)
    if report.reading == "start":
        labelled = range(0, cards, -(-cards // _MAX_LABELS))
        names = [literal(report.start[card][:20]) for card in labelled]
        axes.set_yticks([card + 1 for card in labelled], names, fontsize=6 if cards > 26 else 9)
    verdict = "not fair" if report.findings else "no sign of bias"
    axes.set(
        title=f"{report.decks:,} decks: {verdict} ({p_text(report.p_value)})",
        xlabel="position after the shuffle (1 is the top)",
        ylabel="card, in the starting order" if report.reading == "start" else "position in the deck before",
    )
    return figure
