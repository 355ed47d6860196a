"""How a cipher gave way."""

from matplotlib.figure import Figure

from mixwell.cipher import Solution
from mixwell.plot.canvas import literal, new_figure, tidy


def plot_trace(solution: Solution) -> Figure:
    """Log-likelihood against step, along the best run."""
    figure = new_figure()
    axes = tidy(figure.subplots())
    axes.plot(*solution.trace)
    axes.set(xlabel="step", ylabel="log-likelihood", xlim=(0, solution.trace.steps[-1]))
    words = " ".join(solution.plaintext[:200].split())
    verdict = "Solved" if solution.solved else "Not solved"
    axes.set_title(literal(f"{verdict}: {words[:60]}{'…' * (len(words) > 60)}"), loc="left", fontsize=11)
    return figure
