"""One hypothesis about a ciphertext (its form, its kind of cipher and its language), and the search under it."""

import abc
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import chance
from mixwell.cipher.annealing import Schedule, anneal_keys
from mixwell.cipher.ciphertext import PASSED, Ciphertext, Sample
from mixwell.cipher.judge import EMPTY_POOL, Effort, Judge, Pool, explore
from mixwell.cipher.keys import Key
from mixwell.cipher.knowledge import Knowledge, place_cribs
from mixwell.engine.budget import Budget
from mixwell.language.alphabet import code_points
from mixwell.language.tables import Tables
from mixwell.threads import in_order

_TABLES = {"kept": "spaced", "none": "unspaced", "enciphered": "text"}
_WORD_WEIGHT = {"spaced": 0.8, "unspaced": 0.8, "text": 0.5}
# Words are costly to score, and cannot rescue a key that reads this far below chance.
_BEYOND_MENDING = -45.0


class Run(NamedTuple):
    """One annealing run: its best key and score, its length, and its score at even intervals."""

    key: NDArray[np.uint8]
    score: float
    steps: int
    trace: NDArray[np.float64]


class Finding(NamedTuple):
    """What one independent piece of search found."""

    pool: Pool
    steps: int = 0
    best_run: Run | None = None


#: A piece of search, given the root of its random streams.
Task: TypeAlias = Callable[[int], Finding]


