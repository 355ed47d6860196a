"""The audit itself: run every test under each reading of the log, and correct for their number (Bonferroni)."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.arguments import whole_number
from mixwell.compiled import Seed
from mixwell.shuffle.cards import NEVER_BY_CHANCE, DeckLog, labels_of
from mixwell.shuffle.custom import Custom, parameters_of
from mixwell.shuffle.fairness.checks import Check, run_checks
from mixwell.shuffle.fairness.sensitivity import Sensitivity, sensitivity
from mixwell.shuffle.fairness.tails import SMALLEST
from mixwell.shuffle.fairness.tally import tally

READINGS = {"start": "the starting order", "previous": "the deck before"}
# The tests are nearly independent, so Bonferroni's correction alone would leave false alarms barely under the level.
_MARGIN = 2


@dataclass(frozen=True, eq=False)
class Report:
    """What an audit found. ``print(report)`` says it in plain words."""

    #: At least the chance that a fair shuffle would look this suspicious, corrected for the number of `checks`.
    p_value: float
    #: A sentence for each test that is significant at `level` after that correction, strongest first.
    findings: tuple[str, ...]
    level: float
    decks: int
    #: The cards' names, in the starting order.
    start: tuple[str, ...] = field(repr=False)
    checks: tuple[Check, ...] = field(repr=False)
    #: The reading under which the findings are strongest; with no findings, the first that was tested.
    reading: str
    #: Under that reading, how often the card from the row's position landed in the column's.
    positions: NDArray[np.int64] = field(repr=False)
    sensitivity: Sensitivity
    #: What was left out, and why.
    notes: tuple[str, ...]

    def __str__(self) -> str:
        readings = " and from ".join(dict.fromkeys(READINGS[check.reading] for check in self.checks))
        verdict = "These shuffles are not fair" if self.findings else "No sign of bias"
        lines = [
            f"{verdict}: overall {p_text(self.p_value)}, at the {100 * self.level:g}% level.",
            f"{self.decks:,} deck{'s' * (self.decks != 1)} of {len(self.start)} cards, read as shuffled from "
            f"{readings}; {len(self.checks)} tests.",
            "",
        ]
        if "start" in {check.reading for check in self.checks}:
            order = self.start if len(self.start) <= 8 else (*self.start[:4], "...", *self.start[-3:])
            lines.insert(2, f"The starting order is taken to be {' '.join(order)}.")
        if self.findings:
            return "\n".join([*lines, *(f"- {finding}" for finding in self.findings)])
        lines.append("No audit can prove a shuffle fair.")
        if self.sensitivity.could_detect:
            lines.append("Nine times in ten, this many decks would have exposed:")
            lines += [f"- {fault}" for fault in self.sensitivity.could_detect]
        return "\n".join([*lines, "They could have missed:", *(f"- {fault}" for fault in self.sensitivity.could_miss)])


def p_text(p_value: float) -> str:
    """A p-value as it is printed."""
    return "p < 1e-290" if p_value < SMALLEST * 1e10 else f"p = {p_value:.2g}"


def audit(
    decks: DeckLog | Iterable[Any] | Callable[..., Any],
    *,
    start: Sequence[Any] | str | None = None,
    reading: str = "both",
    level: float = 0.01,
    cards: int = 52,
    size: int = 10_000,
    rng: Seed = None,
) -> Report:
    """Test whether `decks` could have come from a fair shuffle.

    `decks` holds one deck a row, top card first, as numbers or card names. `reading` says whether each was shuffled
    from the ``"start"`` order, which is sorted unless `start` gives it, or from the ``"previous"`` deck; ``"both"``
    tests both.

    `decks` may also be a function, which is called `size` times. As for `Custom`, it takes a sorted deck of `cards`
    cards, and `rng` if it likes; or it takes nothing and returns a deck.

    >>> from mixwell.shuffle import Riffle
    >>> audit(Riffle(52).sample(6, size=30, rng=0)).p_value < 0.01
    True
    """
    if reading not in (*READINGS, "both"):
        raise ValueError(f"reading must be 'start', 'previous' or 'both', not {reading!r}")
    if not 1e-100 <= level < 1:
        raise ValueError(f"the level must be between 0 and 1, such as 0.01, not {level!r}")
    if isinstance(decks, str | bytes | os.PathLike):
        raise ValueError("audit takes a list of decks; read a file with mixwell.files.decks.read_decks first")
    if callable(decks):
        size = whole_number(size, "size", 1, 10_000_000)
        if not parameters_of(decks):
            decks = [labels_of(decks()) for _ in range(size)]
        elif start is None and reading != "previous":
            decks, reading = Custom(cards, decks).sample(1, size, rng=rng), "start"
        else:
            raise ValueError("a shuffle function is always given a sorted deck, so leave out start and reading")
    log = decks if isinstance(decks, DeckLog) else DeckLog.of(decks)
    first = np.arange(len(log.pack)) if start is None else np.array(log.pack.numbers(labels_of(start), "the start"))
    names = tuple(log.pack.names[card] for card in first)

    rows, notes = log.decks, log.notes
    opens_with_start = len(rows) > 1 and len(first) >= NEVER_BY_CHANCE and bool((rows[0] == first).all())
    if opens_with_start:
        rows, notes = rows[1:], (*notes, "The first deck is the starting order, so it is not counted as a shuffle.")
    # Unless the start is given, nothing is known of the deck before the first.
    unpaired = int(start is None and not opens_with_start)

    checks: list[Check] = []
    positions = {}
    if reading != "previous":
        tallied = tally(rows, first, chained=False)
        checks += run_checks(tallied, "start", [f"card {name}" for name in names], 1 + opens_with_start)
        positions["start"] = tallied.positions
    if reading != "start" and len(rows) > unpaired:
        tallied = tally(rows[unpaired:], rows[0] if unpaired else first, chained=True)
        subjects = [f"the card from position {position + 1}" for position in range(len(names))]
        checks += run_checks(tallied, "previous", subjects, 1 + opens_with_start + unpaired)
        positions["previous"] = tallied.positions
    if not checks:
        raise ValueError("to compare each deck with the one before, give at least two decks, or the start")

    correction = _MARGIN * len(checks)
    significant = [check for check in checks if check.p_value * correction <= level]
    leading = max(positions, key=lambda name: -sum(math.log(c.p_value) for c in significant if c.reading == name))
    return Report(
        p_value=min(1.0, correction * min(check.p_value for check in checks)),
        findings=_findings(significant, leading, correction, name_readings=len(positions) > 1),
        level=level,
        decks=len(rows),
        start=names,
        checks=tuple(checks),
        reading=leading,
        positions=positions[leading],
        sensitivity=sensitivity(len(names), len(rows) - unpaired * (reading == "previous"), level / correction),
        notes=notes,
    )


def _findings(significant: list[Check], leading: str, correction: int, name_readings: bool) -> tuple[str, ...]:
    """One sentence a test. A fault under one reading often echoes under the other, so the leading one is preferred."""
    chosen: dict[str, Check] = {}
    for check in sorted(significant, key=lambda check: (check.reading != leading, check.p_value)):
        chosen.setdefault(check.name, check)
    ranked = sorted(chosen.values(), key=lambda check: check.p_value)
    # One fault trips many tests, so only the strongest clue to its cause is given.
    clue = next((check for check in ranked if check.cause), None)
    return tuple(
        f"{check.name.capitalize()} ({f'from {READINGS[check.reading]}, ' * name_readings}"
        f"{p_text(check.p_value * correction)}): {check.description}{f' {check.cause}' * (check is clue)}"
        for check in ranked
    )
