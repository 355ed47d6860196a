"""Finding the mistakes in a problem that would otherwise give wrong answers in silence."""

import copy
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mixwell.arguments import whole_number
from mixwell.compiled import Seed, root_seed
from mixwell.engine.annealing import anneal
from mixwell.engine.chains import MAX_STEPS
from mixwell.engine.compiling import require_proposal
from mixwell.engine.exact import label, proposals
from mixwell.engine.outcomes import UnlistableError
from mixwell.engine.runners import Runner, arrays, runner_for
from mixwell.engine.step import NOT_A_NUMBER

# The Hastings ratio is checked on this many moves, if the proposal has no more than that many ways to go.
_REVERSED_MOVES, _MAX_WAYS = 8, 3000


@dataclass(frozen=True)
class Checked:
    """What `check` tried and found right."""

    changes: int  #: changes in score compared with full scores
    hastings_ratios: int  #: none if the moves are too many to list


def check(
    problem: Any, steps: int = 1000, *, sampling: bool = True, tolerance: float = 1e-9, rng: Seed = None
) -> Checked:
    """Walk a problem as plain Python, and raise ValueError at the first move that it gets wrong.

    Each change in score is compared with two full scores, to a relative `tolerance`. Unless `sampling` is false, some
    Hastings ratios are compared with the exact chances of a move and its reverse. Last, the problem must compile.
    """
    runner, steps = runner_for(problem, compiled=False), whole_number(steps, "steps", 1, MAX_STEPS)
    fields = copy.deepcopy(runner.problem) if isinstance(problem, tuple) else None
    generator, _ = runner.generators(root_seed(rng), 0)
    working, score = runner.begin(generator)
    changes, scale = 0, abs(score)
    pairs: list[tuple[Any, Any]] = []
    for step in range(steps):
        before, saved = runner.state(runner.snapshot(working)), runner.copy(working)
        proposal = runner.moves.propose(working, generator)
        require_proposal(problem, proposal)
        move, change, log_hastings = proposal
        if math.isnan(change) or math.isnan(log_hastings):
            raise ValueError(f"{NOT_A_NUMBER} (the move {_brief(move)} from {_brief(before)})")
        if not math.isclose(runner.score(runner.state(working)), score, rel_tol=tolerance):
            raise ValueError(f"propose changed the state {_brief(before)}; only apply may do that")
        if change == -math.inf:
            continue
        runner.moves.apply(working, move)
        new_score = runner.score(runner.state(working))
        scale = max(scale, abs(change))
        if not abs(new_score - score - change) <= tolerance * max(scale, abs(score)):
            raise ValueError(
                f"propose says that the move {_brief(move)} changes the score by {change:.12g}, but apply takes it "
                f"from {score:.12g} to {new_score:.12g}, a change of {new_score - score:.12g}, from {_brief(before)}"
            )
        changes += 1
        if sampling and len(pairs) < _REVERSED_MOVES * (step + 1) / steps:
            pairs.append((before, runner.state(runner.snapshot(working))))
        # The first half wanders and the second climbs, so that both poor and good states are seen.
        working, score = (saved, score) if change < 0 and 2 * step >= steps else (working, new_score)
    if fields is not None:
        _require_unchanged(fields, runner.problem)
        anneal(problem, steps=1, rng=0)
    try:
        return Checked(changes, sum(_is_balanced(runner, *pair) for pair in pairs))
    except UnlistableError:
        return Checked(changes, 0)


def _require_unchanged(before: Any, after: Any) -> None:
    for name, old, new in zip(before._fields, before, after, strict=True):
        if any(
            np.asarray(a).tobytes() != np.asarray(b).tobytes() for a, b in zip(arrays(old), arrays(new), strict=True)
        ):
            raise ValueError(f"a method changed the field {name}, which all chains share; keep that in the state")


def _is_balanced(runner: Runner, one: Any, other: Any) -> bool:
    """With the scores left out, the flow between two states must be the same each way. False if it cannot be told."""
    (forth, flow_forth), (back, flow_back) = _traffic(runner, one, other), _traffic(runner, other, one)
    # A class's state may hold scratch space, which the move back does not restore.
    if not forth or (not back and isinstance(runner.problem, tuple)):
        return False
    if not math.isclose(flow_forth, flow_back, rel_tol=1e-6):
        raise ValueError(
            f"the log Hastings ratio is wrong for the move from {_brief(one)} to {_brief(other)}, which is proposed "
            f"with chance {forth:.6g}, and its reverse with chance {back:.6g}; samples would be biased. Return "
            "log(reverse / forward) from propose, or give a Problem its log_proposal. To search only, "
            "pass sampling=False"
        )
    return True


def _traffic(runner: Runner, source: Any, target: Any) -> tuple[float, float]:
    """The chance of proposing `target`, and of also accepting it at an infinite temperature."""
    name = label(target)
    ways = [way for way in proposals(runner, source, _MAX_WAYS) if way.change > -math.inf and label(way.state) == name]
    return sum(way.chance for way in ways), sum(way.flow(math.inf) for way in ways)


def _brief(value: Any) -> str:
    with np.printoptions(threshold=24, legacy="1.25"):
        text = " ".join(repr(value).split())
    return text if len(text) <= 120 else f"{text[:117]}..."
