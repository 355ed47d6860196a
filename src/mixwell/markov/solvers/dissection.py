"""An order of elimination that keeps a sparse chain sparse: nested dissection (George and Liu, 1978).

A level of a breadth-first search cuts the states in two. Each side is ordered in the same way, and the cut comes last.
Where all levels are wide, as in a tree, the search tree's centre may cut better. A cut, or a piece too small to cut, is
the *pivots* of one front. The later states that they touch, directly or through earlier fronts, are its *boundary*.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixwell.compiled import borrowed, jitable, kernel
from mixwell.markov.matrices import MAX_ENTRIES, Matrix, Rows, rows_of

States = NDArray[np.uint32]
Counts = NDArray[np.int64]
Marks = NDArray[np.int32]

_LEAF = 16
_PLACED = -1


class Plan(NamedTuple):
    """Front f has the pivots ``order[cuts[f]:cuts[f + 1]]``, and follows the fronts that it absorbs."""

    order: States
    cuts: Counts
    children: Counts  #: how many of the waiting fronts each one absorbs
    boundaries: States
    boundary_starts: Counts
    factor_entries: int
    waiting_entries: int  #: the most that the waiting fronts ever hold together
    widest: int
    work: float  #: in multiplications; infinite if the plan was given up as too large

    def memory(self) -> int:
        """In numbers."""
        return self.factor_entries + self.waiting_entries + self.widest**2


def plan(moves: Matrix) -> Plan:
    """How to eliminate the states of a sparse matrix without a diagonal."""
    size = moves.shape[0]
    pattern = sparse.csr_array((np.ones(moves.nnz, bool), moves.indices, moves.indptr), shape=moves.shape)
    pattern = pattern + pattern.T
    graph = rows_of(pattern)._replace(values=np.empty(0))
    # A state that touches very many others would leave the search no narrow level.
    is_hub = np.diff(pattern.indptr) > max(32, 10 * pattern.nnz / size, size**0.5)
    order = np.argsort(is_hub, kind="stable").astype(np.uint32)
    ordinary = size - int(is_hub.sum())
    reach = np.full(size, -1)
    reach[ordinary : ordinary + 1] = 0
    marks = np.where(is_hub, _PLACED, 0).astype(np.int32)
    _dissect(graph, order, ordinary, reach, marks, np.empty_like(order), np.empty(size + 2, int))
    cuts = np.append(np.flatnonzero(reach >= 0), size)
    position = np.empty_like(order)
    position[order] = np.arange(size)
    children, starts = np.zeros(len(cuts) - 1, int), np.zeros(len(cuts), int)
    room = 8 * size + 64
    while True:
        boundaries = np.empty(room, np.uint32)
        waiting = _outline(graph, order, position, cuts, reach, children, boundaries, starts, np.full(size, -1))
        if waiting >= 0 or room > MAX_ENTRIES // 8:
            break
        room *= 4
    pivots, outer = np.diff(cuts), np.diff(starts)
    work = float((pivots * (outer * (outer + 1.0 * pivots) + pivots**2 / 3)).sum()) if waiting >= 0 else np.inf
    entries = int((pivots * outer + pivots * (pivots + 1) // 2).sum())
    return Plan(order, cuts, children, boundaries, starts, entries, waiting, int((pivots + outer).max()), work)


@kernel
def _dissect(
    graph: Rows, order: States, count: int, reach: Counts, marks: Marks, queue: States, levels: Counts
) -> None:
    """Reorder ``order[:count]``. Where a front begins, `reach` gets the beginning of the piece that it completes."""
    graph, order, marks, queue, levels = borrowed((graph, order, marks, queue, levels))
    tree = np.empty((3, len(order)), np.int32)
    pieces = np.empty((count // _LEAF + 2, 2), np.int64)
    pieces[0, 0], pieces[0, 1] = 0, count
    waiting, mark = int(count > 0), 0
    while waiting:
        waiting -= 1
        low, high = pieces[waiting, 0], pieces[waiting, 1]
        # One search finds a component and a far corner of it; a second, from there, finds long thin levels.
        mark += 2
        filled = leaf = low
        for seed in range(low, high):
            if marks[order[seed]] >= mark - 1 or marks[order[seed]] == _PLACED:
                continue
            begin = filled
            filled = levels[_search(graph, order[seed], begin, mark - 1, marks, queue, levels)]
            if filled - begin <= _LEAF:
                if filled - leaf > _LEAF:
                    leaf = begin
                reach[leaf] = leaf
                continue
            leaf = filled
            depth = _search(graph, queue[filled - 1], begin, mark, marks, queue, levels)
            level = _narrow_level(depth, levels)
            width = levels[level + 1] - levels[level]
            middle = cut = filled
            if width * width > 4 * (filled - begin):
                middle = cut = filled - _cut_at_centre(graph, queue[begin:filled], width, mark, marks, tree)
            if cut == filled:
                middle, cut = levels[level], filled - width
                for offset in range(min(width, cut - middle)):
                    queue[middle + offset], queue[filled - 1 - offset] = (
                        queue[filled - 1 - offset],
                        queue[middle + offset],
                    )
            for state in queue[cut:filled]:
                marks[state] = _PLACED
            reach[cut] = begin
            for side_low, side_high in ((begin, middle), (middle, cut)):
                if side_high - side_low > _LEAF:
                    pieces[waiting, 0], pieces[waiting, 1] = side_low, side_high
                    waiting += 1
                elif side_high > side_low:
                    reach[side_low] = side_low
        for place in range(low, high):
            order[place] = queue[place]


@jitable
def _search(graph: Rows, seed: int, begin: int, mark: int, marks: Marks, queue: States, levels: Counts) -> int:
    """Queue the seed's component from `begin` on; level d is at ``levels[d]:levels[d + 1]``. Returns the depth."""
    queue[begin], marks[seed] = seed, mark
    head, tail, depth = begin, begin + 1, 0
    while head < tail:
        levels[depth] = head
        depth += 1
        end = tail
        for state in queue[head:end]:
            for link in range(graph.starts[state], graph.starts[state + 1]):
                other = graph.columns[link]
                if np.uint32(marks[other]) < np.uint32(mark):  # as unsigned, `_PLACED` is above every mark
                    marks[other] = mark
                    queue[tail] = other
                    tail += 1
        head = end
    levels[depth] = tail
    return depth


