"""Independent pieces of work on threads, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from mixwell.arguments import whole_number

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Tasks queued for each thread, so that one slow task does not leave the other threads idle.
_AHEAD = 16


def thread_count(jobs: int | None) -> int:
    """`jobs`, checked; by default, the cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return whole_number(jobs, "jobs", 1)


def in_order(work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int | None) -> Iterator[Outcome]:
    """Yield ``work(task)`` for each task in turn, keeping `jobs` threads busy ahead of the reader.

    A reader that stops on what it has read so far gets the same outcomes whatever the number of threads.
    """
    threads = thread_count(jobs)
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    ahead: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            ahead.append(pool.submit(work, task))
            if len(ahead) >= _AHEAD * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
