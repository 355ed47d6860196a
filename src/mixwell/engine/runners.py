"""One face for the three ways to state a problem, so that each driver is written once.

A *state* is what users see. The loops move a *working state*, and copy the *kept* part of it as the best or as a draw.
"""

import copy
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from mixwell.compiled import notice_edits, nth_stream
from mixwell.compiled.fingerprint import is_record
from mixwell.engine.compiling import CompileError, blaming, compiled_score, explaining, is_compilable
from mixwell.engine.generator import QuickGenerator
from mixwell.engine.loops import like
from mixwell.engine.problem import BuiltIn, Problem

_METHODS = ("start", "score", "propose", "apply")
_TRIES_TO_START = 1000


class Runner:
    """Runs a class with the four methods, whose working states are just its states."""

    default_steps = 10_000_000

    def __init__(self, problem: Any, compiled: bool) -> None:
        self.problem = self.moves = problem
        self.compiled = compiled
        #: The steps to take before anything is known of their cost.
        self.first_chunk = 64 if compiled else 1

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        # A worker that is sent an edited class keeps the old class object, and gives it the new methods.
        notice_edits()
        vars(self).update(attributes)

    def explaining(self, working: Any) -> Any:
        return explaining(self.moves, working, nth_stream(0, 0))

    def generators(self, root: int, index: int) -> tuple[np.random.Generator, Any]:
        """Chain `index`'s generator for its start, and the one for its steps."""
        generator = QuickGenerator(np.random.PCG64([root, index]))
        return generator, nth_stream(root, index) if self.compiled else generator

    def begin(self, rng: np.random.Generator) -> tuple[Any, float]:
        """A working state to start from, and its score."""
        for _ in range(_TRIES_TO_START):
            state = self.start(rng)
            score = self.score(state)
            if score > -math.inf:
                return self.working(state, score), score
        raise ValueError("the start has the score -inf, which means impossible; start from a possible state")

    def score(self, state: Any) -> float:
        value = self._score(state)
        try:
            score = float(value)
        except (TypeError, ValueError):
            raise ValueError(f"score must return one number, not {value!r}") from None
        require_sound(score)
        return score

    def _score(self, state: Any) -> Any:
        if not is_record(type(self.problem)):
            return self.problem.score(state)
        with blaming(self.problem, "score"):
            return compiled_score(self.problem, state)

    def knows(self, state: Any, score: float) -> bool:
        """Whether `state` could be one of this problem's, with this score."""
        # Compiled code does not check its bounds, so the shapes come first.
        model = self.start(np.random.default_rng(0))
        if self.compiled and [np.shape(part) for part in arrays(state)] != [part.shape for part in arrays(model)]:
            return False
        return math.isclose(self.score(state), score)

    def start(self, rng: np.random.Generator) -> Any:
        return self._own_copy(self.problem.start(rng))

    def _own_copy(self, state: Any) -> Any:
        if isinstance(state, tuple) and state:
            return like(state, [self._own_copy(part) for part in state])
        if isinstance(state, np.ndarray | list) and np.ndim(state) and np.asarray(state).dtype.kind in "biufc":
            return np.array(state, order="C")
        raise CompileError(
            f"{type(self.problem).__name__}.start must return a NumPy array of numbers or a tuple of them, which apply "
            f"can change in place, not {state!r:.60}; put a lone number in an array of length 1"
        )

    def working(self, state: Any, score: float) -> Any:
        return self.copy(state)

    def kept(self, working: Any) -> Any:
        """The part of a working state, or of a stack of them, that is worth recording. It is not copied."""
        return working

    def state(self, kept: Any) -> Any:
        """What users see of a working state, or of its kept part. It is not copied."""
        return kept

    def copy(self, working: Any) -> Any:
        return each_array(np.copy, working)

    def snapshot(self, working: Any) -> Any:
        """A copy of the kept part."""
        return self.copy(self.kept(working))

    def stack(self, model: Any, count: int) -> Any:
        """Room for `count` states like `model`, to be reached by `row`."""
        return each_array(lambda array: np.empty((count, *array.shape), array.dtype), model)

    def states(self, stack: Any, count: int) -> Any:
        """The first `count` states of a stack of kept parts, stacked as users see them."""
        return self.state(each_array(lambda array: array[:count], stack))

    def weight(self, working: Any) -> int:
        """The bytes that a recorded state takes."""
        return sum(array.nbytes for array in arrays(self.kept(working)))

    def sweep(self, working: Any) -> int:
        """A guess at the steps that it takes to touch every part of a state."""
        return int(max(array.size for array in arrays(working)))


