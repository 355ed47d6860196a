"""Words in running text, and the marks around them that say which words they may be.

A word is a run of letters. Apostrophes inside it are left out of its spelling, since many ciphers drop them. Each word
has four marks: the punctuation before it, the punctuation after it, its case, and the place of its apostrophe.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.language.alphabet import plain_form

# Kinds of character. A gap between words takes the highest kind in it.
SPACE, HYPHEN, APOSTROPHE, PAUSE, STOP, SMALL, CAPITAL = range(7)

# Marks. `UNMARKED` is no evidence; the others come in groups, of which a word shows at most one each.
UNMARKED = 0
BEFORE = range(1, 5)  # a space, a hyphen, a pause, a stop
AFTER = range(5, 9)
CASE = range(9, 11)  # small, capital
ELISION = range(11, 14)  # no apostrophe, one before the last letter, one elsewhere
MARK_GROUPS = (BEFORE, AFTER, CASE, ELISION)
MARKS = ELISION.stop
SENTENCE_START, CLITIC = BEFORE[3], ELISION[1]

_GAP_MARK = np.array([0, 1, 2, 2, 3], np.uint8)


class Words(NamedTuple):
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    marks: NDArray[np.uint8]


@functools.cache
def kind_of(character: str, is_letter: bool) -> int:
    if is_letter:
        return CAPITAL if character.isupper() else SMALL
    plain = plain_form(character)[0]
    return {" ": SPACE, "'": APOSTROPHE}.get(
        plain, HYPHEN if character in "-‐‑" else STOP if plain in '.?!"' else PAUSE
    )


def find_words(kinds: NDArray[np.uint8]) -> Words:
    """Where the words of a text begin and end, and their marks, from the kinds of its characters."""
    kinds = np.concatenate([[STOP], kinds, [SPACE, SPACE]], dtype=np.uint8, casting="unsafe")
    inside = kinds >= SMALL
    joints = np.flatnonzero((kinds[1:-1] == APOSTROPHE) & inside[:-2] & inside[2:]) + 1
    inside[joints] = True
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]

    gaps = np.maximum.reduceat(kinds, np.concatenate([[0], edges]))[::2]
    gaps[1:-1][(gaps[1:-1] == HYPHEN) & (starts[1:] - ends[:-1] > 1)] = PAUSE  # a dash
    gaps = _GAP_MARK[gaps]
    marks = np.empty((len(starts), 4), np.uint8)
    marks[:, 0] = BEFORE.start + gaps[:-1]
    marks[:, 1] = AFTER.start + gaps[1:]
    marks[:, 2] = (CASE.start + (kinds[starts] == CAPITAL)) * (marks[:, 0] != SENTENCE_START)
    marks[:, 3] = ELISION.start
    elided = np.searchsorted(ends, joints)
    marks[elided, 3] = np.where(joints == ends[elided] - 2, CLITIC, ELISION[2])
    return Words(starts - 1, ends - 1, marks)
