"""What ``mixwell chain analyse`` works out. The report and ``--json`` show the same findings."""

import contextlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mixwell.files.chains import ChainFile
from mixwell.files.graphs import read_state_sets
from mixwell.files.numerals import number
from mixwell.markov import AccuracyError, MarkovChain
from mixwell.markov.matrices import Matrix

Findings = dict[str, Any]

#: Unless the analysis is thorough, larger chains get only what is quick.
_QUICK_STATES = 1000
_QUICK_WORK = 300_000_000
_MAX_TABLE = 50_000_000


@dataclass(frozen=True)
class Questions:
    start: Any
    start_name: str | None
    targets: list[Hashable]
    steps: int | None
    curve: int | None
    epsilon: float
    reverse: bool
    thorough: bool


class Places:
    """States as the user names them. The names in the ``.lab`` file beside a ``.tra`` stand for sets of states."""

    def __init__(self, chain: MarkovChain, file: str, encoding: str) -> None:
        self._chain, self._file, self._encoding = chain, Path(file), encoding

    def start(self, text: str | None) -> tuple[Any, str | None]:
        """A state or a law, and what to call it."""
        if text is None:
            initial = self._sets.get("init", [])
            return (initial[0], str(initial[0])) if len(initial) == 1 else (None, None)
        law = self.weights(text)
        return (next(iter(law)) if list(law.values()) == [1] else law), text

    def weights(self, text: str) -> dict[Hashable, float]:
        """From ``a`` or ``a=0.5,b=0.5``."""
        if "=" not in text or text in self._chain.states:
            states = self.targets([text])
            return dict.fromkeys(states, 1 / len(states))
        law = {}
        for part in text.split(","):
            name, _, written = part.rpartition("=")
            if (chance := number(written.strip())) is None:
                raise ValueError(f"{part!r} is not a state and its chance; write a law like a=0.5,b=1/2")
            law[self._state(name.strip())] = chance
        return law

    def targets(self, names: list[str]) -> list[Hashable]:
        states: list[Hashable] = []
        for name in names:
            if name in self._sets and not self._sets[name]:
                raise ValueError(f"no state has the label {name!r}")
            parts = [name] if name in self._chain.states else name.split(",")
            states += self._sets[name] if name in self._sets else [self._state(part.strip()) for part in parts]
        return list(dict.fromkeys(states))

    def _state(self, name: str) -> Hashable:
        return self._chain.states[self._chain.index(name)]

    @cached_property
    def _sets(self) -> dict[str, list[int]]:
        if self._file.suffix.lower() != ".tra" or not self._file.with_suffix(".lab").is_file():
            return {}
        return read_state_sets(self._file.with_suffix(".lab"), self._encoding)


def reading(source: ChainFile) -> Findings:
    return {"form": source.form, "by": source.by, "unit": source.unit, "rescaled_by": source.largest_miss}


def find(source: ChainFile, questions: Questions) -> Findings:
    """An answer that was not asked for, and is out of reach, is None with its reason under ``"unanswered"``."""
    chain = source.chain
    if not 0 < questions.epsilon < 1:
        raise ValueError(f"--epsilon must be between 0 and 1, not {questions.epsilon}")
    if questions.curve is not None and len(chain.recurrent_classes) > 1:
        raise ValueError(
            f"--curve needs one stationary law, and this chain has "
            f"{len(chain.recurrent_classes):,}; --start gives its long run from one state"
        )
    found: Findings = {"read": reading(source), "start": questions.start_name, "unanswered": {}}
    found["never_left"] = getattr(chain, "never_left", ())
    found["is_complete"] = chain.is_complete
    if chain.is_complete:
        found |= _structure(chain)
        _add_long_run(chain, questions, found)
        _add_speed(chain, questions, found)
    if questions.targets:
        found["targets"] = questions.targets
        found["hitting_probabilities"] = chain.hitting_probabilities(questions.targets)
        with _if_accurate(found, "hitting_times"):
            found["hitting_times"] = chain.hitting_times(questions.targets)
    if questions.steps is not None:
        found["steps"] = questions.steps
        if questions.start is None:
            found["power"] = chain.power(questions.steps)
        else:
            found["distribution"] = chain.distribution(questions.steps, questions.start)
    if questions.curve is not None:
        found["curve"] = asdict(chain.curve(questions.curve, questions.start))
    if questions.reverse:
        found["reversed"] = chain.reversed().matrix
    return found


