"""Calls of `crack` on threads: few at once, each for a limited time, and each reporting as it goes."""

import dataclasses
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

from mixwell import cipher
from mixwell.threads import thread_count
from mixwell.web.examples import example
from mixwell.web.guard import Limits
from mixwell.web.messages import Question, answer_from

#: It is called on the search's thread, with any number of ``progress`` events and then one ``answer`` or ``error``.
Report: TypeAlias = Callable[[dict[str, Any]], None]

# Writing out a reading takes time in proportion to the text. Easy ciphers are over before this, and are spared it.
_SECONDS_A_CHARACTER = 1e-5

_log = logging.getLogger("mixwell.web")


class BusyError(Exception):
    """No more searches may start for now."""


class Searches:
    """All of a server's searches. Each is known by the event that cancels it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        # A cancelled search takes a moment to end, and its successor should not wait for that.
        self._threads = ThreadPoolExecutor(2 * limits.searches + 1, "search")
        self._cancels: set[threading.Event] = set()
        self._closed = threading.Event()

    @property
    def running(self) -> int:
        """How many have not yet ended, cancelled or not."""
        return len(self._cancels)

    def start(self, question: Question, report: Report) -> threading.Event:
        limits = self._limits
        if len(question.text) > limits.characters:
            raise ValueError(
                f"the ciphertext has {len(question.text):,} characters, and the page's limit is "
                f"{limits.characters:,}; use the command mixwell crack"
            )
        if (question.time_limit or 0) > limits.seconds:
            raise ValueError(f"a search may take at most {limits.seconds:g} s here; use the command mixwell crack")
        if self._closed.is_set():
            raise BusyError("the server is stopping")
        others = sum(not cancel.is_set() for cancel in self._cancels.copy())
        if others >= limits.searches:
            raise BusyError(f"the limit on searches at once is {limits.searches}; stop one in another tab, or wait")
        cancel = threading.Event()
        self._cancels.add(cancel)
        self._threads.submit(self._run, question, max(thread_count(None) // (others + 1), 1), cancel, report)
        return cancel

    def warm_up(self) -> None:
        """Load the kernels and tables of every kind in the background."""

        def crack_examples() -> None:
            try:
                for kind in cipher.KINDS:
                    if not self._closed.is_set():
                        cipher.crack(example(kind), jobs=1, rng=0, cancel=self._closed)
            except Exception:
                _log.exception("the solver could not be loaded")

        self._threads.submit(crack_examples)

    def close(self) -> None:
        """Cancel everything, and wait for it to end."""
        self._closed.set()
        for cancel in self._cancels.copy():
            cancel.set()
        self._threads.shutdown()

    def _run(self, question: Question, jobs: int, cancel: threading.Event, report: Report) -> None:
        try:
            if cancel.is_set():
                event: dict[str, Any] = {"error": "the search was stopped before it began", "status": 503}
            else:
                event = {"answer": answer_from(self._solve(question, jobs, cancel, report))}
        except ValueError as error:
            event = {"error": str(error), "status": 400}
        except Exception:
            _log.exception("a search failed")
            event = {"error": "the solver failed; the server's terminal has the details", "status": 500}
        self._cancels.remove(cancel)
        report(event)

    def _solve(self, question: Question, jobs: int, cancel: threading.Event, report: Report) -> cipher.Solution:
        shown: float | None = None

        def after_round(progress: "cipher.Progress") -> None:
            nonlocal shown
            state: dict[str, Any] = {name: getattr(progress, name) for name in ("seconds", "steps", "log_likelihood")}
            if progress.log_likelihood != shown and progress.seconds > _SECONDS_A_CHARACTER * len(question.text):
                shown, state["best"] = progress.log_likelihood, answer_from(progress.solution())
            report({"progress": state})

        # A timer, because a homophonic search would spend the whole of a `time_limit`.
        timer = threading.Timer(self._limits.seconds, cancel.set)
        timer.start()
        try:
            solution = cipher.crack(**dict(question), jobs=jobs, progress=after_round, cancel=cancel)
        finally:
            timer.cancel()
        if solution.stopped != "interrupted" or self._closed.is_set():
            return solution
        reason = f"the page's limit of {self._limits.seconds:g} s came first; the command mixwell crack has none"
        return dataclasses.replace(solution, stopped="time limit", reason="" if solution.solved else reason)
