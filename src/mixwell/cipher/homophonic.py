"""Homophonic substitution: a letter may have several symbols, and a move gives one symbol another letter.

Scored by its plaintext alone, such a key would make every symbol a common letter. The score therefore includes the
chance of the symbols given the plaintext. Each letter is taken to reuse its symbols or start a new one as in a Chinese
restaurant process whose concentration t is in proportion to its frequency. Up to a constant that is the sum over
letters of m log t + log Gamma(t) - log Gamma(t + N), for a letter with m symbols and N occurrences. Its main part is
the well-known -N log N; the rest charges for the key's freedom.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import offers
from mixwell.cipher.annealing import BLANK, Schedule
from mixwell.cipher.attack import Finding, Run, Task
from mixwell.cipher.ciphertext import Ciphertext
from mixwell.cipher.judge import NO_EFFORT, Effort
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.landscape import Landscape, Position
from mixwell.cipher.slots import SlotAttack
from mixwell.language.grams import COST_UNIT
from mixwell.language.tables import Tables

_WARMTHS = (0.93, 1.0, 0.87)
# In a key that is nearly one to one: the cost of each extra symbol, and the log odds of there being any.
_EXTRA_SYMBOL, _OTHER_KEY = 2.0, -6.0
_WARMTH_FOR = {"none": 1.0, "kept": 1.2, "enciphered": 1.4}


class Homophonic(NamedTuple):
    sequence: NDArray[np.uint16]
    length: int
    allowed: NDArray[np.bool_]
    #: How often each symbol occurs.
    counts: NDArray[np.int64]
    #: By letter: the log weight of each of its symbols, and by letter and count, the log weight of its occurrences.
    per_symbol: NDArray[Any]
    per_letter: NDArray[np.float64]

    def move_count(self, key: NDArray[np.uint8]) -> int:
        return self.allowed.size

    def alter(self, key: NDArray[np.uint8], move: int) -> None:
        key[move // len(self.per_symbol)] = move % len(self.per_symbol)

    def weight(self, key: NDArray[np.uint8], tally: NDArray[np.int32]) -> float:
        """The log weight of the symbols given the plaintext. It leaves each letter's count in `tally`."""
        total = 0.0
        for letter in range(len(self.per_symbol)):
            tally[letter] = 0
        for slot in range(len(self.counts)):
            tally[key[slot]] += self.counts[slot]
            total += self.per_symbol[key[slot]] if self.allowed[slot, key[slot]] else -np.inf
        for letter in range(len(self.per_symbol)):
            total += self.per_letter[letter, tally[letter]]
        return total

    def decipher(self, key: NDArray[np.uint8], plain: NDArray[np.uint8]) -> float:
        for place in range(len(plain)):
            plain[place] = key[self.sequence[place]]
        return self.weight(key, np.empty(len(self.per_symbol), np.int32))


class Reassigning(NamedTuple):
    """The search problem."""

    cipher: Homophonic
    landscape: Landscape
    offered: offers.Offers

    def blank(self, slots: int) -> Position:
        return self.landscape.position(slots)._replace(tally=np.zeros(2 * self.offered.width, np.int32))

    def begin(self, state: Position, rng: Any) -> float:
        for slot in range(len(self.cipher.counts)):
            while state.key[slot] == BLANK or not self.cipher.allowed[slot, state.key[slot]]:
                state.key[slot] = rng.integers(len(self.cipher.per_symbol))
        return self.landscape.settle(state) + self.cipher.weight(state.key, state.tally)

    def propose(self, state: Position, rng: Any) -> tuple[tuple[int, int], float, float]:
        cipher = self.cipher
        slot = np.uint64(rng.integers(len(cipher.counts)))
        old = state.key[slot]
        letter, log_hastings = self.offered.draw(state.key, slot, state.tally[self.offered.width :], rng)
        move, new = (int(np.int64(slot)), letter), np.uint8(letter)
        if old == new or state.held[slot] or not cipher.allowed[slot, new]:
            return move, -np.inf, 0.0
        count, had, has = cipher.counts[slot], state.tally[old], state.tally[new]
        change = self.landscape.change(state, move[0], move[1] - old) + cipher.per_symbol[new] - cipher.per_symbol[old]
        change += cipher.per_letter[old, np.uint64(had - count)] - cipher.per_letter[old, np.uint32(had)]
        change += cipher.per_letter[new, np.uint64(has + count)] - cipher.per_letter[new, np.uint32(has)]
        return move, change, log_hastings

    def apply(self, state: Position, move: tuple[int, int]) -> None:
        slot, new = move
        self.landscape.shift(state, slot, new - state.key[slot])
        state.tally[state.key[slot]] -= self.cipher.counts[slot]
        state.tally[new] += self.cipher.counts[slot]
        state.key[slot] = new


