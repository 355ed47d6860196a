"""Every outcome of a random function, with its chance.

The function is run again and again with an `rng` that follows a script, until each way through it has been taken. So
a proposal that draws from finitely many choices lists its own moves.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

Outcome = TypeVar("Outcome")

# A loop that draws until it is satisfied has ways through of any length. Those that rounding would lose are dropped.
_NEGLIGIBLE = 1e-20


class UnlistableError(ValueError):
    """A proposal's moves are too many, or not discrete."""


def outcomes(function: Callable[[Any], Outcome], limit: int) -> Iterator[tuple[Outcome, float]]:
    """Yield ``function(rng)`` and its chance, for each sequence of draws that it can make."""
    waiting: list[tuple[tuple[int, ...], float]] = [((), 1.0)]
    listed = 0
    while waiting:
        rng = _Script(*waiting.pop(), waiting, limit - listed)
        try:
            outcome = function(rng)
        except TypeError as error:
            raise UnlistableError(f"the moves cannot be listed from the way that rng is used: {error}") from error
        yield outcome, rng.chance
        listed += 1


class _Script:
    """Makes the given choices, and then any, while it adds the ways not taken to `waiting`."""

    def __init__(self, choices: tuple[int, ...], chance: float, waiting: list[Any], room: int) -> None:
        self.chance = chance
        self._choices, self._waiting, self._room, self._made = choices, waiting, room, 0

    def fork(self, count: int, chances: Sequence[float] | None = None) -> int:
        if self._made == len(self._choices):
            if count + len(self._waiting) > self._room or self._made > 2000:
                raise UnlistableError("a proposal has too many ways to go for its moves to be listed")
            ways = [
                ((*self._choices, way), self.chance * (chances[way] if chances else 1 / count)) for way in range(count)
            ]
            # Turning through the ways lets a loop that refuses one of them come to an end.
            ways = [way for way in ways[self._made % count :] + ways[: self._made % count] if way[1]]
            self._choices, self.chance = ways[0]
            self._waiting += [way for way in ways[1:] if way[1] > _NEGLIGIBLE]
        self._made += 1
        return self._choices[self._made - 1]

    def integers(self, low: int, high: int | None = None, size: int | None = None) -> Any:
        return self.choice(range(low) if high is None else range(low, high), size)

    def choice(self, a: Any, size: int | None = None, replace: bool = True, p: Any = None) -> Any:
        items = range(a) if isinstance(a, int | np.integer) else a
        if size is None:
            return items[self.fork(len(items), None if p is None else list(p))]
        if replace:
            return np.array([self.choice(items, p=p) for _ in range(size)])
        if p is not None:
            raise UnlistableError("weighted draws without replacement cannot be listed")
        left = list(items)
        return np.array([left.pop(self.fork(len(left))) for _ in range(size)])

    def permutation(self, x: Any) -> Any:
        return self.choice(x, int(x) if isinstance(x, int | np.integer) else len(x), replace=False)

    def shuffle(self, x: Any) -> None:
        x[:] = [x[place] for place in self.permutation(len(x))]

    def random(self) -> "_Uniform":
        return _Uniform(self, [0.0, 1.0], 1.0)

    def __getattr__(self, name: str) -> Any:
        raise UnlistableError(f"moves that draw on rng.{name} cannot be listed; use integers, choice or random() < p")


class _Uniform:
    """A uniform draw, times `scale`, that is only narrowed down as far as the questions about it require."""

    __array_ufunc__ = None  # so that NumPy's numbers leave comparisons to this class

    def __init__(self, script: _Script, bounds: list[float], scale: float) -> None:
        self._script, self._bounds, self._scale = script, bounds, scale

    def _piece(self, cuts: Sequence[float]) -> int:
        low, high = self._bounds
        edges = [low, *(min(max(cut / self._scale, low), high) for cut in cuts), high]
        piece = self._script.fork(len(edges) - 1, list(np.diff(edges) / (high - low)))
        self._bounds[:] = edges[piece : piece + 2]
        return piece

    def __lt__(self, bound: float) -> bool:
        return self._piece([bound]) == 0

    def __gt__(self, bound: float) -> bool:
        return self._piece([bound]) == 1

    def __mul__(self, factor: float) -> "_Uniform":
        return _Uniform(self._script, self._bounds, self._scale * factor) if 0 < factor < 1e6 else self._refuse()

    def __int__(self) -> int:
        return self._piece(range(1, math.ceil(self._scale)))

    def _refuse(self, *others: object) -> Any:
        raise UnlistableError("moves that compute with rng.random() cannot be listed; compare it, or use rng.integers")

    __le__, __ge__, __rmul__ = __lt__, __gt__, __mul__
    __add__ = __radd__ = __sub__ = __rsub__ = __truediv__ = __pow__ = __neg__ = __float__ = _refuse
