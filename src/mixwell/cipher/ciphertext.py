"""A ciphertext read in one form: which of its characters are symbols, and how a plaintext is put in their places."""

import functools
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.tokens import check_symbol_count, join_clusters, tokenise
from mixwell.language import prose
from mixwell.language.alphabet import (
    PUNCTUATION,
    code_points,
    from_code_points,
    per_character,
    plain_form,
    same_case,
    without_accent,
)

Symbols: TypeAlias = Literal["letters", "a-z", "signs", "characters", "tokens"]
Spaces: TypeAlias = Literal["kept", "none", "enciphered"]

SYMBOLS: dict[Symbols, str] = {
    "letters": "letters",
    "a-z": "the letters a to z",
    "signs": "signs other than punctuation",
    "characters": "all characters",
    "tokens": "separated tokens",
}
SPACES: dict[Spaces, str] = {
    "kept": "with word breaks",
    "none": "without word breaks",
    "enciphered": "with the space enciphered too",
}
#: In `Ciphertext.numbers`: a character that is no cipher symbol.
PASSED = -1
_LOOKS_LIKE = dict(zip("013457", "oieast", strict=True))
_LONGEST_WITH_FLAGS = 20_000


@dataclass(frozen=True)
class Form:
    """What the cipher symbols are, and what spaces mean."""

    symbols: Symbols
    spaces: Spaces

    def __str__(self) -> str:
        return f"{SYMBOLS[self.symbols]}, {SPACES[self.spaces]}"

    @property
    def folds_case(self) -> bool:
        return self.symbols in ("letters", "a-z")

    def is_symbol(self, character: str) -> bool:
        if character.isspace():
            return self.spaces == "enciphered" and character not in "\r\n" and self.symbols != "tokens"
        if self.folds_case:
            letter = character.isalpha() and plain_form(character) == character
            return letter and (self.symbols == "letters" or character.isascii())
        return self.symbols == "characters" or plain_form(character)[0] not in PUNCTUATION


class Sample(NamedTuple):
    """The part of a text that a search reads: symbol numbers, and one `PASSED` for each word break."""

    numbers: NDArray[np.int16]
    marks: NDArray[np.uint8]
    #: How many symbols from the text's beginning it starts with, and whether that is all of them.
    head: int
    whole: bool


