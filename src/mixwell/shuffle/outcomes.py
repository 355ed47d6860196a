"""The exact law of a random function, found by running it once for every way that its draws can fall.

The function is handed a stand-in for `numpy.random.Generator`. A uniform draw stays undecided until the function
compares it or rounds it, and then branches only as far as that question needs.
"""

import math
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")

MAX_RUNS = 1_000_000
_MAX_DRAWS = 200


class UntraceableError(ValueError):
    """The function draws in a way that cannot be enumerated."""


def outcomes(function: Callable[[Any], Result]) -> Iterator[tuple[Result, float]]:
    """Each result of ``function(rng)`` with its chance, once for every run that gives it."""
    path: list[list[int]] = []
    for _ in range(MAX_RUNS):
        rng = _Replay(path)
        try:
            yield function(rng), rng.chance
        except (TypeError, AttributeError) as error:
            raise UntraceableError(f"it uses a random number in a way that cannot be followed ({error})") from None
        # The first run shows, long before the count does, when there are far too many.
        if math.prod(options for _, options in path) > 10 * MAX_RUNS:
            break
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if not path:
            return
        path[-1][0] += 1
    raise UntraceableError(f"its draws can fall in more than {MAX_RUNS:,} ways")


class _Replay:
    """A generator that follows `path`, a list of [option taken, options], and then takes first options."""

    def __init__(self, path: list[list[int]]) -> None:
        self._path, self._depth = path, 0
        self.chance = 1.0
        self.ranked: list[_Interval] = []

    def branch(self, weights: Sequence[float]) -> int:
        """An index, with chances in proportion to `weights`."""
        possible = [index for index, weight in enumerate(weights) if weight > 0]
        if len(possible) == 1:
            return possible[0]
        taken = possible[self._evenly(len(possible), weigh=False)]
        self.chance *= weights[taken] / sum(weights)
        return taken

    def _evenly(self, options: int, weigh: bool = True) -> int:
        if self._depth == len(self._path):
            if self._depth == _MAX_DRAWS:
                raise UntraceableError(f"it can make more than {_MAX_DRAWS} draws in one step")
            self._path.append([0, options])
        self._depth += 1
        self.chance /= options if weigh else 1
        return self._path[self._depth - 1][0]

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return _filled(lambda: low + self._evenly(int(high - low + endpoint)), size, dtype)

    def random(self, size: Any = None) -> Any:
        return self.uniform(size=size)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Any = None) -> Any:
        return _filled(lambda: _Uniform(self, _Interval(), low, high - low), size, object)

    def binomial(self, n: int, p: float, size: Any = None) -> Any:
        weights = [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        return _filled(lambda: self.branch(weights), size, int)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        items = np.arange(a) if np.ndim(a) == 0 else np.asarray(a)
        weights = [1.0] * len(items) if p is None else list(p)

        def draw() -> int:
            index = self.branch(weights)
            weights[index] *= replace
            return index

        return items[_filled(draw, size, int)]

    def permutation(self, x: Any) -> Any:
        items = np.arange(x) if np.ndim(x) == 0 else np.asarray(x)
        left = list(range(len(items)))
        return items[[left.pop(self._evenly(len(left))) for _ in range(len(items))]]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        x[:] = [x[index] for index in self.permutation(len(x))]


def _filled(draw: Callable[[], Any], size: Any, dtype: Any) -> Any:
    return draw() if size is None else np.array([draw() for _ in range(np.prod(size))], dtype).reshape(size)


@dataclass(eq=False)
class _Interval:
    """What is known so far of a uniform draw from [0, 1)."""

    low: float = 0.0
    high: float = 1.0


@dataclass(eq=False)
class _Uniform:
    """``offset + scale * u`` for a uniform draw u."""

    rng: _Replay
    known: _Interval
    offset: float
    scale: float

    def _cell(self, cuts: Sequence[float]) -> int:
        """How many of the rising `cuts` this number exceeds."""
        if self.known in self.rng.ranked:
            raise TypeError("a draw is compared both with other draws and with numbers")
        if self.scale == 0:
            return sum(self.offset > cut for cut in cuts)
        known = self.known
        inner = sorted(min(known.high, max(known.low, (cut - self.offset) / self.scale)) for cut in cuts)
        cells = list(pairwise([known.low, *inner, known.high]))
        cell = self.rng.branch([high - low for low, high in cells])
        known.low, known.high = cells[cell]
        return cell if self.scale > 0 else len(cuts) - cell

    def _rank(self) -> int:
        """A draw that is compared only with its like takes a random place among them."""
        ranked = self.rng.ranked
        if (self.known.low, self.known.high, self.offset, self.scale) != (0, 1, 0, 1):
            raise TypeError("only plain draws from [0, 1) can be compared with each other")
        if self.known not in ranked:
            ranked.insert(self.rng.branch([1] * (len(ranked) + 1)), self.known)
        return ranked.index(self.known)

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, _Uniform):
            other._rank()
            return self._rank() < other._rank()
        return self._cell([other]) == 0

    def __gt__(self, other: Any) -> bool:
        return not self < other

    __le__, __ge__ = __lt__, __gt__

    def __floor__(self) -> int:
        least, most = sorted(math.floor(self.offset + self.scale * end) for end in (0, 1))
        return least + self._cell(range(least + 1, most + 1))

    def __int__(self) -> int:
        floor = math.floor(self)
        return floor + (floor < 0)

    def __round__(self) -> int:
        return math.floor(self + 0.5)

    def __add__(self, number: float) -> "_Uniform":
        return replace(self, offset=self.offset + float(number))

    def __mul__(self, number: float) -> "_Uniform":
        return replace(self, offset=self.offset * float(number), scale=self.scale * float(number))

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, number: float) -> "_Uniform":
        return self + -float(number)

    def __rsub__(self, number: float) -> "_Uniform":
        return self * -1 + number
