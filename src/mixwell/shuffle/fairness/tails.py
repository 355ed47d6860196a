"""Tail chances under a fair shuffle, for any number of decks."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy import special

from mixwell.shuffle.distances import Floats

#: Smaller chances are given as this.
SMALLEST = 1e-300
_TILT_UNIT = 2.0**-24
# For a few small decks the gamma law's far tail is too light, so its p is reported as 2 * p**0.8.
_CAUTION_FACTOR, _CAUTION_POWER = 2, 0.8


def mean_and_variance(law: Floats) -> tuple[float, float]:
    """Of a law on 0, 1, ..."""
    values = np.arange(len(law))
    mean = float(law @ values)
    return mean, float(law @ (values - mean) ** 2)


def sum_p_value(law: Floats, draws: int, total: int) -> float:
    """The exact two-sided p-value of `total` as a sum of independent draws from a law on 0, 1, ..."""
    if total < draws * mean_and_variance(law)[0]:
        law, total = law[::-1], draws * (len(law) - 1) - total
    return min(1.0, 2 * _upper_tail(law, draws, total))


def _upper_tail(law: Floats, draws: int, total: int) -> float:
    """Convolution by FFT, after tilting the law by ``exp(tilt * value)`` so that `total` is typical.

    The tilt keeps far tails accurate, and lets a window of some standard deviations stand for the whole range.
    """
    log_law, values = np.log(np.maximum(law, SMALLEST)), np.arange(len(law))
    room = draws * (len(law) - 1) - total
    if room == 0:
        return math.exp(draws * log_law[-1])

    def tilted(tilt: float) -> tuple[Floats, float]:
        log_weights = log_law + tilt * (values - total / draws)
        weights = np.exp(log_weights - log_weights.max())
        return weights / weights.sum(), float(log_weights.max()) + math.log(weights.sum())

    def reaches_total(units: int) -> bool:
        return bool(tilted(units * _TILT_UNIT)[0] @ values >= total / draws)

    tilt = _TILT_UNIT * bisect_left(range(2**34), True, key=reaches_total)
    centred, log_scale = tilted(tilt)
    reach = int(10 * math.sqrt(draws * mean_and_variance(centred)[1])) + 2 * len(law)
    size = 1 << (2 * reach).bit_length()
    wrapped = np.fft.irfft(np.fft.rfft(centred, size) ** draws, size)
    beyond = np.arange(min(room, reach) + 1)
    share = float(wrapped[(total + beyond) % size] @ np.exp(-tilt * beyond))
    return math.exp(draws * log_scale) * max(share, 1e-12)


class Agreements(NamedTuple):
    """The first three cumulants of a count of agreements, summed over all pairs of decks.

    The count is Pearson's chi-square statistic, rescaled. A gamma law with the same cumulants tends to the chi-square
    law for many decks, and unlike it keeps the longer tail that few decks have.
    """

    mean: float
    variance: float
    third: float

    @classmethod
    def of_positions(cls, cards: int, decks: int) -> "Agreements":
        """Two decks agree once for each position that holds the same card in both."""
        pairs = math.comb(decks, 2)
        return cls(pairs, pairs, pairs + 6 * math.comb(decks, 3) / (cards - 1))

    @classmethod
    def of_orders(cls, chance: float, decks: int) -> "Agreements":
        """Two decks agree, with this `chance`, if they are the same."""
        mean = math.comb(decks, 2) * chance
        triples = 6 * math.comb(decks, 3) * chance**2
        return cls(mean, mean * (1 - chance), (mean * (1 - 2 * chance) + triples) * (1 - chance))

    @property
    def _shape_and_scale(self) -> tuple[float, float]:
        scale = self.third / (2 * self.variance)
        return self.variance / scale**2, scale

    def p_value(self, count: int) -> float:
        """A cautious figure for the chance of `count` or more. One is taken off, since the gamma law is continuous."""
        shape, scale = self._shape_and_scale
        tail = special.gammaincc(shape, max(0, shape + (count - 1 - self.mean) / scale))
        return float(_CAUTION_FACTOR * tail**_CAUTION_POWER)

    def excess_needed(self, p_value: float) -> float:
        """How far above its mean the count must be to reach `p_value`."""
        shape, scale = self._shape_and_scale
        tail = (p_value / _CAUTION_FACTOR) ** (1 / _CAUTION_POWER)
        return 1 + scale * (float(special.gammainccinv(shape, tail)) - shape)


def binomial_at_least(count: int, trials: int, chance: float) -> float:
    """The chance of `count` or more successes."""
    return float(special.betainc(count, trials - count + 1, chance)) if count else 1.0


def match_chance(cards: int) -> float:
    """The chance that two fair decks have the same 64-bit fingerprint."""
    return 1 / math.factorial(cards) + 2.0**-64


def repeats_p_value(cards: int, decks: int, repeats: int, equal_pairs: int) -> float:
    """Of `repeats` decks that equal an earlier one, making `equal_pairs` pairs."""
    chance = match_chance(cards)
    if decks * chance >= 1 or math.comb(decks, 2) * chance > 20:
        return Agreements.of_orders(chance, decks).p_value(equal_pairs)
    # Deck j + 1 is a repeat with chance at most j * chance, so the number of repeats is at most a Poisson count.
    rate = -float(np.log1p(-chance * np.arange(decks)).sum())
    return float(special.gammainc(repeats, rate)) if repeats else 1.0
