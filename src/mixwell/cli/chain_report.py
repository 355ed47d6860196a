"""A chain's analysis in plain words."""

import functools
import textwrap
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.cli.chain_findings import Findings
from mixwell.cli.columns import aligned, as_csv, shown, spreadsheet_text
from mixwell.markov import MarkovChain
from mixwell.markov.matrices import Floats, Matrix, as_dense, listed

_MAX_COLUMNS = 10
_CELLS_AT_ONCE = 100_000


def analysis(chain: MarkovChain, found: Findings, top: int) -> str:
    """The whole report. No table has more than `top` lines."""
    parts = [wrapped(f"A chain of {counted(len(chain), 'state')}. {reading(found['read'])}")]
    if found["read"]["unit"] == "counts":
        parts.append(f"The chances:\n{matrix_table(chain, chain.matrix, top)}")
    if found["never_left"]:
        parts.append(never_left(found["never_left"], found["is_complete"]))
    if found["is_complete"]:
        parts += [wrapped(" ".join(_structure(found))), *_long_run(chain, found, top), wrapped(" ".join(_speed(found)))]
    parts += _answers(chain, found, top)
    parts += [wrapped(f"No {key.replace('_', ' ')}: {reason}.") for key, reason in found["unanswered"].items()]
    return "\n\n".join(filter(None, parts))


def reading(read: Findings) -> str:
    """How the file was understood."""
    line = read["by"][:-1]
    text = f"Read as {read['form']}: {read['unit']}, by {read['by']}"
    text += " (each column holds the moves from one state)." if line == "column" else "."
    if read["rescaled_by"]:
        text += f" Rounding left some {line}s off their sum by up to {read['rescaled_by']:.2g}; they were rescaled."
    return text


def never_left(states: Sequence[Hashable], is_complete: bool) -> str:
    text = f"State {names(states)} has" if len(states) == 1 else f"States {names(states)} have"
    if is_complete:
        return wrapped(f"{text} no observed exit; the moves from there are assumed, as you asked.")
    return wrapped(
        f"{text} no observed exit, so the chain's long run is unknown. Add --absorbing if the chain stays there "
        "for good, or --smoothing 1 if the data just lacks a move."
    )


def paths_csv(paths: NDArray[Any]) -> Iterator[str]:
    """Some whole lines at a time. One path goes down a column, and several have a row each."""
    cell = functools.cache(lambda state: as_csv([[spreadsheet_text(state)]])[:-1])
    step = _CELLS_AT_ONCE // paths.shape[1] + 1
    if len(paths) == 1:
        for first in range(0, paths.size, _CELLS_AT_ONCE):
            yield "\n".join(map(cell, paths[0, first : first + _CELLS_AT_ONCE].tolist()))
    else:
        for first in range(0, len(paths), step):
            yield "\n".join(",".join(map(cell, row)) for row in paths[first : first + step].tolist())


def matrix_table(chain: MarkovChain, matrix: Matrix, top: int) -> str:
    rows, columns = min(len(chain), top), min(len(chain), _MAX_COLUMNS)
    lines = zip(chain.states, as_dense(matrix[:rows, :columns]), strict=False)
    table = aligned(["from \\ to", *chain.states[:columns]], [[state, *map(figure, line)] for state, line in lines])
    return table + ("\n  (the top left; --json has it all)" if min(rows, columns) < len(chain) else "")


def figure(value: float) -> str:
    if np.isnan(value):
        return "?"
    if np.isinf(value):
        return "infinite"
    text = f"{value:,.0f}" if 1e5 <= value < 1e12 else f"{value:.6g}"
    return f"{value:.15g}" if text == "1" and 1e-13 < 1 - value < 1 else text


def names(states: Sequence[Hashable]) -> str:
    return listed(map(shown, states), len(states), most=8)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def _structure(found: Findings) -> Iterator[str]:
    classes, transient, absorbing = found["recurrent_classes"], found["transient_states"], found["absorbing_states"]
    if found["irreducible"]:
        yield "Every state can reach every other (irreducible)."
    elif len(absorbing) < len(classes):
        groups = listed(("{" + names(states) + "}" for states in classes), len(classes), most=4)
        yield f"It has {counted(len(classes), 'recurrent class')}, never left once entered: {groups}."
    if absorbing and not found["irreducible"]:
        yield f"Never left (absorbing): {names(absorbing)}."
    if transient:
        yield f"Sooner or later left for good (transient): {names(transient)}."
    if found["period"] > 1:
        yield f"It goes round in a cycle of {found['period']} steps (its period), so it is not regular."
    if found["regular"]:
        steps = found["first_positive_power"]
        yield f"Any state can follow any other after {counted(steps, 'step') if steps else 'enough steps'} (regular)."
    if found["irreducible"] and found["reversible"]:
        yield "A long run looks the same backwards (reversible: it has detailed balance)."
    elif found["irreducible"]:
        yield "A long run looks different backwards (not reversible)."


