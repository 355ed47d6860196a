"""What the page asks, and a solution in the form that it draws."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mixwell.cipher import ColumnarKey, Key, Solution, SubstitutionKey
from mixwell.cipher.keyring import key_document

_Words = Annotated[str, Field(max_length=1000)]
_Place = Annotated[int, Field(ge=0, lt=2**31)]


class Question(BaseModel):
    """The arguments of `crack` that a request may give. None of them can name a file."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    text: str
    kind: _Words = "auto"
    language: _Words = "auto"
    symbols: _Words = "auto"
    spaces: _Words = "auto"
    no_self: bool = False
    pins: Annotated[dict[_Words, _Words], Field(max_length=1000)] = {}
    cribs: Annotated[list[_Words | tuple[_Words, _Place]], Field(max_length=500)] = []
    time_limit: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    rng: Annotated[int, Field(ge=0)] | None = None

    @classmethod
    def read(cls, body: bytes) -> "Question":
        try:
            return cls.model_validate_json(body)
        except ValidationError as error:
            fault = error.errors()[0]
            field = repr(fault["loc"][0]) if fault["loc"] else "the request"
            raise ValueError(f"{field} is not accepted: {fault['msg']}") from None


def answer_from(solution: Solution) -> dict[str, Any]:
    """What ``mixwell crack --json`` prints, with the alignment, the key's file, and how to adopt each alternative."""
    cells = solution.cells()
    symbols = {cell.symbol for cell in cells} if solution.alternatives else set()
    return solution.as_json() | {
        "cells": cells,
        "key_document": key_document(solution.key),
        "alternatives": [
            {
                "plaintext": reading.plaintext,
                "probability": reading.probability,
                "pins": _pins_for(reading.key, solution.key, symbols),
            }
            for reading in solution.readings[1:]
        ],
    }


def _pins_for(key: Key, current: Key, symbols: set[str | None]) -> dict[str, str]:
    """The pins that ask `crack` for `key` in place of `current`."""
    if isinstance(key, SubstitutionKey) and isinstance(current, SubstitutionKey):
        return {symbol: letter for symbol, letter in key.items() if symbol in symbols and letter != current[symbol]}
    entries = key.turns if isinstance(key, ColumnarKey) else str(key)
    return {str(place): str(entry) for place, entry in enumerate(entries, 1)}
