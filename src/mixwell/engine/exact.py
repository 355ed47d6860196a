"""The exact transition matrix of a small problem's chain."""

import math
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mixwell.engine.outcomes import UnlistableError, outcomes
from mixwell.engine.runners import Runner, runner_for
from mixwell.engine.schedule import checked_temperature
from mixwell.engine.step import NOT_A_NUMBER

if TYPE_CHECKING:
    from mixwell.markov import MarkovChain

MAX_MOVES = 100_000


class Proposal(NamedTuple):
    """One way for a proposal to go, and where it leads."""

    chance: float
    state: Any
    change: float
    log_hastings: float

    def flow(self, temperature: float) -> float:
        """The chance that it is proposed and accepted."""
        log_ratio = self.change / temperature + self.log_hastings
        if math.isnan(log_ratio):
            raise ValueError(NOT_A_NUMBER)
        return self.chance * math.exp(min(log_ratio, 0.0))


def transition_matrix(problem: Any, temperature: float = 1.0, *, max_states: int = 20_000) -> "MarkovChain":
    """The chain that `sample` runs, over all the states that it can reach from a start.

    The moves are listed by taking the proposal through every choice that its `rng` could make. Arrays and lists
    become tuples in the chain's `states`.

    >>> from mixwell import Problem
    >>> coin = Problem(start=0, score=lambda side: side * math.log(3), neighbour=lambda side, rng: 1 - side)
    >>> transition_matrix(coin).stationary().round(2).tolist()
    [0.25, 0.75]
    """
    from scipy import sparse

    from mixwell.markov import MarkovChain

    runner, temperature = runner_for(problem, compiled=False), checked_temperature(temperature)
    states = [runner.state(runner.begin(runner.generators(0, 0)[0])[0])]
    if len({tuple(label(way.state) for way in proposals(runner, states[0])) for _ in range(8)}) > 1:
        raise UnlistableError(
            "the moves cannot be listed unless all their randomness comes from the rng they are given"
        )
    numbers, entries = {label(states[0]): 0}, []
    for source, state in enumerate(states):
        for way in proposals(runner, state):
            flow = way.flow(temperature)
            entries.append((source, source, way.chance - flow))
            if way.change > -math.inf:
                target = numbers.setdefault(label(way.state), len(states))
                if target == len(states):
                    states.append(way.state)
                entries.append((source, target, flow))
        if len(states) > max_states:
            raise ValueError(
                f"the problem has more than {max_states:,} states; take a smaller one, or raise max_states"
            )
    rows, columns, chances = zip(*entries, strict=True)
    matrix = sparse.coo_array((chances, (rows, columns))).tocsr()
    try:
        labels = sorted(numbers)  # type: ignore[type-var]
    except TypeError:
        labels = list(numbers)
    order = [numbers[name] for name in labels]
    return MarkovChain(matrix[order][:, order], labels)


def proposals(runner: Runner, state: Any, limit: int = MAX_MOVES) -> Iterator[Proposal]:
    """All that may be proposed from `state`."""
    score = runner.score(state)

    def propose(rng: Any) -> tuple[Any, float, float]:
        working = runner.working(state, score)
        move, change, log_hastings = runner.moves.propose(working, rng)
        if change > -math.inf:
            runner.moves.apply(working, move)
        return runner.state(working), float(change), float(log_hastings)

    return (Proposal(chance, *outcome) for outcome, chance in outcomes(propose, limit))


def label(state: Any) -> Hashable:
    """A value that is equal for equal states."""
    if isinstance(state, np.ndarray | np.generic):
        return label(state.tolist())
    if isinstance(state, tuple | list):
        return tuple(map(label, state))
    if isinstance(state, dict):
        return frozenset(map(label, state.items()))
    if isinstance(state, set):
        return frozenset(state)
    hashing: object = type(state).__hash__
    if hashing in (None, object.__hash__) and hasattr(state, "__dict__"):
        return label(vars(state))
    if not isinstance(state, Hashable):
        raise UnlistableError(f"states of type {type(state).__name__} cannot be told apart; use tuples or arrays")
    return state
