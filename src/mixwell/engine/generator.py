"""The `rng` that plain Python problems are given."""

import random
from math import floor
from typing import Any

import numpy as np

# A float's 53 bits pick one of this many values with a bias of under one in a million.
_WIDEST = 2**32
_FEW = 8


class QuickGenerator(np.random.Generator):
    """A NumPy generator whose small draws are several times quicker, and come as plain Python numbers.

    NumPy spends microseconds on the arguments of each call, which is more than most problems spend on a whole step.
    """

    __slots__ = ("_scalars", "_uniform")

    def __init__(self, bits: np.random.BitGenerator, scalars: random.Random | None = None) -> None:
        super().__init__(bits)
        self._scalars = scalars or random.Random(int(bits.random_raw()))
        self._uniform = self._scalars.random

    def __reduce__(self) -> tuple[Any, ...]:
        return QuickGenerator, (self.bit_generator, self._scalars)

    # These two spell out NumPy's arguments, since gathering them would cost as much as the draw.

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        return self._uniform() if size is None and out is None else super().random(size, dtype, out)

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = None, endpoint: bool = False) -> Any:
        if high is None:
            low, high = 0, low
        if type(low) is int is type(high) and 0 < (span := high - low) <= _WIDEST and dtype is None and not endpoint:
            if size is None:
                return low + floor(self._uniform() * span)
            if type(size) is int and 0 < size <= _FEW:
                return self._few(low, span, size)
        return super().integers(low, high, size, np.int64 if dtype is None else dtype, endpoint)

    def _few(self, low: int, span: int, size: int) -> Any:
        return np.array([low + floor(self._uniform() * span) for _ in range(size)])

    def choice(self, a: Any, size: Any = None, replace: bool = True, *arguments: Any, **options: Any) -> Any:
        if not (arguments or options):
            if size is None and isinstance(a, list | tuple | range | str) and a:
                return a[floor(self._uniform() * len(a))]
            if type(a) is int and (size is None or replace):
                return self.integers(a, None, size)
            if type(a) is int and size == 2 <= a <= _WIDEST:
                first, second = floor(self._uniform() * a), floor(self._uniform() * (a - 1))
                return np.array((first, second + (second >= first)))
        return super().choice(a, size, replace, *arguments, **options)
