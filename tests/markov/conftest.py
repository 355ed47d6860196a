"""Chains with known answers, and exact rational arithmetic to check others by."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse


class Models:
    @staticmethod
    def with_diagonal(moves):
        moves = sparse.csr_array(moves)
        return (moves + sparse.diags_array(1 - moves.sum(axis=1))).tocsr()

    @classmethod
    def birth_death(cls, size, up, down):
        bands = [np.broadcast_to(down, size - 1), np.broadcast_to(up, size - 1)]
        return cls.with_diagonal(sparse.diags_array(bands, offsets=[-1, 1]))

    @classmethod
    def queues(cls, jobs, service=(0.30, 0.33, 0.36)):
        """A closed ring of three queues, and its product-form law."""
        states = [(a, b, jobs - a - b) for a in range(jobs + 1) for b in range(jobs + 1 - a)]
        index = {state: place for place, state in enumerate(states)}
        moves = sparse.dok_array((len(states), len(states)))
        for state in states:
            for queue in np.flatnonzero(state):
                after = list(state)
                after[queue] -= 1
                after[(queue + 1) % 3] += 1
                moves[index[state], index[tuple(after)]] = service[queue]
        logs = -np.array(states) @ np.log(service)
        weights = np.exp(logs - logs.max())
        return cls.with_diagonal(moves), weights / weights.sum()

    @staticmethod
    def circulation(size, seed=0, cycles=4):
        """Flows round random cycles, which balance at each state: so its law is proportional to the flow through it."""
        rng = np.random.default_rng(seed)
        flows = sparse.csr_array((size, size))
        for cycle in range(cycles):
            order = rng.permutation(size)[: size - cycle * size // 8]
            flows += sparse.csr_array((np.full(len(order), 1.0 + cycle), (order, np.roll(order, 1))), (size, size))
        return flows

    @staticmethod
    def shuffled(matrix, law):
        order = np.random.default_rng(1).permutation(len(law))
        return matrix[order][:, order], law[order]


class Exact:
    @staticmethod
    def solve(matrix, given):
        rows = [[*map(Fraction, row), Fraction(value)] for row, value in zip(matrix, given, strict=True)]
        for column in range(len(rows)):
            pivot = rows.pop(next(at for at in range(column, len(rows)) if rows[at][column]))
            pivot = [value / pivot[column] for value in pivot]
            rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
            rows.insert(column, pivot)
        return [row[-1] for row in rows]

    @staticmethod
    def reach(matrix):
        """The set of states that each state leads to."""
        sets = [{i} | {j for j, chance in enumerate(row) if chance} for i, row in enumerate(matrix)]
        for _ in matrix:
            sets = [set().union(*(sets[j] for j in found)) for found in sets]
        return sets

    @classmethod
    def totals(cls, matrix, inside, reward):
        system = [[(i == j) - matrix[i][j] for j in inside] for i in inside]
        return dict(zip(inside, cls.solve(system, map(reward, inside)), strict=True))

    @classmethod
    def stationary(cls, matrix, states):
        system = [[matrix[i][j] - (i == j) for i in states] for j in states[1:]] + [[1] * len(states)]
        law = dict(zip(states, cls.solve(system, [0] * (len(states) - 1) + [1]), strict=True))
        return [law.get(state, 0) for state in range(len(matrix))]

    @classmethod
    def hitting(cls, matrix, targets):
        """The chances and the times."""
        everywhere = range(len(matrix))
        reach = cls.reach([[0] * len(matrix) if i in targets else matrix[i] for i in everywhere])
        inside = [i for i in everywhere if i not in targets and reach[i] & targets]
        chances = cls.totals(matrix, inside, lambda i: sum(matrix[i][j] for j in targets)) | dict.fromkeys(targets, 1)
        times = cls.totals(matrix, [i for i in inside if chances[i] == 1], lambda _: 1) | dict.fromkeys(targets, 0)
        return [chances.get(i, 0) for i in everywhere], [times.get(i, np.inf) for i in everywhere]


@pytest.fixture(scope="session")
def models():
    return Models


@pytest.fixture(scope="session")
def exact():
    return Exact
