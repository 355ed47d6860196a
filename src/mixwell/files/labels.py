"""The labels that people give to rows, columns, nodes and states."""

import re
import unicodedata
from collections.abc import Hashable, Sequence

from mixwell.files.numerals import is_whole

_WHOLE_AS_DECIMAL = re.compile(r"-?\d{1,15}(\.0+|(\.\d+)?[eE][+-]\d\d)")
_TOTAL = re.compile(
    r"((row|column|col|grand) ?)?(totals?|sums?|summe|gesamt|totale|totaal|somme|suma|soma|σ|∑|итого|всего|合计|合計):?"
)


class LabelCodes(dict[str, int]):
    """Numbers the labels in cells from 0, as they are looked up."""

    def __init__(self) -> None:
        self.labels: list[str] = []

    def __missing__(self, cell: str) -> int:
        if cell == (label := as_label(cell.strip())):
            self[cell] = len(self.labels)
            self.labels.append(label)
        else:
            self[cell] = self[label]
        return self[cell]


def folded(label: str) -> str:
    """A label without the differences that people do not mean: case, spacing and the form of accents."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def lookalike_note(labels: Sequence[Hashable]) -> str:
    """A warning if two labels differ only in case or spacing. They may be meant to, so they are kept apart."""
    seen: dict[str, Hashable] = {}
    for label in labels[:100_000]:
        if isinstance(label, str) and (earlier := seen.setdefault(folded(label), label)) != label:
            return f"{earlier!r} and {label!r} differ only in case or spacing, and are kept apart"
    return ""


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
