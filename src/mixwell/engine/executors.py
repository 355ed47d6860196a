"""Independent pieces of work on threads, on any `concurrent.futures.Executor` or on Dask, with results in order."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from typing import Any, Generic, TypeVar

from mixwell.threads import in_order, thread_count

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# An executor does not tell how many workers it has, so this many tasks wait ahead of the reader.
_AHEAD = 1024


class Workers(Generic[Shared]):
    """Runs tasks that share one large, read-only argument: on `executor` if there is one, or else on `jobs` threads.

    `executor` is a `concurrent.futures.Executor` or a Dask client. Dask is sent the shared argument once.
    """

    def __init__(self, shared: Shared, jobs: int | None = None, executor: Executor | None = None) -> None:
        if executor is not None and not callable(getattr(executor, "submit", None)):
            raise ValueError(f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r}")
        self._shared, self._threads, self._executor = shared, thread_count(jobs), executor
        self._submit: Callable[..., Any] | None = None

    def map(self, work: Callable[[Shared, Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """Yield ``work(shared, task)`` for each task in turn. Closing the iterator cancels the tasks that wait."""
        if self._executor is None:
            yield from in_order(functools.partial(work, self._shared), tasks, self._threads)
            return
        submit = self._submit = self._submit or _submitter(self._executor, _Parcel(self._shared))
        ahead: deque[Any] = deque()
        try:
            for task in tasks:
                ahead.append(submit(_Parcel((work, task))))
                if len(ahead) >= _AHEAD:
                    yield ahead.popleft().result().contents
            while ahead:
                yield ahead.popleft().result().contents
        finally:
            for future in ahead:
                future.cancel()


def capacity(executor: Executor, jobs: int | None = None) -> int:
    """How many tasks can run at once: a Dask cluster's threads, and otherwise `jobs` or this computer's cores."""
    client = _dask_client(executor)
    return thread_count(jobs) if client is None else max(1, sum(client.nthreads().values()))


def _dask_client(executor: Executor) -> Any:
    # Only a client's own futures can be arguments of other tasks, and its executor has no public way back to it.
    return getattr(executor, "_client", executor) if type(executor).__module__.startswith("distributed.") else None


class _Parcel:
    """A value that travels by cloudpickle, as lambdas and a script's classes must, and that Dask does not look into."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents

    @functools.cached_property
    def _packed(self) -> bytes:
        import cloudpickle

        return bytes(cloudpickle.dumps(self.contents))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)


def _unpack(packed: bytes) -> _Parcel:
    import cloudpickle

    return _Parcel(cloudpickle.loads(packed))


def _perform(order: _Parcel, shared: _Parcel) -> _Parcel:
    work, task = order.contents
    return _Parcel(work(shared.contents, task))


def _hold(shared: _Parcel) -> _Parcel:
    return shared


def _submitter(executor: Executor, shared: _Parcel) -> Callable[[_Parcel], Any]:
    if (client := _dask_client(executor)) is None:
        return lambda order: executor.submit(_perform, order, shared)

    import dask

    def submit(*call: Any) -> Any:
        # Dask advises scattering large arguments, but scattered data is lost with its worker. A task is run again.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return client.submit(*call, pure=False)

    held = submit(_hold, shared)
    return lambda order: submit(_perform, order, held)
