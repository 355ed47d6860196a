"""A finite Markov chain with named states."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


class MarkovChain:
    """A chain in which ``matrix[i, j]`` is the chance of going from state i to state j."""

    def __init__(self, matrix: Any, states: Iterable[Hashable] | None = None) -> None:
        self.matrix = sparse.csr_array(matrix, dtype=float) if sparse.issparse(matrix) else np.array(matrix, float)
        if not np.allclose(self.matrix.sum(axis=1), 1, rtol=0, atol=1e-12):
            raise ValueError("each row must sum to 1")
        self.states = tuple(range(self.matrix.shape[0]) if states is None else states)
        self._graph = sparse.csr_array(self.matrix > 0)

    def __len__(self) -> int:
        return len(self.states)

    def index(self, state: Hashable) -> int:
        """A state's place in `states`."""
        return self.states.index(state)

    @cached_property
    def is_irreducible(self) -> bool:
        return bool(csgraph.connected_components(self._graph, connection="strong")[0] == 1)

    @cached_property
    def period(self) -> int:
        depth = csgraph.shortest_path(self._graph, unweighted=True, indices=0).astype(int)
        sources, targets = self._graph.nonzero()
        return int(np.gcd.reduce(depth[sources] + 1 - depth[targets]))

    @property
    def is_regular(self) -> bool:
        return self.is_irreducible and self.period == 1

    @property
    def is_reversible(self) -> bool:
        flow = self.stationary()[:, None] * self.to_numpy()
        return bool(np.allclose(flow, flow.T, rtol=1e-9, atol=0))

    def to_numpy(self) -> Any:
        return self.matrix.toarray() if sparse.issparse(self.matrix) else self.matrix.copy()

    def stationary(self) -> Any:
        rates, law = self.to_numpy(), np.ones(len(self))
        for k in range(len(self) - 1, 0, -1):
            rates[:k, k] /= rates[k, :k].sum()
            rates[:k, :k] += np.outer(rates[:k, k], rates[k, :k])
        for k in range(1, len(self)):
            law[k] = law[:k] @ rates[:k, k]
        return law / law.sum()

    def is_stationary(self, law: Any) -> bool:
        return bool(np.allclose(np.asarray(law) @ self.matrix, law, rtol=1e-9, atol=0))

    def power(self, n: int) -> Any:
        return np.linalg.matrix_power(self.to_numpy(), n)

    def distribution(self, n: int, start: Any) -> Any:
        law = np.zeros(len(self))
        if isinstance(start, np.ndarray | list):
            law[:] = start
        else:
            for state, chance in (start if isinstance(start, Mapping) else {start: 1}).items():
                law[self.index(state)] = chance
        for _ in range(n):
            law = law @ self.matrix
        return law

    def spectral_gap(self) -> float:
        return float(1 - np.sort(abs(np.linalg.eigvals(self.to_numpy())))[-2])

    def mixing_time(self, epsilon: float = 0.25, start: Any = None) -> int:
        if not self.is_regular:
            raise ValueError("the chain never mixes")
        laws = np.eye(len(self)) if start is None else self.distribution(0, start)[None]
        limit, steps = self.stationary(), 0
        while abs(laws - limit).sum(axis=1).max() / 2 > epsilon:
            laws, steps = laws @ self.matrix, steps + 1
        return steps
