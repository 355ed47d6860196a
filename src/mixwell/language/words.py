"""The word model as a search reads it: the log probability of a text, with its word breaks or without them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import inlined, jitable, kernel
from mixwell.language.grams import COST_UNIT
from mixwell.language.hashing import EMPTY_HASH, HashTable, extended
from mixwell.language.prose import CLITIC, SENTENCE_START
from mixwell.language.vocabulary import (
    BACKOFF_BITS,
    BACKOFF_UNIT,
    GRAM_CHECK_BITS,
    GRAM_UNIT,
    GRAM_VALUE_BITS,
    MARK_UNIT,
)

# An entry of the lexicon, for each beginning of a word: the word's number (0 if it is only a beginning) over the
# cost of all the words that begin so.
PREFIX_BITS, LEXICON_VALUE_BITS, LEXICON_CHECK_BITS = 8, 29, 34

_NONE = -1
_POSSESSIVE = -4.0
_CUT_SHORT = -1.0
# Segmentation keeps this many histories at each letter, and drops those this far behind at the usual rate of cost.
_HISTORIES, BEAM, _NATS_A_LETTER = 3, 7.0, 1.7
_UNKNOWN_LAG = 12.0


class History(NamedTuple):
    """The last two tokens, and the log weight of backing off from the pair to the last alone."""

    before: int
    last: int
    backoff: float


class WordModel(NamedTuple):
    lexicon: HashTable
    grams: HashTable
    #: By token: its log probability with no context, its log probability as a continuation, and its backoff.
    unigrams: NDArray[np.float32]
    #: By word: its log share of its token.
    shares: NDArray[np.float32]
    marks: NDArray[np.int8]
    #: Costs of the n-grams of unknown words' letters. The symbol after the last letter stands before and after a word.
    spelling: NDArray[np.uint8]
    spelling_order: int
    letters: int
    #: The letter of a possessive ending, if the alphabet has it.
    possessive: int

    def token(self, word: int) -> int:
        return word if word < len(self.unigrams) else 0

    def entry(self, hashed: np.uint64) -> int:
        return self.lexicon.find(hashed, LEXICON_VALUE_BITS, LEXICON_CHECK_BITS)


@jitable
def _follow(model: WordModel, history: History, token: int) -> tuple[float, History]:
    """log P(token | history), and the history after it."""
    if history.last == _NONE:
        alone = float(model.unigrams[token, 0])
    else:
        alone = history.backoff + model.unigrams[history.last, 2] + model.unigrams[token, 1]
        pair = model.grams.find(extended(extended(EMPTY_HASH, history.last), token), GRAM_VALUE_BITS, GRAM_CHECK_BITS)
        if pair >= 0:
            chance = history.backoff - GRAM_UNIT * (pair >> BACKOFF_BITS)
            if history.before != _NONE:
                hashed = extended(extended(extended(EMPTY_HASH, history.before), history.last), token)
                triple = model.grams.find(hashed, GRAM_VALUE_BITS, GRAM_CHECK_BITS)
                if triple >= 0:
                    chance = -GRAM_UNIT * (triple >> BACKOFF_BITS)
            backoff = pair & ((1 << BACKOFF_BITS) - 1)
            return chance, History(history.last if backoff else _NONE, token, -BACKOFF_UNIT * max(backoff - 1, 0))
    return alone, History(_NONE, token, 0.0)


@jitable
def _identify(model: WordModel, plain: NDArray[np.uint8], start: int, end: int) -> tuple[int, float]:
    """The number of the word at ``plain[start:end]``, 0 if it is unknown, and its log share of its token."""
    hashed = EMPTY_HASH
    for place in range(start, end):
        hashed = extended(hashed, plain[place])
    word = max(model.entry(hashed), 0) >> PREFIX_BITS
    if model.token(word):
        return word, model.shares[word]
    base = model.letters + 1
    contexts = len(model.spelling) // base
    key, cost = contexts - 1, 0
    for place in range(start, end + 1):
        key = key % contexts * base + (plain[place] if place < end else model.letters)
        cost += model.spelling[key]
    spelt = model.shares[0] - COST_UNIT * cost
    return word, np.logaddexp(spelt, model.shares[word]) if word else spelt


@jitable
def spaced_score(model: WordModel, plain: NDArray[np.uint8], marks: NDArray[np.uint8]) -> float:
    """The log probability of a text whose words are parted by non-letters. `marks` has a row for each word, or none."""
    total, history, number, start = 0.0, History(_NONE, _NONE, 0.0), 0, 0
    for end in range(len(plain) + 1):
        if end < len(plain) and plain[end] < model.letters:
            continue
        if end > start:
            marked = number < len(marks)
            if marked and marks[number, 0] == SENTENCE_START:
                history = History(_NONE, _NONE, 0.0)
            best, after = -np.inf, history
            # A word that ends in 's may also be any word's possessive.
            for cut in range(2 if marked and marks[number, 3] == CLITIC and plain[end - 1] == model.possessive else 1):
                word, share = _identify(model, plain, start, end - cut)
                chance, following = _follow(model, history, model.token(word))
                chance += share + cut * _POSSESSIVE
                for group in range(4 - cut if marked else 0):
                    chance += MARK_UNIT * model.marks[word, marks[number, group]]
                if marked and marks[number, 3] == CLITIC and not word and not cut:
                    chance += _POSSESSIVE  # unknown words with such an apostrophe are nearly all possessives
                if chance > best:
                    best, after = chance, following
            total, history, number = total + best, after, number + 1
        start = end + 1
    return total


@inlined
def _keep(paths: NDArray[np.float64], end: int, score: float, history: History, source: int) -> None:
    """Enter a path that ends at letter `end` among the best there, which are kept in order, one to a history."""
    first = end * _HISTORIES
    slot = first + _HISTORIES - 1
    for other in range(first, slot):
        if paths[other, 2] == history.last and paths[other, 1] == history.before:
            slot = other
    if score > paths[slot, 0]:
        while slot > first and score > paths[slot - 1, 0]:
            for column in range(5):
                paths[slot, column] = paths[slot - 1, column]
            slot -= 1
        paths[slot, 0], paths[slot, 1], paths[slot, 2] = score, history.before, history.last
        paths[slot, 3], paths[slot, 4] = history.backoff, source


@jitable
def best_paths(model: WordModel, plain: NDArray[np.uint8], beam: float) -> NDArray[np.float64]:
    """Viterbi's search for the likeliest words in a run of letters. The last word may be cut short.

    Returns rows of score, history and previous row, `_HISTORIES` for each place between letters.
    """
    length, base, longest = len(plain), model.letters + 1, model.spelling_order - 1
    contexts = len(model.spelling) // base
    paths = np.empty(((length + 1) * _HISTORIES, 5))
    for row in range(len(paths)):
        paths[row, 0], paths[row, 1], paths[row, 2] = -np.inf, _NONE, _NONE
    paths[0, 0] = paths[0, 3] = 0.0
    # The best unknown word under way for each number of letters so far: its score, context and previous row.
    unknown = np.empty((longest + 1, 3))
    for size in range(longest + 1):
        unknown[size, 0], unknown[size, 1], unknown[size, 2] = -np.inf, contexts - 1, 0
    fresh = History(_NONE, 0, 0.0)

    for start in range(length):
        first = start * _HISTORIES
        floor = -np.inf
        for end in range(start, min(start + 8, length + 1)):
            floor = max(floor, paths[end * _HISTORIES, 0] + _NATS_A_LETTER * (end - start) - beam)
        hashed = EMPTY_HASH
        for end in range(start, length + 1 if paths[first, 0] > floor else 0):
            entry = 0  # the first turn begins an unknown word
            if end > start:
                hashed = extended(hashed, plain[end - 1])
                entry = model.entry(hashed)
                if entry < 0:
                    break
                if end == length:
                    cost = COST_UNIT * (entry & ((1 << PREFIX_BITS) - 1))
                    _keep(paths, end, paths[first, 0] - cost + _CUT_SHORT, fresh, first)
            word = entry >> PREFIX_BITS
            for row in range(first, first + (_HISTORIES if word else int(end == start))):
                if paths[row, 0] > floor:
                    history = History(int(paths[row, 1]), int(paths[row, 2]), paths[row, 3])
                    chance, history = _follow(model, history, model.token(word))
                    score = paths[row, 0] + chance + model.shares[word]
                    if word:
                        _keep(paths, end, score, history, row)
                    else:
                        unknown[0, 0], unknown[0, 2] = score, row

        closed, source = -np.inf, 0
        for size in range(longest, -1, -1):
            score, grown = unknown[size, 0], min(size + 1, longest)
            unknown[size, 0] = -np.inf
            # A word under way has paid for beginning, so it may lag further than one that has ended.
            if score > floor - _UNKNOWN_LAG:
                key = np.uint32(int(unknown[size, 1]) * base + plain[start])
                score, context = score - COST_UNIT * model.spelling[key], key % np.uint32(contexts)
                if score > unknown[grown, 0]:
                    unknown[grown, 0], unknown[grown, 1], unknown[grown, 2] = score, context, unknown[size, 2]
                    ending = COST_UNIT * model.spelling[context * base + model.letters]
                    score -= min(ending, -_CUT_SHORT) if start == length - 1 else ending
                    if score > closed:
                        closed, source = score, int(unknown[grown, 2])
        _keep(paths, start + 1, closed, fresh, source)
    return paths


@inlined
def unspaced_score(model: WordModel, plain: NDArray[np.uint8]) -> float:
    """The log probability of a run of letters, parted into its likeliest words."""
    return float(best_paths(model, plain, BEAM)[len(plain) * _HISTORIES, 0])


@kernel
def word_starts(model: WordModel, plain: NDArray[np.uint8], beam: float) -> NDArray[np.bool_]:
    """Which letters begin the likeliest words."""
    paths = best_paths(model, plain, beam)
    starts = np.zeros(len(plain), np.bool_)
    row = len(plain) * _HISTORIES
    while row >= _HISTORIES:
        row = int(paths[row, 4])
        starts[row // _HISTORIES] = True
    return starts
