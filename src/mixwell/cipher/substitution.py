"""Simple substitution: each letter has one symbol, and a move swaps two letters of the key."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import patterns
from mixwell.cipher.annealing import BLANK, Schedule
from mixwell.cipher.attack import Finding, Task
from mixwell.cipher.ciphertext import Ciphertext
from mixwell.cipher.judge import NO_EFFORT, Effort, Pool
from mixwell.cipher.keywords import KeyShapes
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.landscape import Landscape, Position, landscape
from mixwell.cipher.slots import SlotAttack
from mixwell.compiled import kernel
from mixwell.language.tables import Tables

# A run that ends this far below the best of its batch is not worth judging by words.
_HOPELESS = 25.0


class Substitution(NamedTuple):
    """A ciphertext as slots of a key, whose first ``len(allowed)`` slots hold each letter once."""

    sequence: NDArray[np.uint16]
    length: int
    moves: NDArray[np.uint16]
    allowed: NDArray[np.bool_]

    def move_count(self, key: NDArray[np.uint8]) -> int:
        return len(self.moves)

    def alter(self, key: NDArray[np.uint8], move: int) -> None:
        first, second = self.moves[move, 0], self.moves[move, 1]
        key[first], key[second] = key[second], key[first]

    def decipher(self, key: NDArray[np.uint8], plain: NDArray[np.uint8]) -> float:
        for slot in range(len(self.allowed)):
            if not self.allowed[slot, key[slot]]:
                return -np.inf
        for place in range(len(plain)):
            plain[place] = key[self.sequence[place]]
        return 0.0


class Swapping(NamedTuple):
    """The search problem: a state is a key, and its score is that of its plaintext's n-grams."""

    cipher: Substitution
    landscape: Landscape

    def blank(self, slots: int) -> Position:
        return self.landscape.position(slots)

    def begin(self, state: Position, rng: Any) -> float:
        """Deal the unused letters to the blank slots."""
        key, size, unused = state.key, len(self.cipher.allowed), state.tally
        left = 0
        for letter in range(size):
            unused[left] = letter
            taken = False
            for slot in range(size):
                taken |= key[slot] == letter
            left += not taken
        for slot in range(size):
            if key[slot] == BLANK:
                drawn = rng.integers(left)
                for _ in range(left):
                    if self.cipher.allowed[slot, unused[drawn]]:
                        break
                    drawn = (drawn + 1) % left
                left -= 1
                key[slot], unused[drawn] = unused[drawn], unused[left]
        for letter in range(size):
            unused[letter] = 0
        return self.landscape.settle(state)

    def propose(self, state: Position, rng: Any) -> tuple[int, float, float]:
        cipher = self.cipher
        move = rng.integers(len(cipher.moves))
        first, second = cipher.moves[np.uint64(move), 0], cipher.moves[np.uint64(move), 1]
        lost, gained = state.key[first], state.key[second]
        if state.held[first] | state.held[second] | ~(cipher.allowed[first, gained] & cipher.allowed[second, lost]):
            return move, -np.inf, 0.0
        return move, self.landscape.change(state, move, np.int64(gained) - np.int64(lost)), 0.0

    def apply(self, state: Position, move: int) -> None:
        first, second = self.cipher.moves[move, 0], self.cipher.moves[move, 1]
        self.landscape.shift(state, move, np.int64(state.key[second]) - np.int64(state.key[first]))
        self.cipher.alter(state.key, move)


@functools.cache
def swaps(used: int, size: int) -> NDArray[np.uint16]:
    """Every pair of slots of which at least one is among the first `used`."""
    return np.array([(first, second) for first in range(used) for second in range(first + 1, size)], np.uint16)


@kernel
def _best_changes(terrain: Landscape, state: Position, slots: NDArray[np.intp], size: int) -> NDArray[np.float64]:
    """The most that is gained by giving each of `slots` any letter, taken or not."""
    terrain.settle(state)
    gains = np.zeros(len(slots))
    for place, slot in enumerate(slots):
        for letter in range(size):
            gains[place] = max(gains[place], terrain.change(state, slot, letter - np.int64(state.key[slot])))
    return gains


