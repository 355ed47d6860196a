"""The vocabulary in one way of spelling, indexed by words' beginnings and by their patterns of repeated letters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.language.alphabet import Alphabet
from mixwell.language.counts import Counts, ngram_keys, run_starts
from mixwell.language.grams import COST_UNIT, cost_table, densest_order
from mixwell.language.hashing import EMPTY_HASH, build_table, extended
from mixwell.language.words import LEXICON_CHECK_BITS, LEXICON_VALUE_BITS, PREFIX_BITS

SPELLING_ORDER = 4
# For each rare word of the training text, new text has so many known rare words and so many unknown ones.
_KNOWN_RARE, _UNKNOWN = 0.4, 0.8


class Patterns(NamedTuple):
    """The words in order of pattern, and within a pattern the commonest first."""

    patterns: NDArray[np.uint64]
    costs: NDArray[np.uint8]
    #: A bit for each letter that the word has.
    masks: NDArray[np.uint64]
    starts: NDArray[np.int32]
    letters: NDArray[np.uint8]


class Vocabulary:
    """The words as one run of letter numbers."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], letters: str) -> None:
        self.size = len(letters)
        self.codes = Alphabet(letters + "\0").encode(arrays["vocabulary"].tobytes().decode().replace("\n", "\0") + "\0")
        ends = np.flatnonzero(self.codes == self.size)
        self.lengths = np.diff(ends, prepend=-1) - 1
        self.starts = ends - self.lengths
        self.counts = arrays["word_counts"][1:].astype(np.float64)
        self.rare_total = arrays["word_counts"][0] + 1.0
        self.tokens = arrays["unigrams"].shape[1]
        self.total = self.counts[: self.tokens - 1].sum() + self.rare_total

    def columns(self) -> list[NDArray[np.intp]]:
        """For each place in a word, the words that reach it."""
        return [np.flatnonzero(self.lengths > place) for place in range(self.lengths.max())]


def word_arrays(arrays: Mapping[str, NDArray[Any]], letters: str) -> list[NDArray[Any]]:
    """The lexicon's two arrays, the buckets of the n-grams, and `WordModel`'s unigrams, shares, marks and spelling."""
    words = Vocabulary(arrays, letters)
    hashed = np.full(len(words.lengths), EMPTY_HASH)
    hashes, values = [], []
    for place, reaching in enumerate(words.columns()):
        hashed[reaching] = extended(hashed[reaching], words.codes[words.starts[reaching] + place])
        reaching = reaching[np.argsort(hashed[reaching])]
        firsts = run_starts(hashed[reaching])
        # Words that differ only in their accents may now be spelt alike: the commonest stands for them.
        absent = len(hashed) + 1
        numbers = np.minimum.reduceat(np.where(words.lengths[reaching] == place + 1, reaching + 1, absent), firsts)
        hashes.append(hashed[reaching[firsts]])
        values.append(
            numbers % absent << PREFIX_BITS | _costs(np.add.reduceat(words.counts[reaching], firsts) / words.total)
        )
    lexicon = build_table(
        np.concatenate(hashes), np.concatenate(values), LEXICON_VALUE_BITS, LEXICON_CHECK_BITS, load=1
    )

    alone = np.log(np.r_[words.rare_total, words.counts[: words.tokens - 1]] / words.total)
    unigrams = np.column_stack([alone, *arrays["unigrams"]]).astype(np.float32)
    shares = np.log(np.r_[_UNKNOWN, _KNOWN_RARE * words.counts / words.rare_total]).astype(np.float32)
    shares[1 : words.tokens] = 0
    buckets = np.r_[0, np.cumsum(arrays["gram_buckets"], dtype=np.int64)].astype(np.uint32)
    return [*lexicon, buckets, unigrams, shares, np.ascontiguousarray(arrays["marks"], np.int8), _spelling(words)]


def _spelling(words: Vocabulary) -> NDArray[np.uint8]:
    """Each word counts once, since unknown words are spelt more like rare words than like common ones."""
    base = words.size + 1
    order = densest_order(base, SPELLING_ORDER)
    codes = np.r_[words.size, words.codes]
    keys = ngram_keys(np.repeat(codes, np.where(codes == words.size, order - 1, 1)), order, base)
    return cost_table(Counts.of_keys(order, base, keys[keys % base**2 != base**2 - 1]), base)


def pattern_arrays(arrays: Mapping[str, NDArray[Any]], letters: str) -> list[NDArray[Any]]:
    """The fields of `Patterns`."""
    words = Vocabulary(arrays, letters)
    patterns = np.full(len(words.lengths), EMPTY_HASH)
    masks = np.zeros(len(patterns), np.uint64)
    last_seen = np.zeros((len(patterns), words.size), np.uint8)
    for place, reaching in enumerate(words.columns()):
        codes = words.codes[words.starts[reaching] + place]
        patterns[reaching] = extended(patterns[reaching], last_seen[reaching, codes])
        last_seen[reaching, codes] = place + 1
        masks[reaching] |= np.uint64(1) << codes.astype(np.uint64)
    ranks = np.argsort(patterns, kind="stable")
    costs = _costs(words.counts[ranks] / words.total).astype(np.uint8)
    return [patterns[ranks], costs, masks[ranks], words.starts[ranks].astype(np.int32), words.codes.astype(np.uint8)]


def pattern_of(word: tuple[int, ...]) -> np.uint64:
    """What words share if a substitution turns one into the other: where each letter was last seen."""
    hashed = EMPTY_HASH
    last_seen: dict[int, int] = {}
    with np.errstate(over="ignore"):
        for place, symbol in enumerate(word, 1):
            hashed = extended(hashed, last_seen.get(symbol, 0))
            last_seen[symbol] = place
    return hashed


def _costs(chances: NDArray[np.float64]) -> NDArray[np.int64]:
    costs: NDArray[np.int64] = np.rint(-np.log(chances) / COST_UNIT).clip(0, 255).astype(np.int64)
    return costs
