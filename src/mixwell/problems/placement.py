"""Placing parts on slots to shorten the wiring: the quadratic assignment problem (Koopmans and Beckmann, 1957).

Part i goes on slot ``p[i]``, at the cost ``sum(flows[i, j] * distances[p[i], p[j]])``; the score is minus that. A move
takes a part to another slot, and whatever was there to the slot that it left.
"""

from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixwell.compiled import Stream, summing
from mixwell.engine.problem import BuiltIn
from mixwell.problems.matrices import aligned_zeros, square

MAX_SLOTS = 5_000
# Following each part's wires beats scanning whole rows when at most this share of the pairs is wired.
_SPARSE = 0.08

Slots = NDArray[np.int64]
Matrix = NDArray[np.float64]
_Indices = NDArray[np.uint32]  # unsigned, which spares Numba its test for negative ones
_Move = tuple[Any, Any, Any, Any]  # a part and its slot, then the other part and its slot
_State = tuple[Slots, _Indices, Matrix]  # each part's slot; each slot's part; the distance from each slot to each part


class _Board(NamedTuple):
    """What both ways of pricing a move share. An empty slot holds a blank part, numbered last, that has no wires."""

    free_parts: _Indices
    free_slots: _Indices
    own_flows: Matrix
    own_distances: Matrix

    def pick(self, state: _State, rng: Stream) -> _Move:
        slots, occupants, _ = state
        part = self.free_parts[np.uint32(rng.integers(len(self.free_parts)))]
        here = np.uint32(slots[part])
        there = self.free_slots[np.uint32(rng.integers(len(self.free_slots) - 1))]
        if there == here:
            there = self.free_slots[-1]
        return part, here, occupants[there], there

    def diagonal_saving(self, move: _Move) -> Any:
        part, here, other, there = move
        return (self.own_flows[part] - self.own_flows[other]) * (self.own_distances[here] - self.own_distances[there])

    def swap(self, state: _State, move: _Move) -> None:
        slots, occupants, _ = state
        part, here, other, there = move
        slots[part], occupants[there], occupants[here] = there, part, other
        if other < len(slots):
            slots[other] = here


@summing
def _saving_by_rows(flows: Matrix, reach: Matrix, move: _Move) -> float:
    part, here, other, there = move
    total = 0.0
    for column in range(flows.shape[1]):
        total += (flows[part, column] - flows[other, column]) * (reach[here, column] - reach[there, column])
    return total


class _DenseSwaps(NamedTuple):
    board: _Board
    flows: Matrix  # the layers side by side
    arrivals: Matrix  # [layer, to, from]

    def propose(self, state: _State, rng: Stream) -> tuple[_Move, float, float]:
        slots, _, reach = state
        move = part, here, other, _ = self.board.pick(state, rng)
        saving = _saving_by_rows(self.flows, reach, move) + self.board.diagonal_saving(move)
        # The rows price a wire between the two parts as if each had moved onto the other.
        if other < len(slots):
            if len(self.arrivals) == 1:
                saving -= 2 * self.flows[part, other] * reach[here, other]
            else:
                back = np.uint32(other + len(slots))
                saving -= (self.flows[part, other] + self.flows[part, back]) * (reach[here, other] + reach[here, back])
        return move, saving, 0.0

    def apply(self, state: _State, move: _Move) -> None:
        slots, _, reach = state
        self.board.swap(state, move)
        for part in (move[0], move[2]):
            for layer in range(len(self.arrivals) if part < len(slots) else 0):
                column, distances = np.uint64(layer * len(slots) + part), self.arrivals[layer, slots[part]]
                for slot in range(len(reach)):
                    reach[slot, column] = distances[slot]


class _SparseSwaps(NamedTuple):
    board: _Board
    distances: Matrix  # [layer, from, to]
    starts: _Indices  # where each part's wires begin in the next three
    layers: _Indices
    ends: _Indices
    flows: Matrix

    def propose(self, state: _State, rng: Stream) -> tuple[_Move, float, float]:
        slots = state[0]
        move = part, here, other, there = self.board.pick(state, rng)
        saving = self.board.diagonal_saving(move)
        for wire in range(self.starts[part], self.starts[part + 1]):
            distances, end = self.distances[self.layers[wire]], np.uint32(slots[self.ends[wire]])
            saving += self.flows[wire] * (distances[here, end] - distances[there, here if end == there else end])
        for wire in range(self.starts[other], self.starts[other + 1]):
            distances, end = self.distances[self.layers[wire]], np.uint32(slots[self.ends[wire]])
            if end != here:
                saving += self.flows[wire] * (distances[there, end] - distances[here, end])
        return move, saving, 0.0

    def apply(self, state: _State, move: _Move) -> None:
        self.board.swap(state, move)


