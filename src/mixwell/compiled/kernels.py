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
from numba.extending import overload

from mixwell.compiled.cache import KernelCache
from mixwell.compiled.extensions import OPTIONS, expose_function, expose_methods
from mixwell.compiled.fingerprint import Fingerprint, methods
from mixwell.compiled.twins import is_ours, is_twin, with_twins
from mixwell.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger("mixwell.compiled")
_lock = threading.RLock()


def jitable(function: Function) -> Function:
    """Let kernels call `function`."""
    expose_function(function, function)
    return function


def inlined(function: Function) -> Function:
    """Like `jitable`, for a small function in a hot loop."""
    expose_function(function, function, inline=True)
    return function


def summing(function: Function) -> Function:
    """Like `inlined`, for a loop whose floating-point sum may be taken in any order, which lets it be vectorised."""
    expose_function(function, function, inline=True, fastmath={"reassoc", "contract"})
    return function


def compiled_form_of(function: Callable[..., Any]) -> Callable[[Function], Function]:
    """Decorate a function that, given the Numba types of the arguments, returns what kernels run for `function`."""

    def register(choose: Function) -> Function:
        overload(function, strict=False, jit_options={"forceinline": True})(choose)
        vars(function)["compiled_form"] = choose
        return choose

    return register


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. It takes positional arguments, and runs without the GIL."""
    dispatchers: dict[tuple[type, ...], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        met: list[type] = []
        arguments = with_twins(arguments, met)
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
        expose_methods(record, methods(record))
    # Machine code is linked by name, so two versions of one function must not share theirs.
    named = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    named.__qualname__ = f"{function.__name__}_{fingerprint.digest}"
    folder = cache_folder(f"kernels/{named.__qualname__}")
    dispatcher = numba.njit(named, nogil=True, **OPTIONS)
    if folder:
        lean = is_ours(function) and not any(map(is_twin, records))
        dispatcher._cache = KernelCache(named, folder, lean)
    return cast(Callable[..., Any], dispatcher)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs each compilation, so that a command can say why it is slow this once."""

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if (function.__module__ or "").startswith("mixwell."):
            _log.info("compiling %s", function.__name__)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
