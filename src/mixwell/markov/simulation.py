"""Paths of a chain, by Walker's alias method (in the form of Vose, IEEE Trans. Software Eng. 17, 1991).

A state with d moves has d slots. A step picks one of them at random, and then its own move or its alias.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import Seed, Stream, borrowed, inlined, kernel, nth_stream, restart, root_seed
from mixwell.markov.matrices import Floats, Matrix, Rows, as_sparse, rows_of

_IN_CACHE = 20_000
_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


class _Slots(NamedTuple):
    starts: NDArray[np.uint32]
    #: For each slot, the chance of its own move times 2**62; and that move plus its alias times 2**32.
    #: One fetch from memory then serves a whole step.
    table: NDArray[np.uint64]
    width: int  #: if all states have this many slots, some of them empty, a step need not look up `starts`; or else 0


class Sampler:
    """Draws paths of one chain."""

    def __init__(self, matrix: Matrix) -> None:
        rows = rows_of(as_sparse(matrix))
        widest, size = int(np.diff(rows.starts).max()), matrix.shape[0]
        is_even = widest * size <= max(2 * len(rows.values), _IN_CACHE)
        starts = np.arange(size + 1, dtype=np.uint32) * np.uint32(widest) if is_even else rows.starts
        self._slots = _Slots(starts, np.empty((starts[-1], 2), np.uint64), widest * is_even)
        _fill(rows, self._slots, np.empty(widest), np.empty(widest, int))

    def paths(self, length: int, count: int, start: Floats, rng: Seed) -> NDArray[np.int64]:
        """`count` rows of `length` states. `start` weighs the first state."""
        root = root_seed(rng)
        paths = np.empty((count, length), np.int64)
        if length:
            possible = np.flatnonzero(start)
            bounds = np.cumsum(start[possible])
            draws = np.random.default_rng(root).random(count) * bounds[-1]
            paths[:, 0] = possible[np.searchsorted(bounds[:-1], draws, side="right")]
            _walk(self._slots, paths, nth_stream(root, 0), root)
        return paths


@kernel
def _fill(rows: Rows, slots: _Slots, shares: Floats, queue: NDArray[np.int64]) -> None:
    """Slots with too little queue up from the left, and take from those with too much, which queue from the right."""
    rows, table, shares, queue = borrowed((rows, slots.table, shares, queue))
    for state in range(len(rows.starts) - 1):
        first = np.int64(slots.starts[state])
        count = np.int64(slots.starts[state + 1]) - first
        poor, rich = 0, count
        for slot in range(count):
            link = rows.starts[state] + slot
            is_move = link < rows.starts[state + 1]
            shares[slot] = rows.values[link] * count if is_move else 0.0
            table[first + slot, 0], table[first + slot, 1] = 2**62, rows.columns[link] if is_move else 0
            if shares[slot] < 1:
                queue[poor] = slot
                poor += 1
            else:
                rich -= 1
                queue[rich] = slot
        served = 0
        while served < rich < count:
            taker, giver = queue[served], queue[rich]
            table[first + taker, 0] = np.uint64(max(shares[taker], 0) * 2.0**62)
            table[first + taker, 1] |= table[first + giver, 1] << _HALF
            shares[giver] -= 1 - shares[taker]
            served += 1
            rich += shares[giver] < 1


@kernel
def _walk(slots: _Slots, paths: NDArray[np.int64], stream: Stream, root: int) -> None:
    slots, paths, stream = borrowed((slots, paths, stream))
    width = np.uint64(slots.width)
    for index in range(len(paths)):
        restart(stream, root, index)
        path = paths[index]
        state = np.uint64(path[0])
        if width:
            for step in range(1, len(path)):
                path[step] = state = _move(slots, state * width, width, stream)
        else:
            for step in range(1, len(path)):
                first = np.uint64(slots.starts[state])
                path[step] = state = _move(slots, first, np.uint64(slots.starts[state + np.uint64(1)]) - first, stream)


@inlined
def _move(slots: _Slots, first: np.uint64, count: np.uint64, stream: Stream) -> np.uint64:
    # A 64-bit draw times the count, in two halves, keeping the part above 2**64.
    draw, chance = stream.bits(), stream.bits() >> np.uint64(2)
    slot = first + (((draw >> _HALF) * count + (((draw & _LOW_HALF) * count) >> _HALF)) >> _HALF)
    is_alias = chance >= slots.table[slot, 0]
    return np.uint64((slots.table[slot, 1] >> (_HALF * np.uint64(is_alias))) & _LOW_HALF)
