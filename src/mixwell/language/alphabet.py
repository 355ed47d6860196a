"""Alphabets, and how any text is written in one."""

import functools
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

PUNCTUATION = ".,?!'\"-:;()"
MAX_SYMBOLS = 20_000

_PLAIN_FORMS = {
    **dict.fromkeys("‘’‚ʼ´`", "'"),
    **dict.fromkeys("“”„«»‹›", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "…": "...",
    "¿": "?",
    "¡": "!",
}
# Letters that Unicode does not take apart into a base and an accent.
_BASE_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ł": "l", "ø": "o", "đ": "d", "ı": "i", "ς": "σ"}


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_code_points(points: NDArray[Any]) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def per_character(points: NDArray[np.uint32], function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
    """`function` of every character, called once for each distinct one."""
    present = np.flatnonzero(np.bincount(points))
    table = np.zeros(present[-1] + 1 if len(present) else 0, dtype)
    table[present] = [function(chr(point)) for point in present.tolist()]
    return table.take(points)


def plain_form(character: str) -> str:
    """A curly quote, a dash or an unusual space as the one on a typewriter."""
    return " " if character.isspace() else _PLAIN_FORMS.get(character, character)


def without_accent(letter: str) -> str:
    """The letter or letters written for a small `letter` where accents are dropped."""
    return _BASE_LETTERS.get(letter) or unicodedata.normalize("NFD", letter)[0]


def same_case(letter: str, like: str) -> str:
    """`letter` in the case of `like`, where it has that case as one character."""
    cased = letter.upper() if like.isupper() else letter.lower()
    return cased if len(cased) == 1 else letter


class Alphabet:
    """Distinct characters, numbered in order.

    A character outside the alphabet is written in its other case, its plain form or without its accent. Failing
    that it counts as a space, and is left out if there is no space. A `strict` alphabet tries the other case only.
    """

    def __init__(self, symbols: str, strict: bool = False) -> None:
        symbols = unicodedata.normalize("NFC", "".join(symbols))
        if not 2 <= len(symbols) <= MAX_SYMBOLS:
            raise ValueError(f"an alphabet needs from 2 to {MAX_SYMBOLS:,} symbols, not {len(symbols):,}")
        self.index = {symbol: number for number, symbol in enumerate(symbols)}
        if len(self.index) < len(symbols):
            repeated = next(symbol for symbol in symbols if symbols.count(symbol) > 1)
            raise ValueError(f"the alphabet has {repeated!r} more than once")
        if "\n" in symbols:
            raise ValueError("an alphabet cannot hold a line break; line breaks count as spaces")
        self.symbols = symbols
        self.strict = strict
        self.spell = functools.cache(self._spell)

    def __len__(self) -> int:
        return len(self.symbols)

    @property
    def letters(self) -> str:
        """The symbols that words are made of."""
        letters = "".join(symbol for symbol in self.symbols if symbol not in PUNCTUATION + " ")
        return letters if len(letters) > 1 else self.symbols

    def _spell(self, character: str) -> str:
        """The symbols that stand for `character`; empty if none do."""
        forms = [character, character.lower()]
        if not self.strict:
            forms += [plain_form(character), without_accent(character.lower()[0])]
        for form in (*forms, *map(str.upper, forms)):
            if all(symbol in self.index for symbol in form):
                return form
        return ""

    def respell(self, text: str) -> NDArray[np.uint32]:
        """The code points of `text`, with each character that takes several symbols (ß, …) spelt out."""
        text = unicodedata.normalize("NFC", text)
        points = code_points(text)
        long = [c for c in map(chr, np.flatnonzero(np.bincount(points)).tolist()) if len(self.spell(c)) > 1]
        for character in long:
            text = text.replace(character, self.spell(character))
        return code_points(text) if long else points

    def number(self, character: str) -> int:
        """The number of a one-symbol character, or -1."""
        return self.index.get(self.spell(character), -1)

    def encode(self, text: str, line_start: int | None = None) -> NDArray[np.int16]:
        """`text` as symbol numbers. If `line_start` is given, it is put before every line."""
        points = self.respell(text)
        space = self.index.get(" ", -1)
        codes = per_character(points, lambda c: self.number(c) if self.spell(c) else space, np.int16)
        if line_start is not None:
            codes = np.insert(codes, np.r_[0, np.flatnonzero(points == ord("\n")) + 1], line_start)
        return codes if space >= 0 else codes[codes >= 0]
