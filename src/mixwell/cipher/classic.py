"""The classic method: one chain of random swaps at temperature 1, on unsmoothed letter pairs.

It starts from a random key, proposes to swap two of its letters, accepts with chance min(1, likelihood ratio), and
returns the best key seen (Diaconis, "The Markov chain Monte Carlo revolution", 2009).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.annealing import BLANK
from mixwell.cipher.attack import Run
from mixwell.cipher.ciphertext import Ciphertext, Form, unwrap
from mixwell.cipher.judge import Effort, Pool
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.landscape import Position, landscape
from mixwell.cipher.substitution import Substitution, SubstitutionAttack, Swapping, swaps
from mixwell.compiled import Stream, kernel, nth_stream
from mixwell.engine.budget import Budget
from mixwell.engine.step import walk
from mixwell.language import LanguageModel
from mixwell.language.alphabet import Alphabet, code_points, from_code_points
from mixwell.language.grams import COST_UNIT, Grams
from mixwell.language.tables import MAX_LETTERS, Tables

STEPS = 5000
STUCK = "one classic run often sticks at a wrong key; try another seed, or the default method"
_FORM = Form("characters", "enciphered")
_TRACE_POINTS, _LONGEST_CHUNK = 500, 200_000


class ClassicChain(NamedTuple):
    """The classic chain, as a problem for any of the engine's drivers. ``state.key[i]`` is symbol i's letter."""

    swapping: Swapping

    def start(self, rng: Any) -> Position:
        size, grams = len(self.swapping.cipher.allowed), len(self.swapping.landscape.grams)
        key, held = np.full(size, BLANK, np.uint8), np.zeros(size, np.bool_)
        state = Position(key, held, np.zeros(grams, np.int32), np.zeros(grams), np.zeros(size, np.int32))
        self.swapping.begin(state, rng)
        return state

    def score(self, state: Position) -> float:
        return self.swapping.landscape.settle(state)

    def propose(self, state: Position, rng: Any) -> tuple[int, float, float]:
        return self.swapping.propose(state, rng)

    def apply(self, state: Position, move: int) -> None:
        self.swapping.apply(state, move)


def classic_chain(text: str, model: LanguageModel) -> ClassicChain:
    """The chain over the keys of `text`, whose symbols are numbered in order of code point, under `model`'s pairs."""
    size, sequence = len(model.alphabet), Ciphertext(text, _FORM, keep_layout=True).stream.astype(np.uint16)
    if model.order < 2 or size > MAX_LETTERS:
        raise ValueError(f"the classic method needs a model of order 2 or more, over at most {MAX_LETTERS} symbols")
    if not len(sequence) or sequence.max() >= size:
        raise ValueError(f"the text must have from 1 to {size} different symbols, as many as the model's alphabet")
    symbols = np.arange(size)
    pairs = model.log_probabilities((symbols[:, None] * (size + 1) + symbols).ravel(), 2)
    grams = Grams(np.r_[np.zeros(size), -pairs / COST_UNIT], size, 2)
    cipher = Substitution(sequence, len(sequence), swaps(size, size), np.ones((size, size), np.bool_))
    return ClassicChain(Swapping(cipher, landscape(sequence, cipher.moves, grams)))


def classic_search(
    text: str, model: LanguageModel | None, steps: int, root: int, budget: Budget
) -> tuple[SubstitutionAttack, NDArray[np.uint8]]:
    """The best key seen, and an attack that has weighed it against its neighbours under the full model."""
    pairs, judging = model or LanguageModel.bundled("classic"), model or LanguageModel.bundled("en")
    text = unwrap(text).replace("\n", " ")
    if len(set(text)) > len(pairs.alphabet):
        text = from_code_points(code_points(pairs.alphabet)[Alphabet(pairs.alphabet, strict=True).encode(text)])
    problem, rng = classic_chain(text, pairs), nth_stream(root, 0)
    state, best, first_score = _start(problem, rng)
    trace, best_score, done = [first_score], -np.inf, 0
    for end in np.linspace(0, steps, min(steps, _TRACE_POINTS) + 1)[1:].astype(np.int64).tolist():
        score = trace[-1]
        while done < end and not (done and budget.stop()):
            chunk = min(end - done, _LONGEST_CHUNK)
            score, best_score = _advance(problem, state, score, best, best_score, rng, chunk)
            done += chunk
        trace.append(score)
        if budget.stop():
            break

    attack = SubstitutionAttack(
        Ciphertext(text, _FORM), Tables(judging, judging.letters), Knowledge({}, (), False), 0.0
    )
    chosen = [attack.alphabet.index[pairs.alphabet[letter]] for letter in best.key]
    key = attack.start.copy()
    key[: attack.size] = chosen + sorted(set(range(attack.size)) - set(chosen))
    attack.pool = Pool.merged([attack.weigh(key[None], Effort(2000, 6.0, 18.0))])
    attack.steps, attack.best_run = done, Run(key, best_score, done, np.array(trace))
    return attack, key


@kernel
def _start(problem: ClassicChain, rng: Stream) -> tuple[Position, Position, float]:
    state = problem.start(rng)
    return state, problem.start(rng), problem.score(state)


@kernel
def _advance(
    problem: ClassicChain, state: Position, score: float, best: Position, best_score: float, rng: Stream, steps: int
) -> tuple[float, float]:
    return walk(problem, state, score, best, best_score, rng, steps, 1.0, 1.0)[:2]
