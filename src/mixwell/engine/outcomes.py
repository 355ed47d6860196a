"""Every outcome of a random function, with its chance.

The function is run again and again with a stand-in for `numpy.random.Generator` that follows a script, until each way
through it has been taken. So a proposal or a shuffle that draws from finitely many choices lists its own moves.
"""

import math
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

Outcome = TypeVar("Outcome")

# A loop that draws until it is satisfied has ways through of any length. Those that rounding would lose are dropped.
_NEGLIGIBLE = 1e-20
_MAX_DRAWS = 2000
_MAX_CELLS = 100_000


class UnlistableError(ValueError):
    """A random function's outcomes are too many, or not discrete."""


def outcomes(function: Callable[[Any], Outcome], limit: int) -> Iterator[tuple[Outcome, float]]:
    """Yield ``function(rng)`` and its chance, for each of up to `limit` sequences of draws that it can make."""
    waiting: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
    listed = 0
    while waiting:
        rng = _Script(*waiting.pop(), waiting, limit, listed)
        try:
            outcome = function(rng)
        except (TypeError, AttributeError) as error:
            raise UnlistableError(f"the draws cannot be listed from the way that rng is used: {error}") from error
        yield outcome, rng.chance
        listed += 1


class _Script:
    """Makes the given choices, and then any, while it adds the ways not taken to `waiting`."""

    def __init__(self, choices: tuple[int, ...], chance: float, waiting: list[Any], limit: int, listed: int) -> None:
        self.chance = chance
        self.ranked: list[_Interval] = []
        self._choices, self._waiting, self._limit, self._listed = choices, waiting, limit, listed
        self._made, self._breadth = 0, 1

    def fork(self, count: int, chances: Sequence[float] | None = None) -> int:
        """An index below `count`, with these chances or else evenly."""
        if self._made == len(self._choices):
            # The first run shows, long before the count does, when there are far too many.
            self._breadth *= 1 if self._listed else count if chances is None else sum(map(bool, chances))
            known = self._listed + len(self._waiting) + count
            if max(known, self._breadth // 10) > self._limit or self._made > _MAX_DRAWS:
                raise UnlistableError(f"the draws can fall in too many ways to be listed, more than {self._limit:,}")
            ways = [
                ((*self._choices, way), self.chance * (chances[way] if chances else 1 / count)) for way in range(count)
            ]
            # Turning through the ways lets a loop that refuses one of them come to an end.
            ways = [way for way in ways[self._made % count :] + ways[: self._made % count] if way[1]]
            self._choices, self.chance = ways[0]
            self._waiting += [way for way in ways[1:] if way[1] > _NEGLIGIBLE]
        self._made += 1
        return self._choices[self._made - 1]

    def weighted(self, weights: Sequence[float]) -> int:
        """An index, with chances in proportion to `weights`."""
        total = sum(weights)
        return self.fork(len(weights), [weight / total for weight in weights])

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return _filled(lambda: low + self.fork(int(high - low + endpoint)), size, dtype)

    def random(self, size: Any = None) -> Any:
        return self.uniform(size=size)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Any = None) -> Any:
        return _filled(lambda: _Uniform(self, _Interval(), low, high - low), size, object)

    def binomial(self, n: int, p: float, size: Any = None) -> Any:
        weights = [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        return _filled(lambda: self.weighted(weights), size, int)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        items = range(a) if isinstance(a, int | np.integer) else a
        if size is None or len(items) > self._limit:
            return items[self.fork(len(items)) if p is None else self.weighted(list(p))]
        weights = [1.0] * len(items) if p is None else list(p)

        def draw() -> int:
            index = self.weighted(weights)
            weights[index] *= replace
            return index

        return np.asarray(items)[_filled(draw, size, int)]

    def permutation(self, x: Any) -> Any:
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        left = list(range(len(items)))
        return items[[left.pop(self.fork(len(left))) for _ in range(len(items))]]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        x[:] = [x[place] for place in self.permutation(len(x))]

    def __getattr__(self, name: str) -> Any:
        raise UnlistableError(f"draws from rng.{name} cannot be listed; use integers, choice or random() < p")


def _filled(draw: Callable[[], Any], size: Any, dtype: Any) -> Any:
    return draw() if size is None else np.array([draw() for _ in range(np.prod(size))], dtype).reshape(size)


@dataclass(eq=False)
class _Interval:
    """What is known so far of a uniform draw from [0, 1)."""

    low: float = 0.0
    high: float = 1.0


@dataclass(eq=False)
class _Uniform:
    """``offset + scale * u`` for a uniform draw u, which is narrowed down only as far as questions require."""

    rng: _Script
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
        cell = self.rng.weighted([high - low for low, high in cells])
        known.low, known.high = cells[cell]
        return cell if self.scale > 0 else len(cuts) - cell

    def _rank(self) -> int:
        """A draw that is compared only with its like takes a random place among them."""
        ranked = self.rng.ranked
        if (self.known.low, self.known.high, self.offset, self.scale) != (0, 1, 0, 1):
            raise TypeError("only plain draws from [0, 1) can be compared with each other")
        if self.known not in ranked:
            ranked.insert(self.rng.fork(len(ranked) + 1), self.known)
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
        if most - least > _MAX_CELLS:
            raise UnlistableError(f"a draw is rounded in too many ways to be listed, more than {_MAX_CELLS:,}")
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

    def __hash__(self) -> int:
        raise UnlistableError("a continuous draw cannot be listed; compare or round it, or use rng.integers")
