"""The classic programming mistake: each position in turn swaps with *any* position, not only with a later one.

Its n**n equally likely runs cannot be shared evenly among n! orders.
Robbins and Bolker, "The bias of three pseudo-random shuffles" (1981).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.distances import Distances, Floats, one_card_bound
from mixwell.shuffle.orders import Decks, Moves, gather, swap

if TYPE_CHECKING:
    from mixwell.compiled import Stream


class _Dealer(NamedTuple):
    cards: int

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        for _ in range(steps):
            for i in range(self.cards):
                other = np.uint32(rng.integers(self.cards))
                deck[i], deck[other] = deck[other], deck[i]


@dataclass(frozen=True)
class NaiveSwap(Shuffle):
    """The swap-with-any-position bug. One step is one pass down the deck.

    >>> round(NaiveSwap(3).total_variation(1), 4)
    0.0556
    """

    name = "naive swap"
    step_name = "pass"

    def card_matrix(self) -> Floats:
        """The chance that one step takes the card at the row's position to the column's."""
        n = self.cards
        source, target = np.ogrid[:n, :n]
        # The card is still in place when its turn comes; no later turn disturbs its final position.
        waits, stays = (1 - 1 / n) ** source, (1 - 1 / n) ** (n - 1 - target)
        chances: Floats = (waits + stays - waits * stays * (target >= source)) / n
        return chances

    def lower_bound(self) -> Distances:
        """Lower bounds from the card whose position is furthest from uniform."""
        fair = 1 / self.cards
        excess = self.card_matrix() - fair
        return one_card_bound(lambda steps: np.linalg.matrix_power(excess, steps) - (0 if steps else fair))

    def _dealer(self) -> _Dealer:
        return _Dealer(self.cards)

    def _stages(self) -> list[Moves]:
        n = self.cards
        return [gather((swap(n, i, other), 1 / n) for other in range(n)) for i in range(n)]

    def _best_distances(self) -> Distances:
        return self.enumerated() if self._is_enumerable else self.lower_bound()
