"""Counts that tell a badly shuffled deck from a fair one, and the exact law of each in a fair deck.

`guesses` is the score of a player who names each card before seeing it: first card 0, and then the nearest unseen card
in the direction of the last step, turning round if there is none (Diaconis, Fulman and Holmes, 2013). Against a fair
deck, a guess among j unseen cards is right with chance 1 / j whatever came before.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from mixwell.compiled import borrowed, inlined, kernel
from mixwell.shuffle import counting
from mixwell.shuffle.distances import Floats
from mixwell.shuffle.orders import Decks


class Features(NamedTuple):
    """An array for each count: its value in each deck or, from `fair_laws`, the chance of each value."""

    rising_sequences: np.ndarray
    descents: np.ndarray
    valleys: np.ndarray
    neighbours: np.ndarray
    fixed_cards: np.ndarray
    guesses: np.ndarray
    inversions: np.ndarray
    odd: np.ndarray


def features(decks: Decks) -> Features:
    """The counts for each row of `decks`, which must be orders of the cards 0, 1, ..."""
    counts = np.empty((len(Features._fields), len(decks)), np.int32)
    cards = decks.shape[1]
    _count(np.ascontiguousarray(decks, np.int32), counts, np.empty((3, cards + 2), np.uint32), np.empty(64, np.uint64))
    return Features(*counts)


@kernel
def _count(all_decks: Decks, counts: Decks, spare: np.ndarray, spare_words: np.ndarray) -> None:
    decks, room, seen = borrowed((all_decks, spare, spare_words))
    n = decks.shape[1]
    position = room[0]
    for row in range(len(decks)):
        deck = decks[row]
        rising, descents, valleys, neighbours, fixed = 1, 0, 0, 0, 0
        for i in range(n):
            position[np.uint32(deck[i])] = i
            fixed += deck[i] == i
        for i in range(n - 1):
            rising += position[i] > position[i + 1]
            descents += deck[i] > deck[i + 1]
            neighbours += deck[i] + 1 == deck[i + 1]
        for i in range(n - 2):
            valleys += (deck[i] > deck[i + 1]) & (deck[i + 1] < deck[i + 2])
        guesses, inversions = _guesses(deck, room[1], room[2]), _inversions(deck, seen)
        for feature, count in enumerate(
            (rising, descents, valleys, neighbours, fixed, guesses, inversions, inversions & 1)
        ):
            counts[feature, row] = count


@inlined
def _guesses(deck: Decks, lower: np.ndarray, higher: np.ndarray) -> int:
    """The unseen cards are a linked list, in which card c is entry c + 1."""
    n = len(deck)
    for entry in range(n + 1):
        lower[entry + 1], higher[entry] = entry, entry + 1
    right, guess, last = 0, np.uint32(1), np.uint32(0)
    for i in range(n):
        card = np.uint32(deck[i] + 1)
        right += card == guess
        below, above = lower[card], higher[card]
        higher[below], lower[above] = above, below
        guess = above if ((card > last) & (above <= n)) | (below == 0) else below
        last = card
    return right


@inlined
def _inversions(deck: Decks, seen: np.ndarray) -> int:
    """The pairs of cards that are out of order. The cards seen so far are bits of `seen`."""
    words = (len(deck) + 63) >> 6
    seen[:words] = 0
    total = 0
    for card in deck:
        word, bit = np.uint32(card >> 6), np.uint64(card & 63)
        total += _ones(seen[word] >> bit)
        for later in range(word + 1, words):
            total += _ones(seen[later])
        seen[word] |= np.uint64(1) << bit
    return total


@inlined
def _ones(word: np.uint64) -> int:
    """The compiler turns this loop into one instruction."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@lru_cache(maxsize=8)
def fair_laws(cards: int) -> Features:
    """The law of each count when all orders are equally likely."""
    descents = _shares(counting.orders_by_descents(cards))
    return Features(
        rising_sequences=np.append(0, descents),
        descents=descents,
        valleys=_shares(counting.orders_by_valleys(cards)),
        neighbours=_shares(counting.orders_by_neighbours(cards)),
        fixed_cards=_shares(counting.orders_by_fixed_cards(cards)),
        guesses=reduce(np.convolve, [np.array([1 - 1 / unseen, 1 / unseen]) for unseen in range(1, cards + 1)]),
        inversions=_inversion_law(cards),
        odd=np.full(2, 0.5),
    )


def _shares(counts: Sequence[int]) -> Floats:
    total = sum(counts)
    return np.array([count / total for count in counts])


def _inversion_law(cards: int) -> Floats:
    """The n-th card adds 0 to n - 1 inversions, evenly. Only the rising half is summed, which keeps the tails exact."""
    law = np.ones(1)
    for n in range(2, cards + 1):
        size = len(law) + n - 1
        half = np.cumsum(np.append(law, np.zeros(n))[: (size + 1) // 2])
        half[n:] -= half[:-n].copy()
        law = np.append(half, half[: size // 2][::-1]) / n
    return law
