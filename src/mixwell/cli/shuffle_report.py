"""What ``mixwell shuffle`` says, in words and as JSON."""

import dataclasses
import math
import textwrap
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mixwell.shuffle import (
    Curve,
    Distances,
    Kind,
    NotMixedError,
    RandomTransposition,
    Shuffle,
    Steps,
    TopToRandom,
    TopToRandomTheory,
)
from mixwell.shuffle.distances import MEASURES

_TABLE_ROWS = 22
_CURVE_POINTS = 1000
_WELL_MIXED = 0.01
_HEDGES = {
    Kind.EXACT: "",
    Kind.LOWER_BOUND: "at least ",
    Kind.UPPER_BOUND: "at most ",
    Kind.ESTIMATE: "at least about ",
}


class Rise(NamedTuple):
    theory: TopToRandomTheory
    times: np.ndarray


@dataclass(frozen=True)
class Summary:
    """A shuffle, followed to its `last` step. `others` are further methods that bound its distances."""

    shuffle: Shuffle
    epsilon: float
    last: int
    others: list[Distances]
    rise: Rise | None

    def steps(self, most: int) -> list[int]:
        """At most about `most` steps, at a round spacing, up to the last."""
        spacings = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
        return sorted({*range(0, self.last, next(s for s in spacings if self.last <= s * most)), self.last})

    def curve(self, distances: Distances) -> Curve:
        """Every step or, where a shuffle is slow to mix, enough of them for a smooth line."""
        return distances.curve(self.steps(_CURVE_POINTS if self.last <= 5 * _CURVE_POINTS else 100))

    def curves(self) -> dict[str, Curve]:
        """The curves to draw, by name."""
        name = self.shuffle.title
        others = {f"{name}, by {other.method}": self.curve(other) for other in self.others}
        return {name: self.curve(self.shuffle.distances), **others}


def summarise(shuffle: Shuffle, epsilon: float, last: int | None, simulate: int | None, seed: int | None) -> Summary:
    """By default a shuffle is followed until both distances are down to 0.01."""
    distances = shuffle.distances
    times = [_time(distances, min(epsilon, _WELL_MIXED), measure) for measure in MEASURES]
    if last is None:
        last = max((time for time in times if time is not None), default=_TABLE_ROWS) or 1
    others = [] if simulate is None else [shuffle.simulated(simulate, rng=seed)]
    if isinstance(shuffle, RandomTransposition) and distances.kinds[0] is not Kind.EXACT:
        others.append(shuffle.upper_bound())
    rise = None
    if isinstance(shuffle, TopToRandom):
        rise = Rise(shuffle.theory, shuffle.theory.simulate_rise_times(rng=0 if seed is None else seed))
    return Summary(shuffle, epsilon, int(last), others, rise)


def _time(distances: Distances, epsilon: float, distance: str = "total_variation") -> Steps | None:
    """None if the deck does not mix in the steps that can be followed."""
    try:
        return distances.mixing_time(epsilon, distance)
    except NotMixedError:
        return None


def _needed(shuffle: Shuffle, method: Distances, epsilon: float, distance: str = "total_variation") -> str:
    """Such as ``at least 129 shuffles``."""
    plural = shuffle.step_name + ("es" if shuffle.step_name.endswith("s") else "s")
    if (steps := _time(method, epsilon, distance)) is None:
        return f"more than {method.limit:,} {plural}"
    return f"{_HEDGES[steps.kind]}{steps:,} {shuffle.step_name if steps == 1 else plural}"


def in_words(summaries: list[Summary]) -> str:
    """Each shuffle's answer and table, after a comparison if there are several."""
    parts = [_comparison(summaries)] if len(summaries) > 1 else []
    for summary in summaries:
        parts += [_answer(summary), _table(summary), *([_theory(summary, summary.rise)] if summary.rise else [])]
    parts.append(
        "Total variation: the most by which the chance of any event differs from that in a fair deck.\n"
        "Separation: the share of its fair chance that the least likely order still lacks."
    )
    lines = "\n\n".join(parts).split("\n")
    return "\n".join(textwrap.fill(line, 110, subsequent_indent="  " * line.startswith("- ")) for line in lines)


def _comparison(summaries: list[Summary]) -> str:
    width = max(len(summary.shuffle.title) for summary in summaries)
    lines = [f"To bring the total variation of {summaries[0].shuffle.cards} cards to {summaries[0].epsilon:g}:"]
    for summary in summaries:
        time = _time(summary.shuffle.distances, summary.epsilon)
        kind = "" if time is None else f" ({time.kind})"
        needed = _needed(summary.shuffle, summary.shuffle.distances, summary.epsilon)
        lines.append(f"  {summary.shuffle.title:{width}}  {needed}{kind}")
    return "\n".join(lines)


