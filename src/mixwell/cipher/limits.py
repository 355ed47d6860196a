"""What every function that takes a text checks first."""

import unicodedata

MAX_CHARACTERS = 50_000_000
KINDS = ("substitution", "homophonic", "vigenere", "beaufort", "columnar")


def check_text(text: object) -> str:
    """`text` without a byte-order mark, and with each accent joined to its letter."""
    if not isinstance(text, str):
        raise ValueError(f"the text must be a str, not {type(text).__name__}; read or decode it first")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def kind_named(kind: str) -> str:
    name = str(kind).lower().replace("è", "e").replace("transposition", "columnar")
    if name not in KINDS:
        raise ValueError(f"there is no kind of cipher called {kind!r}; choose from {', '.join(KINDS)}")
    return name
