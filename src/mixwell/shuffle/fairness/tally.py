"""One pass over a log, keeping only what the tests need.

Each deck is turned into the *move* that made it from a reference deck: for each position, where that card lay before.
If the shuffle is fair, the moves are independent and uniform whichever reference is taken.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import borrowed, kernel, scramble
from mixwell.shuffle.features import Features, fair_laws, features
from mixwell.shuffle.orders import Decks

_CARDS_A_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Tally:
    """`positions[i, j]` moves took position i to j; `counts` has how many moves gave each value of each feature."""

    positions: NDArray[np.int64]
    counts: Features
    fingerprints: NDArray[np.uint64]

    @property
    def decks(self) -> int:
        return len(self.fingerprints)

    @property
    def cards(self) -> int:
        return len(self.positions)


def tally(decks: Decks, start: Decks, chained: bool) -> Tally:
    """Tally the moves to each deck from `start` or, if `chained`, from the deck before (at first, `start`)."""
    cards = len(start)
    positions, fingerprints = np.zeros((cards, cards), np.int64), np.empty(len(decks), np.uint64)
    counts = Features(*(np.zeros(len(law), np.int64) for law in fair_laws(cards)))
    was_at = np.argsort(start).astype(np.int32)
    rows = _CARDS_A_BLOCK // cards
    for first in range(0, len(decks), rows):
        moves = decks[first : first + rows].astype(np.int32, order="C")
        _to_moves(moves, was_at, chained, positions, fingerprints[first : first + rows])
        for total, values in zip(counts, features(moves), strict=True):
            total += np.bincount(values, minlength=len(total))
    return Tally(positions, counts, fingerprints)


@kernel
def _to_moves(block: Decks, reference: Decks, chained: bool, table: np.ndarray, prints: np.ndarray) -> None:
    decks, was_at, positions, fingerprints = borrowed((block, reference, table, prints))
    for row in range(len(decks)):
        fingerprint = np.uint64(0)
        for position in range(decks.shape[1]):
            card = np.uint32(decks[row, position])
            source = np.uint32(was_at[card])
            decks[row, position] = source
            positions[source, position] += 1
            fingerprint += scramble(np.uint64((position + 1) << 20) + source)
            if chained:
                was_at[card] = position
        fingerprints[row] = fingerprint
