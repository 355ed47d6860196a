"""Numba's disk cache, in a folder of our choosing, safe to save to and quick to load from."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):  # type: ignore[misc]
    """`lean` says that the machine code needs nothing of Numba's but its runtime, as is so for mixwell's own.

    Before any load Numba imports all its implementations of NumPy, and SciPy's BLAS with them, which is a third of a
    short command's time. Compiling imports them itself, so a lean load goes without.
    """

    def __init__(self, function: Callable[..., Any], folder: Path, lean: bool) -> None:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = usual
        self._lean = lean

    def load_overload(self, signature: Any, context: Any) -> Any:
        return super().load_overload(signature, _RuntimeOnly(context) if self._lean else context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Save if the disk has room, and unless the code has a recursive call, which crashes when loaded again."""
        if "numba.unresolved" not in compiled.library.get_llvm_str():
            with contextlib.suppress(OSError):
                super().save_overload(signature, compiled)


class _RuntimeOnly:
    """Numba's target context, except that refreshing it loads the runtime alone."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)