class SubstitutionAttack(SlotAttack):
    kind = "substitution"
    one_to_one = True

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        super().__init__(text, tables, knowledge, prior)
        self.cipher = Substitution(self.sequence, len(self.sequence), swaps(self.used, self.size), self.allowed)
        self.shapes = KeyShapes(text.symbols, tables.letters if self.table != "text" else "")
        # More search does little for a text too short to have one reading, and a long text needs none.
        self.most_rounds = 6 if self.length <= 40 else 12 if self.length <= 100 else 7 if self.length <= 300 else 4
        self._problems: dict[int, Swapping] = {}

    def problem(self, order: int) -> Swapping:
        if order not in self._problems:
            terrain = landscape(self.sequence, self.cipher.moves, self.tables.grams(self.table, order))
            self._problems[order] = Swapping(self.cipher, terrain)
        return self._problems[order]

    def schedule(self, order: int, steps: int) -> Schedule:
        """Temperatures grow with the text, as the change that a swap makes does."""
        hot = 0.2 * len(self.sequence) ** (0.68 if order == 3 else 0.69)
        return Schedule(round(steps * (self.size / 26) ** 2), hot, hot * (0.42 if order == 3 else 0.62))

    def scout(self, root: int) -> float:
        return self._scouted(self.anneal(self.problem(3), *self.starts(6, root), self.schedule(3, 4000), root)[0])

    def tasks(self) -> Sequence[Task]:
        if self.rounds == 0:
            return [functools.partial(self._annealed, 3, 6, 3000, Effort(300, 5.0, 13.0))]
        scale = 2 ** min(self.rounds - 1, 3 if self.length <= 40 else 4)
        runs = max(int(800 * scale / (len(self.sequence) + 32)), 2)
        tasks: list[Task] = [functools.partial(self._annealed, 4, runs, 12_000, Effort(100 * scale, 10.0, 12.0))] * 2
        short_words = self.table == "spaced" and self.length < 200 and self.size <= patterns.MAX_LETTERS
        if short_words and self.tables.model.has_words and self.rounds <= 4:
            tasks[0] = functools.partial(self._from_dictionary, 100 * 4 ** (self.rounds - 1))
        return tasks

    def _annealed(self, order: int, runs: int, steps: int, effort: Effort, root: int) -> Finding:
        keys, held = self.starts(runs * (4 if self.knowledge.cribs else 1), root)
        run, scores = self.anneal(self.problem(order), keys, held, self.schedule(order, steps), root)
        seeds, best = keys[scores >= run.score - _HOPELESS], run.key
        if not self.rounds and self.best_run and self.best_run.score > run.score:  # scouting went further
            seeds, best = self.best_run.key[None], self.best_run.key
        if self.rounds and len((judged := Pool.merged([self.weigh(seeds, NO_EFFORT)])).keys):
            seeds, best = judged.keys, judged.keys[0]
        pool = self.weigh(np.concatenate([seeds, self._shaken(best, root + 1)]), effort)
        return Finding(pool, len(keys) * run.steps, run)

    def _shaken(self, key: NDArray[np.uint8], root: int) -> NDArray[np.uint8]:
        """`key` with its rare symbols annealed afresh. They are often wrong in a way that no one swap mends."""
        count = 16 if self.rounds else 4
        keys, held = key[None].repeat(count, axis=0), (self.start != BLANK)[None].repeat(count, axis=0)
        held[:, : self.used] |= self.counts > 2 + np.arange(count)[:, None] % 4
        self.anneal(self.problem(5 if self.rounds else 3), keys, held, Schedule(1000, 3.0, 1.2), root)
        return keys

    def _from_dictionary(self, width: int, root: int) -> Finding:
        slots, space = self.sequence.tolist(), len(self.start) - 1
        breaks = [place for place, slot in enumerate(slots) if slot == space]
        words = [tuple(slots[start + 1 : end]) for start, end in itertools.pairwise(breaks)]
        keys = patterns.fit_words(words, self.starts(1, root)[0][0], self.allowed, self.tables.patterns(), width)
        # Annealing fills in the unknown words of the best partial keys.
        partial = (keys[:, : self.used] == BLANK).any(axis=1)
        groups = keys[~partial], keys[partial][: 30 + width // 30]
        for group, steps in zip(groups, (0, 1500), strict=True):
            if len(group):
                self.anneal(self.problem(4), group, group != BLANK, Schedule(steps, 1.5, 0.7), root)
        return Finding(self.weigh(np.concatenate(groups), Effort(1000 + width, 8.0, 15.0)), 1500 * len(groups[1]))

    def weigh(self, seeds: NDArray[np.uint8], effort: Effort) -> Pool:
        """Shifts, reversals and keyword alphabets are far likelier keys than a random one is."""
        pool = super().weigh(seeds, effort)
        if not self.shapes.possible:
            return pool
        if self.rounds == 0 and (self.length < 100 or self.knowledge.no_self):
            pool = Pool.merged([pool, super().weigh(self.shapes.turned(self.start), NO_EFFORT)])
        return pool._replace(scores=pool.scores + self.shapes.bonus(pool.keys))

    @property
    def wants_homophones(self) -> bool:
        """Whether rare symbols would read far better as letters that are taken, as capitals' own symbols would."""
        if self.text.form.folds_case:
            return False
        terrain = self.landscape_by_symbol(self.judge.grams)
        state = terrain.position(len(self.start))._replace(key=self.pool.keys[0])
        gains = _best_changes(
            terrain, state, np.flatnonzero(self.counts < 0.02 * self.length), len(self.tables.letters)
        )
        return bool(np.maximum(gains - 3, 0).sum() > 10)

    def mapping(self, key: NDArray[np.uint8]) -> dict[str, str]:
        return self.shapes.describe(key)[1] | super().mapping(key)

    def remark(self, key: NDArray[np.uint8]) -> str:
        return self.shapes.describe(key)[0]
