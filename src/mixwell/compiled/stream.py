"""Random numbers for compiled code.

Inside Numba a NumPy generator costs 3 to 30 ns a draw. `Stream` is SplitMix64 (Steele, Lea and Flood, 2014), which is
inlined, keeps its state in one word, and has those methods of NumPy's generator that proposals need.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled.kernels import inlined

Seed: TypeAlias = int | np.random.Generator | None

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(word: np.uint64) -> np.uint64:
    """A one-to-one mixing of 64 bits."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


class Stream(NamedTuple):
    """The `rng` that compiled code is given. Draw from it only inside kernels."""

    state: NDArray[np.uint64]

    def bits(self) -> np.uint64:
        """64 random bits."""
        word = self.state[0] + _GOLDEN
        self.state[0] = word
        return scramble(word)

    def random(self) -> float:
        """A uniform draw from [0, 1)."""
        return float(np.int64(self.bits() >> np.uint64(11))) * 2.0**-53

    def integers(self, low: int, high: int | None = None) -> int:
        """A uniform draw from ``range(low)`` or ``range(low, high)``."""
        if high is None:
            return int(self.random() * low)
        return low + int(self.random() * (high - low))

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * self.random()

    def exponential(self, scale: float = 1.0) -> float:
        return -scale * math.log(1.0 - self.random())

    def standard_normal(self) -> float:
        return math.sqrt(self.exponential(2.0)) * math.cos(2.0 * math.pi * self.random())

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        return loc + scale * self.standard_normal()

    def choice(self, a: Any) -> Any:
        """One item of an array or a tuple."""
        return a[self.integers(len(a))]

    def shuffle(self, x: NDArray[Any]) -> None:
        """Shuffle a one-dimensional array in place."""
        for last in range(len(x) - 1, 0, -1):
            other = self.integers(last + 1)
            x[last], x[other] = x[other], x[last]


def root_seed(rng: Seed) -> int:
    """The number from which all of a call's streams derive."""
    if not (rng is None or isinstance(rng, np.random.Generator) or (isinstance(rng, int | np.integer) and rng >= 0)):
        raise ValueError(f"the seed must be a whole number from 0 up or a numpy.random.Generator, not {rng!r}")
    return int(np.random.default_rng(rng).integers(2**63))


@inlined
def restart(stream: Stream, root: int, index: int) -> None:
    """Make `stream` the `index`-th stream of `root`."""
    stream.state[0] = scramble(scramble(np.uint64(root)) + np.uint64(index) * _GOLDEN)


def nth_stream(root: int, index: int) -> Stream:
    """The stream for run `index`. In a kernel, use `restart`."""
    stream = Stream(np.empty(1, np.uint64))
    with np.errstate(over="ignore"):
        restart(stream, root, index)
    return stream
