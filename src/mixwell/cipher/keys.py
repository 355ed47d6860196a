"""Keys. One key serves to encrypt and to decrypt."""

import abc
import collections
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.ciphertext import unwrap
from mixwell.cipher.tokens import join_clusters, tokenise
from mixwell.language.alphabet import (
    PUNCTUATION,
    Alphabet,
    code_points,
    from_code_points,
    per_character,
    plain_form,
    same_case,
)

#: What `decrypt` writes for a symbol that a partial key does not have.
UNKNOWN = "_"


class Key(abc.ABC):
    """A key of any kind. `str` gives it in the form that people write."""

    @property
    @abc.abstractmethod
    def kind(self) -> str: ...

    @abc.abstractmethod
    def encrypt(self, text: str, rng: np.random.Generator) -> str: ...

    @abc.abstractmethod
    def decrypt(self, text: str) -> str: ...

    @abc.abstractmethod
    def as_json(self) -> Any:
        """The key alone, as JSON can hold it."""


@dataclass(frozen=True, eq=False)
class SubstitutionKey(Key, Mapping[str, str]):
    """A mapping from cipher symbol to plain letter.

    If symbols and letters are all letters of one case, the key serves both cases and keeps them. `alphabet` is what
    the key is meant to cover: a key from `crack` may lack letters that the text did not have. `tokens` says that
    symbols are written with spaces between them, and `wrapped` that lines of one width are to be joined.
    """

    mapping: Mapping[str, str]
    homophonic: bool = False
    alphabet: str = ""
    tokens: bool = False
    wrapped: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.mapping, Mapping) or not self.mapping:
            raise ValueError("a substitution key must map one or more cipher symbols to letters")
        for symbol, letter in self.mapping.items():
            if not (isinstance(symbol, str) and symbol and isinstance(letter, str) and len(letter) == 1):
                raise ValueError(f"a key maps each cipher symbol to one character, not {symbol!r} to {letter!r}")
        if not self.homophonic and len(set(self.mapping.values())) < len(self.mapping):
            letter, count = collections.Counter(self.mapping.values()).most_common(1)[0]
            raise ValueError(f"the key is no permutation: {count} symbols stand for {letter!r}")

    @property
    def kind(self) -> str:
        return "homophonic" if self.homophonic else "substitution"

    def __getitem__(self, symbol: str) -> str:
        if symbol not in self.mapping and isinstance(symbol, str) and self._keeps_case:
            symbol = symbol.swapcase()
        return self.mapping[symbol]

    def __iter__(self) -> Iterator[str]:
        return iter(self.mapping)

    def __len__(self) -> int:
        return len(self.mapping)

    def __str__(self) -> str:
        pairs = sorted(self.mapping.items(), key=lambda pair: pair[::-1])
        return " ".join(f"{symbol}={letter}".replace(" ", "␣") for symbol, letter in pairs)

    def as_json(self) -> dict[str, str]:
        return dict(self.mapping)

    @property
    def _is_spaced_out(self) -> bool:
        return self.tokens or any(len(symbol) > 1 and len(join_clusters(symbol)[0]) > 1 for symbol in self.mapping)

    @property
    def _keeps_case(self) -> bool:
        sides = set(self.mapping), set(self.mapping.values())
        cased = all(len(c) == 1 and (c.islower() or c.isupper()) for side in sides for c in side)
        return cased and not self.tokens and all(len(set(map(str.lower, side))) == len(side) for side in sides)

    def encrypt(self, text: str, rng: np.random.Generator) -> str:
        homophones = collections.defaultdict(list)
        for symbol, letter in self.mapping.items():
            homophones[letter].append(symbol)
        keeps_case, spaced_out = self._keeps_case, self._is_spaced_out

        def options(character: str) -> list[str]:
            for form in (character, character.lower(), character.upper(), plain_form(character)):
                if form in homophones and character not in "\r\n":
                    return [same_case(symbol, character) if keeps_case else symbol for symbol in homophones[form]]
            if character.lower() in self.alphabet:
                raise ValueError(f"the key has no symbol for {character!r}")
            if character in self or (spaced_out and not character.isspace() and character not in PUNCTUATION):
                raise ValueError(f"{character!r} is not in the key's alphabet, and would be taken for a cipher symbol")
            return ["/" if spaced_out and character == " " else character]

        if spaced_out:
            text = "".join(c if c == "\n" else plain_form(c) for c in text.replace("\r\n", "\n"))
        table = {character: options(character) for character in set(text)}
        check_covered(text, "".join(homophones))
        if not self.homophonic and not spaced_out:
            return text.translate({ord(character): symbols[0] for character, symbols in table.items()})
        draws = rng.random(len(text)).tolist()
        symbols = [
            table[character][int(draw * len(table[character]))] for character, draw in zip(text, draws, strict=True)
        ]
        return " ".join(symbols).replace(" \n", "\n").replace("\n ", "\n") if spaced_out else "".join(symbols)

    def decrypt(self, text: str) -> str:
        spaced_out, keeps_case = self._is_spaced_out, self._keeps_case
        text, names = unwrap(text) if self.wrapped and not spaced_out else text, dict[str, str]()
        if spaced_out:
            text, names = tokenise(text, keep_lines=True)
        elif any(len(symbol) > 1 for symbol in self.mapping):
            text, names = join_clusters(text)
        partial = not set(self.alphabet) <= set(self.mapping.values())

        def letter(character: str) -> str:
            symbol = names.get(character, character)
            if symbol in self:
                return same_case(self[symbol], symbol) if keeps_case else self[symbol]
            unknown = character in names if spaced_out else partial and symbol.lower() in self.alphabet
            return UNKNOWN if unknown else symbol

        return text.translate({ord(character): letter(character) for character in set(text)})


