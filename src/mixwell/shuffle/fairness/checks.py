"""The audit's tests. Each gives a p-value, and says in plain words what it saw and how large that is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mixwell.shuffle.fairness import tails
from mixwell.shuffle.fairness.tally import Tally
from mixwell.shuffle.features import fair_laws

_MAX_BINS = 256


@dataclass(frozen=True)
class Check:
    """One test under one reading. `p_value` is its own, before any correction for the number of tests."""

    name: str
    reading: str
    p_value: float
    observed: float
    expected: float
    description: str
    #: What commonly causes a difference as large as this one, if anything does.
    cause: str


class _Outcome(NamedTuple):
    name: str
    p_value: float
    observed: float
    expected: float
    description: str
    cause: str = ""


class _Count(NamedTuple):
    """How a feature is reported. `fewer` and `more` say what commonly causes a difference."""

    name: str
    feature: str
    wording: str
    fewer: str = ""
    more: str = ""


_COUNTS = (
    _Count(
        "rising sequences",
        "rising_sequences",
        "{} rising sequences a deck",
        fewer="Too few riffles are the usual cause.",
    ),
    _Count(
        "surviving neighbours",
        "neighbours",
        "{} cards a deck are still directly followed by the same card",
        more="Cards are staying in clumps, as in overhand shuffling or cutting.",
    ),
    _Count(
        "card guessing",
        "guesses",
        "a player who guesses each card from those already dealt gets {} right a deck",
    ),
    _Count(
        "descents",
        "descents",
        "{} cards a deck are followed by one that used to lie above them",
        fewer="Dealing into a few piles is one cause.",
    ),
    _Count(
        "valleys",
        "valleys",
        "{} cards a deck used to lie above both their new neighbours",
        fewer="A shelf machine is one cause.",
    ),
    _Count("cards left in place", "fixed_cards", "{} cards a deck are where they were"),
    _Count("parity", "odd", "the share of decks made by an odd number of swaps is {}"),
)


def run_checks(tally: Tally, reading: str, subjects: Sequence[str], first_number: int) -> Iterator[Check]:
    """Every test. `subjects` name the cards by where they lay; `first_number` is the first deck's number in the log."""
    outcomes = [
        *(_count(tally, count) for count in _COUNTS),
        _correlation(tally),
        _worst_cell(tally, subjects),
        *([_position_bias(tally), _repeats(tally, first_number)] if tally.decks > 1 else []),
    ]
    for outcome in outcomes:
        yield Check(outcome.name, reading, min(1.0, max(outcome.p_value, tails.SMALLEST)), *outcome[2:])


def _apart(observed: float, expected: float) -> tuple[str, str]:
    """Two numbers, with decimals enough to show their difference."""
    decimals = int(np.clip(1 - math.floor(math.log10(abs(observed - expected) or 1)), 1, 6))
    return f"{observed:.{decimals}f}", f"{expected:.{decimals}f}"


def _count(tally: Tally, count: _Count) -> _Outcome:
    seen, law = getattr(tally.counts, count.feature), getattr(fair_laws(tally.cards), count.feature)
    total = int(seen @ np.arange(len(seen)))
    observed, (expected, variance) = total / tally.decks, tails.mean_and_variance(law)
    shown, fair = _apart(observed, expected)
    cause = count.fewer if observed < expected else count.more
    is_large = abs(observed - expected) > 0.1 * math.sqrt(variance)
    description = f"{count.wording.format(shown)}, against {fair} if fair."
    p_value = tails.sum_p_value(law, tally.decks, total)
    return _Outcome(count.name, p_value, observed, expected, description, cause if is_large else "")


def _correlation(tally: Tally) -> _Outcome:
    """Kendall's tau. The number of inversions is tested in bins, which keeps its exact law short."""
    seen, law = tally.counts.inversions, fair_laws(tally.cards).inversions
    inversions = np.arange(len(law))
    bins = inversions // math.ceil(len(law) / _MAX_BINS)
    p_value = tails.sum_p_value(np.bincount(bins, law).astype(float), tally.decks, int(seen @ bins))
    tau = 1 - 2 * int(seen @ inversions) / (tally.decks * (len(law) - 1))
    description = (
        f"cards from near the top tend to {'stay near the top' if tau > 0 else 'go to the bottom'}: "
        f"the correlation (Kendall's) is {tau:+.2g}, against 0 if fair."
    )
    return _Outcome("correlation of card with position", p_value, tau, 0.0, description)


def _position_bias(tally: Tally) -> _Outcome:
    fair = tails.Agreements.of_positions(tally.cards, tally.decks)
    agreements = int((tally.positions * (tally.positions - 1) // 2).sum())
    bias = math.sqrt(max(0, agreements / fair.mean - 1))
    description = f"a card's chance of landing in a given position is typically {100 * bias:.3g}% off its fair value."
    return _Outcome("position bias", fair.p_value(agreements), bias, 0.0, description)


def _worst_cell(tally: Tally, subjects: Sequence[str]) -> _Outcome:
    """The commonest and the rarest card-and-position, corrected for having looked at all of them."""
    table, decks, chance = tally.positions, tally.decks, 1 / tally.cards
    p_value, cell = min(
        (tails.binomial_at_least(int(table.max()), decks, chance), int(table.argmax())),
        (tails.binomial_at_least(decks - int(table.min()), decks, 1 - chance), int(table.argmin())),
    )
    source, position = divmod(cell, tally.cards)
    count, expected = int(table[source, position]), decks * chance
    description = (
        f"{subjects[source]} landed in position {position + 1} in {count:,} of {decks:,} decks, "
        f"{count / expected:.3g} times its fair share."
    )
    return _Outcome("one card's position", 2 * table.size * p_value, count, expected, description)


def _repeats(tally: Tally, first_number: int) -> _Outcome:
    prints, copies = np.unique(tally.fingerprints, return_counts=True)
    repeats, pairs = tally.decks - len(prints), int((copies * (copies - 1) // 2).sum())
    expected = math.comb(tally.decks, 2) / math.factorial(tally.cards)
    description = "no two decks were shuffled in just the same way."
    if repeats:
        one, other = np.flatnonzero(tally.fingerprints == prints[copies.argmax()])[:2] + first_number
        fair = f"{expected:.2g}" if expected < 10 else f"{expected:,.0f}"
        description = (
            f"decks {one:,} and {other:,} were shuffled in just the same way. "
            f"Pairs like that: {pairs:,}, against {fair} if fair."
        )
    cause = ""
    if repeats and expected < 0.01:
        cause = f"A generator with about {math.comb(tally.decks, 2) / pairs:,.0f} seeds would do this."
    p_value = tails.repeats_p_value(tally.cards, tally.decks, repeats, pairs)
    return _Outcome("repeated decks", p_value, pairs, expected, description, cause)
