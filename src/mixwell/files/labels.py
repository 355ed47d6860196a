"""The labels that people give to rows, columns, nodes and states."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.files.numerals import is_whole

_WHOLE_AS_DECIMAL = re.compile(r"-?\d{1,15}(\.0+|(\.\d+)?[eE][+-]\d\d)")
_CACHE_BYTES = 1 << 26
_CLOSING = " .,;:!?。、"
_TOTAL = re.compile(
    r"((row|column|col|grand) ?)?(totals?|sums?|summe|gesamt|totale|totaal|somme|suma|soma|σ|∑|итого|всего|合计|合計):?"
)


class LabelCodes(dict[str, int]):
    """Numbers the labels in cells from 0, as they are looked up."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self._cache = np.empty((0, 0), np.int64)

    def __missing__(self, cell: str) -> int:
        if cell == (label := as_label(cell.strip())):
            self[cell] = len(self.labels)
            self.labels.append(label)
        else:
            self[cell] = self[label]
        return self[cell]

    def of_all(self, cells: NDArray[Any]) -> NDArray[np.int32]:
        """The codes of many cells, which are text, or else ASCII padded to a multiple of eight bytes."""
        if cells.dtype.kind != "S":
            return np.fromiter(map(self.__getitem__, cells.tolist()), np.int32, len(cells))
        # A large dictionary waits on memory at each look-up. So cells are first sought, all at once, in a cache whose
        # rows are a cell's bytes and its code.
        words = cells.view(np.int64).reshape(len(cells), -1)
        rows = min(16 * len(self), _CACHE_BYTES // (cells.itemsize + 8)) | 1
        if self._cache.shape[1] != words.shape[1] + 1 or 4 * len(self._cache) < rows:
            self._cache = np.full((rows, words.shape[1] + 1), -1)
        places = words @ np.random.default_rng(0).integers(2**63, size=words.shape[1]) % len(self._cache)
        found = self._cache.take(places, axis=0)
        new = np.flatnonzero((found[:, :-1] != words).any(axis=1))
        found[new, :-1], found[new, -1] = words[new], self.of_all(cells[new].astype(str))
        self._cache[places[new]] = found[new]
        return found[:, -1].astype(np.int32)


def folded(label: str) -> str:
    """A label without the differences that people do not mean: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def lookalike_note(labels: Sequence[Hashable]) -> str:
    """A warning if two labels differ only in case, spacing or closing punctuation. They may be meant to."""
    seen: dict[str, Hashable] = {}
    for label in labels[:100_000]:
        if isinstance(label, str) and (earlier := seen.setdefault(_bare(label), label)) != label:
            return f"{earlier!r} and {label!r} differ only in case, spacing or punctuation, and are kept apart"
    return ""


def _bare(label: str) -> str:
    return folded(label).rstrip(_CLOSING) or label


def is_total(label: str) -> bool:
    """Whether a label heads a row or column of sums."""
    return bool(_TOTAL.fullmatch(folded(label)))


def is_rule(row: Sequence[str]) -> bool:
    """Whether a row is only dashes, as under a header."""
    return not "".join(row).strip("-:=– ")


def as_label(cell: str) -> str:
    """Programs that hold whole numbers as floats write 4 as 4.0 or 4.0e+00."""
    if _WHOLE_AS_DECIMAL.fullmatch(cell) and float(cell).is_integer():
        return str(int(float(cell)))
    return cell


def typed(labels: Sequence[str]) -> Sequence[Hashable]:
    """Labels as whole numbers, if they all are."""
    return list(map(int, labels)) if all(map(is_whole, labels)) else labels
