"""Answers go to standard output; notes and progress go to standard error."""

import contextlib
import io
import json
import logging
import re
import sys
from collections.abc import Iterator
from typing import Any

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: object) -> str:
    """Users' text with the characters that would steer a terminal spelt out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def use_utf8() -> None:
    """Write files and pipes in the encoding that mixwell reads. A terminal keeps its own, with escapes for the rest."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def answer(text: str) -> None:
    """Print a result."""
    print(inert(text) if sys.stdout.isatty() else text)


def answer_json(result: Any) -> None:
    """Print a result as one line of strict JSON. NumPy values are converted; infinities are the caller's to spell."""
    print(json.dumps(result, allow_nan=False, default=lambda value: value.tolist()))


def note(text: str) -> None:
    """Tell the user something that is not the answer."""
    print(inert(text), file=sys.stderr)


class _CompilingNote(logging.Handler):
    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.said:
            self.said = True
            note("mixwell is compiling for this computer. This takes some seconds, on first use only.")


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Say so, once, if anything is compiled meanwhile."""
    log, handler = logging.getLogger("mixwell.compiled"), _CompilingNote()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
