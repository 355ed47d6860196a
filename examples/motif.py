"""Find a motif that is planted, with mutations, once in each of some DNA sequences.

The state is where the motif starts in each sequence, with the count of each base in each of its columns. The score is
the log of the posterior when every column has its own unknown mix of bases (Liu, Neuwald and Lawrence, 1995).
"""

import math
from typing import NamedTuple

import numpy as np

import mixwell

PRIOR = 0.25  # pseudo-counts for each base
ALL = -1


def counted(bases, starts, width):
    counts = np.zeros((width, 4), np.int64)
    for sequence, start in enumerate(starts):
        for column in range(width):
            counts[column, bases[sequence, start + column]] += 1
    return counts


class Motif(NamedTuple):
    bases: np.ndarray  # [sequence, position], from 0 to 3
    width: int

    def places(self):
        return self.bases.shape[1] - self.width + 1

    def start(self, rng):
        starts = rng.integers(self.places(), size=len(self.bases))
        return starts, counted(self.bases, starts, self.width)

    def score(self, state):
        total = 0.0
        for count in state[1].flat:
            total += math.lgamma(count + PRIOR)
        return total

    def propose(self, state, rng):
        starts, counts = state
        if rng.random() < 0.002:  # without this move, the sites lock together a base or two off the motif
            shift = rng.choice((-1, 1))
            shifted = (starts + shift) % self.places()
            change = self.score((shifted, counted(self.bases, shifted, self.width))) - self.score(state)
            return (ALL, shift), change, 0.0
        sequence, start = rng.integers(len(starts)), rng.integers(self.places())
        ratio = 1.0
        for column in range(self.width):
            old, new = self.bases[sequence, starts[sequence] + column], self.bases[sequence, start + column]
            if new != old:
                ratio *= (counts[column, new] + PRIOR) / (counts[column, old] - 1 + PRIOR)
        return (sequence, start - starts[sequence]), math.log(ratio), 0.0

    def apply(self, state, move):
        (starts, counts), (moved, shift) = state, move
        for sequence in range(len(starts)) if moved == ALL else range(moved, moved + 1):
            start = (starts[sequence] + shift) % self.places()
            for column in range(self.width):
                counts[column, self.bases[sequence, starts[sequence] + column]] -= 1
                counts[column, self.bases[sequence, start + column]] += 1
            starts[sequence] = start


def planted(motif, rng, sequences=20, length=300, mutations=2):
    """Random sequences, and where each has its mutated copy of `motif`."""
    bases = rng.integers(4, size=(sequences, length))
    starts = rng.integers(length - len(motif) + 1, size=sequences)
    for row, start in zip(bases, starts, strict=True):
        row[start : start + len(motif)] = ["ACGT".index(base) for base in motif]
        changed = start + rng.choice(len(motif), mutations, replace=False)
        row[changed] = (row[changed] + rng.integers(1, 4, mutations)) % 4
    return bases, starts


if __name__ == "__main__":
    secret = "TTGACAGCTAGCTCA"
    bases, true_starts = planted(secret, np.random.default_rng(0))
    result = mixwell.anneal(Motif(bases, len(secret)), steps=10_000_000, rng=0)
    starts, counts = result.best_state
    print("planted", secret)
    print("found  ", "".join("ACGT"[base] for base in counts.argmax(axis=1)))
    print(f"{(starts == true_starts).sum()} of {len(starts)} sites right")
