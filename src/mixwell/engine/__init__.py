"""The problem protocol, the one Metropolis-Hastings step, and its drivers.

Each name loads its module on first use, so that the step alone is quick to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mixwell.engine.annealing import anneal as anneal
    from mixwell.engine.checking import check as check
    from mixwell.engine.compiling import CompileError as CompileError
    from mixwell.engine.diagnostics import ConvergenceWarning as ConvergenceWarning
    from mixwell.engine.diagnostics import effective_sample_size as effective_sample_size
    from mixwell.engine.diagnostics import r_hat as r_hat
    from mixwell.engine.exact import transition_matrix as transition_matrix
    from mixwell.engine.problem import Problem as Problem
    from mixwell.engine.results import Progress as Progress
    from mixwell.engine.results import Result as Result
    from mixwell.engine.results import Samples as Samples
    from mixwell.engine.sampling import sample as sample
    from mixwell.engine.sampling import temper as temper

_HOMES = {
    "annealing": ("anneal",),
    "checking": ("check",),
    "compiling": ("CompileError",),
    "diagnostics": ("ConvergenceWarning", "effective_sample_size", "r_hat"),
    "exact": ("transition_matrix",),
    "problem": ("Problem",),
    "results": ("Progress", "Result", "Samples"),
    "sampling": ("sample", "temper"),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOME_OF})
