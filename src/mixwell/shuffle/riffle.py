"""The riffle: cut the deck binomially, then drop cards from each half with chance in proportion to its size.

k riffles equal one *a-shuffle* with a = 2**k packets, which gives an order of n cards with r rising sequences the
chance ``comb(a + n - r, n) / a**n``. Bayer and Diaconis, "Trailing the dovetail shuffle to its lair" (1992).

If the deck starts sorted into piles of cards that count as alike, the least likely order has the piles reversed.
Assaf, Diaconis and Soundararajan, "A rule of thumb for riffle shuffling" (2011).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import factorial, prod
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mixwell.arguments import whole_number
from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.counting import binomials, orders_by_descents
from mixwell.shuffle.distances import Distances, Floats, Formula, Kind, Pair, rational_distances
from mixwell.shuffle.orders import Decks, Moves, gather

if TYPE_CHECKING:
    from mixwell.compiled import Stream

#: The piles of one pack of 52, by what matters in a game.
PILES = {"colours": (26,) * 2, "suits": (13,) * 4, "ranks": (4,) * 13, "blackjack": (4,) * 9 + (16,)}
#: With 2 to this power packets, a distance is too small for a float.
UNDERFLOW_BITS = 1100
_RIFFLES_AT_ONCE = 8


class _Dealer(NamedTuple):
    at_once: int

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        """Each position draws a packet and takes that packet's next card."""
        n = len(deck)
        before, packet, top = spare[:n], spare[n : 2 * n], spare[2 * n :].view(np.uint32)
        for done in range(0, steps, self.at_once):
            packets = 1 << min(self.at_once, steps - done)
            top[:packets] = 0
            bits = np.uint64(0)
            for i in range(n):
                bits = bits >> np.uint64(8) if i & 7 else rng.bits()
                drawn = bits & np.uint64(packets - 1)
                before[i], packet[i] = deck[i], drawn
                top[drawn] += 1
            above = 0
            for p in range(packets):
                top[p], above = above, above + top[p]
            for i in range(n):
                source = np.uint32(packet[i])
                deck[i] = before[top[source]]
                top[source] += 1


@dataclass(frozen=True)
class Riffle(Shuffle):
    """The Gilbert-Shannon-Reeds model of the riffle shuffle.

    `piles` says which cards count as alike when distances are measured: the sizes of the piles into which the deck
    starts sorted, or ``"colours"``, ``"suits"``, ``"ranks"`` or ``"blackjack"``.

    >>> round(Riffle(52, piles="suits").separation(7), 3)
    0.447
    """

    piles: Sequence[int] | str | None = None

    name = "riffle"
    step_name = "riffle"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.piles is not None and not isinstance(self.piles, str):
            object.__setattr__(self, "piles", tuple(whole_number(size, "a pile's size", 1) for size in self.piles))
        if sum(self._pile_sizes) != self.cards:
            raise ValueError(f"the piles hold {sum(self._pile_sizes)} cards, but the deck has {self.cards}")

    @property
    def title(self) -> str:
        if self.piles is None:
            return self.name
        return f"riffle ({self.piles if isinstance(self.piles, str) else f'{len(self.piles)} piles'} only)"

    def rising_sequence_law(self, steps: int) -> Floats:
        """The chance of 0, 1, ... rising sequences after `steps` riffles."""
        weights, total = self._weights(whole_number(steps, "steps", 0))
        counts = orders_by_descents(self.cards)
        return np.array([0, *(count * weight / total for count, weight in zip(counts, weights, strict=True))])

    @property
    def _pile_sizes(self) -> Sequence[int]:
        if not isinstance(self.piles, str):
            return (1,) * self.cards if self.piles is None else self.piles
        name = self.piles.lower().replace("colors", "colours")
        if name not in PILES:
            raise ValueError(f"piles must be a list of sizes or one of {', '.join(PILES)}, not {self.piles!r}")
        if self.cards % 52:
            raise ValueError(f"{name} needs whole packs of 52 cards; for {self.cards} cards, give the piles' sizes")
        return [size * self.cards // 52 for size in PILES[name]]

    @property
    def _spare_room(self) -> int:
        return 2 * self.cards + (1 << _RIFFLES_AT_ONCE)

    def _dealer(self) -> _Dealer:
        return _Dealer(_RIFFLES_AT_ONCE)

    def _stages(self) -> list[Moves]:
        hands = np.array(list(product((0, 1), repeat=self.cards)))
        moves = np.argsort(np.argsort(hands, kind="stable"))
        return [gather((move, 1 / len(moves)) for move in moves.tolist())]

    def _best_distances(self) -> Distances:
        if max(self._pile_sizes) == 1:
            return Formula(self._distinct_cards, "the Bayer-Diaconis formula")
        return Formula(self._repeated_cards, "the Assaf-Diaconis-Soundararajan formula", Kind.UPPER_BOUND, Kind.EXACT)

    def _weights(self, steps: int) -> tuple[list[int], int]:
        """The chance of an order with 1, 2, ... rising sequences, as numerators and their denominator."""
        n, packets = self.cards, 2 ** min(steps, UNDERFLOW_BITS)
        return binomials(packets + n - 1, n, n), packets**n

    def _distinct_cards(self, steps: int) -> Pair:
        return rational_distances(orders_by_descents(self.cards), *self._weights(steps))

    def _repeated_cards(self, steps: int) -> Pair:
        """Total variation is at most the separation, and at most what it is when all cards differ."""
        (weights, total), sizes = self._weights(steps), self._pile_sizes
        reversed_weight = sum(map(mul, self._reversals, weights[len(sizes) - 1 :]))
        arrangements = factorial(self.cards) // prod(map(factorial, sizes))
        separation = (total - arrangements * reversed_weight) / total
        return min(separation, self._distinct_cards(steps)[0]), separation

    @cached_property
    def _reversals(self) -> list[int]:
        """The orders that reverse the piles, counted by their descents within piles."""
        counts = np.ones(1, object)
        for size in self._pile_sizes:
            counts = np.convolve(counts, np.array(orders_by_descents(size), object))
        return list(counts)
