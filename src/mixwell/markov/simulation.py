"""Paths of a chain, by Walker's alias method (in the form of Vose, IEEE Trans. Software Eng. 17, 1991).

A state with d moves has d slots. A step picks one of them at random, and then its own move or its alias.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import Seed, Stream, borrowed, kernel, nth_stream, restart, root_seed
from mixwell.markov.matrices import Floats, Matrix, Rows, as_sparse, rows_of

_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


class _Slots(NamedTuple):
    starts: NDArray[np.uint32]
    #: For each slot, the chance of its own move times 2**62; and that move plus its alias times 2**32.
    #: One fetch from memory then serves a whole step.
    table: NDArray[np.uint64]


class Sampler:
    """Draws paths of one chain."""

    def __init__(self, matrix: Matrix) -> None:
        rows = rows_of(as_sparse(matrix))
        self._slots = _Slots(rows.starts, np.empty((len(rows.values), 2), np.uint64))
        widest = np.diff(rows.starts).max()
        _fill(rows, self._slots.table, np.empty(widest), np.empty(widest, int))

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
def _fill(rows: Rows, table: NDArray[np.uint64], shares: Floats, queue: NDArray[np.int64]) -> None:
    """Slots with too little queue up from the left, and take from those with too much, which queue from the right."""
    rows, table, shares, queue = borrowed((rows, table, shares, queue))
    for state in range(len(rows.starts) - 1):
        first = np.int64(rows.starts[state])
        count = np.int64(rows.starts[state + 1]) - first
        poor, rich = 0, count
        for slot in range(count):
            shares[slot] = rows.values[first + slot] * count
            table[first + slot, 0], table[first + slot, 1] = 2**62, rows.columns[first + slot]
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
            table[first + taker, 1] |= np.uint64(rows.columns[first + giver]) << _HALF
            shares[giver] -= 1 - shares[taker]
            served += 1
            rich += shares[giver] < 1


@kernel
def _walk(slots: _Slots, paths: NDArray[np.int64], stream: Stream, root: int) -> None:
    slots, paths, stream = borrowed((slots, paths, stream))
    for index in range(len(paths)):
        restart(stream, root, index)
        path = paths[index]
        state = np.uint64(path[0])
        for step in range(1, len(path)):
            first = np.uint64(slots.starts[state])
            count = np.uint64(slots.starts[state + np.uint64(1)]) - first
            # A 64-bit draw times the count, in two halves, keeping the part above 2**64.
            draw = stream.bits()
            low = ((draw & _LOW_HALF) * count) >> _HALF
            slot = first + (((draw >> _HALF) * count + low) >> _HALF)
            is_alias = (stream.bits() >> np.uint64(2)) >= slots.table[slot, 0]
            state = (slots.table[slot, 1] >> (_HALF * np.uint64(is_alias))) & _LOW_HALF
            path[step] = state
