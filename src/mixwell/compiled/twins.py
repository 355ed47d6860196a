"""Stand-ins for users' NamedTuple classes, named after their code.

Numba tells classes apart by name and stores them by import path. A class from a script or a notebook has no such path,
and it, its helpers and their constants may be defined again under the same names. A twin is a subclass that lives
here and holds a copy of all that code as it stood, in which plain functions have become compiled helpers.
"""

from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted

from mixwell.compiled.extensions import OPTIONS, expose_methods
from mixwell.compiled.fingerprint import Fingerprint, captured, is_library, is_record, methods, names_in

_twins: dict[type, type] = {}


def with_twins(values: tuple[Any, ...], met: list[type]) -> tuple[Any, ...]:
    """`values` with each NamedTuple as its class's twin. The classes are added to `met`."""
    for place, value in enumerate(values):
        if isinstance(value, tuple):
            fields, kind = with_twins(value, met), type(value)
            twin = _twins.get(kind) or (_twin(kind) if is_record(kind) else None)
            if twin:
                met.append(twin)
            if fields is not value or (twin and twin is not kind):
                values = (*values[:place], tuple.__new__(twin or tuple, fields), *values[place + 1 :])
    return values


def notice_edits() -> None:
    """Make kernels read users' classes afresh, in case a helper or a constant has been defined again."""
    _twins.clear()


def is_ours(definition: Any) -> bool:
    return str(definition.__module__).startswith("mixwell.")


def is_twin(record: type) -> bool:
    return record.__module__ == __name__


def _twin(record: type) -> type:
    if is_ours(record):
        return _twins.setdefault(record, record)
    digest = Fingerprint(record).digest
    name = f"{record.__name__}_{digest}"
    with global_compiler_lock:
        if name not in globals():
            globals()[name] = type(name, (record,), {"__module__": __name__, "__slots__": ()})
            copier = _Copier(digest)
            expose_methods(globals()[name], {key: copier.function(method) for key, method in methods(record).items()})
        twin = _twins[record] = globals()[name]
    return twin  # type: ignore[no-any-return]


class _Copier:
    """Copies functions together with everything that they refer to."""

    def __init__(self, digest: str) -> None:
        self._digest = digest
        self._helpers: dict[Any, Any] = {}

    def function(self, original: FunctionType) -> FunctionType:
        copy = self._blank(original)
        self._fill(copy, original)
        return copy

    def _blank(self, original: FunctionType) -> FunctionType:
        cells = tuple(CellType() for _ in original.__closure__ or ())
        # Loading cached code imports its module, and a user's may not be there to import, as on a cluster.
        copy = FunctionType(original.__code__, {"__name__": __name__}, None, original.__defaults__, cells)
        # Machine code is linked by name, so two versions of one function must not share theirs.
        copy.__qualname__ = f"{original.__qualname__}_{self._digest}"
        return copy

    def _fill(self, copy: FunctionType, original: FunctionType) -> None:
        used = names_in(original.__code__)
        copy.__globals__.update(self._used(original.__globals__, used))
        for cell, value in zip(copy.__closure__ or (), captured(original), strict=True):
            cell.cell_contents = self._value(value, used)

    def _used(self, namespace: dict[str, Any], used: tuple[str, ...]) -> dict[str, Any]:
        return {
            name: self._value(namespace[name], tuple(other for other in used if other != name))
            for name in used
            if name in namespace
        }

    def _value(self, value: Any, used: tuple[str, ...]) -> Any:
        if isinstance(value, ModuleType) and not is_library(value.__name__):
            module = ModuleType(value.__name__)
            vars(module).update(self._used(vars(value), used))
            return module
        if is_record(value):
            return _twin(value)
        if is_record(type(value)):
            return with_twins((value,), [])[0]
        original = value.py_func if is_jitted(value) else value
        if not isinstance(original, FunctionType) or is_library(original.__module__) or is_ours(original):
            return value
        if value not in self._helpers:
            copy = self._blank(original)
            options = value.targetoptions if is_jitted(value) else {"nopython": True, **OPTIONS}
            self._helpers[value] = numba.jit(copy, **options)
            self._fill(copy, original)
        return self._helpers[value]
