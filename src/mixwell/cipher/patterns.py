"""Keys from the dictionary: a beam search that fits known words to the patterns of a cipher's words.

On short text annealing can miss a key whose neighbours all read badly. This search takes one cipher word at a time,
keeps the partial keys whose words are commonest, and lets any word be unknown at a price.
"""

import collections
import math

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.annealing import BLANK
from mixwell.compiled import jitable, kernel
from mixwell.language.grams import COST_UNIT
from mixwell.language.lexicon import Patterns, pattern_of

MAX_LETTERS = 63
_UNKNOWN_WORD, _UNKNOWN_LETTER = 7.0, 2.4
_WORST = 4000


def fit_words(
    words: list[tuple[int, ...]], start: NDArray[np.uint8], allowed: NDArray[np.bool_], patterns: Patterns, width: int
) -> NDArray[np.uint8]:
    """At most `width` keys that extend `start`, best first. Slots that only unknown words use stay blank."""
    counts = collections.Counter(words)
    spans = {}
    for word in counts:
        pattern = pattern_of(word)
        spans[word] = (
            int(patterns.patterns.searchsorted(pattern)),
            int(patterns.patterns.searchsorted(pattern, "right")),
        )
    frequency = collections.Counter(slot for word in words for slot in word)
    known = set(np.flatnonzero(start != BLANK).tolist())

    def spread(word: tuple[int, ...]) -> float:
        """Roughly the log of how many ways there are to read a word now, less a bonus for what it would reveal."""
        slots = set(word)
        first, last = spans[word]
        ways = math.log(last - first + 1) - 2.0 * len(slots & known)
        return ways - 0.25 * sum(frequency[slot] for slot in slots - known) - 0.5 * len(word)

    keys, costs = start[None].copy(), np.zeros(1, np.int64)
    while spans:
        word = min(spans, key=spread)
        unknown = round((_UNKNOWN_WORD + _UNKNOWN_LETTER * len(word)) / COST_UNIT)
        slots = np.array(word, np.uint16)
        keys, costs = _extend(keys, costs, slots, counts[word], unknown, allowed, patterns, *spans.pop(word), width)
        ranks = np.argsort(costs, kind="stable")[:width]
        keys, costs = keys[ranks], costs[ranks] - costs[ranks[0]]
        known.update(word)
    return keys


@kernel
def _extend(
    keys: NDArray[np.uint8],
    costs: NDArray[np.int64],
    word: NDArray[np.uint16],
    repeats: int,
    unknown: int,
    allowed: NDArray[np.bool_],
    patterns: Patterns,
    first: int,
    last: int,
    width: int,
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The cheapest ways, `width` or a few more, to read one more word. `keys` come cheapest first."""
    found = np.empty((4 * width + 64, 3), np.int64)
    tally = np.zeros(_WORST + 1, np.int64)
    size, within, limit = 0, 0, _WORST
    for parent in range(len(keys)):
        used, needed = 0, 0
        for slot in range(len(allowed)):
            used |= (keys[parent, slot] != BLANK) << (keys[parent, slot] & 63)
        for slot in word:
            needed |= (keys[parent, slot] != BLANK) << (keys[parent, slot] & 63)
        # The turn before the first word leaves this one unknown.
        for entry in range(first - 1, last):
            cost = costs[parent] + (
                unknown + (repeats - 1) * unknown // 2 if entry < first else repeats * patterns.costs[entry]
            )
            if entry >= first:
                if cost >= limit:
                    break
                if np.int64(patterns.masks[np.uint64(entry)]) & used != needed:
                    continue
                fits = True
                for place in range(len(word)):
                    letter, had = patterns.letters[patterns.starts[entry] + place], keys[parent, word[place]]
                    fits &= had == letter or (
                        had == BLANK and word[place] < len(allowed) and allowed[word[place], letter]
                    )
                if not fits:
                    continue
            elif cost >= limit:
                if size:
                    continue
                cost = limit - 1
            found[size, 0], found[size, 1], found[size, 2] = cost, parent, entry
            size, within, tally[cost] = size + 1, within + 1, tally[cost] + 1
            while within - tally[limit] >= width:
                within -= tally[limit]
                limit -= 1
            if size == len(found):
                size = _sift(found, size, limit)
    size = _sift(found, size, limit)

    children, prices = np.empty((size, keys.shape[1]), np.uint8), np.empty(size, np.int64)
    for child in range(size):
        prices[child], parent, entry = found[child, 0], found[child, 1], found[child, 2]
        for slot in range(keys.shape[1]):
            children[child, slot] = keys[parent, slot]
        for place in range(len(word) if entry >= first else 0):
            children[child, word[place]] = patterns.letters[patterns.starts[entry] + place]
    return children, prices


@jitable
def _sift(found: NDArray[np.int64], size: int, limit: int) -> int:
    """Move the rows that cost at most `limit` to the front, and count them."""
    kept = 0
    for row in range(size):
        if found[row, 0] <= limit:
            for column in range(3):
                found[kept, column] = found[row, column]
            kept += 1
    return kept
