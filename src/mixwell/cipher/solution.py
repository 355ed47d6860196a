"""What `crack` returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.ciphertext import Form
from mixwell.cipher.keys import Key


@dataclass(frozen=True)
class Reading:
    """A plaintext, its key, and the chance that it is exactly right."""

    plaintext: str
    key: Key
    probability: float


@dataclass(frozen=True)
class Rival:
    """Another kind, language or form that was searched, and how far behind it came, in nats."""

    kind: str
    language: str
    form: Form
    behind: float


class Trace(NamedTuple):
    """The log-likelihood along the best annealing run, under the model that guided it."""

    steps: NDArray[np.int64]
    log_likelihood: NDArray[np.float64]


class Cell(NamedTuple):
    """One character of the plaintext, under what was written in its place."""

    written: str
    plain: str
    #: The cipher symbol as `key` and `pins` name it, and its place among the symbols from 0; or None.
    symbol: str | None
    place: int | None
    doubtful: bool


class Alignment(NamedTuple):
    """For each character of the plaintext: the ciphertext's code point (0 for an added space), and its symbol or -1."""

    points: NDArray[np.uint32]
    numbers: NDArray[np.int16]
    doubtful: NDArray[np.bool_]
    symbols: list[str]
    names: dict[str, str]


@dataclass(frozen=True)
class Solution:
    """The best reading of a ciphertext, and how far to believe it."""

    plaintext: str
    kind: str
    language: str
    #: For substitution it maps cipher symbol to plain letter.
    key: Key
    #: False when no reading deserves belief; `reason` then says why, and `plaintext` is only the best attempt.
    solved: bool
    #: The chance that at most a tenth of the letters are wrong.
    confidence: float
    #: The cipher symbols whose letters are in doubt, as the user wrote them.
    doubtful: tuple[str, ...]
    form: Form
    #: What is notable about the key, such as that it is a shift.
    remark: str
    reason: str
    #: "time limit" or "interrupted" if the search was cut short.
    stopped: str | None
    #: The log-likelihood of the part that was searched, under the final model, and its log odds against chance.
    log_likelihood: float
    evidence: float
    steps: int
    #: This reading and then other good ones, best first.
    readings: tuple[Reading, ...] = field(repr=False)
    rivals: tuple[Rival, ...] = field(repr=False)
    trace: Trace = field(repr=False, compare=False)
    alignment: Alignment = field(repr=False, compare=False)

    @property
    def alternatives(self) -> tuple[str, ...]:
        """Other good plaintexts, best first. `readings` has their keys and chances."""
        return tuple(reading.plaintext for reading in self.readings[1:])

    def cells(self) -> list[Cell]:
        """The plaintext aligned with the ciphertext, a character at a time."""
        points, numbers, doubtful, symbols, names = self.alignment
        places = np.cumsum(numbers >= 0) - 1
        cells = []
        for plain, point, number, place, doubt in zip(
            self.plaintext, points.tolist(), numbers.tolist(), places.tolist(), doubtful.tolist(), strict=False
        ):
            written = names.get(chr(point), chr(point)) if point else ""
            is_symbol = 0 <= number < len(symbols)
            cells.append(
                Cell(written, plain, symbols[number] if is_symbol else None, place if is_symbol else None, doubt)
            )
        return cells

    def as_json(self) -> dict[str, Any]:
        """The fields, as JSON can hold them."""
        verdict = ("plaintext", "kind", "language", "solved", "confidence", "doubtful", "alternatives")
        details = ("remark", "reason", "stopped", "log_likelihood", "evidence", "steps")
        return {name: getattr(self, name) for name in verdict + details} | {
            "key": self.key.as_json(),
            "form": vars(self.form),
            "rivals": [vars(rival) | {"form": vars(rival.form)} for rival in self.rivals],
        }
