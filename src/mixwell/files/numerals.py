"""The numbers that people type in cells: decimals, fractions and percentages."""

import math
import re
import unicodedata
from collections.abc import Iterable

_DECIMAL = re.compile(r"[+-]?(?=\.?\d)\d*(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?")
_WITH_COMMA = re.compile(r"[+-]?[\d. ']*,\d+(?:[eE][+-]?\d+)?\s*%?")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_MISSING = re.compile(r"|NA|[Nn]/[Aa]|NaN|nan|NULL|#N/A|#[A-Z/0]+[!?]")
_GROUPED = {
    False: re.compile(r"[+-]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?"),
    True: re.compile(r"[+-]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?"),
}
_TYPESET = str.maketrans("−⁄’٫٪", "-/'.%")


def number(cell: str, decimal_comma: bool = False) -> float | None:
    """The finite value of ``0.25``, ``1/4``, ``25%`` or ``1,000``; None for anything else."""
    text = _plain(cell, decimal_comma)
    top, slash, bottom = (text[:-1], "/", "100") if text.endswith("%") else text.partition("/")
    if not _DECIMAL.fullmatch(top.strip()) or (slash and not (_DECIMAL.fullmatch(bottom.strip()) and float(bottom))):
        return None
    value = float(top) / float(bottom or 1)
    return value if math.isfinite(value) else None


def finest_decimal(cells: Iterable[str], decimal_comma: bool) -> float:
    """The unit of the last place in the most precise cell: 0.01 for ``0.50`` or ``7%``. Fractions are exact."""
    places, has_fractions = [], False
    for text in {_plain(cell, decimal_comma) for cell in set(cells)}:
        has_fractions |= "/" in text
        if found := _DECIMAL.fullmatch(text.removesuffix("%").strip()):
            places.append(len(found[1] or "") - int(found[2] or 0) + 2 * text.endswith("%"))
    finest = max([0, *places])
    return 0.0 if has_fractions and not finest else 10.0**-finest


def has_decimal_commas(cells: Iterable[str], commas_separate: bool, name: str) -> bool:
    """Whether commas in numbers are decimal marks. In ``1,250`` alone one could as well mark thousands."""
    doubtful, has_points = None, False
    for cell in cells:
        if "," in cell and _WITH_COMMA.fullmatch(cell):
            if not _GROUPED[False].fullmatch(cell):
                return True
            doubtful = cell
        elif "." in cell and not has_points:
            has_points = bool(_DECIMAL.fullmatch(cell))
    if doubtful and not (has_points or commas_separate):
        raise ValueError(
            f"{name}: {doubtful} could be {doubtful.replace(',', '')} or {doubtful.replace(',', '.')}; "
            "save the numbers without thousands separators, or with decimal points"
        )
    return False


def is_whole(cell: str) -> bool:
    """Whether a label is a whole number, written as Python would write it."""
    return bool(_WHOLE.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or says that it has no value."""
    return bool(_MISSING.fullmatch(cell))


def _plain(cell: str, decimal_comma: bool) -> str:
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_TYPESET)
    if len(text) > 4 and _GROUPED[decimal_comma].fullmatch(text):
        text = re.sub("[. ']" if decimal_comma else "[, ']", "", text)
    return text.replace(",", ".") if decimal_comma else text
