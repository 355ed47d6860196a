"""Counts of orders, and balls in boxes.

An order lists the card at each position, top first. A *descent* is a card followed by a lower one; a *valley* is a
card lower than both its neighbours. A *rising sequence* is a longest run of consecutive cards c, c + 1, ... that lie
in that order down the deck; an order has one more of them than its inverse has descents.

Stanley, *Enumerative Combinatorics*, volume 1, chapters 1 and 2.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import comb

import numpy as np

from mixwell.shuffle.distances import Floats


@lru_cache(maxsize=32)
def orders_by_descents(cards: int) -> tuple[int, ...]:
    """The Eulerian numbers: how many orders have 0, 1, ... descents."""
    row = [1]
    for n in range(2, cards + 1):
        half = [(d + 1) * row[d] + (n - d) * row[d - 1] if d else 1 for d in range((n + 1) // 2)]
        row = half + half[: n // 2][::-1]
    return tuple(row)


@lru_cache(maxsize=32)
def orders_by_valleys(cards: int) -> tuple[int, ...]:
    """How many orders have 0, 1, ... valleys."""
    row = [1]
    for n in range(2, cards + 1):
        row = [0, *row, 0]
        row = [(2 * v + 2) * row[v + 1] + (n - 2 * v) * row[v] for v in range((n + 1) // 2)]
    return tuple(row)


def orders_by_fixed_cards(cards: int) -> list[int]:
    """How many orders leave 0, 1, ... cards where they were."""
    deranged = _derangements(cards)
    return [comb(cards, fixed) * deranged[cards - fixed] for fixed in range(cards + 1)]


def orders_by_neighbours(cards: int) -> list[int]:
    """How many orders have 0, 1, ... cards directly followed by the next card."""
    deranged = _derangements(cards)
    return [comb(cards - 1, kept) * (deranged[cards - kept] + deranged[cards - kept - 1]) for kept in range(cards)]


def _derangements(most: int) -> list[int]:
    counts = [1]
    for n in range(1, most + 1):
        counts.append(n * counts[-1] + (-1 if n % 2 else 1))
    return counts


def binomials(top: int, choose: int, count: int) -> list[int]:
    """``comb(top, choose), comb(top - 1, choose), ...``, `count` of them; 0 once the top is below `choose`."""
    values = [comb(top, choose) if top >= choose else 0]
    for upper in range(top, top - count + 1, -1):
        values.append(values[-1] * (upper - choose) // upper if upper > choose else 0)
    return values


def empty_boxes(boxes: int) -> Iterator[Floats]:
    """The law of the number of boxes still empty after 0, 1, ... balls have fallen at random."""
    hit = np.arange(boxes + 1) / boxes
    miss = hit[::-1].copy()
    law = np.zeros(boxes + 1)
    law[boxes] = 1
    while True:
        yield law
        filled = law * hit
        law = law * miss
        law[:-1] += filled[1:]
