"""Ising models, and the maximum cut of a graph.

Spins are +1 or -1, and the score is ``s @ couplings @ s / 2 + fields @ s``: minus the energy, so that a positive
coupling favours equal spins, and the law at temperature T is Boltzmann's. A move flips one spin. What each flip
would gain is kept up to date, so a refused move costs one look-up (Isakov, Zintchenko, Rønnow and Troyer, 2015).
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from mixwell.compiled import Stream, inlined
from mixwell.engine.problem import BuiltIn
from mixwell.problems.matrices import aligned_zeros, is_sparse, numbers, require_square

MAX_SPINS = 50_000_000

Spins = NDArray[np.int8]
_State = tuple[Spins, NDArray[Any], NDArray[np.uint64]]  # spins; what turning each down would gain; whose turn it is

# Links are followed four at a time. Lists are padded with links of no strength to a few spare places.
_BLOCK, _SPARE = 4, 16


@inlined
def _propose_flip(state: _State, rng: Stream, in_turn: bool) -> tuple[np.uint64, float, float]:
    # Unsigned indices spare Numba its test for negative ones, and adding -0.0 compiles to nothing.
    spins, gains, turn = state
    if in_turn:
        site = turn[0]
        if site == np.uint64(len(spins)):
            site = turn[0] = np.uint64(0)
        turn[0] += np.uint64(1)
    else:
        site = np.uint64(rng.integers(len(spins)))
    return site, float(spins[site] * gains[site]), -0.0


@inlined
def _pull(gains: NDArray[Any], neighbours: NDArray[np.uint32], pulls: NDArray[Any], block: np.uint64, was: int) -> None:
    for place in range(_BLOCK):
        link = block + np.uint64(place)
        gains[neighbours[link]] += was * pulls[link]


class _SparseFlips(NamedTuple):
    starts: NDArray[np.uint64]
    neighbours: NDArray[np.uint32]
    pulls: NDArray[Any]  # the change in a neighbour's gain when the spin turns down
    in_turn: bool

    def propose(self, state: _State, rng: Stream) -> tuple[np.uint64, float, float]:
        return _propose_flip(state, rng, self.in_turn)

    def apply(self, state: _State, site: np.uint64) -> None:
        spins, gains, _ = state
        was = spins[site]
        spins[site] = -was
        block, end = self.starts[site], self.starts[site + np.uint64(1)]
        while True:
            _pull(gains, self.neighbours, self.pulls, block, was)
            block += np.uint64(_BLOCK)
            if block == end:
                break


class _LatticeFlips(NamedTuple):
    """Every spin's links fill one block, as on a square lattice."""

    neighbours: NDArray[np.uint32]
    pulls: NDArray[Any]
    in_turn: bool

    def propose(self, state: _State, rng: Stream) -> tuple[np.uint64, float, float]:
        return _propose_flip(state, rng, self.in_turn)

    def apply(self, state: _State, site: np.uint64) -> None:
        spins, gains, _ = state
        spins[site] = -spins[site]
        _pull(gains, self.neighbours, self.pulls, site * np.uint64(_BLOCK), -spins[site])


class _DenseFlips(NamedTuple):
    pulls: NDArray[Any]
    in_turn: bool

    def propose(self, state: _State, rng: Stream) -> tuple[np.uint64, float, float]:
        return _propose_flip(state, rng, self.in_turn)

    def apply(self, state: _State, site: np.uint64) -> None:
        spins, gains, _ = state
        was = spins[site]
        spins[site] = -was
        for other in range(len(spins)):
            gains[other] += was * self.pulls[site, other]


_Flips = _SparseFlips | _LatticeFlips | _DenseFlips


