"""What all figures share: their look, users' labels and saving."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mixwell.storage import PathLike, replacing


def new_figure(width: float = 7.5, height: float = 4.5) -> Figure:
    """A figure that needs no screen and leaves pyplot alone."""
    return Figure(figsize=(width, height), dpi=130, layout="constrained")


def tidy(axes: Axes) -> Axes:
    """Give a chart its light frame and grid."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def literal(label: object) -> str:
    """A user's label, kept from being read as a formula."""
    return "".join(c if c.isprintable() else " " for c in str(label)).replace("$", r"\$")


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure in the format that the file's name asks for."""
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in figure.canvas.get_supported_filetypes():
        raise ValueError(f"cannot draw to {path}: end its name with .png, .svg or .pdf")
    with replacing(path) as stream:
        figure.savefig(stream, format=suffix)
