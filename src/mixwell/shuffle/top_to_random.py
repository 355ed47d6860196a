"""Top-to-random: the top card goes back at any of the n places, the top included.

After k moves the deck is as if its top u cards had been put back at random, where u is the number of boxes, out of n,
that k random balls occupy. So if q(j) is the chance that j boxes stay empty, an order in which the l lowest cards, but
no more, keep their order has ``P / U = sum(q(j) * j! for j <= l)``.
Diaconis, Fill and Pitman, "Analysis of top to random shuffles" (1992).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.arguments import whole_number
from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.counting import empty_boxes
from mixwell.shuffle.distances import Distances, Floats, Formula, Kind, Pair, Steps, Walk
from mixwell.shuffle.orders import Decks, Enumeration, Moves, gather

if TYPE_CHECKING:
    from mixwell.compiled import Seed, Stream

# Orders in which more cards than this keep their order are too rare to show in a float.
_LONGEST_RUN = 150
_SMALLEST = 1e-290


class _Dealer(NamedTuple):
    cards: int

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        """Find how many cards move, give each a random place, and let the others fill the gaps in order."""
        n = self.cards
        moved, bits = 0, np.uint64(0)
        for step in range(steps):
            bits = bits >> np.uint64(32) if step & 1 else rng.bits()
            moved += int(np.int64(bits & np.uint64(0xFFFFFFFF))) * n >> 32 >= moved
        before, places = spare[:n], spare[n:]
        for i in range(n):
            before[i], places[i], deck[i] = deck[i], i, -1
        for i in range(moved):
            chosen = np.uint32(rng.integers(i, n))
            deck[np.uint32(places[chosen])] = before[i]
            places[chosen] = places[i]
        for i in range(n):
            card, unmoved = deck[i], spare[np.uint32(moved)]
            deck[i] = unmoved if card < 0 else card
            moved += card < 0


@dataclass(frozen=True)
class TopToRandom(Shuffle):
    """One step puts the top card back at a random place.

    >>> TopToRandom(52).mixing_time(0.25)
    179
    """

    name = "top-to-random"
    step_name = "move"

    @property
    def theory(self) -> "TopToRandomTheory":
        """Why this shuffle mixes, and bounds on how fast."""
        return TopToRandomTheory(self.cards)

    def _dealer(self) -> _Dealer:
        return _Dealer(self.cards)

    def _stages(self) -> list[Moves]:
        n = self.cards
        return [gather(([*range(1, place + 1), 0, *range(place + 1, n)], 1 / n) for place in range(n))]

    def _best_distances(self) -> Distances:
        return Walk(self._pairs(), "the Diaconis-Fill-Pitman formula")

    def _pairs(self) -> Iterator[Pair]:
        longest = min(self.cards, _LONGEST_RUN)
        factorials = np.cumprod(np.arange(1.0, longest + 1))
        fair = -np.diff(1 / factorials, append=0)
        for empty in empty_boxes(self.cards):
            # 1 - P / U for l = 1, 2, ..., arranged so that a small distance is not the difference of large terms.
            separation = min(1.0, float(empty[2:].sum()))
            if separation < _SMALLEST:
                return
            shortfall = separation - np.cumsum(np.append(0, empty[2 : longest + 1] * factorials[1:]))
            yield min(separation, float(fair @ np.maximum(shortfall, 0))), separation


@dataclass(frozen=True)
class TopToRandomTheory:
    """The classic arguments about top-to-random, computed for a deck of `cards` cards.

    The *rise time* T is the number of moves that bring the bottom card to the top. The cards put below it lie in random
    order, so move T + 1 leaves the deck exactly uniform.
    Aldous and Diaconis, "Shuffling cards and stopping times" (1986).
    """

    cards: int

    @property
    def is_doubly_stochastic(self) -> bool:
        """Whether the matrix's columns sum to 1, as its rows do, so that the uniform law is stationary.

        Every column holds the same entries as the sorted deck's, which is summed here: the chance of each move that
        sorts the order which it starts from. Up to 7 cards, the whole matrix is checked.
        """
        stages = TopToRandom(self.cards)._stages()
        if self.cards <= 7:
            return bool(np.allclose(Enumeration(stages).step(np.ones(math.factorial(self.cards))), 1))
        return math.isclose(stages[0].chances.sum(), 1)

    @property
    def mean_rise_time(self) -> float:
        """With j cards below it, the bottom card waits n / (j + 1) moves on average to rise one place."""
        return math.fsum(self.cards / places for places in range(1, self.cards))

    def rise_time_law(self, steps: int) -> Floats:
        """The chance that the rise time is 0, 1, ..., `steps`. It is the wait for all but one of n boxes to fill."""
        laws = islice(empty_boxes(self.cards), whole_number(steps, "steps", 0, 1_000_000) + 1)
        return np.array([empty[1] / self.cards for empty in laws])

    def simulate_rise_times(self, size: int = 10_000, *, rng: "Seed" = None) -> NDArray[np.int64]:
        """The rise times in `size` decks, each followed move by move."""
        generator = np.random.default_rng(rng)
        times = np.zeros(whole_number(size, "size", 1, 10_000_000), np.int64)
        rising, position = np.arange(size), np.full(size, self.cards - 1, np.int16)
        move = 0
        while len(rising):
            move += 1
            position -= generator.integers(self.cards, size=len(rising), dtype=np.int16) >= position
            times[rising[position == 0]] = move
            rising, position = rising[position > 0], position[position > 0]
        return times

    def upper_bound(self) -> Distances:
        """After k moves both distances are at most the chance that T + 1 > k."""
        tails = (min(1.0, float(empty[1:].sum())) for empty in empty_boxes(self.cards))
        pairs = ((tail, tail) for tail in takewhile(lambda tail: tail > _SMALLEST, tails))
        return Walk(pairs, "the wait for the bottom card to reach the top", Kind.UPPER_BOUND)

    @property
    def diameter(self) -> Steps:
        """The most moves that it takes to get from one order to another. Until then the separation is 1."""
        return Steps(next(k for k in range(self.cards) if self.reachable(k) == math.factorial(self.cards)))

    def reachable(self, steps: int) -> int:
        """How many orders `steps` moves can reach: those in which the cards not yet moved keep their order."""
        return math.perm(self.cards, min(whole_number(steps, "steps", 0), self.cards))

    def counting_bound(self) -> Distances:
        """Total variation is at least the share of orders that are out of reach."""
        orders = math.factorial(self.cards)

        def pair(steps: int) -> Pair:
            unreached = orders - self.reachable(steps)
            return unreached / orders, float(unreached > 0)

        return Formula(pair, "counting the orders within reach", Kind.LOWER_BOUND)
