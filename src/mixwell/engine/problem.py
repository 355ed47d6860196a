"""The ways to state a problem.

The easy way is a `Problem` of plain functions over any state. The fast way is a NamedTuple, whose fields are shared
and read-only, and whose states are arrays or tuples of arrays::

    class Compiled(NamedTuple):
        def start(self, rng): ...           # -> a state; runs as Python, with a NumPy generator
        def score(self, state): ...         # -> its log weight
        def propose(self, state, rng): ...  # -> move, change in score, log Hastings ratio
        def apply(self, state, move): ...   # changes the state in place
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from mixwell.engine.step import SearchProblem

State = TypeVar("State")


@dataclass(frozen=True)
class Problem(Generic[State]):
    """A problem in plain Python, over states of any type.

    start
        A state, or a function ``start(rng)`` that draws one.
    score
        ``score(state)`` is its log weight: higher is better, and ``-inf`` is impossible.
    neighbour
        ``neighbour(state, rng)`` returns a new state nearby, and leaves `state` as it is.
    log_proposal
        ``log_proposal(state, new)`` is the log of the chance that `neighbour` goes from `state` to `new`. Leave it
        out if each move is as likely as the move back.

    >>> from mixwell import anneal
    >>> problem = Problem(start=0, score=lambda x: -abs(x - 42), neighbour=lambda x, rng: x + rng.choice([-1, 1]))
    >>> anneal(problem, steps=5000, rng=0).best_state
    42
    """

    start: State | Callable[[np.random.Generator], State]
    score: Callable[[State], float]
    neighbour: Callable[[State, np.random.Generator], State]
    log_proposal: Callable[[State, State], float] | None = None

    def __post_init__(self) -> None:
        for name in ("score", "neighbour", *["log_proposal"] * (self.log_proposal is not None)):
            if not callable(getattr(self, name)):
                raise ValueError(f"{name} must be a function, not {getattr(self, name)!r}")

    # The step changes a state in place, so it is given a box: the list [state, score].

    def propose(self, box: list[Any], rng: np.random.Generator) -> tuple[tuple[State, float], float, float]:
        state, score = box
        new = self.neighbour(state, rng)
        new_score = float(self.score(new))
        if self.log_proposal is None or new_score == -math.inf:
            return (new, new_score), new_score - score, 0.0
        return (new, new_score), new_score - score, self.log_proposal(new, state) - self.log_proposal(state, new)

    def apply(self, box: list[Any], move: tuple[State, float]) -> None:
        box[:] = move


class BuiltIn(ABC):
    """A problem whose state is one array, and whose compiled moves keep tables beside it that users need not see."""

    @property
    @abstractmethod
    def sweep(self) -> int:
        """About how many different moves lead from a state."""

    @property
    def default_steps(self) -> int:
        """The length of a run that is given no budget."""
        return min(max(1000 * self.sweep, 300_000), 100_000_000)

    @abstractmethod
    def start(self, rng: np.random.Generator) -> Any:
        """A random state."""

    @abstractmethod
    def score(self, state: Any) -> float:
        """A state's log weight."""

    @abstractmethod
    def working_state(self, state: Any) -> tuple[Any, ...]:
        """A copy of `state`, followed by its tables."""

    @abstractmethod
    def moves(self, reversible: bool) -> SearchProblem:
        """A NamedTuple that moves working states. Unless `reversible`, it need only be good for searching."""
