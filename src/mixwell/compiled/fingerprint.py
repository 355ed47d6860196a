"""A digest of everything that compiled code depends on.

Numba's own cache notices a change only in the file that holds the compiled function. This digest follows the
function's globals and closure to the helpers, classes and constants that are compiled into it, wherever they live.
"""

import hashlib
import sys
from enum import Enum, EnumType
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

# Numba has its own implementations of these, so their versions stand for their code.
_LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names}
_RELEASES = f"{sys.version} {numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}".encode()
_COMPILER = b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py")))


def is_record(kind: object) -> bool:
    """Whether `kind` is a NamedTuple class."""
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")


def methods(record: type) -> dict[str, FunctionType]:
    """The methods that a NamedTuple class's author wrote."""
    return {
        name: member
        for base in reversed(record.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, FunctionType) and not name.startswith("__") and not is_library(member.__module__)
    }


class Fingerprint:
    """The digest of some functions and classes, and the NamedTuple classes met on the way."""

    def __init__(self, *roots: object) -> None:
        self.records: list[type] = []
        self._hash = hashlib.blake2b(_RELEASES + _COMPILER, digest_size=10)
        self._seen: dict[int, tuple[int, object]] = {}
        self._add(roots, ())
        self.digest = self._hash.hexdigest()

    def _write(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _add(self, value: Any, names: tuple[str, ...]) -> None:
        """Take in `value`; `names` are the attributes that the code using it could ask of it."""
        if isinstance(value, bool | int | float | complex | str | bytes | np.generic | None):
            self._write(value)
        elif isinstance(value, np.ndarray):
            self._write(value.dtype, value.shape)
            self._hash.update(value.tobytes())
        elif isinstance(value, np.dtype | range | slice | Enum):
            self._write(value)
        elif isinstance(value, frozenset | set):
            self._write(sorted(map(repr, value)))
        elif isinstance(value, tuple | list):
            for item in (type(value), *value):
                self._add(item, names)
        elif isinstance(value, CodeType):
            self._write(value.co_code, value.co_names, value.co_varnames)
            self._add(value.co_consts, ())
        elif isinstance(value, ModuleType):
            self._write(value.__name__)
            if not is_library(value.__name__):
                for name in names:
                    if name in vars(value):
                        self._add(vars(value)[name], tuple(other for other in names if other != name))
        elif id(value) in self._seen:
            self._write(self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._add_definition(value)

    def _add_definition(self, value: Any) -> None:
        self._write(getattr(value, "__qualname__", None))
        if hasattr(value, "__wrapped__"):  # a kernel, an intrinsic or a user's own compiled function
            self._add([*sorted(getattr(value, "targetoptions", {}).items()), value.__wrapped__], ())
        elif is_record(value):
            self.records.append(value)
            self._write(value._fields)
            self._add(value.__new__.__defaults__, ())
            self._add(list(methods(value).items()), ())
        elif isinstance(value, np.ufunc) or is_library(getattr(value, "__module__", None)):
            self._write(getattr(value, "__module__", None), getattr(value, "__name__", None))
        elif isinstance(value, FunctionType):
            used = names_in(value.__code__)
            found = [value.__globals__[name] for name in used if name in value.__globals__]
            self._add(
                [value.__code__, value.__defaults__, vars(value).get("compiled_form"), *captured(value), *found], used
            )
        elif isinstance(value, EnumType):
            self._write(list(value))


def is_library(module: str | None) -> bool:
    """Whether a module's functions are Numba's to implement."""
    return (module or "").partition(".")[0] in _LIBRARIES


def names_in(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that `code` mentions."""
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in names_in(constant)]
    return tuple(dict.fromkeys([*code.co_names, *inner]))


def captured(function: FunctionType) -> list[Any]:
    """The values in a function's closure; None for one that is not yet assigned."""
    return [None if cell == CellType() else cell.cell_contents for cell in function.__closure__ or ()]