def for_json(chain: MarkovChain, found: Findings) -> Findings:
    result: Findings = {"states": chain.states, "stationary": None, **found}
    if result.pop("class_shares", None) is not None:
        if len(found["recurrent_classes"]) * len(chain) <= _MAX_TABLE:
            result["stationary"] = chain.stationary_distributions()
        else:
            result["unanswered"]["stationary"] = "too many laws to list; give --start for its long-run law"
    return {key: spelt(value) for key, value in result.items()}


def spelt(value: Any) -> Any:
    """For JSON: infinity is "inf", an unknown chance is null, and a sparse matrix is a list of its entries."""
    if sparse.issparse(value):
        return spelt_entries(value)
    if isinstance(value, np.ndarray | float) and not np.isfinite(value).all():
        return np.where(np.isnan(value), None, np.where(np.isinf(value), "inf", np.array(value, object))).tolist()  # type: ignore[call-overload]
    return value


def spelt_entries(matrix: Matrix) -> Findings:
    entries = sparse.coo_array(matrix)
    return {"rows": entries.row, "columns": entries.col, "values": spelt(entries.data)}


def _structure(chain: MarkovChain) -> Findings:
    return {
        "irreducible": chain.is_irreducible,
        "regular": chain.is_regular,
        "reversible": chain.is_reversible,
        "period": chain.period,
        "first_positive_power": chain.first_positive_power() if chain.is_regular and len(chain) <= 300 else None,
        "recurrent_classes": chain.recurrent_classes,
        "transient_states": chain.transient_states,
        "absorbing_states": chain.absorbing_states,
    }


def _add_long_run(chain: MarkovChain, questions: Questions, found: Findings) -> None:
    found["class_shares"] = chain.class_shares()
    wanted: dict[str, Callable[[], Any]] = {"return_times": chain.return_times}
    classes = len(found["recurrent_classes"])
    if found["transient_states"]:
        wanted["absorption_times"] = chain.absorption_times
        if classes > 1 and classes * len(chain) <= (_MAX_TABLE if questions.thorough else 1_000_000):
            wanted["absorption_probabilities"] = chain.absorption_probabilities
    if questions.start is not None:
        wanted["long_run"] = lambda: chain.long_run(questions.start)
    for key, work in wanted.items():
        with _if_accurate(found, key):
            found[key] = work()


def _add_speed(chain: MarkovChain, questions: Questions, found: Findings) -> None:
    found |= dict.fromkeys(("spectral_gap", "relaxation_time", "mixing_time", "mixing_kind"))
    found["epsilon"] = questions.epsilon
    mixes, is_in_full = chain.periods == (1,), questions.thorough or len(chain) <= _QUICK_STATES
    if is_in_full or not mixes:
        with _if_accurate(found, "spectral_gap"):
            found["spectral_gap"], found["relaxation_time"] = chain.spectral_gap(), chain.relaxation_time()
    else:
        found["unanswered"]["spectral_gap"] = "it may take long for so many states; --thorough finds it"
    if not mixes:
        return
    start, max_steps = questions.start, None
    if not is_in_full:
        max_steps = max(20, _QUICK_WORK // (chain.matrix.size + 4 * len(chain) + 10_000))
        if start is None:
            start = chain.states[found["class_shares"].argmin()]
    with _if_accurate(found, "mixing_time"):
        mixing = chain.mixing(questions.epsilon, start, max_steps=max_steps)
        found["mixing_time"] = mixing.steps
        found["mixing_kind"] = mixing.kind if start is questions.start else "lower bound"


@contextlib.contextmanager
def _if_accurate(found: Findings, key: str) -> Iterator[None]:
    try:
        yield
    except AccuracyError as error:
        found[key], found["unanswered"][key] = None, str(error)
