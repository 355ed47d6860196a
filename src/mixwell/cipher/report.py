"""From the searches that were made to a `Solution`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher import chance
from mixwell.cipher.attack import Attack
from mixwell.cipher.certainty import SOLVED, Belief, believe
from mixwell.cipher.ciphertext import PASSED
from mixwell.cipher.knowledge import Contradiction, crib_letters
from mixwell.cipher.solution import Alignment, Reading, Rival, Solution, Trace
from mixwell.language.alphabet import code_points
from mixwell.language.words import BEAM, word_starts
from mixwell.threads import in_order

_MOST_ALTERNATIVES, _LEAST_ODDS, _LONGEST_WITH_ALTERNATIVES = 5, 1e-3, 100_000
_PIECE, _MARGIN, _HASTY_BEAM = 5000, 40, 4.0
_OPENERS = code_points("(\"'“‘’-")


def solution_from(
    attacks: list[Attack], stopped: str | None, jobs: int | None, answer: NDArray[np.uint8] | None = None
) -> Solution:
    """The report on the best of `attacks`. `answer` is a key to give in place of its best."""
    found = sorted((one for one in attacks if one.evidence > -np.inf), key=lambda one: -one.standing)
    if not found:
        raise Contradiction(
            "no key fits all the pins and cribs, with the rule that no letter stands for itself if given"
        )
    attack, *others = found
    key = attack.pool.keys[0] if answer is None else answer
    close = [other for other in others if other.standing > attack.standing - 20 and _differs(other, attack)]
    belief = believe(attack, key, close[0].standing if close else -np.inf)
    plaintext, alignment = _written_out(attack, key, jobs, attack.spread(belief.doubtful))

    missing = _missing_crib(attack, key)
    solved = belief.confidence >= SOLVED and not missing
    readings = _readings(attack, key, plaintext, belief, jobs)

    symbols = attack.text.symbols
    doubted = np.flatnonzero(np.bincount(alignment.numbers[alignment.doubtful], minlength=1)[: len(symbols)])
    run = attack.best_run
    assert run is not None
    return Solution(
        plaintext=plaintext,
        kind=attack.kind,
        language=attack.tables.model.name,
        key=readings[0].key,
        solved=solved,
        confidence=0.0 if missing else belief.confidence,
        doubtful=tuple(symbols[number] for number in doubted),
        form=attack.text.form,
        remark=attack.remark(key) if solved else "",
        reason="" if solved else missing or _likely_reason(attack, attacks, belief, stopped),
        stopped=stopped,
        log_likelihood=float(attack.pool.scores[0]),
        evidence=attack.evidence,
        steps=sum(one.steps for one in attacks),
        readings=readings,
        rivals=tuple(
            Rival(one.kind, one.tables.model.name, one.text.form, attack.standing - one.standing) for one in others
        ),
        trace=Trace(np.arange(len(run.trace)) * run.steps // (len(run.trace) - 1), run.trace),
        alignment=alignment,
    )


def _readings(
    attack: Attack, key: NDArray[np.uint8], plaintext: str, belief: Belief, jobs: int | None
) -> tuple[Reading, ...]:
    """The answer, then the other readings that have a fair chance beside the best."""
    own, others = 0.0, []
    for place, probability in enumerate(belief.chances[: _MOST_ALTERNATIVES + 1].tolist()):
        if belief.is_answer[place]:
            own += probability
        elif probability > _LEAST_ODDS * belief.chances[0] and len(plaintext) <= _LONGEST_WITH_ALTERNATIVES:
            other = attack.pool.keys[place]
            others.append(Reading(_written_out(attack, other, jobs)[0], attack.public_key(other), probability))
    return Reading(plaintext, attack.public_key(key), own), *others[:_MOST_ALTERNATIVES]


def _differs(one: Attack, other: Attack) -> bool:
    """Whether two best readings differ in more than a few letters, as those of two close languages may not."""
    first, second = (attack.written(attack.pool.keys[0]) for attack in (one, other))
    return len(first) != len(second) or bool(np.mean(first != second) > 0.2)


def _written_out(
    attack: Attack, key: NDArray[np.uint8], jobs: int | None, doubtful: NDArray[np.bool_] | None = None
) -> tuple[str, Alignment]:
    """The plaintext in the ciphertext's layout or, where that has no word breaks, parted into words."""
    text = attack.text
    points, written, numbers = text.filled(attack.written(key)), text.points, text.numbers
    marked = np.zeros(len(points), np.bool_)
    if doubtful is not None:
        marked[numbers != PASSED] = doubtful
    if text.form.spaces == "none" and attack.tables.model.has_words:
        starts = np.flatnonzero(numbers != PASSED)[_word_starts(attack, attack.letters(key), jobs)][1:]
        if len(text.stream) < len(numbers):
            starts = starts[(numbers[starts - 1] != PASSED) | ~np.isin(points[starts - 1], _OPENERS)]
        kept = np.ones(len(points) + len(starts), np.bool_)
        kept[starts + np.arange(len(starts))] = False

        def spaced(values: NDArray[Any], filler: int) -> NDArray[Any]:
            wider = np.full(len(kept), filler, values.dtype)
            wider[kept] = values
            return wider

        points, written = spaced(points, ord(" ")), spaced(written, 0)
        numbers, marked = spaced(numbers, PASSED), spaced(marked, False)
    return text.text_of(points), Alignment(written, numbers, marked, text.symbols, text.names)


