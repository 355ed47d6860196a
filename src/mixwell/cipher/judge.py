"""The final model, and the search among a key's neighbours that it guides.

Annealing on character n-grams is quick but coarse. The keys that it finds are weighed here by words, and the best are
improved one move at a time, best first. Every good reading met on the way is kept, since together they are the
posterior from which confidence is read.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.knowledge import Cribs, misfit
from mixwell.compiled import borrowed, kernel
from mixwell.language.grams import Grams
from mixwell.language.words import WordModel, spaced_score, unspaced_score

#: Readings further than this below the best, in nats, carry no weight.
WIDTH = 20.0
_WRONG_CRIB_LETTER = 200
# The word model takes enciphered punctuation for a space, so it is charged for here.
_PUNCTUATION = 4.0


class Judge(NamedTuple):
    """The log probability of a plaintext: a weighted mean of the word model's and the character model's."""

    grams: Grams
    words: WordModel
    word_weight: float
    #: The code of the space; 0 if the text has no word breaks.
    space: int
    marks: NDArray[np.uint8]
    cribs: Cribs


class Pool(NamedTuple):
    """Distinct readings: their keys, their scores, and a hash of each one's plaintext."""

    keys: NDArray[np.uint8]
    scores: NDArray[np.float64]
    hashes: NDArray[np.int64]

    @classmethod
    def merged(cls, pools: list["Pool"]) -> "Pool":
        """The readings of all `pools` that carry weight, each once, best first."""
        pools = [pool for pool in pools if len(pool.scores)] or [EMPTY_POOL]
        keys, scores, hashes = map(np.concatenate, zip(*pools, strict=True)) if len(pools) > 1 else pools[0]
        ranks = np.argsort(-scores, kind="stable")
        if len(pools) > 1:
            ranks = ranks[np.sort(np.unique(hashes[ranks], return_index=True)[1])]
        ranks = ranks[scores[ranks] > scores.max(initial=-np.inf) - WIDTH]
        return cls(keys[ranks], scores[ranks], hashes[ranks])


EMPTY_POOL = Pool(np.empty((0, 0), np.uint8), np.empty(0), np.empty(0, np.int64))


class Effort(NamedTuple):
    """How far to explore."""

    #: The most neighbours to judge by words.
    judgements: int
    #: A key's neighbours are tried if it is within this of the best.
    reach: float
    #: A neighbour is judged by words if its characters alone put it within this of the best.
    slack: float


NO_EFFORT = Effort(0, 0.0, 0.0)


def explore(cipher: Any, judge: Judge, seeds: NDArray[np.uint8], effort: Effort, floor: float) -> Pool:
    """Judge the `seeds` and, if any is above `floor`, the neighbours of the best key not yet visited, and so on.

    The cipher has the `length` of its plaintext; ``move_count(key)``; ``alter(key, move)``; and ``decipher(key,
    plain)``, which returns what the key adds to the plaintext's log probability: -inf if it is forbidden.
    """
    room = len(seeds) + effort.judgements + 1
    pool = Pool(np.empty((room, seeds.shape[1]), np.uint8), np.empty(room), np.empty(room, np.int64))
    met, plain = np.zeros(2 * room + 1, np.int64), np.empty(cipher.length, np.uint8)
    kept = _explore(cipher, judge, seeds, effort, floor, pool, np.empty((room, 2)), met, plain)
    return Pool(pool.keys[:kept], pool.scores[:kept], pool.hashes[:kept])


@kernel
def _explore(
    cipher: Any,
    judge: Judge,
    seeds: NDArray[np.uint8],
    effort: Effort,
    floor: float,
    pool: Pool,
    notes: NDArray[np.float64],
    met: NDArray[np.int64],
    plain: NDArray[np.uint8],
) -> int:
    """`notes` holds each reading's score while it waits for a visit, and how much words added to its score."""
    cipher, judge, plain, keys = borrowed(cipher), borrowed(judge), borrowed(plain), borrowed(pool.keys)
    kept, judged, best, parent = 0, 0, -np.inf, -1
    while True:
        seeding = parent < 0
        for move in range(len(seeds) if seeding else cipher.move_count(keys[parent])):
            key = keys[kept]
            for slot in range(len(key)):
                key[slot] = seeds[move, slot] if seeding else keys[parent, slot]
            if not seeding:
                cipher.alter(key, move)
            others = cipher.decipher(key, plain)
            if others == -np.inf:
                continue
            by_letters = judge.grams.score(plain)
            score = by_letters + others - misfit(judge.cribs, plain, _WRONG_CRIB_LETTER)
            if not seeding and score + notes[parent, 1] < best - effort.slack:
                continue
            hashed = 1
            for letter in plain:
                hashed = hashed * 0x5851F42D4C957F2D + letter
            row = (hashed >> 2 & (1 << 61) - 1) % len(met)
            while met[row] != 0 and met[row] != hashed:
                row = (row + 1) % len(met)
            if met[row] == hashed:
                continue
            met[row] = hashed
            added = 0.0
            if judge.word_weight > 0:
                if judge.space:
                    by_words = spaced_score(judge.words, plain, judge.marks)
                    for letter in plain:
                        by_words -= _PUNCTUATION * (judge.words.letters <= letter != judge.space)
                else:
                    by_words = unspaced_score(judge.words, plain)
                added = judge.word_weight * (by_words - by_letters)
            score += added
            if score > best - WIDTH:
                pool.scores[kept], pool.hashes[kept], notes[kept, 0], notes[kept, 1] = score, hashed, score, added
                if score > best and not seeding:
                    parent = kept  # climb at once, so that one sweep can mend many letters
                best = max(best, score)
                kept += 1
            judged += not seeding
            if judged >= effort.judgements and not seeding:
                return kept
        parent = 0
        for other in range(kept):
            if notes[other, 0] > notes[parent, 0]:
                parent = other
        if best <= floor or effort.judgements == 0 or notes[parent, 0] < best - effort.reach:
            return kept
        notes[parent, 0] = -np.inf