class Attack(abc.ABC):
    """A search that goes deeper a round at a time. Each kind of cipher is a subclass."""

    kind: ClassVar[str]
    #: How many symbols of a long text the search reads, and whether it adds passages for the rare ones.
    sample_size: int = 1500
    needs_every_symbol: ClassVar[bool] = False
    #: The rounds that it is worth, unless it is given time for more.
    most_rounds: int
    #: The compiled form of the cipher, as `explore` takes it.
    cipher: Any

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        self.text, self.tables, self.knowledge = text, tables, knowledge
        #: The log odds of this hypothesis before any search.
        self.prior = prior
        self.table = _TABLES[text.form.spaces]
        self.alphabet = tables.alphabet(self.table)
        #: How many of the alphabet's symbols a cipher symbol can stand for.
        self.size = len(self.alphabet) if text.form.spaces == "enciphered" else len(tables.letters)
        self.sample: Sample = text.sample(self.sample_size, self.needs_every_symbol)
        self.counts = np.bincount(self.sample.numbers + 1, minlength=len(text.symbols) + 1)[1 : len(text.symbols) + 1]
        self.length = int(self.counts.sum())
        self.cribs = place_cribs(knowledge, self.sample, self.alphabet, self.size, text.form.spaces == "kept")
        self.pool = EMPTY_POOL
        self.best_run: Run | None = None
        self.rounds = self.unchanged_rounds = self.steps = 0
        #: How many independent pieces of search have ended at the best reading.
        self.agreeing = 0

    @abc.abstractmethod
    def scout(self, root: int) -> float:
        """The evidence that a short search on small tables finds. It ranks languages before their words are loaded."""

    def _scouted(self, run: Run) -> float:
        """Keep the best scouting run for the first round to go on from, and return its evidence."""
        return self.evidence_of(self._keep_best(run).score)

    def _keep_best(self, run: Run) -> Run:
        if self.best_run is None or run.score > self.best_run.score:
            self.best_run = run
        return self.best_run

    @abc.abstractmethod
    def tasks(self) -> Sequence[Task]:
        """The next round."""

    @abc.abstractmethod
    def letters(self, key: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The whole plaintext under a key: a letter for each entry of the text's `stream`."""

    @abc.abstractmethod
    def public_key(self, key: NDArray[np.uint8]) -> Key: ...

    @abc.abstractmethod
    def choices(self, keys: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
        """What each key chooses for each part of the text that can be right or wrong alone, and the parts' sizes."""

    @abc.abstractmethod
    def spread(self, by_part: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """From the parts of `choices` to the entries of the text's `stream`."""

    def written(self, key: NDArray[np.uint8]) -> NDArray[np.uint32]:
        """`letters`, as code points."""
        return code_points(self.alphabet.symbols).take(self.letters(key))

    @property
    def is_plausible(self) -> bool:
        """Whether the symbols' frequencies are what this kind of cipher gives."""
        return self.length < 100 or (not chance.is_flat(self.counts) and self.evidence > -0.8 * self.length)

    def remark(self, key: NDArray[np.uint8]) -> str:
        """What is notable about a key."""
        return ""

    @functools.cached_property
    def judge(self) -> Judge:
        weight = _WORD_WEIGHT[self.table] if self.tables.model.has_words else 0.0
        space = 0 if self.table == "unspaced" else self.alphabet.index.get(" ", len(self.alphabet))
        return Judge(
            self.tables.grams(self.table, 5), self.tables.words(), weight, space, self.sample.marks, self.cribs
        )

    @functools.cached_property
    def by_chance(self) -> float:
        """The score that a reading must beat."""
        return chance.log_pattern(self.counts.tolist(), self.size) + self.unenciphered

    @functools.cached_property
    def unenciphered(self) -> float:
        """The log probability of what the cipher leaves alone: word breaks, and any letters in clear."""
        clear = -3.0 * (np.count_nonzero(self.sample.numbers != PASSED) - self.length)
        return clear + (chance.log_breaks(self.sample.numbers) if self.text.form.spaces == "kept" else 0.0)

    @functools.cached_property
    def freedom(self) -> float:
        """How much better than chance, in nats, the choice of a key alone can make a text read."""
        return chance.log_labellings(max(self.size, len(self.counts)), int(np.count_nonzero(self.counts)))

    @functools.cached_property
    def novelty(self) -> float:
        return chance.novelty(self.sample.numbers)

    def evidence_of(self, score: float) -> float:
        """The log odds of a reading against chance."""
        return float((score - self.by_chance + self.freedom) * self.novelty - self.freedom)

    @property
    def evidence(self) -> float:
        return self.evidence_of(float(self.pool.scores[0])) if len(self.pool.scores) else -np.inf

    @property
    def standing(self) -> float:
        """The log odds by which hypotheses are compared."""
        return self.evidence + self.prior

    @property
    def fluency(self) -> float:
        """How much better than chance the best plaintext reads, in nats a letter: about 1.5 for plain English."""
        return (self.evidence + self.freedom) / (self.length * self.novelty)

    @property
    def usual_fluency(self) -> float:
        """About what real text reaches under this model."""
        return 1.5 if self.tables.model.has_words else 0.25 * max(self.judge.grams.order - 1, 0.2)

    @property
    def is_fluent(self) -> bool:
        """Whether the best reading is so like real text, and so far from chance, that no rival need be tried."""
        return self.evidence > 12 and self.fluency > 0.6 * self.usual_fluency

    @property
    def is_settled(self) -> bool:
        """Whether more search is unlikely to find better. The weaker the evidence, the more agreement it takes."""
        if self.evidence > 200 and self.fluency > 0.8 * self.usual_fluency:
            return True
        needed = 2 if self.evidence > 80 else 3 if self.evidence > 20 else 4 if self.evidence > 10 else 6
        return self.agreeing >= needed + (not self.is_fluent) and self.evidence > 4

    def anneal(
        self, problem: Any, keys: NDArray[np.uint8], held: NDArray[np.bool_], schedule: Schedule, root: int
    ) -> tuple[Run, NDArray[np.float64]]:
        """Anneal `keys` in place, and return the best run and each run's best score."""
        traces = anneal_keys(problem, keys, held, schedule, root)
        best = traces[:, -1].argmax()
        return Run(keys[best].copy(), float(traces[best, -1]), schedule.steps, traces[best, :-1].copy()), traces[:, -1]

    def weigh(self, seeds: NDArray[np.uint8], effort: Effort) -> Pool:
        """Judge `seeds` by the final model, and explore from the best of them."""
        floor = -np.inf if self.knowledge.cribs else self.by_chance + _BEYOND_MENDING
        return explore(self.cipher, self.judge, seeds, effort, floor)

    def deepen(self, root: int, jobs: int | None, budget: Budget) -> None:
        """Search for one more round. Its size and its streams do not depend on `jobs`."""
        tasks = self.tasks()
        first = root + (self.rounds << 20)

        def perform(number: int) -> Finding | None:
            stopped = budget.stop() and (number or self.rounds)
            return None if stopped else tasks[number](first + (number << 8))

        # Starting threads would cost more than a first round takes.
        threads = jobs if self.rounds and len(tasks) > 1 else 1
        findings = [finding for finding in in_order(perform, range(len(tasks)), threads) if finding]
        before = self.evidence
        self.pool = Pool.merged([*(finding.pool for finding in findings), self.pool])
        self.unchanged_rounds = self.unchanged_rounds + 1 if self.evidence == before else 0
        self.agreeing *= self.evidence == before
        for pool, steps, run in findings:
            self.steps += steps
            self.agreeing += bool(len(pool.scores) and pool.scores.max() >= self.pool.scores[0])
            if run:
                self._keep_best(run)
        self.rounds += 1
