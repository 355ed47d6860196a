"""Every order of a small deck, and a shuffle as a matrix over them.

A *move* is an order too: it turns ``deck`` into ``deck[move]``. Orders are numbered as a dictionary would list them,
so the sorted deck is number 0.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import permutations
from math import factorial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.shuffle.distances import Distances, Floats, Pair, Walk, walk_distances

if TYPE_CHECKING:
    from mixwell.markov import MarkovChain

Decks: TypeAlias = NDArray[np.signedinteger[Any]]

MAX_CARDS = 8
MAX_TRANSITIONS = 26_000_000
_MAX_DENSE_STATES = 720


class Moves(NamedTuple):
    """Distinct moves, and the chance of each."""

    orders: Decks
    chances: Floats


def gather(moves: Iterable[tuple[Sequence[int], float]]) -> Moves:
    """Moves with their chances, equal moves added up."""
    chance_of: dict[tuple[int, ...], float] = {}
    for move, chance in moves:
        if chance:
            chance_of[tuple(move)] = chance_of.get(tuple(move), 0) + chance
    return Moves(np.array(list(chance_of)), np.array(list(chance_of.values())))


def swap(cards: int, first: int, second: int) -> list[int]:
    """The move that exchanges two positions."""
    move = list(range(cards))
    move[first], move[second] = second, first
    return move


@cache
def all_orders(cards: int) -> Decks:
    """One order a row."""
    orders = np.array(list(permutations(range(cards))), np.int32)
    orders.flags.writeable = False
    return orders


def transitions(stages: Sequence[Moves]) -> int:
    """How many entries the stages' matrices hold."""
    return sum(factorial(moves.orders.shape[1]) * len(moves.chances) for moves in stages)


class Enumeration:
    """A shuffle that makes one random move from each of its `stages` in turn, over all orders of the deck."""

    def __init__(self, stages: Sequence[Moves]) -> None:
        self._stages = stages
        self.orders = all_orders(stages[0].orders.shape[1])

    @cached_property
    def _matrices(self) -> list[Any]:
        from scipy import sparse

        count, cards = self.orders.shape
        # Read an order, less its last card, as digits. Then one exact product gives every successor's code.
        place_values = np.append(cards ** np.arange(cards - 1), 0).astype(np.float32)
        digits = self.orders.astype(np.float32)
        number = np.zeros(cards ** (cards - 1), np.int32)
        number[(digits @ place_values).astype(np.int32)] = np.arange(count)
        matrices = []
        for moves, chances in self._stages:
            successors = number[(digits @ place_values[np.argsort(moves)].T).astype(np.int32)]
            starts = np.arange(count + 1, dtype=np.int32) * len(moves)
            matrices.append(sparse.csr_array((np.tile(chances, count), successors.ravel(), starts), (count, count)))
        return matrices

    def step(self, law: Floats) -> Floats:
        """A law over the orders, one shuffle later."""
        for matrix in self._matrices:
            law = law @ matrix
        return law

    def laws(self) -> Iterator[Floats]:
        """The law after 0, 1, ... shuffles of the sorted deck."""
        law = np.eye(1, len(self.orders))[0]
        while True:
            yield law
            law = self.step(law)

    def distances(self) -> Distances:
        """Exact distances. A shuffle may never mix, so the steps followed are limited to some seconds' worth."""
        count = len(self.orders)
        pairs: Iterator[Pair] = walk_distances(next(self.laws()) * count - 1, np.full(count, 1 / count), self.step)
        limit = int(np.clip(2e9 / (transitions(self._stages) + 5 * count), 1000, 20_000))
        return Walk(pairs, f"enumeration of all {count:,} orders", limit=limit)

    def chain(self) -> "MarkovChain":
        """The chain whose states are the orders, as tuples."""
        from mixwell.markov import MarkovChain

        matrix = self._matrices[0].copy()
        for stage in self._matrices[1:]:
            matrix = matrix @ stage
        matrix.sort_indices()
        states = list(map(tuple, self.orders.tolist()))
        return MarkovChain(matrix.toarray() if len(states) <= _MAX_DENSE_STATES else matrix, states)
