"""Counts of n-grams. An n-gram's key is its symbols read as the digits of a number, the last one lowest."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_NGRAMS = 60_000_000


@dataclass(frozen=True)
class Counts:
    """How often each n-gram was seen. Keys are sorted and distinct."""

    order: int
    base: int
    keys: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def summed(cls, order: int, base: int, keys: NDArray[np.int64], counts: NDArray[np.int64]) -> "Counts":
        """From keys in any order, with repeats."""
        ranks = np.argsort(keys)
        keys = keys[ranks]
        firsts = run_starts(keys)
        return cls(order, base, keys[firsts], np.add.reduceat(counts[ranks], firsts))

    @classmethod
    def of_keys(cls, order: int, base: int, keys: NDArray[np.int64]) -> "Counts":
        keys = np.sort(keys)
        firsts = run_starts(keys)
        return cls(order, base, keys[firsts], np.diff(firsts, append=len(keys)))

    def shortened(self, order: int) -> "Counts":
        """The counts of the last `order` symbols."""
        if order >= self.order:
            return self
        return Counts.summed(order, self.base, self.keys % self.base**order, self.counts)

    def respelt(self, spellings: list[tuple[int, ...]], base: int) -> "Counts":
        """The counts had each symbol been written as its entry of `spellings`: one or two new symbols."""
        first, last = (np.array([spelling[end] for spelling in spellings]) for end in (0, -1))
        double = np.array([len(spelling) > 1 for spelling in spellings])
        keys, place = np.zeros_like(self.keys), np.ones_like(self.keys)
        for digit in range(self.order):
            symbols = self.keys // self.base**digit % self.base
            for parts, wanted in ((last, True), (first, double[symbols])):
                fits = wanted & (place <= base**self.order)
                keys += fits * place * parts[symbols]
                place *= np.where(fits, base, 1)
        # An n-gram that ends in a symbol now written as two becomes two n-grams.
        split = double[self.keys % self.base]
        keys = np.r_[keys % base**self.order, keys[split] // base]
        return Counts.summed(self.order, base, keys, np.r_[self.counts, self.counts[split]])


class Counter:
    """Counts n-grams a block at a time, in memory that grows only with the distinct ones."""

    def __init__(self, order: int, base: int) -> None:
        if order > longest_order(base):
            raise ValueError(f"the order can be at most {longest_order(base)} with an alphabet of this size")
        self._order, self._base = order, base
        self._keys = np.empty(0, np.int64)
        self._counts = np.empty(0, np.int64)

    def add(self, keys: NDArray[np.int64]) -> None:
        new = Counts.of_keys(self._order, self._base, keys)
        places = np.searchsorted(self._keys, new.keys)
        known = places < len(self._keys)
        known[known] = self._keys[places[known]] == new.keys[known]
        self._counts[places[known]] += new.counts[known]
        self._keys = np.insert(self._keys, places[~known], new.keys[~known])
        self._counts = np.insert(self._counts, places[~known], new.counts[~known])
        if len(self._keys) > MAX_NGRAMS:
            raise ValueError(f"the text has more than {MAX_NGRAMS:,} distinct n-grams; use a lower order or less text")

    def total(self) -> Counts:
        return Counts(self._order, self._base, self._keys, self._counts)


def longest_order(base: int) -> int:
    """The highest order whose keys fit in 63 bits."""
    return max(order for order in range(1, 63) if base**order < 2**63)


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.r_[len(values) > 0, values[1:] != values[:-1]])


def ngram_keys(codes: NDArray[Any], order: int, base: int) -> NDArray[np.int64]:
    """The key of every `order` symbols in a row."""
    count = max(len(codes) - order + 1, 0)
    keys = codes[:count].astype(np.int64)
    for shift in range(1, order):
        keys *= base
        keys += codes[shift : shift + count]
    return keys


def padded_keys(codes: NDArray[Any], order: int, base: int) -> NDArray[np.int64]:
    """One key for each symbol. The highest digit marks a line's start, and fills the context from there back."""
    start = base - 1
    codes = np.repeat(codes, np.where(codes == start, order - 1, 1))
    keys: NDArray[np.int64] = ngram_keys(codes, order, base)[codes[order - 1 :] != start]
    return keys
