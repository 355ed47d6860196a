"""Lower bounds on the distances, estimated by simulation.

No statistic of the deck is further from its fair law than the deck itself is. So shuffled decks are set beside fair
ones, and the widest gap between the two distribution functions of any of several statistics is taken, less a margin
for sampling error (Kolmogorov-Smirnov, about 99% over all the statistics at one step).

Besides the audit's counts there is a slow cosine wave along the deck, which shuffles that move cards only a little
keep longest. Wilson, "Mixing times of lozenge tiling and card shuffling Markov chains" (2004).
"""

import math
from collections.abc import Iterator

import numpy as np

from mixwell.compiled import Seed, root_seed
from mixwell.shuffle.base import Shuffle
from mixwell.shuffle.distances import Distances, Kind, Pair, Walk
from mixwell.shuffle.features import features
from mixwell.shuffle.orders import Decks

_WAVE_LEVELS = 1000
_MAX_CARD_STEPS = 2e9


def simulated_bound(shuffle: Shuffle, size: int, rng: Seed) -> Distances:
    """Follow `size` decks until no statistic tells them from fair ones."""
    pairs = _pairs(shuffle, size, np.random.default_rng(root_seed(rng)))
    limit = int(np.clip(_MAX_CARD_STEPS / (size * shuffle.cards), 100, 2000))
    return Walk(pairs, f"a simulation of {size:,} decks", Kind.ESTIMATE, limit)


def _pairs(shuffle: Shuffle, size: int, rng: np.random.Generator) -> Iterator[Pair]:
    fair = _statistics(rng.permuted(np.tile(np.arange(shuffle.cards, dtype=np.int32), (4 * size, 1)), axis=1))
    fair_at_most = [np.cumsum(np.bincount(values)) / len(values) for values in fair]
    margin = math.sqrt(math.log(2 * len(fair) / 0.01) / 2 * (1 / size + 1 / (4 * size)))
    decks = np.tile(np.arange(shuffle.cards, dtype=np.int32), (size, 1))
    while True:
        widest = max(
            abs(np.cumsum(np.bincount(values, minlength=len(expected)))[: len(expected)] / size - expected).max()
            for values, expected in zip(_statistics(decks), fair_at_most, strict=True)
        )
        if widest <= margin:
            return
        # Separation is never less than total variation.
        yield float(widest - margin), float(widest - margin)
        shuffle.advance(decks, rng=rng)


def _statistics(decks: Decks) -> list[np.ndarray]:
    """Whole numbers from 0 up, for each deck."""
    cards = decks.shape[1]
    wave = np.cos(np.pi * (np.arange(cards) + 0.5) / cards).astype(np.float32)
    likeness = 1 + wave.take(decks) @ wave * (2 / cards)
    return [*features(decks), (likeness * _WAVE_LEVELS).astype(np.int32), decks[:, 0], decks[:, -1]]
