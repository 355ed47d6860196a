"""The n-gram score of a key, updated move by move.

A key gives each slot (a cipher symbol) a letter. The place of a deciphered n-gram in the table of costs is linear in
the key, so a move that adds `step` to one slot's letter and takes it from another's shifts each place by a known
multiple of `step`. Only the distinct n-grams that a move touches are looked at, weighted by their counts.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import kernel
from mixwell.language.grams import COST_UNIT, Grams


class Position(NamedTuple):
    """One chain's key, the slots that it may not change, each n-gram's place and cost, and each letter's count."""

    key: NDArray[np.uint8]
    held: NDArray[np.bool_]
    places: NDArray[np.int32]
    costs: NDArray[Any]
    tally: NDArray[np.int32]


class Landscape(NamedTuple):
    costs: NDArray[Any]
    base: int
    #: For each distinct n-gram: its count, its order, and its slots.
    grams: NDArray[np.int32]
    #: Move m touches the n-grams in ``touched[bounds[m]:bounds[m + 1]]``: rows of n-gram, multiple and count.
    bounds: NDArray[np.uint32]
    touched: NDArray[np.int32]

    def position(self, slots: int) -> Position:
        places = np.empty(len(self.grams), np.int32)
        costs = np.empty(len(self.grams), np.promote_types(self.costs.dtype, np.int32))
        return Position(
            np.empty(slots, np.uint8), np.empty(slots, np.bool_), places, costs, np.zeros(self.base, np.int32)
        )

    def settle(self, state: Any) -> float:
        """Work out the rest of a state from its key, and return its score."""
        total = 0
        for gram in range(len(self.grams)):
            # Adding one to each digit skips the tables of the lower orders.
            place = np.int64(0)
            for digit in range(self.grams[gram, 1]):
                place = place * self.base + state.key[self.grams[gram, 2 + digit]] + 1
            state.places[gram] = place - 1
            state.costs[gram] = self.costs[place - 1]
            total += self.grams[gram, 0] * state.costs[gram]
        return -COST_UNIT * total

    def change(self, state: Any, move: int, step: Any) -> float:
        saved = 0
        for row in range(self.bounds[np.uint64(move)], self.bounds[np.uint64(move + 1)]):
            gram = np.uint32(self.touched[row, 0])
            cost = self.costs[np.uint32(state.places[gram] + step * self.touched[row, 1])]
            saved += self.touched[row, 2] * (state.costs[gram] - cost)
        return COST_UNIT * saved

    def shift(self, state: Any, move: int, step: Any) -> None:
        for row in range(self.bounds[np.uint64(move)], self.bounds[np.uint64(move + 1)]):
            gram = np.uint32(self.touched[row, 0])
            state.places[gram] += step * self.touched[row, 1]
            state.costs[gram] = self.costs[np.uint32(state.places[gram])]


def landscape(sequence: NDArray[np.uint16], moves: NDArray[np.uint16], grams: Grams) -> Landscape:
    """`moves` are pairs of slots: the first gains and the second loses. A slot paired with itself only gains."""
    slots = int(max(sequence.max(), moves.max(initial=0))) + 1
    room = min(len(sequence), (slots + 1) ** grams.order)
    return Landscape(grams.costs, grams.base, *_index(sequence, moves, slots, grams.base, grams.order, room))


@kernel
def _index(
    sequence: NDArray[np.uint16], moves: NDArray[np.uint16], slots: int, base: int, order: int, room: int
) -> tuple[NDArray[np.int32], NDArray[np.uint32], NDArray[np.int32]]:
    grams = np.zeros((room, 2 + order), np.int32)
    multiples = np.zeros((slots, room), np.int32)
    reach = np.zeros(slots, np.int32)
    # Repeats are found by open addressing: rows of key and n-gram.
    seen = np.zeros((4 * room + 1, 2), np.int64)
    distinct = 0
    for end in range(len(sequence)):
        length, key = min(order, end + 1), 0
        for back in range(length):
            key = key * (slots + 1) + sequence[end - back] + 1
        row = key * 40503 % len(seen)
        while seen[row, 0] != 0 and seen[row, 0] != key:
            row = (row + 1) % len(seen)
        if seen[row, 0] == 0:
            seen[row, 0], seen[row, 1], grams[distinct, 1] = key, distinct, length
            digit = 1
            for back in range(length):
                slot = sequence[end - back]
                grams[distinct, 1 + length - back] = slot
                multiples[slot, distinct] += digit
                reach[slot] += 1
                digit *= base
            distinct += 1
        grams[seen[row, 1], 0] += 1

    most = 1
    for move in range(len(moves)):
        most += reach[moves[move, 0]] + reach[moves[move, 1]]
    bounds, touched = np.zeros(len(moves) + 1, np.uint32), np.empty((most, 3), np.int32)
    rows = np.uint64(0)
    for move in range(len(moves)):
        gains, loses = moves[move, 0], moves[move, 1]
        for gram in range(distinct):
            multiple = multiples[gains, gram] - (multiples[loses, gram] if loses != gains else 0)
            touched[rows, 0], touched[rows, 1], touched[rows, 2] = gram, multiple, grams[gram, 0]
            rows += np.uint64(multiple != 0)
        bounds[move + 1] = rows
    return grams[:distinct], bounds, touched
