"""Training the word model: a vocabulary, smoothed word triples, and each word's marks.

Words are numbered from 1, commonest first. A common word is its own token. Rare and unknown words share token 0, and
are told apart by their counts and by a model of spelling.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.language.counts import Counter, ngram_keys
from mixwell.language.hashing import EMPTY_HASH, build_table, extended
from mixwell.language.prose import MARK_GROUPS, MARKS
from mixwell.language.smoothing import KneserNey, Level, continuations

LONGEST_WORD = 24
MAX_WORDS = 2**21 - 1
_FEWEST_TO_LEARN_FROM = 20_000
_RARE = 2

# An entry of the n-gram table: a check, a cost in sixths of a nat, and for a pair that some triple extends, one more
# than the cost of backing off from it in quarters of a nat.
GRAM_CHECK_BITS, GRAM_VALUE_BITS, BACKOFF_BITS = 20, 12, 5
GRAM_UNIT, BACKOFF_UNIT, MARK_UNIT = 1 / 6, 1 / 4, 1 / 4


class WordCounter:
    """Takes in words a block at a time, and keeps four bytes for each."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._blocks: list[NDArray[np.int32]] = []
        self._marks = Counter(1, 2**62)

    def add(self, words: list[str], marks: NDArray[np.uint8]) -> None:
        numbers = np.fromiter(map(self._numbers.__getitem__, words), np.int32, len(words))
        self._blocks.append(numbers)
        self._marks.add((numbers.astype(np.int64)[:, None] * MARKS + marks).ravel())

    def arrays(self, prune: int) -> dict[str, NDArray[Any]]:
        """The model, without words and pairs seen at most `prune` times, or triples seen at most once more."""
        spellings = list(self._numbers)
        seen = self._marks.total()
        marked = np.zeros((len(spellings), MARKS), np.int64)
        marked.flat[seen.keys] = seen.counts
        counts = marked.sum(axis=1) // len(MARK_GROUPS)
        counts[np.fromiter(map(len, spellings), np.int64) > LONGEST_WORD] = 0
        if counts.sum() < _FEWEST_TO_LEARN_FROM:
            return {}
        ranked = np.lexsort((np.array(spellings, f"U{LONGEST_WORD}"), -counts))
        ranked = ranked[counts[ranked] > prune][:MAX_WORDS]
        common = ranked[counts[ranked] > max(_RARE, prune)]
        tokens = np.zeros(len(spellings), np.int32)
        tokens[common] = np.arange(1, len(common) + 1)

        triples = Counter(3, len(common) + 1)
        for start in range(0, len(self._blocks), 8):
            triples.add(ngram_keys(tokens[np.concatenate(self._blocks[start : start + 8])], 3, len(common) + 1))
        self._blocks.clear()
        return {
            "vocabulary": np.frombuffer("\n".join(spellings[word] for word in ranked).encode(), np.uint8),
            "word_counts": np.r_[marked[tokens == 0].sum() // len(MARK_GROUPS), counts[ranked]],
            "marks": _mark_evidence(marked[ranked], marked[tokens == 0].sum(axis=0), marked.sum(axis=0)),
            **_smoothed(triples, prune),
        }


def _mark_evidence(words: NDArray[np.int64], rare: NDArray[np.int64], every: NDArray[np.int64]) -> NDArray[np.int8]:
    """log P(mark | word) / P(mark), for the unknown word and then each known one. Rare words are the prior."""
    evidence = np.zeros((len(words) + 1, MARKS), np.int8)
    for group in MARK_GROUPS:
        prior, usual = ((tally[group] + 1) / (tally[group] + 1).sum() for tally in (rare, every))
        smoothed = np.vstack([prior, words[:, group] + 1.5 * prior])
        ratio = smoothed / smoothed.sum(axis=1, keepdims=True) / usual
        evidence[:, group] = np.rint(np.maximum(np.log(ratio), -9) / MARK_UNIT)
    return evidence


def _smoothed(counter: Counter, prune: int) -> dict[str, NDArray[Any]]:
    triples = counter.total()
    size = triples.base
    pairs = continuations(triples)
    kept_pairs = triples.shortened(2).counts > prune if prune else None
    levels = Level.of(continuations(pairs)), Level.of(pairs, kept_pairs), Level.of(triples, triples.counts > prune + 1)
    model = KneserNey(size, size, levels)

    hashes, values = [], []
    for order, level in enumerate(levels[1:], 2):
        hashed = np.full(len(level.keys), EMPTY_HASH)
        for digit in reversed(range(order)):
            hashed = extended(hashed, level.keys // size**digit % size)
        value = _quantised(model.probabilities(level.keys, order), GRAM_UNIT, 127) << BACKOFF_BITS
        if order == 2:
            spare = levels[2].spare(level.keys)
            value |= (spare < 1) * (1 + _quantised(spare, BACKOFF_UNIT, 30))
        hashes.append(hashed)
        values.append(value)
    table = build_table(np.concatenate(hashes), np.concatenate(values), GRAM_VALUE_BITS, GRAM_CHECK_BITS, load=6)
    tokens = np.arange(size)
    unigrams = np.log([model.probabilities(tokens, 1), levels[1].spare(tokens)])
    return {
        "gram_buckets": np.diff(table.starts).astype(np.uint8),
        "grams": table.entries,
        "unigrams": unigrams.astype(np.float16),
    }


def _quantised(chances: NDArray[np.float64], unit: float, most: int) -> NDArray[np.int64]:
    steps: NDArray[np.int64] = np.minimum(np.rint(-np.log(chances) / unit), most).astype(np.int64)
    return steps


def check_arrays(arrays: Mapping[str, NDArray[Any]], letters: str) -> None:
    """Raise ValueError unless a word model's arrays fit together."""
    vocabulary = arrays["vocabulary"].tobytes().decode()
    lengths = [len(word) for word in vocabulary.split("\n")]
    counts, unigrams, buckets, grams = (arrays[name] for name in ("word_counts", "unigrams", "gram_buckets", "grams"))
    if not (
        set(vocabulary) <= {*letters, "\n"}
        and 0 < min(lengths) <= max(lengths) <= LONGEST_WORD
        and counts.shape == (len(lengths) + 1,)
        and counts[1:].min() > 0
        and arrays["marks"].shape == (len(counts), MARKS)
        and unigrams.shape == (2, unigrams.shape[1])
        and 0 < unigrams.shape[1] <= len(counts) <= MAX_WORDS + 1
        and np.isfinite(unigrams).all()
        and (buckets.dtype.name, buckets.ndim, grams.dtype.name) == ("uint8", 1, "uint32")
        and grams.shape == (buckets.sum(),)
        and len(buckets)
    ):
        raise ValueError("its word model is inconsistent")
