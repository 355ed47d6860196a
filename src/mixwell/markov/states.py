"""The names of a chain's states, and the ways in which callers refer to them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.markov.matrices import Floats, Indices, Mask, listed


class States:
    """Labels in order. Unless they are given they are 0, 1, 2 and so on, and cost nothing."""

    def __init__(self, size: int, labels: Iterable[Hashable] | None = None) -> None:
        self.size = size
        self._given = None
        if labels is None or (isinstance(labels, range) and labels == range(size)):
            return
        self._given = tuple(labels.tolist() if hasattr(labels, "tolist") else labels)
        if len(self._given) != size:
            raise ValueError(f"the matrix has {size:,} rows, but {len(self._given):,} states are named")
        try:
            distinct = len(set(self._given))
        except TypeError:
            raise ValueError("states must be hashable, such as strings, numbers or tuples") from None
        if distinct < size:
            raise ValueError(f"the state {Counter(self._given).most_common(1)[0][0]!r} is named more than once")

    @cached_property
    def labels(self) -> tuple[Hashable, ...]:
        return tuple(range(self.size)) if self._given is None else self._given

    def name(self, index: int) -> str:
        """A state, for a message."""
        return str(index) if self._given is None else repr(self._given[index])

    def names(self, indices: Indices) -> str:
        return listed(map(self.name, indices), len(indices))

    def pick(self, indices: Indices) -> tuple[Hashable, ...]:
        return tuple(indices.tolist() if self._given is None else map(self._given.__getitem__, indices.tolist()))

    def array(self, indices: Indices) -> NDArray[Any]:
        """The labels of an array of indices."""
        return indices if self._given is None else self._array.take(indices)

    def index(self, label: Any) -> int:
        """A state's place. Failing an exact match, ``"4"`` finds the state 4, and 4 finds ``"4"``."""
        place = self._find(label)
        if place is None:
            raise ValueError(f"{label!r} is not a state; the states are {self.names(np.arange(self.size))}")
        return place

    def mask(self, labels: Any) -> Mask:
        """The set of one state, or of several."""
        is_one = isinstance(labels, str) or not isinstance(labels, Iterable) or self._find(labels) is not None
        chosen = np.zeros(self.size, bool)
        chosen[[self.index(label) for label in ([labels] if is_one else labels)]] = True
        if not chosen.any():
            raise ValueError("name at least one target state")
        return chosen

    def weights(self, given: Any) -> Floats:
        """A number for each state, from a sequence in state order, or from a mapping or Series that may omit zeros."""
        if isinstance(given, Mapping) or hasattr(given, "items"):
            places, given = [self.index(label) for label, _ in given.items()], [value for _, value in given.items()]
        else:
            places = None
        try:
            values = np.asarray(given, float)
        except (TypeError, ValueError):
            raise ValueError("a law must be numbers: one for each state, or a mapping from states") from None
        if places is not None and values.ndim == 1:
            return np.bincount(np.array(places, int), values, self.size).astype(float)
        if values.shape != (self.size,):
            raise ValueError(f"a law needs one number for each of the {self.size:,} states, not shape {values.shape}")
        return values

    def law(self, start: Any) -> Floats:
        """A start as a law: it is a state, or else `weights` that sum to 1."""
        if isinstance(start, str) or not isinstance(start, Iterable) or self._find(start) is not None:
            return self.mask([start]).astype(float)
        law = self.weights(start)
        if not (law.min() >= 0 and abs(law.sum() - 1) <= 1e-6):
            raise ValueError(f"a law must be numbers from 0 up that sum to 1; this one sums to {law.sum():.9g}")
        return np.asarray(law / law.sum())

    def _find(self, label: Any) -> int | None:
        if self._given is None and isinstance(label, int | np.integer):
            return int(label) if 0 <= label < self.size else None
        try:
            place = self._places.get(label)
        except TypeError:
            return None
        if place is None and isinstance(label, int | np.integer):
            return self._places.get(str(label))
        if place is None and isinstance(label, str) and label.removeprefix("-").isdecimal():
            return self._places.get(int(label))
        return place

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        return {label: place for place, label in enumerate(self.labels)}

    @cached_property
    def _array(self) -> NDArray[Any]:
        kinds = set(map(type, self.labels))
        if len(kinds) == 1 and kinds <= {int, float, bool, str}:
            array = np.array(self.labels)
            # Long strings are cheaper to refer to than to copy.
            if array.itemsize <= 32 and array.tolist() == list(self.labels):
                return array
        return np.fromiter(self.labels, object, self.size)
