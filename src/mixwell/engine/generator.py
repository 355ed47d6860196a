"""The `rng` that plain Python problems are given."""

import random
from typing import Any

import numpy as np

# A float's 53 bits pick one of this many values with a bias of under one in a million.
_WIDEST = 2**32
_FEW = 8


class QuickGenerator(np.random.Generator):
    """A NumPy generator whose small draws are several times quicker, and come as plain Python numbers.

    NumPy spends microseconds on the arguments of each call, which is more than most problems spend on a whole step.
    """

    def __init__(self, bits: np.random.BitGenerator, scalars: random.Random | None = None) -> None:
        super().__init__(bits)
        self._scalars = scalars or random.Random(int(bits.random_raw()))
        self._uniform = self._scalars.random

    def __reduce__(self) -> tuple[Any, ...]:
        return QuickGenerator, (self.bit_generator, self._scalars)

    def random(self, *arguments: Any, **options: Any) -> Any:
        return super().random(*arguments, **options) if arguments or options else self._uniform()

    def integers(self, low: Any, high: Any = None, size: Any = None, *arguments: Any, **options: Any) -> Any:
        if high is None:
            low, high = 0, low
        if type(low) is int and type(high) is int and 0 < high - low <= _WIDEST and not (arguments or options):
            if size is None:
                return low + int(self._uniform() * (high - low))
            if type(size) is int and 0 < size <= _FEW:
                return np.array([low + int(self._uniform() * (high - low)) for _ in range(size)])
        return super().integers(low, high, size, *arguments, **options)

    def choice(self, a: Any, size: Any = None, replace: bool = True, *arguments: Any, **options: Any) -> Any:
        if not (arguments or options):
            if size is None and isinstance(a, list | tuple | range | str) and a:
                return a[int(self._uniform() * len(a))]
            if type(a) is int and (size is None or replace):
                return self.integers(a, None, size)
            if type(a) is int and size == 2 <= a <= _WIDEST:
                first, second = int(self._uniform() * a), int(self._uniform() * (a - 1))
                return np.array((first, second + (second >= first)))
        return super().choice(a, size, replace, *arguments, **options)
