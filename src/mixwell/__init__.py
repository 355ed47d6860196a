"""Markov chain Monte Carlo for discrete problems.

Each public name loads its package on first use, so ``import mixwell`` is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "AccuracyError", "FittedChain", "LanguageModel", "MarkovChain", "Problem", "Solution",
    "anneal", "check", "crack", "crack_many", "decrypt", "encrypt", "load_key", "pagerank", "random_key",
    "read_chain", "read_decks", "sample", "save_key", "temper", "transition_matrix",
]  # fmt: skip

_PACKAGES = ("cipher", "engine", "files", "language", "markov", "plot", "problems", "shuffle")
_HOMES = {
    "cipher": ("Solution", "crack", "crack_many", "decrypt", "encrypt", "load_key", "random_key", "save_key"),
    "engine": ("Problem", "anneal", "check", "sample", "temper", "transition_matrix"),
    "files.chains": ("read_chain",),
    "files.decks": ("read_decks",),
    "language": ("LanguageModel",),
    "markov": ("AccuracyError", "FittedChain", "MarkovChain", "pagerank"),
}

if TYPE_CHECKING:
    from mixwell.cipher import Solution, crack, crack_many, decrypt, encrypt, load_key, random_key, save_key
    from mixwell.engine import Problem, anneal, check, sample, temper, transition_matrix
    from mixwell.files.chains import read_chain
    from mixwell.files.decks import read_decks
    from mixwell.language import LanguageModel
    from mixwell.markov import AccuracyError, FittedChain, MarkovChain, pagerank
else:
    # Type checkers do not see this, so they catch a misspelt name.
    def __getattr__(name: str) -> object:
        if name in _PACKAGES:
            return import_module(f"mixwell.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"mixwell.{home}"), name))
        raise AttributeError(f"module 'mixwell' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({"__version__", *__all__, *_PACKAGES})
