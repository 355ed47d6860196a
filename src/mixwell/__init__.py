"""Markov chain Monte Carlo for discrete problems.

Each public name loads its package on first use, so ``import mixwell`` is quick.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "cipher": ("Solution", "crack", "crack_many", "decrypt", "encrypt", "load_key", "random_key", "save_key"),
    "engine": ("Problem", "anneal", "sample", "temper"),
    "files.chains": ("read_chain",),
    "language": ("LanguageModel",),
    "markov": ("MarkovChain", "pagerank"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'mixwell' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"mixwell.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOME_OF})
