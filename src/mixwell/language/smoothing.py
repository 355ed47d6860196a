"""From counts to probabilities.

Interpolated Kneser-Ney smoothing with three discounts (Chen and Goodman, 1998):

    P(s | context) = share(context, s) + spare(context) * P(s | context without its first symbol).

The share is the discounted count over the context's total, and what the discounts save is spare. Below the highest
order, an n-gram counts once for each distinct symbol seen before it. Below order 1 all symbols are equally likely.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.language.counts import Counts, run_starts


@dataclass(frozen=True)
class Level:
    """The shares and spares of one order."""

    keys: NDArray[np.int64]
    shares: NDArray[np.float64]
    contexts: NDArray[np.int64]
    spares: NDArray[np.float64]

    @classmethod
    def of(cls, seen: Counts, kept: NDArray[np.bool_] | None = None) -> "Level":
        """An n-gram that is not `kept` gives its whole count to the spare."""
        discounted = seen.counts - _discounts(seen.counts)[np.minimum(seen.counts, 3)]
        if kept is not None:
            discounted *= kept
        contexts = seen.keys // seen.base
        firsts = run_starts(contexts)
        contexts = contexts[firsts]
        discounted /= np.repeat(np.add.reduceat(seen.counts, firsts), np.diff(firsts, append=len(seen.keys)))
        spares = 1 - np.add.reduceat(discounted, firsts)
        if kept is None:
            return cls(seen.keys, discounted, contexts, spares)
        return cls(seen.keys[kept], discounted[kept], contexts[spares < 1], spares[spares < 1])

    def spare(self, contexts: NDArray[np.int64]) -> NDArray[np.float64]:
        return _look_up(self.contexts, self.spares, contexts, 1.0)


@dataclass(frozen=True)
class KneserNey:
    """A smoothed model over `size` symbols. Keys may have a larger `base`, for a symbol that only starts lines."""

    size: int
    base: int
    levels: tuple[Level, ...]

    @classmethod
    def of(cls, seen: Counts, size: int) -> "KneserNey":
        levels = [Level.of(seen)]
        while seen.order > 1:
            seen = continuations(seen)
            levels.append(Level.of(seen))
        return cls(size, seen.base, tuple(reversed(levels)))

    def probabilities(self, keys: NDArray[np.int64], order: int) -> NDArray[np.float64]:
        """The chance of each n-gram's last symbol, given the `order` - 1 before it."""
        chances = np.full(len(keys), 1 / self.size)
        for length, level in enumerate(self.levels[:order], 1):
            tails = keys % self.base**length
            chances = _look_up(level.keys, level.shares, tails, 0.0) + level.spare(tails // self.base) * chances
        return chances

    def table(self) -> NDArray[np.float32]:
        """The chance of every n-gram's last symbol, by key."""
        chances = np.full(self.base, 1 / self.size, np.float32)
        for length, level in enumerate(self.levels, 1):
            if length > 1:
                chances = np.tile(chances, self.base)
            chances.reshape(-1, self.base)[level.contexts] *= level.spares.astype(np.float32)[:, None]
            chances[level.keys] += level.shares
        return chances


@dataclass(frozen=True)
class Unsmoothed:
    """The classic table: plain frequencies, with zeros raised to the smallest other probability."""

    seen: Counts

    def probabilities(self, keys: NDArray[np.int64], order: int) -> NDArray[np.float64]:
        seen = self.seen
        contexts = seen.keys // seen.base
        firsts = run_starts(contexts)
        chances = seen.counts / np.repeat(np.add.reduceat(seen.counts, firsts), np.diff(firsts, append=len(contexts)))
        within_lines = seen.keys // seen.base ** (seen.order - 1) != seen.base - 1
        return _look_up(seen.keys, chances, keys, chances[within_lines].min(initial=1.0))


def continuations(seen: Counts) -> Counts:
    """For each n-gram one shorter, the number of distinct symbols seen before it."""
    return Counts.of_keys(seen.order - 1, seen.base, seen.keys % seen.base ** (seen.order - 1))


def _discounts(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """What is taken off a count of 0, 1, 2 and more."""
    sizes = np.arange(4)
    tally = np.bincount(np.minimum(counts, 5), minlength=6)
    if tally[1:5].min() < 10:  # too few rare n-grams to estimate from
        return np.array([0.0, 0.5, 0.75, 0.9])
    ratio = tally[1] / (tally[1] + 2 * tally[2])
    estimates = sizes - (sizes + 1) * ratio * tally[1:5] / np.maximum(tally[:4], 1)
    return np.asarray(np.clip(estimates, 0.1 * sizes, 0.95 * sizes))


def _look_up(keys: NDArray[np.int64], values: NDArray[Any], wanted: NDArray[np.int64], absent: float) -> NDArray[Any]:
    if not len(keys):
        return np.full(len(wanted), absent)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], absent)
