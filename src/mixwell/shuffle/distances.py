"""How far a deck is from random, and how well that is known.

Let P be the law of the deck's order after some steps from a known order, and U the uniform law.

- Total variation is ``sum(abs(P - U)) / 2``: the most by which the chance of any event differs from its fair chance.
- Separation is ``max(1 - P / U)``: the share of its fair chance that the least likely order lacks.
- The mixing time is the first step at which a distance is at most epsilon. Neither distance ever grows.

Levin and Peres, *Markov Chains and Mixing Times*, chapters 4 and 6.
"""

import threading
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import islice
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.arguments import whole_number

Floats: TypeAlias = NDArray[np.float64]
#: Total variation, then separation.
Pair: TypeAlias = tuple[float, float]

MEASURES = ("total_variation", "separation")
#: A walk whose steps are costly ends here; smaller distances are given as 0.
NEGLIGIBLE = 1e-18


class Kind(StrEnum):
    """What a figure is worth."""

    EXACT = "exact"
    LOWER_BOUND = "lower bound"
    UPPER_BOUND = "upper bound"
    ESTIMATE = "estimate of a lower bound"


class _Labelled:
    kind: Kind

    def __new__(cls, value: float, kind: Kind = Kind.EXACT) -> Self:
        figure = super().__new__(cls, value)  # type: ignore[call-arg]
        figure.kind = kind
        return figure

    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.kind is Kind.EXACT else f" ({self.kind})")


class Distance(_Labelled, float):
    """A float with a `kind`, which it also prints unless it is exact."""


class Steps(_Labelled, int):
    """An int with a `kind`, which it also prints unless it is exact."""


class NotMixedError(ValueError):
    """The deck was followed as far as is practical, and had not mixed."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Both distances at each of `steps`."""

    steps: NDArray[np.int64]
    total_variation: Floats
    separation: Floats
    total_variation_kind: Kind
    separation_kind: Kind
    method: str


class Distances(ABC):
    """One `method` of finding a shuffle's distances from random."""

    #: The most steps that are followed in search of a mixing time.
    limit = 2**40

    def __init__(self, method: str, kind: Kind = Kind.EXACT, separation_kind: Kind | None = None) -> None:
        self.method = method
        self.kinds = (kind, separation_kind or kind)

    @abstractmethod
    def at(self, steps: int) -> Pair:
        """Both distances as plain floats."""

    @abstractmethod
    def _first(self, mixed: Callable[[int], bool]) -> int:
        """The first number of steps for which `mixed` holds."""

    def total_variation(self, steps: int) -> Distance:
        """The most by which the chance of any event differs from its fair chance."""
        return Distance(self.at(whole_number(steps, "steps", 0))[0], self.kinds[0])

    def separation(self, steps: int) -> Distance:
        """The share of its fair chance that the least likely order lacks."""
        return Distance(self.at(whole_number(steps, "steps", 0))[1], self.kinds[1])

    def mixing_time(self, epsilon: float = 0.25, distance: str = "total_variation") -> Steps:
        """The fewest steps that bring `distance` down to `epsilon`."""
        if distance not in MEASURES:
            raise ValueError(f"distance must be 'total_variation' or 'separation', not {distance!r}")
        if not 1e-15 <= epsilon < 1:
            raise ValueError(f"epsilon must be below 1 and at least 1e-15, not {epsilon!r}; 0.25 is usual")
        which = MEASURES.index(distance)
        # Small decks meet a round epsilon exactly, and rounding must not decide such a tie.
        return Steps(self._first(lambda steps: self.at(steps)[which] <= epsilon * (1 + 1e-13)), self.kinds[which])

    def curve(self, steps: int | Iterable[int]) -> Curve:
        """The distances after 0, 1, ..., `steps` steps, or after each of the numbers given."""
        if not isinstance(steps, Iterable):
            steps = range(whole_number(steps, "steps", 0, 1_000_000) + 1)
        chosen = [whole_number(step, "steps", 0, 10**18) for step in steps]
        variation, separation = np.array([self.at(step) for step in chosen]).reshape(-1, 2).T
        return Curve(np.array(chosen, np.int64), variation, separation, *self.kinds, self.method)


class Formula(Distances):
    """Distances that can be had at any step without those before it."""

    def __init__(
        self, pair: Callable[[int], Pair], method: str, kind: Kind = Kind.EXACT, separation_kind: Kind | None = None
    ) -> None:
        super().__init__(method, kind, separation_kind)
        self._pair = cache(pair)

    def at(self, steps: int) -> Pair:
        return self._pair(steps)

    def _first(self, mixed: Callable[[int], bool]) -> int:
        enough = 1
        while not mixed(enough):
            enough *= 2
            if enough > self.limit:
                raise NotMixedError(f"the deck has not mixed after {self.limit:,} steps")
        return bisect_left(range(enough), True, enough // 2, key=mixed)


class Walk(Distances):
    """Distances found step by step, for at most `limit` steps. They are 0 after the last of `pairs`."""

    def __init__(self, pairs: Iterator[Pair], method: str, kind: Kind = Kind.EXACT, limit: int = 1_000_000) -> None:
        super().__init__(method, kind)
        self._pairs, self.limit = pairs, limit
        self._known: list[Pair] = []
        self._lock = threading.Lock()
        self._interrupted = False

    def at(self, steps: int) -> Pair:
        with self._lock:
            # A generator that has raised looks just like one that has ended.
            if self._interrupted:
                raise ValueError("this computation was interrupted earlier; make the shuffle anew")
            self._interrupted = True
            self._known.extend(islice(self._pairs, max(0, min(steps, self.limit) + 1 - len(self._known))))
            self._interrupted = False
        if steps < len(self._known):
            return self._known[steps]
        if len(self._known) > self.limit:
            raise NotMixedError(f"the deck has not mixed after {self.limit:,} steps, the most that are followed")
        return 0.0, 0.0

    def _first(self, mixed: Callable[[int], bool]) -> int:
        steps = 0
        while not mixed(steps):
            steps += 1
        return steps


def rational_distances(counts: Sequence[int], weights: Sequence[int], total: int) -> Pair:
    """Correctly rounded distances, where ``counts[i]`` orders each have the chance ``weights[i] / total``."""
    orders = sum(counts)
    fair_weight = total // orders
    rare = [(count, weight) for count, weight in zip(counts, weights, strict=True) if weight <= fair_weight]
    shortfall = total * sum(count for count, _ in rare) - orders * sum(count * weight for count, weight in rare)
    return shortfall / (total * orders), (total - orders * min(weights)) / total


def walk_distances(excess: Floats, fair: Floats, step: Callable[[Floats], Floats]) -> Iterator[Pair]:
    """The distances as `step` carries ``excess = P / U - 1`` forward, over classes whose `fair` chances are given.

    Carrying the excess, not the law, keeps small distances accurate.
    """
    while (separation := -float(excess.min())) > NEGLIGIBLE:
        yield min(1.0, -float(np.einsum("i,i", fair, np.minimum(excess, 0)))), min(1.0, separation)
        excess = step(excess)
        excess -= np.einsum("i,i", fair, excess)


def one_card_bound(excess: Callable[[int], Floats]) -> Distances:
    """A deck is no nearer to random than its worst card. ``excess(steps)[i, j]`` is P(i goes to j) less 1 / n."""

    def pair(steps: int) -> Pair:
        table = excess(steps)
        return float(abs(table).sum(axis=1).max() / 2), min(1.0, abs(float(table.min())) * len(table))

    return Formula(pair, "the exact law of the worst single card", Kind.LOWER_BOUND)
