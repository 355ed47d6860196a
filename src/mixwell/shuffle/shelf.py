"""The casino shelf machine: each card in turn goes to the top or the bottom of one of m shelves, which are then piled.

The chance of an order of n cards depends only on its number of valleys v. It is the coefficient of ``t**m`` in
``(1 + t)**(n - 1 - 2v) * (4t)**(v + 1) / (1 - t)**(n + 1)``, over ``2 * (2m)**n``. k passes act as one pass with
``(2m)**k / 2`` shelves. Diaconis, Fulman and Holmes, "Analysis of casino shelf shuffling machines" (2013).
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixwell.arguments import whole_number
from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.counting import binomials, orders_by_valleys
from mixwell.shuffle.distances import Distance, Distances, Formula, Pair, rational_distances
from mixwell.shuffle.orders import Decks, Moves, all_orders
from mixwell.shuffle.riffle import UNDERFLOW_BITS

if TYPE_CHECKING:
    from mixwell.compiled import Stream


class _Dealer(NamedTuple):
    sides: int

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        """Sort the cards by a random side of a shelf. Tops keep the cards' order, and bottoms reverse it."""
        n = len(deck)
        before, side, place = spare[:n], spare[n : 2 * n], spare[2 * n :]
        for _ in range(steps):
            place[:] = 0
            bits = np.uint64(0)
            for i in range(n):
                bits = bits >> np.uint64(32) if i & 1 else rng.bits()
                drawn = (bits & np.uint64(0xFFFFFFFF)) * np.uint64(self.sides) >> np.uint64(32)
                before[i], side[i] = deck[i], drawn
                place[drawn] += 1
            above = 0
            for top in range(0, self.sides, 2):
                below = above + place[top] + place[top + 1]
                place[top], place[top + 1], above = above, below - 1, below
            for i in range(n):
                chosen = np.uint32(side[i])
                deck[np.uint32(place[chosen])] = before[i]
                place[chosen] += 1 - 2 * (side[i] & 1)


@dataclass(frozen=True)
class Shelf(Shuffle):
    """A machine with `shelves` shelves. One step is one pass through it.

    >>> round(Shelf(52, shelves=10).total_variation(2), 4)
    0.0103
    """

    shelves: int = 10

    name = "shelf machine"
    step_name = "pass"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "shelves", whole_number(self.shelves, "the number of shelves", 1, 10_000))

    @property
    def title(self) -> str:
        return f"{self.shelves}-shelf machine"

    def relative_error(self, steps: int) -> Distance:
        """``max(abs(P / U - 1))``: the furthest that any order's chance is from fair, as a share of fair."""
        weights, total = self._weights(whole_number(steps, "steps", 0))
        orders = math.factorial(self.cards)
        try:
            return Distance(max(orders * max(weights) - total, total - orders * min(weights)) / total)
        except OverflowError:
            return Distance(math.inf)

    @property
    def _spare_room(self) -> int:
        return 2 * self.cards + 2 * self.shelves

    def _dealer(self) -> _Dealer:
        return _Dealer(2 * self.shelves)

    def _stages(self) -> list[Moves]:
        moves = all_orders(self.cards)
        valleys = (np.diff(np.sign(np.diff(moves))) > 0).sum(axis=1)
        weights, total = self._weights(1)
        chances = np.array([weight / total for weight in weights])[valleys]
        return [Moves(moves[chances > 0], chances[chances > 0])]

    def _best_distances(self) -> Distances:
        return Formula(self._pair, "the Diaconis-Fulman-Holmes formula")

    def _pair(self, steps: int) -> Pair:
        counts = orders_by_valleys(self.cards) if steps else (1, math.factorial(self.cards) - 1)
        return rational_distances(counts, *self._weights(steps))

    def _weights(self, steps: int) -> tuple[list[int], int]:
        """The chance of an order with 0, 1, ... valleys, as numerators and their denominator.

        Before any pass there are two classes instead: the sorted deck, and the rest.
        """
        if steps == 0:
            return [1, 0], 1
        n = self.cards
        if steps > UNDERFLOW_BITS / math.log2(2 * self.shelves):
            return [1] * len(orders_by_valleys(n)), math.factorial(n)
        sides = (2 * self.shelves) ** steps
        # Coefficients of 1 / (1 - t)**(n + 1), downwards from t**(m - 1); each round multiplies by 1 + t.
        series = binomials(n + sides // 2 - 1, n, n)
        weights = []
        for power in range(n):
            valleys, odd = divmod(n - 1 - power, 2)
            if not odd:
                weights.append(series[valleys] << 2 * valleys + 1)
            series = [higher + lower for higher, lower in pairwise(series)]
        return weights[::-1], sides**n
