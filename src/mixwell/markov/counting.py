"""Counts of transitions in observed sequences."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixwell.markov.matrices import Indices, Matrix
from mixwell.markov.states import States

#: With more states than this, counts are sparse.
_DENSE = 2000
_BATCH = 1 << 15


def count_transitions(sequences: Any, labels: Iterable[Hashable] | None = None) -> tuple[Matrix, States]:
    """The counts, and the states: `labels`, or else those that were seen, sorted."""
    values, ends = _joined(sequences)
    codes, seen = _encoded(values)
    if not len(codes):
        raise ValueError("there is nothing to fit: give at least one sequence of states")
    counts = _count_pairs(codes, ends, len(seen))
    # Every state is either left or the end of a sequence.
    present = counts.sum(axis=1) > 0
    present[codes[ends - 1]] = True
    found = np.flatnonzero(present).tolist()
    for label in (seen[code] for code in found):
        if label is None or (str(label) in ("nan", "<NA>", "NaT") and not isinstance(label, str)):
            raise ValueError(f"a sequence has a missing value ({label}); split it there into two sequences")
    if labels is None:
        labels = _sorted([seen[code] for code in found])
    labels = list(labels)
    states = States(len(labels), range(len(labels)) if _is_numbering(labels) else labels)
    places = np.zeros(len(seen), np.int32)
    places[found] = [states.index(seen[code]) for code in found]
    entries = sparse.coo_array(counts)
    counts = sparse.csr_array((entries.data, (places[entries.row], places[entries.col])), (len(labels),) * 2)
    return (counts.toarray() if len(labels) <= _DENSE else counts), states


def _joined(sequences: Any) -> tuple[Sequence[Any] | NDArray[Any], Indices]:
    """All the sequences end to end, and where each one ends."""
    if not isinstance(sequences, Iterable):
        raise ValueError(f"give a list of sequences of states, not {sequences!r}")
    if hasattr(sequences, "to_numpy"):
        sequences = sequences.to_numpy()
    if isinstance(sequences, np.ndarray) and sequences.ndim == 2 and sequences.size:
        return sequences.ravel(), np.arange(1, len(sequences) + 1) * sequences.shape[1]
    if not isinstance(sequences, Sequence | np.ndarray):
        sequences = list(sequences)
    if _is_one_sequence(sequences):
        sequences = [sequences]
    try:
        parts = [part.to_numpy() if hasattr(part, "to_numpy") else part for part in sequences]
        parts = [part if isinstance(part, Sequence | np.ndarray) else list(part) for part in parts]
    except TypeError:
        raise ValueError("give a list of sequences of states, or one sequence, but not a mixture") from None
    ends = np.cumsum([len(part) for part in parts if len(part)], dtype=int)
    if len(parts) == 1:
        return parts[0], ends
    if parts and all(isinstance(part, np.ndarray) and part.dtype == parts[0].dtype for part in parts):
        return np.concatenate(parts), ends
    return list(itertools.chain.from_iterable(parts)), ends


def _is_one_sequence(items: Sequence[Any] | NDArray[Any]) -> bool:
    """Strings are sequences of characters, unless some come twice, as the states of one sequence would."""
    if not len(items) or not isinstance(items[0], str):
        return bool(len(items)) and not isinstance(items[0], Iterable)
    first = items[:_BATCH]
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in first):
        return True
    return len(set(first)) < len(first) or max(map(len, first)) == 1


def _encoded(values: Sequence[Any] | NDArray[Any]) -> tuple[Indices, Sequence[Hashable]]:
    """A small whole number for each value, and the label of each such number."""
    if isinstance(values, np.ndarray) and values.ndim == 1 and len(values):
        if values.dtype.kind in "iu" and values.dtype.isnative:
            # As unsigned numbers the negative ones are the highest, so one pass checks both ends.
            unsigned = f"u{values.itemsize}"
            if (high := int(values.view(unsigned).max())) < min(_DENSE, len(values), np.iinfo(values.dtype).max):
                return values, range(high + 1)
            if (high := int(values.max())) - (low := int(values.min())) < len(values):
                return (values - values.dtype.type(low)).view(unsigned), range(low, high + 1)
        if values.dtype.kind in "iubU":
            # Sorting everything is slow, and a sample has nearly all the labels.
            labels = np.unique(values[:: len(values) // _BATCH + 1])
            codes = np.searchsorted(labels, values).clip(max=len(labels) - 1)
            missed = np.flatnonzero(labels[codes] != values)
            others, other_codes = np.unique(values[missed], return_inverse=True)
            codes[missed] = len(labels) + other_codes
            return codes, labels.tolist() + others.tolist()
    seen: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    try:
        codes = np.fromiter(map(seen.__getitem__, values.tolist() if isinstance(values, np.ndarray) else values), int)
    except TypeError:
        raise ValueError("states must be hashable, such as strings, numbers or tuples") from None
    return codes, [label.item() if isinstance(label, np.generic) else label for label in seen]


def _count_pairs(codes: Indices, ends: Indices, size: int) -> Matrix:
    joins = ends[:-1]
    if size > _DENSE:
        weights = np.ones(len(codes) - 1, int)
        weights[joins - 1] = 0
        counts = sparse.csr_array((weights, (codes[:-1].astype(np.int32), codes[1:].astype(np.int32))), (size, size))
        counts.eliminate_zeros()
        return counts
    counts = -np.bincount(codes[joins - 1].astype(int) * size + codes[joins].astype(int), minlength=size**2)
    step = max(_BATCH, 4 * size**2)  # a batch stays in the cache
    for first in range(0, len(codes) - 1, step):
        batch = codes[first : first + step + 1].astype(int, copy=False)
        counts += np.bincount(batch[:-1] * size + batch[1:], minlength=size**2)
    return counts.reshape(size, size)


def _sorted(labels: list[Any]) -> list[Hashable]:
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=lambda label: (type(label).__name__, str(label)))


def _is_numbering(labels: list[Any]) -> bool:
    return all(type(label) is int and label == place for place, label in enumerate(labels))
