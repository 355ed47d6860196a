"""Where the cipher and language commands get their text, and what they may not write over."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from mixwell import storage

Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Text files; standard input if there are none.", show_default=False),
]
Text = Annotated[str | None, typer.Option("--text", "-t", metavar="TEXT", help="The text itself, in place of a file.")]
Model = Annotated[Path | None, typer.Option("--model", metavar="FILE", help="Your own model, from `mixwell train`.")]


def read_texts(files: list[str] | None, text: str | None, encoding: str) -> list[tuple[str, str]]:
    """The name and text of each input, without blank lines at its end."""
    from mixwell.cipher.limits import MAX_CHARACTERS

    if files and text is not None:
        raise ValueError("give files or --text, not both")
    if not files and text is None and sys.stdin.isatty():
        raise ValueError("give a file, --text, or text on standard input")
    if text is not None:
        found = [("the text", text)]
    else:
        sources = files or [storage.STANDARD_INPUT]
        found = [(storage.describe(path), storage.read_text(path, encoding, limit=MAX_CHARACTERS)) for path in sources]
    for name, content in found:
        if not content or content.isspace():
            raise ValueError(f"{name} is empty")
    # Spaces at the end of the last line may be cipher symbols.
    return [(name, content[: (content + "\n").index("\n", len(content.rstrip()))]) for name, content in found]


def check_output(path: Path | None, inputs: Iterable[storage.PathLike | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    if path is None:
        return
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise ValueError(f"cannot write {path}: name a file in a folder that exists")
    if path.exists() and any(other and Path(other).exists() and path.samefile(other) for other in inputs):
        raise ValueError(f"{path} is also an input; write to another file")
