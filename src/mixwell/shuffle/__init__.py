"""Card shuffles: how many are enough, and was this shuffle fair?

>>> Riffle(52).mixing_time(0.25)
8
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.custom import Custom
from mixwell.shuffle.distances import Curve, Distance, Distances, Kind, NotMixedError, Steps
from mixwell.shuffle.naive_swap import NaiveSwap
from mixwell.shuffle.overhand import Overhand
from mixwell.shuffle.riffle import Riffle
from mixwell.shuffle.shelf import Shelf
from mixwell.shuffle.top_to_random import TopToRandom, TopToRandomTheory
from mixwell.shuffle.transposition import RandomTransposition

if TYPE_CHECKING:
    from mixwell.shuffle.fairness import Check, Report, Sensitivity, audit

__all__ = [
    "Check",
    "Curve",
    "Custom",
    "Distance",
    "Distances",
    "Kind",
    "NaiveSwap",
    "NotMixedError",
    "Overhand",
    "RandomTransposition",
    "Report",
    "Riffle",
    "Sensitivity",
    "Shelf",
    "Shuffle",
    "Steps",
    "TopToRandom",
    "TopToRandomTheory",
    "audit",
]


def __getattr__(name: str) -> Any:
    """The audit loads on first use: it needs Numba, and the formulas do not."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("mixwell.shuffle.fairness"), name)
