"""The product formula for a chain whose states form a line, in whatever order they are numbered."""

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import borrowed, kernel
from mixwell.markov.matrices import Floats, Matrix, Rows, rows_of

_BITS = 332
_UNIT = 2.0**_BITS


def line_law(matrix: Matrix) -> Floats | None:
    """The stationary law of a sparse irreducible birth-death chain; None for any other chain."""
    size = matrix.shape[0]
    neighbours, chances = np.empty((size, 2), np.int32), np.empty((size, 2))
    end = _find_neighbours(rows_of(matrix), neighbours, chances)
    weights = np.empty(size)
    if end < 0 or not _walk(end, neighbours, chances, weights, np.empty(size, np.int32)):
        return None
    weights /= weights.sum()
    return weights


@kernel
def _find_neighbours(matrix: Rows, neighbours: NDArray[np.int32], chances: Floats) -> int:
    """Returns a state with one neighbour, or -1 if this cannot be a line."""
    matrix, neighbours, chances = borrowed((matrix, neighbours, chances))
    end = -1
    for state in range(len(neighbours)):
        first = second = -1
        to_first = to_second = 1.0
        count = 0
        for link in range(matrix.starts[state], matrix.starts[state + 1]):
            other, chance = np.int64(matrix.columns[link]), matrix.values[link]
            is_move = other != state
            second, to_second = (first, to_first) if is_move else (second, to_second)
            first, to_first = (int(other), chance) if is_move else (first, to_first)
            count += is_move
        if count > 2 or count == 0 or min(to_first, to_second) < 1 / _UNIT:
            return -1
        if count == 1:
            end = state
        neighbours[state, 0], neighbours[state, 1] = first, second
        chances[state, 0], chances[state, 1] = to_first, to_second
    return end


@kernel
def _walk(end: int, neighbours: NDArray[np.int32], chances: Floats, weights: Floats, order: NDArray[np.int32]) -> bool:
    """Weigh the states along the line. Returns whether it takes in all of them, and goes both ways."""
    neighbours, chances, weights, order = borrowed((neighbours, chances, weights, order))
    previous, state = -1, end
    for place in range(len(order)):
        if state < 0 or (neighbours[state, 0] != previous) == (neighbours[state, 1] != previous):
            return False
        order[place] = state
        previous, state = state, neighbours[state, 0] + neighbours[state, 1] - previous
    if state >= 0:
        return False
    # The walk above waits on each fetch from memory. This one knows its way, and does not.
    weight, lost, onward = 1.0, 0.0, 1.0
    exponent, highest, previous = 0, 0, -1
    for state in order:
        back = int(neighbours[state, 1] == previous)
        growth = (onward - chances[state, back]) / chances[state, back]
        if abs(growth) < 1e-3:
            # A million like ratios near 1 would all round the same way, so what is lost is carried on.
            gain = weight * growth + lost
            weight, lost = weight + gain, gain - ((weight + gain) - weight)
        else:
            weight, lost = (weight + lost) * onward / chances[state, back], 0.0
        if not 1 / _UNIT < weight < _UNIT:
            exponent += 1 if weight > 1 else -1
            weight, lost = weight * (1 / _UNIT if weight > 1 else _UNIT), 0.0
            highest = max(highest, exponent)
        onward, previous = chances[state, 1 - back], state
        weights[state], neighbours[state, 0] = weight, exponent
    for state in range(len(weights)):
        # One unit of headroom keeps the largest weight above 1, so that nothing underflows early.
        below = highest - neighbours[state, 0]
        weights[state] *= _UNIT if below < 6 else 0.0
        for _ in range(below if below < 6 else 0):
            weights[state] /= _UNIT
    return True