@dataclass(frozen=True)
class VigenereKey(Key):
    """The keyword moves on with each letter of `alphabet`. Case and all other characters are kept."""

    keyword: str
    alphabet: str = ascii_lowercase
    beaufort: bool = False

    def __post_init__(self) -> None:
        letters = Alphabet(self.alphabet.lower()).symbols
        if not (isinstance(self.keyword, str) and self.keyword and set(self.keyword.lower()) <= set(letters)):
            raise ValueError(f"a {self.kind} key is a word in the alphabet {letters!r}, not {self.keyword!r}")

    @property
    def kind(self) -> str:
        return "beaufort" if self.beaufort else "vigenere"

    def __str__(self) -> str:
        return self.keyword

    def as_json(self) -> str:
        return self.keyword

    def encrypt(self, text: str, rng: np.random.Generator) -> str:
        check_covered(text, self.alphabet)
        return self._combined(text, 1)

    def decrypt(self, text: str) -> str:
        return self._combined(text, -1)

    def _combined(self, text: str, direction: int) -> str:
        letters, points = self.alphabet.lower(), code_points(text).copy()
        numbers = per_character(points, lambda character: letters.find(character.lower()), np.int16)
        ciphered = numbers >= 0
        numbers = numbers[ciphered]
        shifts = np.resize(np.array([letters.index(letter) for letter in self.keyword.lower()], np.int16), len(numbers))
        numbers = (shifts - numbers if self.beaufort else numbers + direction * shifts) % len(letters)
        cases = np.array([code_points("".join(same_case(letter, like) for letter in letters)) for like in "aA"])
        points[ciphered] = cases[per_character(points[ciphered], str.isupper, np.uint8), numbers]
        return from_code_points(points)


@dataclass(frozen=True)
class ColumnarKey(Key):
    """`turns` says when each column is read out, from 1. White space is dropped, unless it is `with_spaces`."""

    turns: tuple[int, ...]
    with_spaces: bool = False

    def __post_init__(self) -> None:
        if not self.turns or set(self.turns) != set(range(1, len(self.turns) + 1)):
            raise ValueError(f"the key is no permutation: it must have each number from 1 to {len(self.turns)} once")

    @property
    def kind(self) -> str:
        return "columnar"

    def __str__(self) -> str:
        return " ".join(map(str, self.turns))

    def as_json(self) -> list[int]:
        return list(self.turns)

    def reading_order(self, length: int) -> NDArray[np.intp]:
        """The place in the plaintext of each character of the ciphertext."""
        return np.concatenate([np.arange(column, length, len(self.turns)) for column in np.argsort(self.turns)])

    def encrypt(self, text: str, rng: np.random.Generator) -> str:
        points = self._points(" ".join(text.splitlines()))
        return from_code_points(points[self.reading_order(len(points))])

    def decrypt(self, text: str) -> str:
        return from_code_points(self.restored(self._points(unwrap(text))))

    def restored(self, points: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """A ciphertext's characters, back in their first order."""
        plain = np.empty_like(points)
        plain[self.reading_order(len(points))] = points
        return plain

    def _points(self, text: str) -> NDArray[np.uint32]:
        return code_points(text.replace("\n", "") if self.with_spaces else "".join(text.split()))


def check_covered(text: str, alphabet: str) -> None:
    """Refuse to hand back as ciphertext a text that would mostly stay readable."""
    letters = collections.Counter(character for character in text[:100_000].lower() if character.isalpha())
    outside = [letter for letter, _ in letters.most_common() if letter not in alphabet.lower()]
    if sum(letters[letter] for letter in outside) > 0.25 * letters.total():
        raise ValueError(
            f"letters such as {''.join(outside[:6])!r} are not in the key's alphabet; give one that has them"
        )
