"""What Vigenère and transposition ciphers share: keys of unknown length, scored by deciphering afresh."""

import abc
import functools
import math
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import chance
from mixwell.cipher.annealing import Schedule
from mixwell.cipher.attack import Attack, Finding, Run, Task
from mixwell.cipher.ciphertext import PASSED, Ciphertext
from mixwell.cipher.judge import Effort
from mixwell.cipher.knowledge import Contradiction, Cribs, Knowledge, misfit
from mixwell.compiled import kernel
from mixwell.language.grams import Grams
from mixwell.language.tables import Tables

_WRONG_CRIB_LETTER = 6


class Trial(NamedTuple):
    """A chain's key and its score, and room for a proposed key, its plaintext and its score."""

    key: NDArray[np.uint8]
    held: NDArray[np.bool_]
    proposed: NDArray[np.uint8]
    plain: NDArray[np.uint8]
    scores: NDArray[np.float64]


class Rescoring(NamedTuple):
    """The search problem for any cipher that `explore` takes."""

    cipher: Any
    grams: Grams
    cribs: Cribs

    def blank(self, slots: int) -> Trial:
        key, plain = np.empty(slots, np.uint8), np.empty(self.cipher.length, np.uint8)
        return Trial(key, np.empty(slots, np.bool_), key.copy(), plain, np.empty(2))

    def rate(self, key: NDArray[np.uint8], plain: NDArray[np.uint8]) -> float:
        score: float = self.cipher.decipher(key, plain)
        if score == -np.inf:
            return score
        return score + self.grams.score(plain) - misfit(self.cribs, plain, _WRONG_CRIB_LETTER)

    def begin(self, state: Trial, rng: Any) -> float:
        state.scores[0] = self.rate(state.key, state.plain)
        return float(state.scores[0])

    def propose(self, state: Trial, rng: Any) -> tuple[int, float, float]:
        move = rng.integers(self.cipher.move_count(state.key))
        for slot in range(len(state.key)):
            state.proposed[slot] = state.key[slot]
        self.cipher.alter(state.proposed, move)
        state.scores[1] = self.rate(state.proposed, state.plain)
        return move, state.scores[1] - state.scores[0], 0.0

    def apply(self, state: Trial, move: int) -> None:
        self.cipher.alter(state.key, move)
        state.scores[0] = state.scores[1]


@kernel
def _plaintexts(cipher: Any, keys: NDArray[np.uint8], plains: NDArray[np.uint8]) -> None:
    for row in range(len(keys)):
        cipher.decipher(keys[row], plains[row])


class PeriodicAttack(Attack):
    """A key's last slot holds its length. A pin fixes an entry of the key, counted from 1."""

    sample_size = 600
    longest: ClassVar[int]

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        super().__init__(text, tables, knowledge, prior)
        codes = np.array([self.alphabet.number(symbol) for symbol in (*text.symbols, *text.clear_letters, " ")])
        #: The letter that each symbol is, by number; `PASSED` gives the space.
        self.codes = np.where(codes < 0, codes[-1], codes).clip(0).astype(np.uint8)
        self.pins = np.full(self.longest, -1, np.int64)
        for place, value in knowledge.pins.items():
            if not (place.isdecimal() and 1 <= int(place) <= self.longest):
                raise Contradiction(
                    f"a {self.kind} pin names a place in the key, from 1 to {self.longest}, not {place!r}"
                )
            self.pins[int(place) - 1] = self.pinned(value)
        shortest = max(2, int(np.flatnonzero(self.pins >= 0).max(initial=0)) + 1)
        self.periods = range(shortest, max(min(self.longest, len(text.stream) // 3), shortest) + 1)

    @abc.abstractmethod
    def pinned(self, value: str) -> int:
        """The entry of the key that a pin's value names."""

    @abc.abstractmethod
    def whole(self) -> Any:
        """The compiled cipher for the text's whole `stream`."""

    @abc.abstractmethod
    def starts(self, period: int, root: int) -> tuple[NDArray[np.uint8], Schedule]:
        """Starting keys of one length for this round, and their schedule."""

    @functools.cached_property
    def by_chance(self) -> float:
        """These ciphers explain which letter each symbol is, as well as the pattern."""
        numbers = self.sample.numbers
        counts = np.bincount(self.codes[numbers[(numbers != PASSED) & (numbers < len(self.text.symbols))]])
        by_chance = chance.log_pattern(counts.tolist(), self.size) - chance.log_labellings(
            self.size, int(np.count_nonzero(counts))
        )
        return by_chance + self.unenciphered + math.log(self.longest)

    @functools.cached_property
    def freedom(self) -> float:
        return 25.0

    def tasks(self) -> Sequence[Task]:
        return [functools.partial(self._annealed, self.periods[half::2]) for half in range(min(2, len(self.periods)))]

    def _annealed(self, periods: range, root: int) -> Finding:
        problem = Rescoring(self.cipher, self.tables.grams(self.table, 4), self.cribs)
        found: list[NDArray[np.uint8]] = []
        runs: list[Run] = []
        steps = 0
        for period in periods:
            keys, schedule = self.starts(period, root + period)
            runs.append(self.anneal(problem, keys, np.zeros(keys.shape, np.bool_), schedule, root + period)[0])
            found.append(keys)
            steps += len(keys) * schedule.steps
        best = max(runs, key=lambda run: run.score)
        return Finding(self.weigh(np.concatenate(found), Effort(300, 4.0, 15.0)), steps, best)

    def letters(self, key: NDArray[np.uint8]) -> NDArray[np.uint8]:
        plain = np.empty((1, len(self.text.stream)), np.uint8)
        _plaintexts(self.whole(), key[None].copy(), plain)
        letters: NDArray[np.uint8] = plain[0]
        return letters

    def choices(self, keys: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
        plains = np.empty((len(keys), self.cipher.length), np.uint8)
        _plaintexts(self.cipher, np.ascontiguousarray(keys), plains)
        plains = plains[:, self.sample.numbers != PASSED]
        return plains, np.ones(plains.shape[1], np.intp)

    def spread(self, by_part: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Past the sample, a place is as doubtful as most of those that the same entry of the key governs."""
        period = int(self.pool.keys[0, -1])
        by_entry = np.array([by_part[entry::period].mean() > 0.5 for entry in range(min(period, len(by_part)))])
        places = np.resize(by_entry, len(self.text.stream))
        places[: len(by_part)] = by_part
        return places
