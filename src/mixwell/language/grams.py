"""Character n-grams as one dense table of small integers, the form that a search reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.language.counts import Counts
from mixwell.language.smoothing import KneserNey

#: A cost is minus a log probability, in these nats.
COST_UNIT = 0.1
MAX_CELLS = 48_000_000


class Grams(NamedTuple):
    """The costs of all n-grams of order 1, then of order 2, and so on up to `order`."""

    costs: NDArray[np.uint8]
    base: int
    order: int

    def score(self, plain: NDArray[np.uint8]) -> float:
        """The log probability of a text."""
        total, key, offset, span = 0, 0, 0, 1
        for place in range(min(self.order, len(plain))):
            offset += span if place else 0
            span *= self.base
            key = key * self.base + plain[place]
            total += self.costs[offset + key]
        for place in range(self.order, len(plain)):
            key = key * self.base + (plain[np.uint64(place)] - span * plain[np.uint64(place - self.order)])
            total += self.costs[np.uint64(offset + key)]
        return -COST_UNIT * total


def densest_order(base: int, order: int) -> int:
    """The highest order up to `order` whose table is small enough."""
    return max(length for length in range(1, order + 1) if base**length <= MAX_CELLS)


def cost_table(seen: Counts, size: int) -> NDArray[np.uint8]:
    """The smoothed cost of every n-gram, by key."""
    table = KneserNey.of(seen, size).table()
    np.log(table, out=table)
    table *= -1 / COST_UNIT
    return np.rint(table.clip(0, 255, out=table), out=table).astype(np.uint8)
