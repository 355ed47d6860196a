"""What a user's class may do, and what happens when it is defined again in one process."""

import enum
import math
import types
from typing import NamedTuple

import numba
import numpy as np
import pytest

from mixwell.compiled import kernel, notice_edits, nth_stream
from mixwell.compiled.fingerprint import Fingerprint

CELL = """
from typing import NamedTuple

class Answer(NamedTuple):
    first: int

    def value(self):
        return self.first + {}
"""


@kernel
def evaluate(record):
    return record.value()


def test_a_class_defined_again_runs_its_new_code():
    notebook = {}
    for term in (1, 2, 1):
        exec(CELL.format(term), notebook)
        assert evaluate(notebook["Answer"](10)) == 10 + term


def test_constants_and_helpers_defined_again_are_noticed():
    notebook = {"__name__": "__main__", "numba": numba}
    exec("K = 1\n@numba.njit\ndef inner(): return K\ndef outer(): return inner()" + CELL.format("outer()"), notebook)
    assert notebook["inner"]() == 1
    for edit, expected in [("", 11), ("K = 2", 12), ("def outer(): return 5 * inner()", 20)]:
        exec(edit, notebook)
        notice_edits()
        assert evaluate(notebook["Answer"](10)) == expected


class Colour(enum.IntEnum):
    RED = 1


def digest_with(value):
    library = types.ModuleType("library")
    library.thing = value
    return Fingerprint(lambda: library.thing).digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        ((1, 2), (2, 1)),
        (np.arange(3), np.arange(1, 4)),
        (np.dtype("i1"), np.dtype("i2")),
        (np.minimum, np.maximum),
        (math.sin, math.cos),
        (range(2), range(3)),
        (Colour, enum.IntEnum("Colour", {"RED": 2})),
        (Colour.RED, enum.IntEnum("Colour", {"RED": 2}).RED),
        (lambda x=1: x, lambda x=2: x),
    ],
)
def test_every_kind_of_constant_counts(one, other):
    assert digest_with(one) == digest_with(one) != digest_with(other)


def test_classes_nest_and_call_plain_functions():
    def factorial(number):
        return 1 if number < 2 else number * factorial(number - 1)

    class Point(NamedTuple):
        x: int
        y: int

        def length(self, scale=1):
            return scale * (abs(self.x) + abs(self.y))

    class Path(NamedTuple):
        end: Point

        def value(self):
            return Point(1, -1).length() + self.end.length(scale=10) + factorial(5)

    assert evaluate(Path(Point(3, 4))) == 2 + 70 + 120


@kernel
def draw(rng, out, deck):
    for row in out:
        row[0] = rng.integers(3, 7)
        row[1] = rng.integers(4)
        row[2] = rng.normal(1.0, 2.0)
        row[3] = rng.uniform(-1.0, 3.0)
        row[4] = rng.exponential(2.0)
        row[5] = rng.choice((-1, 3))
        rng.shuffle(deck)
        row[6] = deck[0]


def test_the_stream_draws_as_numpy_does():
    out = np.empty((100_000, 7))
    draw(nth_stream(0, 0), out, np.arange(4))
    assert out.mean(axis=0) == pytest.approx([4.5, 1.5, 1, 1, 2, 1, 1.5], abs=0.03)
    assert out.var(axis=0) == pytest.approx([1.25, 1.25, 4, 4 / 3, 4, 4, 1.25], rel=0.04)