class Ciphertext:
    """Symbols are numbered in order of code point or, for tokens, of first appearance."""

    def __init__(self, text: str, form: Form, keep_layout: bool = False) -> None:
        self.form = form
        if form.spaces == "enciphered" and form.symbols != "tokens" and not keep_layout:
            text = unwrap(text)
        text, self.names = tokenise(text, keep_layout) if form.symbols == "tokens" else join_clusters(text)
        if form.spaces == "none" and not keep_layout:
            text = "".join(text.split())
        self.points = code_points(text)
        present = list(map(chr, np.flatnonzero(np.bincount(self.points)).tolist()))

        # Under "a-z" an accented letter is not enciphered, but is still a letter: it gets a number after the symbols'.
        ciphered = [c for c in present if form.is_symbol(c)]
        clear = [c for c in present if form.symbols == "a-z" and c.isalpha() and not c.isascii() and _base(c).isascii()]
        groups = list(dict.fromkeys(map(self._fold, ciphered)))
        check_symbol_count(len(groups))
        self.clear_letters = list(dict.fromkeys(_base(c) for c in clear))
        number = (
            {c: groups.index(self._fold(c)) for c in ciphered}
            if form.folds_case
            else {c: n for n, c in enumerate(groups)}
        )
        number |= {c: len(groups) + self.clear_letters.index(_base(c)) for c in clear}
        #: Each symbol as the user wrote it; small, if it is written in both cases.
        self.symbols = [
            self.written(c if c in number else next(o for o in ciphered if self._fold(o) == c)) for c in groups
        ]
        self.numbers: NDArray[np.int16] = per_character(self.points, lambda c: number.get(c, PASSED), np.int16)
        if form.folds_case and form.spaces == "kept" and ("_" in present or "{" in present):
            self._read_digits_as_letters(text)
        #: The numbers of the symbols and clear letters alone.
        self.stream = self.numbers[self.numbers != PASSED]
        self.counts = np.bincount(self.stream, minlength=len(groups))[: len(groups)]
        self._in_words = set(number)
        self._has_capitals = form.folds_case and any(map(str.isupper, ciphered))
        self._is_cased = self._has_capitals and any(map(str.islower, ciphered))
        self._is_punctuated = any(not c.isspace() and c not in number for c in present)
        self.sample = functools.cache(self._sample)

    def _read_digits_as_letters(self, text: str) -> None:
        """In a flag such as ``{L3TT3R_C0UNTS}`` the digits are letters in clear."""
        for word in re.finditer(r"[{_][^\W_]+|\b[^\W_]+(?=_)", text[:_LONGEST_WITH_FLAGS]):
            for place in range(*word.span()) if any(map(str.isalpha, word[0])) else ():
                if letter := _LOOKS_LIKE.get(text[place]):
                    self.clear_letters += [letter] * (letter not in self.clear_letters)
                    self.numbers[place] = len(self.symbols) + self.clear_letters.index(letter)

    def without_line_breaks(self) -> "Ciphertext":
        """The same symbols in one line."""
        if len(self.stream) == len(self.points):
            return self
        symbols = from_code_points(self.points[self.numbers != PASSED]).translate(str.maketrans(self.names))
        return Ciphertext(symbols, self.form, keep_layout=True)

    def _fold(self, character: str) -> str:
        return character.lower()[0] if self.form.folds_case else character

    def written(self, character: str) -> str:
        """A character of `points` as the user wrote it."""
        return self.names.get(character, character)

    def number_of(self, symbol: str) -> int | None:
        """The number of a symbol that the user names."""
        known = [self._fold(own) if len(own) == 1 else own for own in self.symbols]
        wanted = self._fold(symbol) if len(symbol) == 1 else symbol
        return known.index(wanted) if wanted in known else None

    def _sample(self, size: int, with_rare: bool) -> Sample:
        """The first `size` symbols and, `with_rare`, passages that hold the symbols that are rare among them."""
        head, whole = min(size, len(self.stream)), len(self.stream) <= size
        chosen = slice(None) if whole else self._passages(size, with_rare)
        numbers, marks = self.numbers[chosen], np.zeros((0, 4), np.uint8)
        if self.form.spaces == "none":
            return Sample(numbers[numbers != PASSED], marks, head, whole)
        if self.form.spaces == "enciphered":
            return Sample(numbers[(numbers != PASSED) | np.r_[False, numbers[:-1] != PASSED]], marks, head, whole)

        points = self.points[chosen]
        kinds = per_character(points, lambda c: prose.kind_of(c, c in self._in_words), np.uint8)
        if self.clear_letters:
            kinds[(numbers != PASSED) & (kinds < prose.SMALL)] = prose.CAPITAL
        words = prose.find_words(kinds)
        padded = np.full(len(numbers) + 2, PASSED, np.int16)
        padded[1:-1] = numbers
        wanted = padded != PASSED
        wanted[0] = wanted[words.ends + 1] = True
        if self._is_punctuated:
            marks = words.marks
            marks[-1, 1] = prose.UNMARKED  # a puzzle often lacks its full stop
            shouted = (kinds[words.ends - 1] == prose.CAPITAL) & (words.ends - words.starts > 1)
            marks[shouted | (not self._is_cased), 2] = prose.UNMARKED
        return Sample(padded[wanted], marks, head, whole)

    def _passages(self, size: int, with_rare: bool) -> NDArray[np.intp]:
        end = int(np.flatnonzero(self.numbers != PASSED)[size])
        spans = [(0, end)]
        if with_rare:
            seen = np.bincount(self.stream[:size], minlength=len(self.counts))[: len(self.counts)]
            rare = np.r_[seen < np.minimum(self.counts, 6), np.zeros(len(self.clear_letters) + 1, bool)]
            places = np.flatnonzero(rare[self.numbers[end:]]) + end
            owners = self.numbers[places]
            for symbol in np.flatnonzero(rare)[np.argsort(seen[rare[: len(seen)]])][:40]:
                spans += [(max(place - 15, 0), place + 15) for place in places[owners == symbol][: 6 - seen[symbol]]]
        if self.form.spaces == "kept":
            spans = [(self._word_break(start, -1), self._word_break(stop, 1)) for start, stop in spans]
        return np.unique(np.concatenate([np.arange(start, min(stop, len(self.numbers))) for start, stop in spans]))

    def _word_break(self, place: int, direction: int) -> int:
        for _ in range(25):
            if not 0 < place < len(self.numbers) or self.numbers[place] == PASSED:
                break
            place += direction
        return place

    def filled(self, letters: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """`points` with a letter, in its symbol's case, in the place of each entry of `stream`."""
        places = self.numbers != PASSED
        written = self.points[places]
        if self._has_capitals:
            capitals = per_character(letters, lambda c: ord(same_case(c, "A")), np.uint32)
            letters = np.where(per_character(written, str.isupper, np.bool_), capitals, letters)
        if self.clear_letters:
            letters = np.where(self.stream < len(self.symbols), letters, written)
        points = self.points.copy()
        points[places] = letters
        return points

    def text_of(self, points: NDArray[np.uint32]) -> str:
        text = from_code_points(points)
        return text.translate(str.maketrans(self.names)) if self.names and self.form.folds_case else text


def _base(letter: str) -> str:
    return without_accent(letter.lower()[0])[0]


def unwrap(text: str) -> str:
    """Join lines that were cut at a fixed width, whatever spaces an editor added to their ends or took off."""
    lines = text.replace("\r\n", "\n").strip("\n").split("\n")
    while len(lines) > 1 and not lines[-1].strip():
        lines.pop()
    *full, last = (line.rstrip(" ") for line in lines)
    width = max(map(len, (*full, last)))
    if full and min(map(len, full)) >= width - 2 and 2 * sum(len(line) == width for line in full) > len(full):
        padded = any(len(line) > width for line in lines)
        return "".join(line.ljust(width) for line in full) + (last if padded else lines[-1])
    return "\n".join(lines)
