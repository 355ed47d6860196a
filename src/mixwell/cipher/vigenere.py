"""Vigenère (cipher = plain + key) and Beaufort (cipher = key - plain). The key moves on with each letter."""

import functools
import math
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import chance
from mixwell.cipher.annealing import Schedule
from mixwell.cipher.ciphertext import PASSED, Ciphertext
from mixwell.cipher.keys import VigenereKey
from mixwell.cipher.knowledge import Contradiction, Knowledge
from mixwell.cipher.rescoring import PeriodicAttack
from mixwell.language.grams import COST_UNIT
from mixwell.language.tables import Tables


class Vigenere(NamedTuple):
    letters: NDArray[np.uint8]
    length: int
    #: Whether each place is enciphered.
    enciphered: NDArray[np.bool_]
    #: The plain letter, by key letter and cipher letter.
    square: NDArray[np.uint8]
    pins: NDArray[np.int64]

    def move_count(self, key: NDArray[np.uint8]) -> int:
        return int(np.int64(key[-1]) * len(self.square))

    def alter(self, key: NDArray[np.uint8], move: int) -> None:
        key[move // len(self.square)] = move % len(self.square)

    def decipher(self, key: NDArray[np.uint8], plain: NDArray[np.uint8]) -> float:
        period, entry = np.uint32(key[-1]), np.uint32(0)
        for slot in range(period):
            if self.pins[slot] >= 0 and self.pins[slot] != key[slot]:
                return -np.inf
        for place in range(len(plain)):
            plain[place] = self.letters[place]
            if self.enciphered[place]:
                plain[place] = self.square[key[entry], self.letters[place]]
                entry = np.uint32(entry + 1 if entry + 1 < period else 0)
        return float(-math.log(len(self.square)) * period)


class VigenereAttack(PeriodicAttack):
    kind = "vigenere"
    longest = 30
    most_rounds = 3
    sign: ClassVar[int] = 1

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        super().__init__(text, tables, knowledge, prior)
        letters = np.arange(self.size)
        self._square = (self.sign * (letters - letters[:, None]) % self.size).astype(np.uint8)
        self.cipher = self._compiled(self.sample.numbers)

    def _compiled(self, numbers: NDArray[np.int16]) -> Vigenere:
        enciphered = (numbers != PASSED) & (numbers < len(self.text.symbols))
        return Vigenere(self.codes[numbers], len(numbers), enciphered, self._square, self.pins)

    def whole(self) -> Vigenere:
        return self._compiled(self.text.stream)

    def pinned(self, value: str) -> int:
        if len(value) != 1 or not 0 <= self.alphabet.number(value) < self.size:
            raise Contradiction(f"a {self.kind} pin gives one letter of the keyword, not {value!r}")
        return self.alphabet.number(value)

    @functools.cached_property
    def _by_frequency(self) -> dict[int, NDArray[np.float64]]:
        """For each period, entry of the key and letter there, the log probability of its letters taken one by one."""
        letters = self.cipher.letters[self.cipher.enciphered]
        alone = -COST_UNIT * self.tables.grams(self.table, 3).costs[: self.size]
        by_pair = (alone - np.logaddexp.reduce(alone))[self._square].T
        places = np.arange(len(letters))
        return {
            period: np.bincount(places % period * self.size + letters, minlength=period * self.size).reshape(period, -1)
            @ by_pair
            for period in self.periods
        }

    @property
    def is_plausible(self) -> bool:
        return chance.is_flat(self.counts) and self.length > 40

    def scout(self, root: int) -> float:
        fits = [
            np.logaddexp.reduce(fit, axis=1).sum() - period * math.log(self.size)
            for period, fit in self._by_frequency.items()
        ]
        return self.evidence_of(max(fits) + self.unenciphered)

    def starts(self, period: int, root: int) -> tuple[NDArray[np.uint8], Schedule]:
        key = np.zeros((1, self.longest + 1), np.uint8)
        key[0, :period] = np.where(
            self.pins[:period] < 0, self._by_frequency[period].argmax(axis=1), self.pins[:period]
        )
        key[0, -1] = period
        hot = 1.5 + 0.3 * self.length / period
        return key, Schedule(period * self.size * 4 * 3 ** min(self.rounds, 2), hot, hot / 2)

    def public_key(self, key: NDArray[np.uint8]) -> VigenereKey:
        keyword = "".join(self.tables.letters[letter] for letter in key[: key[-1]])
        return VigenereKey(keyword[: (keyword * 2).index(keyword, 1)], self.tables.letters, beaufort=self.sign < 0)


class BeaufortAttack(VigenereAttack):
    kind = "beaufort"
    sign = -1