class _BuiltInRunner(Runner):
    def __init__(self, problem: BuiltIn, reversible: bool, compiled: bool) -> None:
        super().__init__(problem, compiled)
        self.moves = problem.moves(reversible)
        self.default_steps, self.first_chunk = problem.default_steps, 8192

    def start(self, rng: np.random.Generator) -> Any:
        return self.problem.start(rng)

    def working(self, state: Any, score: float) -> Any:
        return self.problem.working_state(state)

    def kept(self, working: Any) -> Any:
        return working[:1]

    def state(self, kept: Any) -> Any:
        return kept[0]

    def sweep(self, working: Any) -> int:
        return int(self.problem.sweep)


class _PlainRunner(Runner):
    """Working states are boxes, ``[state, score]``. States are never changed, so they need no copying."""

    default_steps = 100_000

    def begin(self, rng: np.random.Generator) -> tuple[Any, float]:
        box, score = super().begin(rng)
        state, trial = box[0], copy.deepcopy(box[0])
        for _ in range(8):
            if self.problem.neighbour(trial, rng) is None and state is not None:
                raise ValueError("neighbour returned None; it must return the new state")
        if self.problem.score(trial) != score == self.score(state):
            raise ValueError("neighbour changed the state that it was given; it must change a copy, and return that")
        return box, score

    def start(self, rng: np.random.Generator) -> Any:
        return self.problem.start(rng) if callable(self.problem.start) else self.problem.start

    def working(self, state: Any, score: float) -> Any:
        return [state, score]

    def state(self, kept: Any) -> Any:
        return kept[0]

    def copy(self, working: Any) -> Any:
        return list(working)

    def stack(self, model: Any, count: int) -> Any:
        return [[] for _ in range(count)]

    def states(self, stack: Any, count: int) -> Any:
        return np.fromiter((box[0] for box in stack), object, count)

    def weight(self, working: Any) -> int:
        return int(getattr(working[0], "nbytes", 8 * self.sweep(working)))

    def sweep(self, working: Any) -> int:
        try:
            return max(1, len(working[0]))
        except TypeError:
            return 1


def runner_for(problem: Any, reversible: bool = True, compiled: bool = True) -> Runner:
    """Check that `problem` is one, and make it ready. With `compiled` false, its moves run as Python."""
    if isinstance(problem, Problem):
        return _PlainRunner(problem, compiled=False)
    if isinstance(problem, BuiltIn):
        return _BuiltInRunner(problem, reversible, compiled)
    if isinstance(problem, type):
        raise ValueError(f"the problem must be an instance, such as {problem.__name__}(...), not the class itself")
    name = type(problem).__name__
    if missing := [method for method in _METHODS if not callable(getattr(problem, method, None))]:
        raise ValueError(
            f"a problem is a mixwell.Problem, or a NamedTuple with the methods {', '.join(_METHODS)}; "
            f"{name} lacks {', '.join(missing)}"
        )
    if not is_record(type(problem)):
        if compiled:
            warnings.warn(f"{name} runs as slow Python; make it a NamedTuple to have it compiled", stacklevel=3)
        runner = Runner(problem, compiled=False)
        runner.default_steps = _PlainRunner.default_steps
        return runner
    notice_edits()
    fields = [_field(value, f"{name}.{field}") for field, value in zip(problem._fields, problem, strict=True)]
    return Runner(like(problem, fields), compiled)


def _field(value: Any, name: str) -> Any:
    """A field as Numba can take it: lists and data frames become arrays."""
    if isinstance(value, tuple):
        return like(value, [_field(part, name) for part in value])
    if not isinstance(value, np.generic) and (isinstance(value, list) or hasattr(value, "__array__")):
        try:
            value = np.asarray(value)
        except ValueError:
            value = np.array(None)
    if not is_compilable(value):
        raise CompileError(
            f"the field {name} cannot be compiled: fields must be numbers, NumPy arrays of numbers or tuples of these, "
            f"with rows of equal length; convert it, or use the plain mixwell.Problem"
        )
    return value


def require_sound(score: float) -> None:
    if math.isnan(score) or score == math.inf:
        raise ValueError(
            f"a score is {'NaN' if math.isnan(score) else '+inf'}; it must be finite, or -inf if impossible"
        )


def arrays(state: Any) -> list[Any]:
    """The arrays of a state."""
    return [array for part in state for array in arrays(part)] if isinstance(state, tuple) else [state]


def each_array(change: Callable[..., Any], *states: Any) -> Any:
    """A state like these, whose every array is `change` of theirs."""
    if isinstance(states[0], tuple):
        return like(states[0], [each_array(change, *parts) for parts in zip(*states, strict=True)])
    return change(*states)
