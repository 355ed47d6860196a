"""Decorators that compile functions with Numba, cached on disk and never stale.

A `kernel` is called from Python. `jitable` and `inlined` helpers are compiled into the kernels that call them, and
stay plain functions otherwise. A NamedTuple keeps its methods inside a kernel, so one generic loop serves every
problem at the speed of a hand-written one.
"""

import functools
import logging
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from mixwell.compiled.extensions import OPTIONS, expose_function, expose_methods
from mixwell.compiled.fingerprint import Fingerprint, is_record
from mixwell.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger("mixwell.compiled")
_lock = threading.RLock()
_twins: dict[type, type] = {}


def jitable(function: Function) -> Function:
    """Let kernels call `function`."""
    expose_function(function, function)
    return function


def inlined(function: Function) -> Function:
    """Like `jitable`, for a small function in a hot loop."""
    expose_function(function, function, inline=True)
    return function


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. It takes positional arguments, and runs without the GIL."""
    dispatchers: dict[tuple[type, ...], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        met: list[type] = []
        arguments = _with_twins(arguments, met)
        records = tuple(met)
        if records not in dispatchers:
            with _lock:
                if records not in dispatchers:
                    dispatchers[records] = _dispatcher(cast(FunctionType, function), records)
        return dispatchers[records](*arguments)

    expose_function(call, function)
    return cast(Function, call)


def _dispatcher(function: FunctionType, records: tuple[type, ...]) -> Callable[..., Any]:
    """`function` for arguments of these classes, cached in a folder named after all the code that goes into it."""
    fingerprint = Fingerprint(function, *records)
    for record in fingerprint.records:
        expose_methods(record)
    # Machine code is linked by name, so two versions of one function must not share theirs.
    named = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    named.__qualname__ = f"{function.__name__}_{fingerprint.digest}"
    folder = cache_folder(f"kernels/{named.__qualname__}")
    dispatcher = numba.njit(named, nogil=True, **OPTIONS)
    if folder:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Callable[..., Any], dispatcher)


def _with_twins(values: tuple[Any, ...], met: list[type]) -> tuple[Any, ...]:
    """`values` with each NamedTuple as its class's twin. The classes are added to `met`."""
    converted = list(values)
    for place, value in enumerate(values):
        if isinstance(value, tuple):
            converted[place] = _with_twins(value, met)
            if is_record(type(value)):
                met.append(_twins.get(type(value)) or _twin(type(value)))
                converted[place] = tuple.__new__(met[-1], converted[place])
    return tuple(converted)


def _twin(record: type) -> type:
    """A stand-in for a user's class, named after its code.

    Numba tells classes apart by name and stores them by import path. A class from a script or a notebook has no such
    path, and may be defined again under the same name.
    """
    with _lock:
        twin = record
        if not record.__module__.startswith("mixwell."):
            name = f"{record.__name__}_{Fingerprint(record).digest}"
            twin = globals().setdefault(name, type(name, (record,), {"__module__": __name__, "__slots__": ()}))
        _twins[record] = twin
        return twin


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs each compilation, so that a command can say why it is slow this once."""

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if (function.__module__ or "").startswith("mixwell."):
            _log.info("compiling %s", function.__name__)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