class Ising(BuiltIn):
    """Spins of +1 and -1, scored ``s @ couplings @ s / 2 + fields @ s``. `couplings` may be dense or sparse.

    >>> from mixwell import anneal
    >>> anneal(Ising([[0, -1], [-1, 0]], fields=[0.5, 0]), rng=0).best_state.tolist()
    [1, -1]
    """

    def __init__(self, couplings: Any, fields: ArrayLike | None = None) -> None:
        given = _sparse_square(couplings, "couplings")
        self.size: int = given.shape[0]
        self.fields = numbers(np.zeros(self.size) if fields is None else fields, "fields")
        if self.fields.shape not in ((), (self.size,)):
            raise ValueError(f"fields must be one number, or one for each of the {self.size} spins")
        self.fields = self.fields + np.zeros(self.size)
        diagonal = given.diagonal()
        if diagonal.any():
            given = given - sparse.diags_array(diagonal)
        #: Symmetric, with an empty diagonal: a spin's coupling to itself only adds to `constant`.
        self.couplings = (given + given.T) / 2
        self.constant = float(diagonal.sum() / 2)

    @property
    def sweep(self) -> int:
        return self.size

    def start(self, rng: np.random.Generator) -> Spins:
        return rng.integers(2, size=self.size, dtype=np.int8) * np.int8(2) - np.int8(1)

    def _spins(self, state: ArrayLike) -> NDArray[np.float64]:
        spins = np.asarray(state, np.float64)
        if spins.shape != (self.size,) or (np.abs(spins) != 1).any():
            raise ValueError(f"a state must be {self.size} spins, each +1 or -1")
        return spins

    def score(self, state: ArrayLike) -> float:
        spins = self._spins(state)
        return float(((self.couplings @ spins / 2 + self.fields) * spins).sum() + self.constant)

    def working_state(self, state: Spins) -> _State:
        gains = aligned_zeros((self.size + _SPARE,), self._tables[0])
        gains[: self.size] = -2 * (self.couplings @ state + self.fields)
        return np.array(state, np.int8), gains, np.zeros(1, np.uint64)

    def moves(self, reversible: bool) -> _Flips:
        # Taking the spins in turn anneals better, but such a chain may miss some states altogether.
        return self._tables[1]._replace(in_turn=not reversible)

    @cached_property
    def _tables(self) -> tuple[type, _Flips]:
        """The type of the gains, and the moves. Whole numbers and whole rows are quicker, where they will do."""
        links = self.couplings
        doubled, degrees = 2 * links.data, np.diff(links.indptr)
        is_whole = not (doubled % 1).any() and not (2 * self.fields % 1).any()
        greatest = 2 * (abs(links).sum(axis=1) + np.abs(self.fields)).max() if is_whole else np.inf
        if greatest < 2**15 and np.abs(doubled).max(initial=0) < 2**6 and degrees.mean() > self.size / 20:
            return np.int16, _DenseFlips((4 * links).astype(np.int8).toarray(), False)
        if degrees.mean() > self.size / 3:
            return np.float64, _DenseFlips((4 * links).toarray(), False)
        kind = np.int32 if greatest < 2**30 else np.float64
        # When most lists have one length, the processor foresees the end of the loop over them.
        shortest = max(1, int(np.quantile(degrees, 0.75)))
        starts = np.append(0, np.cumsum(-(np.maximum(degrees, shortest) // -_BLOCK) * _BLOCK))
        neighbours, pulls = self.size + np.arange(starts[-1], dtype=np.uint32) % _SPARE, np.zeros(starts[-1], kind)
        places = np.arange(links.nnz) + np.repeat(starts[:-1] - links.indptr[:-1], degrees)
        neighbours[places], pulls[places] = links.indices, 2 * doubled
        if degrees.max() <= _BLOCK:
            return kind, _LatticeFlips(neighbours, pulls, False)
        return kind, _SparseFlips(starts.astype(np.uint64), neighbours, pulls, False)


class MaxCut(Ising):
    """Split a graph's nodes into sides +1 and -1. The score is the weight of the edges between the sides.

    `weights` is the graph's symmetric adjacency matrix, or either triangle of it.

    >>> from mixwell import anneal
    >>> anneal(MaxCut([[0, 1, 1], [1, 0, 1], [1, 1, 0]]), rng=0).best_score
    2.0
    """

    def __init__(self, weights: Any) -> None:
        given = _sparse_square(weights, "weights")
        upper, lower = sparse.triu(given, 1, "csr"), sparse.triu(given.T, 1, "csr")
        if upper.count_nonzero() and lower.count_nonzero() and abs(upper - lower).max() > 1e-12 * abs(upper).max():
            raise ValueError("weights must be symmetric or triangular; for a directed graph, pass weights + weights.T")
        #: Each edge once, above the diagonal.
        self.edges = upper if upper.count_nonzero() else lower
        super().__init__(-self.edges)
        self.constant = float(self.edges.sum() / 2)

    def cut(self, sides: ArrayLike) -> float:
        """The weight of the edges between the sides, summed directly, which rounds less than `score`."""
        spins, edges = self._spins(sides), self.edges.tocoo()
        return float(edges.data[spins[edges.row] != spins[edges.col]].sum())


def _sparse_square(matrix: Any, name: str) -> Any:
    if not is_sparse(matrix):
        matrix = numbers(matrix, name)
    require_square(matrix.shape, name, MAX_SPINS)
    rows = sparse.csr_array(matrix)
    return sparse.csr_array((numbers(rows.data, name), rows.indices, rows.indptr), shape=rows.shape)
