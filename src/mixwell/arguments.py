"""Checks on callers' arguments that every package shares."""

import math
from numbers import Real
from typing import Any


def whole_number(value: Any, name: str, least: int = 0, most: float = math.inf) -> int:
    """`value` as an int, if it is one from `least` to `most`. A float such as 1e6 will do, and True will not."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value != math.inf and value == int(value)):
        span = "up" if most == math.inf else f"to {most:,}"
        raise ValueError(f"{name} must be a whole number from {least} {span}, not {value!r}")
    return int(value)