@jitable
def _narrow_level(depth: int, levels: Counts) -> int:
    """The level that is narrowest for the sizes of its two sides."""
    begin, end = levels[0], levels[depth]
    best, lowest = depth - 1, np.inf
    for level in range(1, depth - 1):
        cost = (levels[level + 1] - levels[level]) / ((levels[level] - begin) * (end - levels[level + 1]))
        if cost < lowest:
            best, lowest = level, cost
    if depth < 3 or 50 * (levels[best + 1] - begin) < end - begin:
        # Shaving off a sliver each time would take quadratic time.
        best = 1
        while 2 * (levels[best + 1] - begin) < end - begin:
            best += 1
    return best


@jitable
def _cut_at_centre(graph: Rows, piece: States, rival: int, mark: int, marks: Marks, tree: Marks) -> int:
    """Cut out the search tree's centre, and an end of each link between the branches that this leaves.

    If that is fewer states than `rival`, they go to the end of `piece`, and their number is returned; otherwise 0.
    """
    parents, sizes, branches = tree[0], tree[1], tree[2]
    for state in piece:
        parents[state], sizes[state] = -1, 1
    centre = parents[piece[0]] = piece[0]
    for state in piece:
        for other in graph.columns[graph.starts[state] : graph.starts[state + 1]]:
            if marks[other] == mark and parents[other] < 0:
                parents[other] = state
    for state in piece[:0:-1]:
        if 2 * sizes[state] > len(piece):
            centre = state
            break
        sizes[parents[state]] += sizes[state]
    branches[piece[0]] = piece[0]
    for state in piece[1:]:
        branches[state] = state if parents[state] == centre else branches[parents[state]]
    branches[centre], count = _PLACED, 1
    for state in piece:
        for other in graph.columns[graph.starts[state] : graph.starts[state + 1]]:
            if marks[other] == mark and _PLACED != branches[state] != branches[other] != _PLACED:
                branches[state] = _PLACED
                count += 1
        if count >= rival:
            return 0
    kept = 0
    for place in range(len(piece)):
        if branches[piece[place]] != _PLACED:
            piece[kept], piece[place] = piece[place], piece[kept]
            kept += 1
    return count


@kernel
def _outline(
    graph: Rows,
    order: States,
    position: States,
    cuts: Counts,
    reach: Counts,
    children: Counts,
    boundaries: States,
    starts: Counts,
    seen: Counts,
) -> int:
    """Find each front's children and boundary. Returns `Plan.waiting_entries`, or -1 if `boundaries` is too short."""
    stack = np.empty(len(cuts), np.int64)
    waiting = filled = held = most = 0
    for front in range(len(cuts) - 1):
        end = cuts[front + 1]
        if filled + len(order) - end > len(boundaries):
            return -1
        children[front] = 0
        while waiting and cuts[stack[waiting - 1]] >= reach[cuts[front]]:
            waiting -= 1
            child = stack[waiting]
            children[front] += 1
            held -= (starts[child + 1] - starts[child] + 1) ** 2
            for state in boundaries[starts[child] : starts[child + 1]]:
                if position[state] >= end and seen[state] != front:
                    seen[state], boundaries[filled] = front, state
                    filled += 1
        for pivot in order[cuts[front] : end]:
            for state in graph.columns[graph.starts[pivot] : graph.starts[pivot + 1]]:
                if position[state] >= end and seen[state] != front:
                    seen[state], boundaries[filled] = front, state
                    filled += 1
        starts[front + 1], stack[waiting] = filled, front
        waiting += 1
        held += (filled - starts[front] + 1) ** 2
        most = max(most, held)
    return most