def _word_starts(attack: Attack, letters: NDArray[np.uint8], jobs: int | None) -> NDArray[np.bool_]:
    """A long text is parted a piece at a time, each read with a margin, and less carefully."""
    model = attack.tables.words()
    if len(letters) <= _PIECE:
        return word_starts(model, letters, BEAM)

    def of_piece(first: int) -> NDArray[np.bool_]:
        margin = min(first, _MARGIN)
        starts = word_starts(model, letters[first - margin : first + _PIECE + _MARGIN], _HASTY_BEAM)
        return starts[margin : margin + _PIECE]

    return np.concatenate(list(in_order(of_piece, range(0, len(letters), _PIECE), jobs)))


def _missing_crib(attack: Attack, key: NDArray[np.uint8]) -> str:
    for words, place in attack.knowledge.cribs:
        codes = crib_letters(words, attack.alphabet, attack.size)
        wanted, plain = codes[codes != PASSED].astype(np.uint8).tobytes(), attack.letters(key).tobytes()
        if not (wanted in plain if place is None else plain.startswith(wanted, place)):
            return f"no good reading holds the crib {words!r}"
    return ""


def _likely_reason(attack: Attack, attacks: list[Attack], belief: Belief, stopped: str | None) -> str:
    length, symbols = len(attack.text.stream), len(attack.text.symbols)
    doubt = "; or a pin or crib is wrong" if attack.knowledge.pins or attack.knowledge.cribs else ""
    if stopped:
        return "the search was interrupted" if stopped == "interrupted" else "the time limit came first"
    if belief.found >= SOLVED:
        return "several readings fit about as well, or this one is not the best; a crib or a pin would decide"
    if length < 45:
        return f"it is too short to single out a reading; a crib, a pin or more text would help{doubt}"
    if any(one.kind == "columnar" and one.is_plausible for one in attacks):
        return f"the letters are as frequent as in plain text, so it may be another kind of transposition{doubt}"
    if symbols > attack.size:
        crowded = "are many for its length" if symbols > length / 4 else "suggest a homophonic cipher, but none fits"
        return f"its {symbols} symbols {crowded}; a longer time limit or a crib may help, unless it is random{doubt}"
    if period := chance.period(attack.text.stream):
        return (
            f"it repeats with period {period}, as a polyalphabetic cipher with mixed alphabets (a Quagmire) does{doubt}"
        )
    if chance.is_flat(attack.text.counts):
        return f"the symbols are spread too evenly for a substitution: it may be random, or a stronger cipher{doubt}"
    return f"no key makes it read well: it may be in another language, or be another kind of cipher{doubt}"
