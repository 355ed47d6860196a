"""The overhand shuffle: each gap between cards is cut with some chance, and the packets are piled in reverse order.

It needs of the order of n**2 log n steps, and no formula for its distances is known. Beyond small decks they are
bounded from below by following one card. Pemantle, "Randomization time for the overhand shuffle" (1989).
"""

from dataclasses import dataclass
from itertools import pairwise, product
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.distances import Distances, Floats, one_card_bound
from mixwell.shuffle.orders import Decks, Moves, gather

if TYPE_CHECKING:
    from mixwell.compiled import Stream


class _Dealer(NamedTuple):
    cut_below: int  # the cut chance, out of 2**32

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        """A card in the packet that runs from `first` to `last` moves by ``n - 1 - first - last``."""
        n = len(deck)
        before, firsts = spare[:n], spare[n:]
        for _ in range(steps):
            first, bits = 0, np.uint64(0)
            for i in range(n):
                bits = bits >> np.uint64(32) if i & 1 else rng.bits()
                # Masks of all ones or all zeros, since a branch on a coin is mispredicted half the time.
                if_cut = (int(np.int64(bits & np.uint64(0xFFFFFFFF))) - self.cut_below) >> 63
                first += (i - first) & if_cut
                before[i], firsts[i] = deck[i], first
            last = n - 1
            for i in range(n - 1, -1, -1):
                first = firsts[np.uint32(i)]
                deck[np.uint32(i + n - 1 - first - last)] = before[np.uint32(i)]
                if_first = (i - first - 1) >> 63
                last += (i - 1 - last) & if_first


@dataclass(frozen=True)
class Overhand(Shuffle):
    """An overhand shuffle whose packets hold about ``1 / cut_chance`` cards.

    >>> Overhand(52, cut_chance=0.2).mixing_time(0.25)
    14 (lower bound)
    """

    cut_chance: float = 0.5

    name = "overhand"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.cut_chance, Real) and 0.001 <= self.cut_chance <= 0.999):
            raise ValueError(
                f"the cut chance must be from 0.001 to 0.999, not {self.cut_chance!r}; at 0 or 1 the deck never mixes"
            )
        object.__setattr__(self, "cut_chance", float(self.cut_chance))

    @property
    def title(self) -> str:
        return f"overhand (cut chance {self.cut_chance:g})"

    def card_matrix(self) -> Floats:
        """The chance that one step takes the card at the row's position to the column's."""
        n, cut = self.cards, self.cut_chance

        def packet_mates(room: int) -> Floats:
            """The law of how many of the `room` cards on one side of a card share its packet."""
            law = np.power(1 - cut, np.arange(room + 1)).astype(np.float64)
            law[:-1] *= cut
            return law

        return np.array([np.convolve(packet_mates(i), packet_mates(n - 1 - i)[::-1]) for i in range(n)])

    def lower_bound(self) -> Distances:
        """Lower bounds from the card whose position is furthest from uniform."""
        # Undoing an overhand shuffle is another one, so the matrix is symmetric.
        values, vectors = np.linalg.eigh(self.card_matrix() - 1 / self.cards)

        def excess(steps: int) -> Floats:
            powers = values ** float(steps)
            alive = abs(powers) > 1e-17 * abs(powers).max()
            table: Floats = (vectors[:, alive] * powers[alive]) @ vectors[:, alive].T
            if steps == 0:
                table -= 1 / self.cards
            return table

        return one_card_bound(excess)

    def _dealer(self) -> _Dealer:
        return _Dealer(round(self.cut_chance * 2**32))

    def _stages(self) -> list[Moves]:
        n, moves = self.cards, []
        for is_cut in product((False, True), repeat=n - 1):
            packets = list(pairwise([0, *(gap + 1 for gap in range(n - 1) if is_cut[gap]), n]))
            chance = self.cut_chance ** (len(packets) - 1) * (1 - self.cut_chance) ** (n - len(packets))
            moves.append(([card for packet in reversed(packets) for card in range(*packet)], chance))
        return [gather(moves)]

    def _best_distances(self) -> Distances:
        return self.enumerated() if self._is_enumerable else self.lower_bound()