class Placement(BuiltIn):
    """Put each part on its own slot, so that the sum of flow times distance is least.

    Either matrix may be asymmetric, and there may be more slots than parts. `pins` maps parts to the slots where they
    must stay. A state gives each part's slot, from 0.

    >>> from mixwell import anneal
    >>> wires, row = [[0, 5, 0], [5, 0, 1], [0, 1, 0]], [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    >>> anneal(Placement(wires, row, pins={0: 2}), rng=0).best_state.tolist()
    [2, 1, 0]
    """

    def __init__(self, flows: Any, distances: Any, pins: Mapping[int, int] | None = None) -> None:
        self.flows = square(flows, "flows", MAX_SLOTS)
        self.distances = square(distances, "distances", MAX_SLOTS)
        self.parts, self.slots = len(self.flows), len(self.distances)
        if self.parts > self.slots:
            raise ValueError(f"{self.parts} parts do not fit on {self.slots} slots; give the flows first")
        self.pins = dict(pins or {})
        for pin in self.pins.items():
            for number, kind, count in zip(pin, ("part", "slot"), (self.parts, self.slots), strict=True):
                if not (isinstance(number, Integral) and 0 <= int(number) < count):
                    raise ValueError(f"cannot pin {kind} {number!r}: the {kind}s are numbered 0 to {count - 1}")
        if len(set(self.pins.values())) < len(self.pins):
            raise ValueError("two parts are pinned to the same slot; each slot holds one")
        self._free_parts = np.delete(np.arange(self.parts), list(self.pins))
        self._free_slots = np.delete(np.arange(self.slots), list(self.pins.values()))
        self._is_sparse = np.count_nonzero(self.flows) <= _SPARSE * self.parts**2

    @property
    def sweep(self) -> int:
        return max(1, len(self._free_parts) * len(self._free_slots) // 2)

    def cost(self, state: ArrayLike) -> float:
        """The sum of flow times distance when part i is on slot ``state[i]``."""
        slots = np.asarray(state)
        if slots.shape != (self.parts,) or slots.dtype.kind not in "iu" or len(set(slots.tolist())) < self.parts:
            raise ValueError(f"a placement must give a different slot number for each of the {self.parts} parts")
        if slots.min() < 0 or slots.max() >= self.slots:
            raise ValueError(f"the slots are numbered 0 to {self.slots - 1}")
        return float((self.flows * self.distances[slots][:, slots]).sum())

    def score(self, state: ArrayLike) -> float:
        return 0.0 - self.cost(state)

    def start(self, rng: np.random.Generator) -> Slots:
        slots = np.empty(self.parts, np.int64)
        slots[list(self.pins)] = list(self.pins.values())
        slots[self._free_parts] = rng.permutation(self._free_slots)[: len(self._free_parts)]
        return slots

    def working_state(self, state: Slots) -> _State:
        occupants = np.full(self.slots, self.parts, np.uint32)
        occupants[state] = np.arange(self.parts)
        reach = np.empty((0, 0)) if self._is_sparse else _side_by_side(self._layers[1][:, :, state])
        return np.array(state, np.int64), occupants, reach

    def moves(self, reversible: bool) -> _DenseSwaps | _SparseSwaps:
        free_parts, free_slots = self._free_parts, self._free_slots
        if not len(free_parts) or len(free_slots) < 2:  # there is one placement, so part 0 "moves" to where it is
            free_parts, free_slots = np.array([0]), np.full(2, self.pins.get(0, next(iter(free_slots), 0)))
        diagonals = np.append(self.flows.diagonal(), 0.0), self.distances.diagonal().copy()
        board = _Board(free_parts.astype(np.uint32), free_slots.astype(np.uint32), *diagonals)
        flows, distances = self._layers
        if not self._is_sparse:
            rows = _side_by_side(np.pad(flows, ((0, 0), (0, 1), (0, 0))))
            return _DenseSwaps(board, rows, np.ascontiguousarray(distances.transpose(0, 2, 1)))
        parts, layers, ends = np.nonzero(flows.transpose(1, 0, 2))
        starts = np.searchsorted(parts, np.arange(self.parts + 2)).astype(np.uint32)
        wires = layers.astype(np.uint32), ends.astype(np.uint32), flows[layers, parts, ends]
        return _SparseSwaps(board, distances, starts, *wires)

    @cached_property
    def _layers(self) -> tuple[Any, Any]:
        """Stacks of flows and distances, without diagonals, in which a part's rows hold the whole cost of its wires."""
        flows, distances = self.flows, self.distances
        if np.array_equal(distances, distances.T):
            layers = np.array([flows + flows.T]), np.array([distances])
        elif np.array_equal(flows, flows.T):
            layers = np.array([flows]), np.array([distances + distances.T])
        else:
            layers = np.array([flows, flows.T]), np.array([distances, distances.T])
        for matrix in (*layers[0], *layers[1]):
            np.fill_diagonal(matrix, 0.0)
        return layers


def _side_by_side(layers: Matrix) -> Matrix:
    """The layers' rows joined, and padded with zeros to fill whole vector registers."""
    count, height, width = layers.shape
    rows = aligned_zeros((height, -(count * width // -8) * 8))
    rows[:, : count * width] = np.hstack(list(layers))
    return rows
