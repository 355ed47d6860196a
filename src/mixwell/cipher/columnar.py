"""Columnar transposition: the text is written in rows, and its columns are read out in the key's order."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.annealing import Schedule
from mixwell.cipher.ciphertext import Ciphertext
from mixwell.cipher.keys import ColumnarKey
from mixwell.cipher.knowledge import Contradiction, Knowledge
from mixwell.cipher.rescoring import PeriodicAttack
from mixwell.language.grams import COST_UNIT
from mixwell.language.tables import Tables

_WIDEST = 20
_BEGINS_WITH_MARK = 6.0


class Columnar(NamedTuple):
    """A key lists the columns in the order in which they were read. Only `length` letters are deciphered."""

    letters: NDArray[np.uint8]
    length: int
    #: Where each move sends each column, and how many of the moves suit each width.
    moves: NDArray[np.uint8]
    move_counts: NDArray[np.int64]
    #: By column, its place in the reading order, or -1.
    pins: NDArray[np.int64]
    #: The symbols from this one on are punctuation and the space.
    first_mark: int

    def move_count(self, key: NDArray[np.uint8]) -> int:
        return int(self.move_counts[key[-1]])

    def alter(self, key: NDArray[np.uint8], move: int) -> None:
        for turn in range(key[-1]):
            key[turn] = self.moves[move, key[turn]]

    def decipher(self, key: NDArray[np.uint8], plain: NDArray[np.uint8]) -> float:
        width = np.int64(key[-1])
        rows, longer = divmod(len(self.letters), width)
        start = np.int64(0)
        for turn in range(width):
            column = np.int64(key[turn])
            if self.pins[column] >= 0 and self.pins[column] != turn:
                return -np.inf
            source = start
            for place in range(column, len(plain), width):
                plain[np.uint64(place)] = self.letters[np.uint64(source)]
                source += 1
            start += rows + (column < longer)
        # Turning a full rectangle's columns round only moves a character from one end of the text to the other.
        return float(-math.lgamma(width + 1.0) - _BEGINS_WITH_MARK * (plain[0] >= self.first_mark))


@functools.cache
def _moves() -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Two columns swap, or two neighbouring blocks of columns do, which keeps runs that already read well."""
    moves, counts = [], [0]
    for end in range(1, _WIDEST + 1):
        columns = list(range(_WIDEST))
        for start, middle in itertools.combinations(range(end), 2):
            moves.append(columns[:start] + columns[middle:end] + columns[start:middle] + columns[end:])
        for start in range(end - 2):
            moves.append([{start: end - 1, end - 1: start}.get(column, column) for column in columns])
        counts.append(len(moves))
    return np.array(moves, np.uint8), np.array(counts, np.int64)


class ColumnarAttack(PeriodicAttack):
    kind = "columnar"
    longest = _WIDEST
    sample_size = 320
    most_rounds = 3
    cipher: Columnar

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        text = text.without_line_breaks()
        super().__init__(text, tables, knowledge, prior)
        self.periods = range(
            max(self.periods.start, int(self.pins.max()) + 1), max(self.periods.stop, int(self.pins.max()) + 2)
        )
        if len(set(self.pins[self.pins >= 0])) < len(knowledge.pins):
            raise Contradiction("two columns are pinned to the same place in the reading order")
        self.cipher = Columnar(self.codes[text.stream], self.sample.head, *_moves(), self.pins, len(tables.letters))

    def whole(self) -> Columnar:
        return self.cipher._replace(length=len(self.text.stream))

    def pinned(self, value: str) -> int:
        if not (value.isdecimal() and 1 <= int(value) <= _WIDEST):
            raise Contradiction(f"a columnar pin gives a column's turn to be read, from 1 to {_WIDEST}, not {value!r}")
        return int(value) - 1

    @property
    def is_plausible(self) -> bool:
        return self.scout(0) > 0

    def scout(self, root: int) -> float:
        """Transposition keeps the language's own letter frequencies."""
        costs = self.tables.grams(self.table, 3).costs[self.cipher.letters[: self.cipher.length]]
        return self.evidence_of(-COST_UNIT * int(costs.sum()))

    def starts(self, period: int, root: int) -> tuple[NDArray[np.uint8], Schedule]:
        rng = np.random.default_rng(root)
        keys = np.full((2 ** min(self.rounds, 2), _WIDEST + 1), period, np.uint8)
        pins = self.pins[:period]
        keys[:, pins[pins >= 0]] = np.flatnonzero(pins >= 0)
        for key in keys:
            key[np.setdiff1d(np.arange(period), pins)] = rng.permutation(np.flatnonzero(pins < 0))
        hot = 2 + 0.9 * self.cipher.length / period
        return keys, Schedule(int(self.cipher.move_counts[period]) * (6 if self.rounds == 0 else 16), hot, hot / 2)

    def public_key(self, key: NDArray[np.uint8]) -> ColumnarKey:
        turns = np.argsort(key[: key[-1]]) + 1
        return ColumnarKey(tuple(turns.tolist()), with_spaces=self.text.form.spaces == "enciphered")

    def written(self, key: NDArray[np.uint8]) -> NDArray[np.uint32]:
        """The ciphertext's own characters, so that case and digits move with them."""
        return self.public_key(key).restored(self.text.points)
