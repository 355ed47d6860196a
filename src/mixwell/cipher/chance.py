"""The alternative to every reading: that the symbols fell by chance.

Readings are compared by the probability of the ciphertext's pattern: which places hold the same symbol, and where
words break. A reading's *evidence* is the log of its probability over the one given here.
"""

import collections
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.ciphertext import PASSED

# The share of words of each length from 0 in European prose, roughly. Beyond the last, each is 0.55 of the one before.
_WORD_LENGTHS = np.log([0.004, 0.04, 0.18, 0.2, 0.15, 0.11, 0.09, 0.075, 0.055, 0.04, 0.025])
_REPEAT = 12


def log_labellings(size: int, used: int) -> float:
    """The log number of ways to give `used` symbols different letters out of `size`."""
    return math.lgamma(size + 1) - math.lgamma(size - used + 1)


def log_pattern(counts: Iterable[int], size: int) -> float:
    """For independent draws from about `size` symbols of unknown frequencies (a Dirichlet-multinomial)."""
    seen = [count for count in counts if count]
    size, total = max(size, len(seen)), sum(seen)
    return log_labellings(size, len(seen)) + max(
        sum([math.lgamma(evenness + count) for count in seen])
        - len(seen) * math.lgamma(evenness)
        + math.lgamma(size * evenness)
        - math.lgamma(size * evenness + total)
        for evenness in (0.1, 1.2, 20.0)
    )


def log_word_lengths(lengths: NDArray[np.intp]) -> float:
    """For words of these lengths in prose."""
    beyond = np.maximum(lengths - (len(_WORD_LENGTHS) - 1), 0)
    return float(_WORD_LENGTHS[lengths - beyond].sum() + math.log(0.55) * beyond.sum())


def log_breaks(numbers: NDArray[np.int16]) -> float:
    """For a sample's word breaks: as in prose, or with lengths as often as they occur here if that is far likelier."""
    lengths = np.diff(np.flatnonzero(numbers == PASSED)) - 1
    tally = collections.Counter(lengths.tolist()).values()
    own = sum(count * math.log(count / len(lengths)) for count in tally) - 3 * len(tally)
    return max(log_word_lengths(lengths), own)


def novelty(numbers: NDArray[np.int16]) -> float:
    """The share of a sample that does not repeat an earlier stretch. A repeat is no new evidence."""
    if len(numbers) < 3 * _REPEAT:
        return 1.0
    text = numbers.tobytes()
    starts = range(0, len(text) - 2 * _REPEAT + 1, 2)
    return len({text[start : start + 2 * _REPEAT] for start in starts}) / len(starts)


def coincidence(counts: NDArray[np.intp]) -> float:
    """The chance that two places hold the same symbol: 0.066 for English, 0.038 for random letters."""
    total = int(counts.sum())
    return float(counts @ (counts - 1)) / max(total * (total - 1), 1)


def is_flat(counts: NDArray[np.intp]) -> bool:
    """Whether symbols coincide so rarely that several alphabets may be in use."""
    return coincidence(counts) < 0.056


def period(stream: NDArray[np.int16]) -> int | None:
    """The distance, up to 30, at whose multiples symbols clearly coincide more often than elsewhere."""
    stream = stream[:2000]
    usual, best, found = coincidence(np.bincount(stream)), 4.0, None
    for distance in range(2, min(31, len(stream) // 6)):
        columns = [np.bincount(stream[first::distance]) for first in range(distance)]
        pairs = sum(int(column.sum()) * (int(column.sum()) - 1) for column in columns) / 2
        excess = sum(int(column @ (column - 1)) for column in columns) / 2 - usual * pairs
        if excess > best * math.sqrt(usual * pairs):
            best, found = excess / math.sqrt(usual * pairs), distance
    return found
