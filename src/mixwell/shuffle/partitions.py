"""Random transpositions as a chain on cycle types.

An order's *cycle type* is the partition of n into the lengths of its cycles. A transposition splits one cycle in two
or joins two. A partition with m(s) parts of size s is the type of a share 1 / z of all orders, ``z = prod(s**m * m!)``.

The partitions of a number are listed by largest part, and then as what remains is listed. So number 0 is the sorted
deck's, and those with no part above a given size come first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.shuffle.distances import Floats


class CycleTypes:
    """The partitions of every number up to `cards`, known by their numbers alone."""

    def __init__(self, cards: int) -> None:
        self.cards = cards
        # _fewer[m][s]: how many partitions of m have no part above s.
        self._fewer = [[1] * (cards + 1)]
        for m in range(1, cards + 1):
            by_largest = [self._fewer[m - s][s] if 1 <= s <= m else 0 for s in range(cards + 1)]
            self._fewer.append(np.cumsum(by_largest).tolist())
        # _grown[m][s]: for each partition of m, its number once a part s is added.
        self._grown: list[dict[int, NDArray[np.int32]]] = []
        for m in range(cards):
            self._grown.append({part: self._with_part(m, part) for part in range(1, cards - m + 1)})
        self._shares = self._all_shares()

    @property
    def shares(self) -> Floats:
        """Each cycle type's share of all orders."""
        return self._shares[self.cards]

    def _with_part(self, m: int, part: int) -> NDArray[np.int32]:
        before = self._fewer[m + part]
        as_largest = before[part - 1] + np.arange(self._fewer[m][part], dtype=np.int32)
        among_the_rest = [
            before[largest - 1] + self._grown[m - largest][part][: self._fewer[m - largest][largest]]
            for largest in range(part + 1, m + 1)
        ]
        return np.concatenate([as_largest, *among_the_rest])

    def _all_shares(self) -> list[Floats]:
        """Mark one of m cards. Its cycle is equally likely to have any length, and the rest is a random order."""
        shares = [np.ones(1)]
        for m in range(1, self.cards + 1):
            share = np.zeros(self._fewer[m][m])
            for length in range(1, m + 1):
                share[self._grown[m - length][length]] += shares[m - length] / m
            shares.append(share)
        return shares

    def flows(self) -> Any:
        """A sparse matrix: the chance that a fair deck has the row's type, and one step splits it to the column's.

        The chain is reversible, so the transpose holds the joins.
        """
        from scipy import sparse

        n = self.cards
        whole, split, flow = [], [], []
        for length in range(2, n + 1):
            rest = n - length
            for piece in range(1, length // 2 + 1):
                whole.append(self._grown[rest][length])
                split.append(self._grown[n - piece][piece][self._grown[rest][length - piece]])
                flow.append(self._shares[rest] * ((1 if 2 * piece == length else 2) / n**2))
        entries = (np.concatenate(flow), (np.concatenate(whole), np.concatenate(split)))
        return sparse.csr_array(entries, shape=(len(self.shares),) * 2)
