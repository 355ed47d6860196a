"""Text in, atomic writes, and the folder for what can be rebuilt."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]

STANDARD_INPUT = "-"
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def describe(path: PathLike) -> str:
    """What to call a source in a message."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


def text_blocks(path: PathLike, encoding: str = "utf-8", size: int = 1 << 22) -> Iterator[str]:
    """Yield a file's text about `size` characters at a time, with plain line ends and no byte-order mark.

    ``"-"`` is standard input. Files named ``.gz``, ``.xz`` or ``.bz2`` are unpacked.
    """
    name = describe(path)
    try:
        "".encode(encoding).decode(encoding)
    except LookupError:
        raise ValueError(f"{encoding!r} is not a text encoding; try utf-8, utf-16 or cp1252") from None
    binary = sys.stdin.buffer if path == STANDARD_INPUT else _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb")
    try:
        with io.TextIOWrapper(binary, encoding) as stream:
            mark = "\ufeff"
            while block := stream.read(size):
                if "\0" in block:
                    raise ValueError(f"{name} is binary, not text; if it is UTF-16, use --encoding utf-16")
                yield block.removeprefix(mark)
                mark = ""
    except UnicodeError:
        raise ValueError(
            f"{name} is not {encoding} text: it is binary, or needs --encoding (such as cp1252 or utf-16)"
        ) from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{name} cannot be read: {error}") from None


def line_blocks(path: PathLike, encoding: str = "utf-8", *, longest: int | None) -> Iterator[tuple[int, str]]:
    """`text_blocks` in whole lines, each block after the number of its first line. A short file is one block.

    A line that runs on past `longest` characters is an error. With None it is cut instead, at a space if it has one.
    """
    held, line = "", 1
    for block in text_blocks(path, encoding):
        cut = held.rfind("\n") + 1
        if longest is None:
            cut = cut or held.rfind(" ") + 1 or len(held)
        if cut:
            yield line, held[:cut]
            line += held.count("\n")
        if longest is not None and len(held) - cut > longest:
            raise ValueError(f"{describe(path)}, line {line} is past the limit of {longest:,} characters for a line")
        held = held[cut:] + block
    yield line, held


def read_text(path: PathLike, encoding: str = "utf-8", *, limit: int) -> str:
    """A whole file as `text_blocks` reads it. Stops with an error once past `limit` characters."""
    blocks, length = [], 0
    for block in text_blocks(path, encoding):
        length += len(block)
        if length > limit:
            raise ValueError(f"{describe(path)} is past the limit of {limit:,} characters")
        blocks.append(block)
    return "".join(blocks)


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is whole."""
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written to, never replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.urandom(6).hex()}")
    try:
        with partial.open("xb") as stream:
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text; an interrupted write leaves the old file whole."""
    with replacing(path) as stream:
        stream.write(text.encode())


def check_format(header: object, kind: str, version: int, path: PathLike) -> dict[str, Any]:
    """The header of a stored `kind` of file ("key", "model"), if this release can read it."""
    if not isinstance(header, dict) or header.get("format") != f"mixwell {kind}":
        raise ValueError(f"{describe(path)} is not a mixwell {kind} file")
    if header.get("version") != version:
        raise ValueError(
            f"{describe(path)} has format version {header.get('version')!r}, "
            f"and this mixwell reads version {version}; upgrade mixwell"
        )
    return header


def cache_folder(name: str) -> Path | None:
    """A writable folder for compiled code or derived tables, or None if the user has no such place."""
    import platformdirs

    folder = Path(os.environ.get("MIXWELL_CACHE_DIR") or platformdirs.user_cache_dir("mixwell", appauthor=False), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
