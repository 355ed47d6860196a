"""Paths of a chain, by Walker's alias method (in the form of Vose, IEEE Trans. Software Eng. 17, 1991).

A state with d moves has d slots. A step picks one of them at random, and then its own move or its alias.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import Seed, Stream, borrowed, kernel, nth_stream, restart, root_seed
from mixwell.markov.matrices import Floats, Matrix, Rows, as_sparse, rows_of


class _Slots(NamedTuple):
    starts: NDArray[np.uint32]
    thresholds: Floats  #: the chance of the slot's own move
    choices: NDArray[np.uint32]  #: the slot's own move, and its alias


class Sampler:
    """Draws paths of one chain."""

    def __init__(self, matrix: Matrix) -> None:
        rows = rows_of(as_sparse(matrix))
        self._slots = _Slots(rows.starts, np.empty(len(rows.values)), np.empty((len(rows.values), 2), np.uint32))
        _fill(rows, self._slots, np.empty(np.diff(rows.starts).max(), int))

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
def _fill(rows: Rows, slots: _Slots, queue: NDArray[np.int64]) -> None:
    """Slots with too little queue up from the left, and take from those with too much, which queue from the right."""
    rows, slots, queue = borrowed((rows, slots, queue))
    for state in range(len(rows.starts) - 1):
        first, last = np.int64(rows.starts[state]), np.int64(rows.starts[state + 1])
        poor, rich = 0, last - first
        for slot in range(first, last):
            slots.thresholds[slot] = rows.values[slot] * (last - first)
            slots.choices[slot, 0] = slots.choices[slot, 1] = rows.columns[slot]
            if slots.thresholds[slot] < 1:
                queue[poor] = slot
                poor += 1
            else:
                rich -= 1
                queue[rich] = slot
        taker = 0
        while taker < rich < last - first:
            giver = queue[rich]
            slots.choices[queue[taker], 1] = rows.columns[giver]
            slots.thresholds[giver] -= 1 - slots.thresholds[queue[taker]]
            taker += 1
            rich += slots.thresholds[giver] < 1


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
            low = ((draw & np.uint64(0xFFFFFFFF)) * count) >> np.uint64(32)
            slot = first + (((draw >> np.uint64(32)) * count + low) >> np.uint64(32))
            state = np.uint64(slots.choices[slot, np.uint64(stream.random() >= slots.thresholds[slot])])
            path[step] = state
