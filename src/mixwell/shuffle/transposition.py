"""Random transposition: two positions are drawn independently and their cards exchanged.

With chance 1 / n the positions are the same and nothing moves; without that the chain would be periodic. An order's
chance depends only on its cycle type, so 52 cards make a chain of 281,589 states.
Diaconis and Shahshahani, "Generating a random permutation with random transpositions" (1981).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from math import comb, factorial, log
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.counting import empty_boxes, orders_by_fixed_cards
from mixwell.shuffle.distances import Distances, Floats, Formula, Kind, Pair, Walk, walk_distances
from mixwell.shuffle.orders import Decks, Moves, gather, swap
from mixwell.shuffle.partitions import CycleTypes

if TYPE_CHECKING:
    from mixwell.compiled import Stream

MAX_EXACT_CARDS = 56


class _Dealer(NamedTuple):
    cards: int

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        n, half = np.uint64(self.cards), np.uint64(32)
        for _ in range(steps):
            bits = rng.bits()
            left, right = (bits >> half) * n >> half, (bits & np.uint64(0xFFFFFFFF)) * n >> half
            deck[left], deck[right] = deck[right], deck[left]


@dataclass(frozen=True)
class RandomTransposition(Shuffle):
    """One step exchanges the cards at two random positions. Distances are exact up to 56 cards, then lower bounds.

    >>> RandomTransposition(10).mixing_time(0.25)
    12
    """

    name = "random transposition"
    step_name = "swap"

    def _dealer(self) -> _Dealer:
        return _Dealer(self.cards)

    def _stages(self) -> list[Moves]:
        n = self.cards
        return [gather((swap(n, *pair), 1 / n**2) for pair in product(range(n), repeat=2))]

    def _best_distances(self) -> Distances:
        if self.cards > MAX_EXACT_CARDS:
            return self.lower_bound()
        return Walk(self._exact_pairs(), "the chain on cycle types")

    def lower_bound(self) -> Distances:
        """Lower bounds: cards that no swap has touched are in place, and a fair deck has few cards in place."""
        return Walk(self._untouched_pairs(), "the law of the cards that no swap has touched", Kind.LOWER_BOUND)

    def upper_bound(self) -> Distances:
        """The upper bound lemma. A partition of n gives an eigenvalue r, d**2 times over.

        Total variation is at most ``sqrt(sum(d**2 * r**(2k))) / 2``, and separation at most ``sum(d**2 * abs(r)**k)``.
        Partitions are grouped by their largest part; one with r < 0 is counted with its conjugate.
        """
        n = self.cards
        log_counts, eigenvalues = [], []
        for largest in range(1, n):
            # r grows with the sum of column less row over the diagram, which is greatest when rows are filled in turn.
            content = sum(cell % largest - cell // largest for cell in range(n))
            log_counts.append(log(min(factorial(n), comb(n, largest) ** 2 * factorial(n - largest))))
            eigenvalues.append((n + 2 * content) / n**2)
        sizes = np.maximum([*eigenvalues, *(value - 2 / n for value in eigenvalues), 1 - 2 / n], 1e-300)
        log_weights = np.array([*log_counts, *log_counts, 0])

        def moment(power: float) -> float:
            return float(np.exp(np.minimum(log_weights + power * np.log(sizes), 10)).sum())

        return Formula(
            lambda steps: (min(1.0, moment(2 * steps) ** 0.5 / 2), min(1.0, moment(steps))),
            "the Diaconis-Shahshahani bound on the eigenvalues",
            Kind.UPPER_BOUND,
        )

    def _untouched_pairs(self) -> Iterator[Pair]:
        orders = factorial(self.cards)
        fair_at_most = np.cumsum([count / orders for count in orders_by_fixed_cards(self.cards)])
        for untouched in islice(empty_boxes(self.cards), 0, None, 2):
            gap = fair_at_most - np.cumsum(untouched)
            # The last entry compares two certainties, so it is all rounding.
            if gap[:-1].max() < 1e-12:
                return
            yield min(1.0, float(gap.max())), float((gap / fair_at_most).max())

    def _exact_pairs(self) -> Iterator[Pair]:
        types = CycleTypes(self.cards)
        fair, splits = types.shares, types.flows()
        del types
        joins = splits.T

        def step(excess: Floats) -> Floats:
            moved: Floats = (splits @ excess + joins @ excess) / fair
            return moved + excess / self.cards

        yield from walk_distances(np.eye(1, len(fair))[0] / fair - 1, fair, step)
