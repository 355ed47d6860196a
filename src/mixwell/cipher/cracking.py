"""`crack`: from a ciphertext to its best reading."""

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

from mixwell.arguments import whole_number
from mixwell.cipher import classic
from mixwell.cipher.attack import Attack
from mixwell.cipher.hypotheses import Hypotheses
from mixwell.cipher.knowledge import Crib, Knowledge
from mixwell.cipher.limits import KINDS, check_text, kind_named
from mixwell.cipher.report import solution_from
from mixwell.cipher.solution import Solution
from mixwell.cipher.strategy import Campaign
from mixwell.compiled import Seed, root_seed
from mixwell.engine.budget import Budget, catching_interrupt
from mixwell.engine.executors import Workers
from mixwell.language import LANGUAGES, LanguageModel
from mixwell.language.bundled import language_code
from mixwell.storage import PathLike
from mixwell.threads import thread_count


@dataclasses.dataclass(frozen=True)
class Progress:
    """A search so far. `solution` makes the report that stopping now would give."""

    seconds: float
    steps: int
    log_likelihood: float
    solution: Callable[[], Solution]


@dataclasses.dataclass(frozen=True)
class _Request:
    """The checked choices that all the texts of a call share."""

    kinds: list[str]
    sources: list[str | LanguageModel]
    knowledge: Knowledge
    classic: bool
    symbols: str
    spaces: str
    steps: int | None
    time_limit: float | None

    @classmethod
    def of(
        cls,
        kind: str = "auto",
        language: str = "auto",
        model: LanguageModel | PathLike | None = None,
        cribs: str | Iterable[Crib] = (),
        pins: Mapping[Any, Any] | None = None,
        method: str = "auto",
        steps: int | None = None,
        time_limit: float | None = None,
        no_self: bool = False,
        symbols: str = "auto",
        spaces: str = "auto",
    ) -> "_Request":
        knowledge = Knowledge.of(pins, cribs, no_self)
        # A pin on a symbol has a meaning only where each symbol has one letter.
        kinds = [kind_named(kind)] if kind != "auto" else list(KINDS[:2] if knowledge.pins or no_self else KINDS)
        sources: list[str | LanguageModel] = list(LANGUAGES) if language == "auto" else [language_code(language)]
        if model is not None:
            model = model if isinstance(model, LanguageModel) else LanguageModel.load(model)
            sources = [model.code] if model.code in LANGUAGES else [model]
        if method not in ("auto", "classic"):
            raise ValueError(f"the method must be auto or classic, not {method!r}")
        steps = None if steps is None else whole_number(steps, "steps", 1)
        plain = kinds[0] == "substitution" and (model is not None or sources[0] == "en") and symbols == spaces == "auto"
        if method == "classic" and not (plain and knowledge == Knowledge({}, (), False)):
            raise ValueError("the classic method takes only a model and steps: no pins, cribs, form, kind or language")
        Budget(time_limit)
        return cls(kinds, sources, knowledge, method == "classic", symbols, spaces, steps, time_limit)

    def solve(
        self,
        text: str,
        root: int,
        jobs: int | None = 1,
        cancel: threading.Event | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> Solution:
        text = check_text(text)
        if not text.strip():
            raise ValueError("the ciphertext is empty")
        budget = Budget(self.time_limit, cancel)
        if self.classic:
            return self._solve_classically(text, root, jobs, budget)

        def after_round(attacks: list[Attack]) -> None:
            if progress and len(scores := max(attacks, key=lambda attack: attack.standing).pool.scores):
                steps = sum(attack.steps for attack in attacks)
                progress(Progress(budget.elapsed, steps, float(scores[0]), lambda: solution_from(attacks, None, jobs)))

        hypotheses = Hypotheses(text, self.symbols, self.spaces, self.sources)
        attacks = Campaign(hypotheses, self.kinds, self.knowledge, root, jobs, budget, self.steps, after_round).run()
        return solution_from(attacks, budget.stop(), jobs)

    def _solve_classically(self, text: str, root: int, jobs: int | None, budget: Budget) -> Solution:
        source = self.sources[0]
        # English is served by the classic table, not by its own model.
        model = None if source == "en" else LanguageModel.bundled(source) if isinstance(source, str) else source
        attack, key = classic.classic_search(text, model, self.steps or classic.STEPS, root, budget)
        assert attack.best_run is not None
        solution = solution_from([attack], budget.stop(), jobs, key)
        reason = solution.reason if solution.solved or solution.stopped else classic.STUCK
        return dataclasses.replace(solution, log_likelihood=attack.best_run.score, reason=reason)


def crack(
    text: str,
    kind: str = "auto",
    language: str = "auto",
    model: LanguageModel | PathLike | None = None,
    cribs: str | Iterable[Crib] = (),
    pins: Mapping[Any, Any] | None = None,
    method: str = "auto",
    steps: int | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    rng: Seed = None,
    *,
    no_self: bool = False,
    symbols: str = "auto",
    spaces: str = "auto",
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> Solution:
    """Find the plaintext of a cipher, and say how far to believe it. Ctrl-C returns the best found so far.

    Parameters
    ----------
    kind
        "substitution", "homophonic", "vigenere", "beaufort" or "columnar".
    language
        A bundled language's code or name. `model`, a `LanguageModel` or its file, takes its place.
    cribs
        Plaintext known to occur: ``"word"``, or ``("word", place)`` to begin at a cipher symbol, counted from 0.
    pins
        Known parts of the key: cipher symbol to letter. With `kind` "vigenere" or "beaufort", place in the keyword
        to letter; with "columnar", column to turn; both from 1.
    method
        "classic" runs the textbook chain for `steps` swaps, 5,000 by default.
    steps, time_limit
        Stop after the round in which this many steps, or seconds, are used up.
    jobs, executor
        The number of threads for a hard cipher, or an executor on which to run the whole search.
    no_self
        The puzzle rule that no letter stands for itself.
    symbols, spaces
        Override the guess at the text's form; see `Form`.
    progress, cancel
        A function to call after each round, and an event by which another thread can stop the search.

    >>> crack("Uryyb gurer, tbbq crbcyr!", rng=0).plaintext
    'Hello there, good people!'
    """
    request = _Request.of(kind, language, model, cribs, pins, method, steps, time_limit, no_self, symbols, spaces)
    thread_count(jobs)
    if executor is not None:
        return next(Workers(request, jobs, executor).map(_solve_task, [(text, root_seed(rng))]))
    cancel = cancel or threading.Event()
    with catching_interrupt(cancel):
        return request.solve(text, root_seed(rng), jobs, cancel, progress)


def crack_many(
    texts: Iterable[str], *, jobs: int | None = None, executor: Executor | None = None, rng: Seed = None, **options: Any
) -> list[Solution]:
    """`crack` each text, several at once, with `crack`'s options. `time_limit` is for each.

    A seed gives each text the solution that `crack` gives it. After Ctrl-C, the list ends with the texts under way.
    """
    return list(crack_each(texts, jobs=jobs, executor=executor, rng=rng, **options))


def crack_each(
    texts: Iterable[str], *, jobs: int | None = None, executor: Executor | None = None, rng: Seed = None, **options: Any
) -> Iterator[Solution]:
    """`crack_many`, yielding each solution as soon as those before it are ready."""
    if isinstance(texts, str):
        raise ValueError("crack_many takes a list of ciphertexts; for one, use crack")
    request, root, cancel = _Request.of(**options), root_seed(rng), threading.Event()

    solve = functools.partial(_solve_task, cancel=cancel if executor is None else None)
    tasks = ((text, root) for text in texts if not cancel.is_set())
    solutions = Workers(request, jobs, executor).map(solve, tasks)
    with catching_interrupt(cancel), contextlib.closing(solutions):  # type: ignore[type-var]
        for solution in solutions:
            yield solution
            if executor is not None and cancel.is_set():
                return


def _solve_task(request: _Request, task: tuple[str, int], cancel: threading.Event | None = None) -> Solution:
    return request.solve(*task, cancel=cancel)
