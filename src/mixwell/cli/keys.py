"""The options by which ``encrypt`` and ``decrypt`` are given a key."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mixwell.cipher import Key

Written = Annotated[
    str | None, typer.Option("--key", "-k", metavar="KEY", help="The cipher alphabet, keyword or column order.")
]
Saved = Annotated[Path | None, typer.Option("--key-file", metavar="FILE", help="A key saved with --save-key.")]
Kind = Annotated[
    str, typer.Option("--kind", metavar="NAME", help="substitution, homophonic, vigenere, beaufort or columnar.")
]
Alphabet = Annotated[
    str | None, typer.Option("--alphabet", metavar="SYMBOLS", help="The alphabet; a range such as a-z is spelt out.")
]


def spelt_out(alphabet: str) -> str:
    """`alphabet` with each range of letters or digits, such as a-z, written in full."""

    def expand(found: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1))) or found[0]

    return re.sub(r"([^\W_])-([^\W_])", expand, alphabet)


def given_key(written: str | None, saved: Path | None, kind: str, alphabet: str | None) -> "Key | None":
    from mixwell import cipher

    if written is not None and saved:
        raise ValueError("give --key or --key-file, not both")
    if saved:
        return cipher.load_key(saved)
    return None if written is None else cipher.make_key(written, kind, spelt_out(alphabet or "a-z"))
