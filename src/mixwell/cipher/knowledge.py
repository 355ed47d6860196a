"""What the user knows: pinned letters, cribs, and the rule that no letter stands for itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.ciphertext import PASSED, Sample
from mixwell.compiled import jitable
from mixwell.language.alphabet import Alphabet

#: Plaintext known to be somewhere, or known to begin at a cipher symbol, counted from 0.
Crib: TypeAlias = str | tuple[str, int]

# What it costs, in nats, for a crib to begin or end inside a word, or to have its spaces elsewhere than the text's.
_OFF_BREAK = 4


class Contradiction(ValueError):  # noqa: N818
    """The pins and cribs cannot all hold."""


@dataclass(frozen=True)
class Knowledge:
    pins: dict[str, str]
    cribs: tuple[tuple[str, int | None], ...]
    no_self: bool

    @classmethod
    def of(cls, pins: Mapping[Any, Any] | None, cribs: str | Iterable[Any], no_self: bool) -> "Knowledge":
        if not isinstance(pins, Mapping | None):
            raise ValueError(f"pins must map cipher symbols to letters, as {{'X': 'e'}} does, not {pins!r}")
        checked: list[tuple[str, int | None]] = []
        for crib in [cribs] if isinstance(cribs, str) else cribs:
            words, place = crib if isinstance(crib, tuple | list) and len(crib) == 2 else (crib, None)
            if not (isinstance(words, str) and words.strip()) or not (
                place is None or (isinstance(place, int | np.integer) and place >= 0)
            ):
                raise ValueError(f"a crib is some text, or a pair of text and its place from 0, not {crib!r}")
            checked.append((words, None if place is None else int(place)))
        return cls({str(symbol): str(letter) for symbol, letter in (pins or {}).items()}, tuple(checked), no_self)


class Cribs(NamedTuple):
    """The cribs, placed in one sample."""

    #: Crib c is ``letters[ends[c, 0]:ends[c + 1, 0]]``, and may stand at ``options[ends[c, 1]:ends[c + 1, 1]]``.
    ends: NDArray[np.int64]
    letters: NDArray[np.int64]
    #: Rows of first symbol and cost.
    options: NDArray[np.int64]
    #: Where each symbol of the sample is, word breaks counted.
    places: NDArray[np.int64]

    def each(self) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Each crib's letters and options."""
        spans = zip(self.ends[:-1], self.ends[1:], strict=True)
        return [(self.letters[start[0] : end[0]], self.options[start[1] : end[1]]) for start, end in spans]


NO_CRIBS = Cribs(np.zeros((1, 2), np.int64), np.zeros(0, np.int64), np.zeros((0, 2), np.int64), np.zeros(0, np.int64))


def crib_letters(words: str, alphabet: Alphabet, size: int) -> NDArray[np.int16]:
    """A crib's symbols among the first `size` of `alphabet`, with `PASSED` for its other spaces and punctuation."""
    codes = [alphabet.number(chr(point)) for point in alphabet.respell(words.replace("'", "").replace("’", "").strip())]
    strange = next((c for c in words if c.isalnum() and not alphabet.spell(c)), None)
    if strange or not any(0 <= code < size for code in codes):
        raise Contradiction(f"the crib {words!r} has {strange or 'nothing'!r} where letters of the language must be")
    return np.array([code if code < size else PASSED for code in codes], np.int16)


def place_cribs(knowledge: Knowledge, sample: Sample, alphabet: Alphabet, size: int, spaced: bool) -> Cribs:
    """Where each crib could stand. One that may lie outside a long text's sample is left to the final check."""
    if not knowledge.cribs:
        return NO_CRIBS
    places = np.flatnonzero(sample.numbers != PASSED)
    begins_word = np.r_[True, np.diff(places) > 1, True]
    letters, options = [NO_CRIBS.letters], [NO_CRIBS.options]
    for words, place in knowledge.cribs:
        codes = crib_letters(words, alphabet, size)
        own = np.flatnonzero(codes != PASSED)
        starts = np.arange(len(places) - len(own) + 1)
        if place is not None:
            starts = starts[starts == place]
        if not sample.whole and (place is None or place + len(own) > sample.head):
            continue
        if not len(starts):
            raise Contradiction(f"the crib {words!r} runs past the end of the ciphertext's {len(places):,} symbols")
        costs = np.zeros(len(starts), np.int64)
        if spaced:
            breaks = begins_word[starts[:, None] + np.arange(len(own) + 1)]
            wanted = np.r_[True, np.diff(own) > 1, True]
            costs = _OFF_BREAK * (np.count_nonzero(wanted & ~breaks, axis=1) + (breaks & ~wanted).any(axis=1))
        letters.append(codes[own].astype(np.int64))
        options.append(np.column_stack([starts, costs - costs.min()]))
    ends = np.cumsum([[len(one), len(other)] for one, other in zip(letters, options, strict=True)], axis=0)
    return Cribs(ends, np.concatenate(letters), np.concatenate(options), places.astype(np.int64))


@jitable
def misfit(cribs: Cribs, plain: NDArray[np.uint8], wrong_letter: int) -> int:
    """The cost of each crib at its best place, summed, at `wrong_letter` for each letter that differs."""
    total = 0
    for crib in range(len(cribs.ends) - 1):
        first, least = cribs.ends[crib, 0], 1 << 30
        for option in range(cribs.ends[crib, 1], cribs.ends[crib + 1, 1]):
            cost = cribs.options[option, 1]
            for step in range(cribs.ends[crib + 1, 0] - first):
                cost += wrong_letter * (
                    plain[cribs.places[cribs.options[option, 0] + step]] != cribs.letters[first + step]
                )
                if cost >= least:
                    break
            least = min(least, cost)
        total += least
    return total