def _long_run(chain: MarkovChain, found: Findings, top: int) -> Iterator[str]:
    classes, shares = found["recurrent_classes"], found["class_shares"]
    if len(found["absorbing_states"]) < len(classes):
        columns = {"share of time": shares, "mean steps between visits": found["return_times"]}
        title = "In the long run (the stationary law):"
        if len(classes) > 1:
            title = f"There are {len(classes):,} stationary laws, one for each recurrent class. Within its own class:"
        is_recurrent = np.ones(len(chain), bool)
        is_recurrent[list(map(chain.index, found["transient_states"]))] = False
        yield _by_state(title, chain, columns, np.flatnonzero(is_recurrent), top, shares)
    if found["transient_states"]:
        columns = {"mean steps to get there": found["absorption_times"]}
        if found.get("absorption_probabilities") is not None and len(classes) <= _MAX_COLUMNS:
            for states, chances in zip(classes, found["absorption_probabilities"].T, strict=True):
                columns[f"ends in {listed(map(str, states), len(states), most=2)}"] = chances
        places = np.array(list(map(chain.index, found["transient_states"])))
        title = f"It ends in {names(classes[0])}." if len(classes) == 1 else "Where it ends depends on where it starts."
        yield _by_state(f"{title} From each transient state:", chain, columns, places, top)
    if found.get("long_run") is not None and len(classes) > 1:
        law = found["long_run"]
        title = f"In the long run, from {shown(found['start'])}:"
        yield _by_state(title, chain, {"share of time": law}, np.flatnonzero(law), top, law)


def _speed(found: Findings) -> Iterator[str]:
    if len(found["recurrent_classes"]) > 1:
        yield "It never forgets its start, so it has no mixing time."
        return
    if found["period"] > 1:
        yield "The shares of time settle, but the law at a given step never does, so it has no mixing time."
        return
    if found["mixing_time"] is not None:
        origin = f"From {shown(found['start'])}" if found["start"] else "From the worst start"
        bound = found["mixing_kind"] == "lower bound"
        yield (
            f"{origin} it takes {'at least ' * bound}{counted(found['mixing_time'], 'step')} to come within "
            f"{found['epsilon']:g} of the stationary law in total variation"
            + (" (a lower bound on the mixing time; --thorough looks further)." if bound else " (the mixing time).")
        )
    if found["spectral_gap"] is not None:
        yield (
            f"The spectral gap is {figure(found['spectral_gap'])}, "
            f"and the relaxation time {figure(found['relaxation_time'])} steps."
        )


def _answers(chain: MarkovChain, found: Findings, top: int) -> Iterator[str]:
    everywhere = np.arange(len(chain))
    if "targets" in found:
        columns = {"chance": found["hitting_probabilities"], "mean steps": found["hitting_times"]}
        is_start = np.array([str(state) == found["start"] for state in chain.states]) if found["start"] else None
        yield _by_state(
            f"Getting to {names(found['targets'])}, from:", chain, columns, everywhere, top, is_start, "first"
        )
    if "distribution" in found:
        title = f"After {counted(found['steps'], 'step')} from {shown(found['start'])}:"
        yield _by_state(title, chain, {"chance": found["distribution"]}, everywhere, top, found["distribution"])
    if "power" in found:
        yield f"After {counted(found['steps'], 'step')}:\n{matrix_table(chain, found['power'], top)}"
    if "curve" in found:
        curve = found["curve"]
        picked = np.unique(np.linspace(0, len(curve["steps"]) - 1, top + 1).round().astype(int))
        rows = [
            [at, *(figure(round(curve[kind][at], 13)) for kind in ("total_variation", "separation"))] for at in picked
        ]
        title = f"Distance from the stationary law, from {shown(found['start'] or 'the worst start')}:"
        yield f"{title}\n{aligned(['steps', 'total variation', 'separation'], rows, labels=0)}"
    if "reversed" in found:
        yield f"The reversed chain:\n{matrix_table(chain, found['reversed'], top)}"


def _by_state(
    title: str,
    chain: MarkovChain,
    columns: dict[str, Floats | None],
    places: NDArray[np.int64],
    top: int,
    priority: NDArray[Any] | None = None,
    chosen: str = "largest",
) -> str:
    """A table of some states. If they are too many, those of the highest `priority` are kept."""
    note = ""
    if len(places) > top:
        note = f"\n  (the {'first' if priority is None else chosen} {top} of {len(places):,}; see --top and --json)"
        places = (places if priority is None else places[np.argsort(-1.0 * priority[places], kind="stable")])[:top]
    known = {heading: values for heading, values in columns.items() if values is not None}
    rows = [[chain.states[place], *(figure(values[place]) for values in known.values())] for place in places]
    return f"{wrapped(title)}\n{aligned(['state', *known], rows)}{note}"