def _answer(summary: Summary) -> str:
    shuffle, epsilon, distances = summary.shuffle, summary.epsilon, summary.shuffle.distances
    needed = partial(_needed, shuffle)
    variation_kind, separation_kind = distances.kinds
    worth = f"Total variation: {variation_kind}; separation: {separation_kind}"
    if variation_kind is separation_kind:
        worth = "These figures are exact" if variation_kind is Kind.EXACT else f"Each figure is {_a(variation_kind)}"
    lines = [
        f"{shuffle.title[0].upper()}{shuffle.title[1:]}: mixing {shuffle.cards} cards takes "
        f"{needed(distances, epsilon)}.",
        f"Mixed means a total variation of {epsilon:g}"
        + "".join(f"; {level:g} takes {needed(distances, level)}" for level in (0.5, _WELL_MIXED) if level != epsilon)
        + ".",
        f"Separation, the stricter measure, takes {needed(distances, epsilon, 'separation')} to reach {epsilon:g}.",
        f"{worth}, from {distances.method}.",
        *(f"From {other.method}, mixing takes {needed(other, epsilon)}." for other in summary.others),
    ]
    if _time(distances, epsilon) is None:
        lines.append("The deck is followed no further than that, and perhaps no number is enough.")
    elif variation_kind is Kind.LOWER_BOUND and not summary.others:
        lines.append("The whole deck may need far more; --simulate 4000 looks for a higher bound.")
    return "\n".join(lines)


def _a(kind: Kind) -> str:
    return f"{'a' if kind is Kind.LOWER_BOUND else 'an'} {kind}"


def _table(summary: Summary) -> str:
    distances = summary.shuffle.distances
    mixed = _time(distances, summary.epsilon)
    marked = {int(mixed)} if mixed is not None and mixed <= summary.last else set()
    curve = distances.curve(sorted({*summary.steps(_TABLE_ROWS), *marked} - ({0} if summary.last else set())))
    kinds = ["estimate" if kind is Kind.ESTIMATE else kind for kind in distances.kinds]
    lines = [f"{'steps':>7}{'total variation':>18}{'separation':>15}", f"{'':7}{kinds[0]:>18}{kinds[1]:>15}"]
    for step, variation, separation in zip(curve.steps, curve.total_variation, curve.separation, strict=True):
        mark = f"  <- first at or below {summary.epsilon:g}" if step in marked else ""
        lines.append(f"{step:7,}{_figure(variation):>18}{_figure(separation):>15}{mark}")
    return "\n".join(lines)


def _figure(distance: float) -> str:
    return f"{distance:.2e}" if 0 < distance < 1e-4 else f"{distance:.6f}"


def _theory(summary: Summary, rise: Rise) -> str:
    facts, cards = _theory_facts(summary, rise), summary.shuffle.cards
    return "\n".join(
        [
            "Why it mixes, and how fast:",
            f"- The matrix is {'' if facts['doubly_stochastic'] else 'not '}doubly stochastic (columns sum to 1, as "
            "rows do), so the deck settles to uniform.",
            f"- The bottom card reaches the top after {facts['mean_rise_time']:.3f} moves on average (exact); "
            f"{len(rise.times):,} simulated decks took {facts['simulated_mean_rise_time']:.1f} "
            f"± {rise.times.std() / math.sqrt(len(rise.times)):.1f} (estimate).",
            f"- One move later the deck is perfectly random, so mixing takes at most {facts['upper_bound']:,} moves "
            "(upper bound).",
            f"- k moves reach only {cards}!/({cards} - k)! of the orders, so mixing takes at least "
            f"{facts['counting_bound']:,} (lower bound).",
            f"- The graph's diameter is {facts['diameter']:,} (exact): with fewer moves some order cannot occur, "
            "and separation is 1.",
        ]
    )


def _theory_facts(summary: Summary, rise: Rise) -> dict[str, Any]:
    return {
        "doubly_stochastic": rise.theory.is_doubly_stochastic,
        "mean_rise_time": rise.theory.mean_rise_time,
        "simulated_mean_rise_time": float(rise.times.mean()),
        "upper_bound": rise.theory.upper_bound().mixing_time(summary.epsilon),
        "counting_bound": rise.theory.counting_bound().mixing_time(summary.epsilon),
        "diameter": rise.theory.diameter,
    }


def as_json(summary: Summary) -> dict[str, Any]:
    """A mixing time is null if the deck does not mix in the steps that can be followed."""

    def by(distances: Distances) -> dict[str, Any]:
        return {
            "mixing_time": _time(distances, summary.epsilon),
            "separation_time": _time(distances, summary.epsilon, "separation"),
            **dataclasses.asdict(summary.curve(distances)),
        }

    return {
        "shuffle": summary.shuffle.title,
        "cards": summary.shuffle.cards,
        "epsilon": summary.epsilon,
        **by(summary.shuffle.distances),
        "other_bounds": [by(other) for other in summary.others],
        "theory": _theory_facts(summary, summary.rise) if summary.rise else None,
    }
