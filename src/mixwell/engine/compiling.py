"""Why a user's class cannot be compiled, in a line or two instead of Numba's pages."""

import contextlib
import linecache
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core import errors

from mixwell.compiled import Stream, kernel
from mixwell.compiled.fingerprint import methods

_FAILURES = (errors.NumbaError, errors.UnsupportedBytecodeError)
_PACKAGES = Path(numba.__file__).resolve().parent, Path(__file__).resolve().parents[1]
_NOISE = re.compile(r"Failed in \w+ mode pipeline|During:|$")


class CompileError(ValueError):
    """Numba cannot compile one of a problem's methods."""


@kernel
def compiled_score(problem: Any, state: Any) -> float:
    return float(problem.score(state))


@kernel
def _propose(problem: Any, state: Any, rng: Stream) -> Any:
    return problem.propose(state, rng)


@kernel
def _propose_and_apply(problem: Any, state: Any, rng: Stream) -> None:
    problem.apply(state, problem.propose(state, rng)[0])


@contextlib.contextmanager
def blaming(problem: Any, method: str) -> Iterator[None]:
    """Turn a failure to compile into a `CompileError` about `method`."""
    try:
        yield
    except _FAILURES as failure:
        raise CompileError(f"{type(problem).__name__}.{method} cannot be compiled: {_reason(str(failure))}") from None


@contextlib.contextmanager
def explaining(problem: Any, state: Any, rng: Stream) -> Iterator[None]:
    """If a loop cannot be compiled, try the problem's methods one by one to find which is at fault."""
    try:
        yield
    except _FAILURES:
        with blaming(problem, "propose"):
            proposal = _propose(problem, state, rng)
        require_proposal(problem, proposal)
        with blaming(problem, "apply"):
            _propose_and_apply(problem, state, rng)
        raise


def is_compilable(value: Any) -> bool:
    """Whether compiled code can take `value` as an argument."""
    try:
        kind = numba.typeof(value)
    except (ValueError, errors.NumbaError):
        return False
    return not isinstance(getattr(kind, "dtype", kind), numba.types.PyObject)


def require_proposal(problem: Any, proposal: Any) -> None:
    with contextlib.suppress(TypeError, ValueError):
        _, change, log_hastings = proposal
        float(change), float(log_hastings)
        return
    raise CompileError(
        f"{type(problem).__name__}.propose must return (move, change in score, log Hastings ratio), "
        f"with 0.0 last if the moves are symmetric, not {proposal!r}"
    )


def _reason(message: str) -> str:
    """The innermost complaint, the line that it is about, and what to do."""
    lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", message).splitlines()]
    said = [line for line in lines if not _NOISE.match(line)]
    reason = said[0] if not said[0].endswith(":") else " ".join(said[:2]).replace(">>> ", "")
    reason = re.sub(r"Function\(<(?:built-in )?function (\w+)[^)]*\)|_[0-9a-f]{20}\b", r"\1", reason)
    about_rng = re.search(r"(?:type |args=\()Stream\(|Stream\.\w+ at", message)
    for file, line in re.findall(r'File "([^"]+)", line (\d+)', message):
        if not any(Path(file).resolve().is_relative_to(package) for package in _PACKAGES):
            reason += f"\n  {file}, line {line}: {linecache.getline(file, int(line)).strip()}".removesuffix(": ")
            break
    if about_rng:
        offered = ", ".join(name for name in methods(Stream) if name != "bits")
        return f"{reason}\nCompiled, rng draws one value a call, with {offered}; choice takes an array or a tuple."
    return f"{reason}\nKeep to numbers, tuples, NumPy arrays and ordinary methods, or use the plain mixwell.Problem."
