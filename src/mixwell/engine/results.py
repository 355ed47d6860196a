"""What the drivers report."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.engine import diagnostics

Reason: TypeAlias = Literal["steps", "time limit", "target", "interrupted"]


@dataclass(frozen=True)
class Progress:
    """How far a call has come."""

    steps: int
    seconds: float
    fraction: float  #: of the steps or of the time limit, whichever will end first
    best_score: float


@dataclass(frozen=True, eq=False)
class Trace:
    """One chain's score and temperature at some of its steps."""

    steps: NDArray[np.int64]
    scores: NDArray[np.float64]
    temperatures: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of a search. Pass it as `resume` to carry on."""

    best_state: Any
    best_score: float
    steps: int  #: proposals made by all the chains, in this call and any that it resumed
    acceptance_rate: float
    stopped_by: Reason
    seconds: float
    final_states: tuple[Any, ...] = field(repr=False)  #: one for each chain
    traces: tuple[Trace, ...] = field(repr=False)  #: one for each chain
    _chains: tuple[Any, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Samples(Result):
    """Draws from a law. Every array of them has the axes (chain, draw, ...), as ArviZ expects."""

    #: The score, and the observables if there are any, or else the states if they are numbers.
    draws: dict[str, NDArray[Any]] = field(repr=False)
    #: The states, of whatever type; None if observables were recorded instead.
    states: Any = field(repr=False)
    thin: int  #: the steps between draws
    temperatures: NDArray[np.float64] = field(repr=False)  #: rising; the draws are from the first
    exchange_rates: NDArray[np.float64] = field(repr=False)  #: between each temperature and the next

    @cached_property
    def ess(self) -> dict[str, Any]:
        """The effective sample size of each of `draws`."""
        return {name: diagnostics.effective_sample_size(values) for name, values in self.draws.items()}

    @cached_property
    def r_hat(self) -> dict[str, Any]:
        """R-hat for each of `draws`: near 1 when the chains agree."""
        return {name: diagnostics.r_hat(values) for name, values in self.draws.items()}

    @cached_property
    def warning(self) -> str | None:
        """Why the draws should not be trusted yet, or None."""
        if not self.acceptance_rate:
            return "no move was ever accepted"
        return diagnostics.doubt(self.draws)

    @property
    def converged(self) -> bool:
        """Whether the diagnostics found nothing wrong. They cannot see a mode that no chain has visited."""
        return self.warning is None
