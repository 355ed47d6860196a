"""What may end a search early: its time limit, Ctrl-C, or a caller on another thread."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from numbers import Real
from typing import Literal, TypeAlias

Stop: TypeAlias = Literal["time limit", "interrupted"]


class Budget:
    """Searches run in short chunks, and ask between them whether to go on."""

    def __init__(self, time_limit: float | None = None, cancel: threading.Event | None = None) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and 0 < float(time_limit) < math.inf):
            raise ValueError(f"the time limit must be a positive number of seconds, not {time_limit!r}")
        self.time_limit = time_limit
        self.cancel = cancel or threading.Event()
        self._started = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def stop(self) -> Stop | None:
        """Why the search must end now, if it must."""
        if self.cancel.is_set():
            return "interrupted"
        if self.time_limit is not None and self.elapsed >= self.time_limit:
            return "time limit"
        return None


@contextlib.contextmanager
def catching_interrupt(cancel: threading.Event) -> Iterator[None]:
    """Turn a first Ctrl-C into `cancel`, so that the search ends with its best so far. A second one raises as usual."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def interrupt(number: int, frame: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cancel.set()

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
