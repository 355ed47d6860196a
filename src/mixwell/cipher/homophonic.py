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

from mixwell.cipher.annealing import BLANK, Schedule
from mixwell.cipher.attack import Finding, Task
from mixwell.cipher.ciphertext import Ciphertext
from mixwell.cipher.judge import Effort
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.landscape import Landscape, Position, landscape
from mixwell.cipher.slots import SlotAttack
from mixwell.language.grams import COST_UNIT
from mixwell.language.tables import Tables


class Homophonic(NamedTuple):
    sequence: NDArray[np.uint16]
    length: int
    allowed: NDArray[np.bool_]
    #: How often each symbol occurs.
    counts: NDArray[np.int64]
    #: By letter: the log weight of each of its symbols, and by letter and count, the log weight of its occurrences.
    per_symbol: NDArray[np.float64]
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
    #: Letters are proposed from this list, in which common ones occur more often; and the log of each one's share.
    offers: NDArray[np.uint8]
    log_shares: NDArray[np.float64]

    def blank(self, slots: int) -> Position:
        return self.landscape.position(slots)

    def begin(self, state: Position, rng: Any) -> float:
        for slot in range(len(self.cipher.counts)):
            while state.key[slot] == BLANK or not self.cipher.allowed[slot, state.key[slot]]:
                state.key[slot] = self.offers[rng.integers(len(self.offers))]
        return self.landscape.settle(state) + self.cipher.weight(state.key, state.tally)

    def propose(self, state: Position, rng: Any) -> tuple[tuple[int, int], float, float]:
        cipher = self.cipher
        slot = np.uint64(rng.integers(len(cipher.counts)))
        old, new = state.key[slot], self.offers[np.uint64(rng.integers(len(self.offers)))]
        move = int(np.int64(slot)), int(np.int64(new))
        if old == new or state.held[slot] or not cipher.allowed[slot, new]:
            return move, -np.inf, 0.0
        count, had, has = cipher.counts[slot], state.tally[old], state.tally[new]
        change = self.landscape.change(state, move[0], move[1] - old) + cipher.per_symbol[new] - cipher.per_symbol[old]
        change += cipher.per_letter[old, np.uint64(had - count)] - cipher.per_letter[old, np.uint32(had)]
        change += cipher.per_letter[new, np.uint64(has + count)] - cipher.per_letter[new, np.uint32(has)]
        return move, change, self.log_shares[old] - self.log_shares[new]

    def apply(self, state: Position, move: tuple[int, int]) -> None:
        slot, new = move
        self.landscape.shift(state, slot, new - state.key[slot])
        state.tally[state.key[slot]] -= self.cipher.counts[slot]
        state.tally[new] += self.cipher.counts[slot]
        state.key[slot] = new


class HomophonicAttack(SlotAttack):
    kind = "homophonic"
    one_to_one = False
    most_rounds = 9
    least_agreement = 2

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
        self._problems: dict[int, Reassigning] = {}

    def table_for(self, text: Ciphertext) -> str:
        """Where the space is enciphered, punctuation is read as more symbols for it."""
        return "unspaced" if text.form.spaces == "none" else "spaced"

    @functools.cached_property
    def by_chance(self) -> float:
        return math.lgamma(self._concentration) - math.lgamma(self._concentration + self.length) + self.unenciphered

    @functools.cached_property
    def freedom(self) -> float:
        return -self.used * float(np.exp(self._log_frequencies) @ self._log_frequencies)

    def problem(self, order: int) -> Reassigning:
        if order not in self._problems:
            slots = np.arange(self.used, dtype=np.uint16)
            terrain = landscape(self.sequence, np.column_stack([slots, slots]), self.tables.grams(self.table, order))
            shares = np.ceil(100 * np.exp(0.7 * self._log_frequencies)).astype(np.intp)
            offers = np.repeat(np.arange(self.size, dtype=np.uint8), shares)
            self._problems[order] = Reassigning(self.cipher, terrain, offers, np.log(shares))
        return self._problems[order]

    def schedule(self, order: int, sweeps: int) -> Schedule:
        """The cipher gives way in a narrow band of temperature, which rises with the symbols' frequency."""
        middle = (0.75 if order == 3 else 0.95) * (self.length / self.used) ** 0.6
        return Schedule(sweeps * self.used, 1.25 * middle, 0.75 * middle)

    @property
    def is_plausible(self) -> bool:
        return self.used > self.size

    def scout(self, root: int) -> float:
        return self.evidence_of(self.anneal(self.problem(3), *self.starts(2, root), self.schedule(3, 1000), root).score)

    def tasks(self) -> Sequence[Task]:
        if self.rounds == 0:
            return [functools.partial(self._annealed, 3, 3, 1500)]
        work = 2 ** min(self.rounds, 6) * 4e6 / self.length
        sweeps = int(min(2000 * 1.5**self.rounds, 20_000, 2e7 / self.length))
        count = max(round(work / sweeps / 2), 1)
        return [functools.partial(self._annealed, 4, min(count, 2), sweeps)] * max(count, 2)

    def _annealed(self, order: int, runs: int, sweeps: int, root: int) -> Finding:
        keys, held = self.starts(runs, root)
        schedule = self.schedule(order, sweeps)
        run = self.anneal(self.problem(order), keys, held, schedule, root)
        self.anneal(self.problem(5), keys, held, Schedule(300 * self.used, 1.2 * schedule.cold, 0.7), root + 1)
        pool = self.weigh(keys, Effort(0, 0.0, 0.0))
        # Words cost far more than characters to score, and cannot rescue a key that is mostly wrong.
        if len(pool.scores) and self.evidence_of(pool.scores.max()) > max(self.evidence - 40, -15):
            pool = self.weigh(keys, Effort(int(2e6 / self.length), 1.5, 7.0))
        return Finding(pool, runs * (run.steps + 300 * self.used), run)