class HomophonicAttack(SlotAttack):
    kind = "homophonic"
    one_to_one = False
    most_rounds = 14

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        self.sample_size = max(1500, 10 * len(text.symbols))
        super().__init__(text, tables, knowledge, prior)
        self._log_frequencies: NDArray[Any] = -COST_UNIT * tables.grams(self.table, 3).costs[: self.size]
        self._log_frequencies -= np.logaddexp.reduce(self._log_frequencies)
        self._concentration = 0.5 * self.used
        by_letter = self._concentration * np.exp(self._log_frequencies)
        per_letter = np.zeros((self.size, self.length + 1))
        per_letter[:, 1:] = -np.log(by_letter[:, None] + np.arange(self.length)).cumsum(axis=1)
        self.cipher = Homophonic(
            self.sequence,
            len(self.sequence),
            self.allowed,
            self.counts.astype(np.int64),
            self._log_frequencies,
            per_letter,
        )

    @functools.cached_property
    def by_chance(self) -> float:
        return math.lgamma(self._concentration) - math.lgamma(self._concentration + self.length) + self.unenciphered

    @functools.cached_property
    def freedom(self) -> float:
        return -self.used * float(np.exp(self._log_frequencies) @ self._log_frequencies)

    @functools.cached_property
    def _soft(self) -> Reassigning:
        """The problem on softened 4-grams."""
        tables, table = self.tables, self.table
        grams = tables.once(
            f"soft {table}", lambda: offers.softened(tables.grams(table, offers.ORDER), len(tables.letters))
        )
        rows = tables.once(f"offers {table}", lambda: offers.offer_rows(grams))
        # Softened n-grams pull less, and with few letters to a symbol the other term must ease off to match.
        weight = 0.8 if self.length < 5 * self.used else 1.0
        cipher = self.cipher._replace(
            per_symbol=weight * self.cipher.per_symbol, per_letter=weight * self.cipher.per_letter
        )
        biases = weight * (self.counts[:, None] - 1) * self._log_frequencies
        return Reassigning(
            cipher, self.landscape_by_symbol(grams), offers.offers(self.sequence, rows, grams.base, biases)
        )

    @functools.cached_property
    def _sharp(self) -> Reassigning:
        return Reassigning(self.cipher, self.landscape_by_symbol(self.tables.grams(self.table, 5)), self._soft.offered)

    def _cool(
        self, problem: Reassigning, keys: NDArray[np.uint8], held: NDArray[np.bool_], schedule: Schedule, root: int
    ) -> tuple[Run, NDArray[np.float64]]:
        tuned = offers.at_temperature(problem.offered, math.sqrt(schedule.hot * schedule.cold), root)
        return self.anneal(problem._replace(offered=tuned), keys, held, schedule, root)

    def _schedule(self, sweeps: int, warmth: float = 1.0) -> Schedule:
        """The cipher gives way in a narrow band of temperature, which rises with the symbols' frequency."""
        frequency = self.length / self.used
        middle = warmth * _WARMTH_FOR[self.text.form.spaces] * max(0.8 * frequency**0.6, 0.45 * frequency)
        return Schedule(sweeps * self.used, 1.12 * middle, 0.9 * middle)

    @property
    def is_plausible(self) -> bool:
        return self.used > self.size + 3

    def scout(self, root: int) -> float:
        return self._scouted(self._cool(self._soft, *self.starts(4, root), self._schedule(200), root)[0])

    def begin_from(self, other: SlotAttack) -> None:
        """Let the next round go on from the best key that another search of the same text has found."""
        assert other.best_run is not None
        key = np.r_[other.pool.keys[0, : self.used], self.start[self.used :]]
        self.best_run = other.best_run._replace(key=key, score=-np.inf)

    def weigh_as_variant_of(self, simple: SlotAttack) -> None:
        """Raise the prior if the key is likelier as a one-to-one key with a few symbols added."""
        if not len(self.pool.keys):
            return
        key, tally = self.pool.keys[0], np.zeros(self.size, np.int32)
        plaintext = self.pool.scores[0] - self.cipher.weight(key, tally)
        choosing = self.counts @ np.log(np.maximum(self.counts, 1) / np.maximum(tally[key[: self.used]], 1))
        added = self.used - len(set(key[: self.used].tolist()))
        standing = simple.evidence_of(plaintext + choosing - _EXTRA_SYMBOL * added) + simple.prior + _OTHER_KEY
        self.prior = max(self.prior, standing - self.evidence)

    def tasks(self) -> Sequence[Task]:
        if self.rounds == 0:
            return [functools.partial(self._annealed, 4, 250, 1.0, afresh=False)]
        if self.is_fluent:
            return [self._polished] * 2
        # Runs grow longer, since the most crowded ciphers give way only after a long wait. In one task of eight a run
        # goes on from the best so far, which may be half right.
        sweeps = min(500 * 2**self.rounds, 4000, 2_500_000 // self.length)
        runs = max(1, min(2, 2_000_000 // (sweeps * self.length)))
        fresh = [
            functools.partial(
                self._annealed, runs, sweeps, _WARMTHS[(number + self.rounds) % 3], afresh=number % 8 != 1
            )
            for number in range(min(2 ** max(self.rounds - 1, 1), 16))
        ]
        return [self._polished] * (self.evidence > -0.55 * self.length) + fresh

    def _annealed(self, runs: int, sweeps: int, warmth: float, root: int, afresh: bool) -> Finding:
        keys, held = self.starts(runs, root)
        if not afresh and self.best_run:
            keys[0], held[0] = self.best_run.key, self.start != BLANK
        schedule = self._schedule(sweeps, warmth)
        run, scores = self._cool(self._soft, keys, held, schedule, root)
        best = np.argsort(-scores)[:2]
        keys, held = keys[best], held[best]
        self._cool(self._sharp, keys, held, Schedule(120 * self.used, 1.5 * schedule.hot, 1.0), root + 1)
        return Finding(self.weigh(keys, NO_EFFORT), runs * run.steps + 240 * self.used, run)

    def _polished(self, root: int) -> Finding:
        """Reheat the best key a little, and mend what comes of it by words, which are costly to score."""
        keys, held = np.tile(self.pool.keys[0], (8, 1)), np.tile(self.start != BLANK, (8, 1))
        schedule = Schedule(60 * self.used, 1.7 * self._schedule(0).hot, 1.0)
        self._cool(self._sharp, keys[1:], held[1:], schedule, root)
        return Finding(self.weigh(keys, Effort(1_500_000 // self.length, 1.0, 7.0)), 7 * schedule.steps)

    @property
    def is_settled(self) -> bool:
        """Whether a round of polishing has changed nothing."""
        return self.is_fluent and self.unchanged_rounds > 0
