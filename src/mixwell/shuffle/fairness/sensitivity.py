"""What an audit of so many decks can detect nine times in ten.

Each figure counts on one test alone, so the whole audit does somewhat better. Riffles and the naive swap use normal
approximations.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy import special

from mixwell.shuffle.fairness import tails
from mixwell.shuffle.features import fair_laws
from mixwell.shuffle.naive_swap import NaiveSwap
from mixwell.shuffle.riffle import Riffle

_POWER = 0.9
_MARGIN = float(special.ndtri(_POWER))


@dataclass(frozen=True)
class Sensitivity:
    """The limits of an audit. None, or 0, means that no fault of that kind is detected nine times in ten."""

    #: Up to this many riffles are caught.
    riffles: int
    #: One card landing in one position this many times as often as it should is caught.
    position_ratio: float | None
    #: A generator with up to this many seeds is caught.
    seeds: int
    #: Whether the swap-with-any-position bug is caught.
    naive_swap: bool

    @property
    def could_detect(self) -> list[str]:
        """In plain words."""
        faults = {
            "one riffle only" if self.riffles == 1 else f"{self.riffles} riffles or fewer": self.riffles,
            f"a card that lands in one position {self.position_ratio or 0:.3g} times as often as it should": (
                self.position_ratio
            ),
            "the swap-with-any-position bug": self.naive_swap,
            f"a generator with up to {self.seeds:,} seeds": self.seeds,
        }
        return [fault for fault, detected in faults.items() if detected]

    @property
    def could_miss(self) -> list[str]:
        """In plain words."""
        return [
            f"{self.riffles + 1} riffles or more" if self.riffles else "too few riffles",
            "a smaller bias in one card's position" if self.position_ratio else "any bias in one card's position",
            *([] if self.naive_swap else ["the swap-with-any-position bug"]),
            "a generator with more seeds" if self.seeds else "a generator with few seeds",
            "a generator that can be predicted, or a pattern that none of these tests looks for",
        ]


def sensitivity(cards: int, decks: int, p_value: float) -> Sensitivity:
    """For an audit in which a single test must reach `p_value`."""
    one_repeat_tells = decks > 1 and tails.repeats_p_value(cards, decks, 1, 1) <= p_value
    seeds = int(math.comb(decks, 2) / -math.log(1 - _POWER)) if one_repeat_tells else 0
    return Sensitivity(
        _riffles(cards, decks, p_value),
        _position_ratio(cards, decks, p_value),
        seeds,
        decks > 1 and _catches_naive_swap(cards, decks, p_value),
    )


def _riffles(cards: int, decks: int, p_value: float) -> int:
    fair_mean, fair_variance = tails.mean_and_variance(fair_laws(cards).rising_sequences)
    critical = -float(special.ndtri(p_value / 2)) * math.sqrt(fair_variance * decks) + 0.5

    def is_missed(riffles: int) -> bool:
        mean, variance = tails.mean_and_variance(Riffle(cards).rising_sequence_law(riffles))
        return decks * (fair_mean - mean) < critical + _MARGIN * math.sqrt(variance * decks)

    return bisect_left(range(1, 40), True, key=is_missed)


def _position_ratio(cards: int, decks: int, p_value: float) -> float | None:
    each = p_value / (2 * cards**2)
    critical = bisect_left(range(decks + 1), True, key=lambda k: tails.binomial_at_least(k, decks, 1 / cards) <= each)
    return cards * float(special.betaincinv(critical, decks - critical + 1, _POWER)) if critical <= decks else None


def _catches_naive_swap(cards: int, decks: int, p_value: float) -> bool:
    fair = tails.Agreements.of_positions(cards, decks)
    squared_bias = float(np.square(NaiveSwap(cards).card_matrix()).sum()) - 1
    spread = math.sqrt(fair.variance * (1 + 2 * decks * squared_bias / (cards - 1)))
    return fair.mean * squared_bias >= fair.excess_needed(p_value) + _MARGIN * spread
