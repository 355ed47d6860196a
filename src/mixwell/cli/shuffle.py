"""``mixwell shuffle``: how many shuffles are enough?"""

import runpy
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mixwell.cli import options, output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mixwell.cli.shuffle_report import Summary
    from mixwell.shuffle import Shuffle

app = typer.Typer()

NAMES = "riffle, top-to-random, random-transposition, overhand, shelf, naive-swap"


class Picture(StrEnum):
    DISTANCES = "distances"
    GRAPH = "graph"
    SPREAD = "spread"
    RISE = "rise"


_USUAL_CARDS = {Picture.GRAPH: 3, Picture.SPREAD: 5}


@app.command()
def shuffle(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME...",
            help=f"One or more of {NAMES}, or FILE.py:FUNCTION to run a step function of your own. "
            "A setting may follow the name, as in overhand:0.2, shelf:20 or riffle:suits.",
        ),
    ],
    cards: Annotated[
        int | None, typer.Option(metavar="N", help="The deck's size: 52 by default, 3 for a graph and 5 for a spread.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=0, max=10**9, metavar="K", help="Give the distances up to this many steps.")
    ] = None,
    epsilon: Annotated[float, typer.Option(metavar="X", help="The distance that counts as mixed.")] = 0.25,
    cut_chance: Annotated[
        float | None, typer.Option(metavar="P", help="Overhand: the chance of a cut at each gap; 0.5 by default.")
    ] = None,
    shelves: Annotated[int | None, typer.Option(metavar="M", help="Shelf: how many; 10 by default.")] = None,
    piles: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="Riffle: only colours, suits, ranks or blackjack matter; or sizes, as 8,4."),
    ] = None,
    simulate: Annotated[
        int | None, typer.Option(metavar="N", help="Also estimate lower bounds by shuffling N decks; try 4000.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only print N decks, each shuffled --steps times.")
    ] = None,
    picture: Annotated[
        Picture | None,
        typer.Option(
            case_sensitive=False,
            help="What --plot draws: the distances; the graph of all orders; probability spreading over them "
            "(animated, in a .gif); or top-to-random's rise of the bottom card.",
        ),
    ] = None,
    plot: options.Plot = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
) -> None:
    """Say how many shuffles mix a deck, and how far from random it is after each."""
    from mixwell.cli import shuffle_report

    if picture and not plot:
        raise ValueError("--picture needs --plot FILE to draw to")
    picture = picture or (Picture.SPREAD if plot and _is_animation(plot) else Picture.DISTANCES)
    cards = _USUAL_CARDS.get(picture, 52) if cards is None else cards
    settings = {"cut_chance": cut_chance, "shelves": shelves, "piles": piles}
    shuffles = [_named(name, cards, settings, seed) for name in names]
    for setting, value in settings.items():
        if value is not None and not any(hasattr(each, setting) for each in shuffles):
            raise ValueError(f"--{setting.replace('_', '-')} is not a setting of {' or '.join(names)}; leave it out")
    if len(shuffles) > 1 and (sample or picture is not Picture.DISTANCES):
        raise ValueError(f"name one shuffle for {'--sample' if sample else f'--picture {picture}'}")
    if sample:
        if plot or simulate:
            raise ValueError("--sample only prints decks; leave out --plot and --simulate")
        _print_decks(shuffles[0], 1 if steps is None else steps, sample, seed, as_json)
        return
    if picture in _USUAL_CARDS:
        shuffles[0].laws(0)  # a deck too large to enumerate is refused before any work
    summaries = [shuffle_report.summarise(each, epsilon, steps, simulate, seed) for each in shuffles]
    if plot:
        _draw(picture, summaries, steps, plot)
    if as_json:
        results = [shuffle_report.as_json(summary) for summary in summaries]
        output.answer_json(results[0] if len(results) == 1 else results)
    else:
        output.answer(shuffle_report.in_words(summaries))


def _named(name: str, cards: int, settings: dict[str, Any], seed: int | None) -> "Shuffle":
    from mixwell import shuffle as library

    path, _, function = name.rpartition(":")
    if path.lower().endswith(".py"):
        return library.Custom(cards, _own_function(path, function), rng=seed)
    kinds: dict[str, tuple[Any, str]] = {
        "riffle": (library.Riffle, "piles"),
        "toptorandom": (library.TopToRandom, ""),
        "randomtransposition": (library.RandomTransposition, ""),
        "transposition": (library.RandomTransposition, ""),
        "overhand": (library.Overhand, "cut_chance"),
        "shelf": (library.Shelf, "shelves"),
        "naiveswap": (library.NaiveSwap, ""),
    }
    word, _, written = name.partition(":")
    kind, setting = kinds.get("".join(filter(str.isalpha, word.lower())).removesuffix("s"), (None, ""))
    if kind is None:
        raise ValueError(f"no shuffle is called {word!r}; choose from {NAMES}, or FILE.py:FUNCTION")
    if written and not setting:
        raise ValueError(f"{word} has no setting; leave out ':{written}'")
    value = written or settings.get(setting)
    try:
        if isinstance(value, str) and setting != "piles":
            value = int(value) if setting == "shelves" else float(value.replace(",", "."))
        elif isinstance(value, str) and not value.isalpha():
            value = [int(size) for size in value.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{value!r} cannot be the {setting.replace('_', ' ')}; see mixwell shuffle --help") from None
    made: Shuffle = kind(cards) if value is None else kind(cards, value)
    return made


def _own_function(path: str, name: str) -> Any:
    """Run the user's file, as they asked, and take a function from it. Its own faults keep their tracebacks."""
    function = runpy.run_path(path).get(name)
    if not callable(function):
        raise ValueError(f"{path} has no function {name!r}; write FILE.py:FUNCTION")
    return function


def _print_decks(chosen: "Shuffle", steps: int, size: int, seed: int | None, as_json: bool) -> None:
    import numpy as np

    decks = chosen.sample(steps, size, rng=seed)
    if as_json:
        output.answer_json(decks)
        return
    # Each card's text is padded with zero bytes to one width, so that a block of decks is a single look-up.
    spaced, ending = (np.array([f"{card}{end}" for card in range(chosen.cards)], "S4") for end in " \n")
    for block in np.array_split(decks, 1 + decks.size // 2**20):
        text = spaced[block]
        text[:, -1] = ending[block[:, -1]]
        sys.stdout.write(text.tobytes().translate(None, b"\0").decode())


def _is_animation(path: Path) -> bool:
    return path.suffix.lower() == ".gif"


def _draw(picture: Picture, summaries: "list[Summary]", steps: int | None, path: Path) -> None:
    from mixwell.plot import canvas, shuffles

    first = summaries[0]
    figure: Figure
    if picture is Picture.SPREAD and _is_animation(path):
        shuffles.save_spread_animation(first.shuffle, path, steps)
        return
    if picture is Picture.SPREAD:
        figure = shuffles.spread_panels(first.shuffle, steps)
    elif picture is Picture.GRAPH:
        figure = shuffles.order_graph(first.shuffle)
    elif picture is Picture.RISE:
        if first.rise is None:
            raise ValueError("--picture rise is for top-to-random only")
        figure = shuffles.rise_times(first.rise.theory, first.rise.times)
    else:
        curves = {name: curve for summary in summaries for name, curve in summary.curves().items()}
        figure = shuffles.distance_curves(curves, first.epsilon)
        figure.suptitle(f"{first.shuffle.cards} cards")
    canvas.save(figure, path)
