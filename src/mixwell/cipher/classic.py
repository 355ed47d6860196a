"""The classic method: one chain of random swaps at temperature 1, on unsmoothed letter pairs.

It starts from a random key, proposes to swap two of its letters, accepts with chance min(1, likelihood ratio), and
returns the best key seen (Diaconis, "The Markov chain Monte Carlo revolution", 2009).
"""

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.attack import Run
from mixwell.cipher.ciphertext import Ciphertext, Form, unwrap
from mixwell.cipher.judge import Effort, Pool
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.landscape import Position, landscape
from mixwell.cipher.substitution import Substitution, SubstitutionAttack, Swapping, swaps
from mixwell.compiled import Stream, borrowed, kernel, nth_stream
from mixwell.engine.budget import Budget
from mixwell.engine.step import walk
from mixwell.language import LanguageModel
from mixwell.language.alphabet import Alphabet, code_points, from_code_points
from mixwell.language.grams import COST_UNIT, Grams
from mixwell.language.tables import MAX_LETTERS, Tables

STEPS = 5000
_TRACE_POINTS, _LONGEST_CHUNK = 500, 200_000


def pair_problem(sequence: NDArray[np.uint16], model: LanguageModel) -> Swapping:
    """The classic chain for a ciphertext, whose symbols are numbered within the size of the model's alphabet."""
    size = len(model.alphabet)
    if model.order < 2 or size > MAX_LETTERS:
        raise ValueError(f"the classic method needs a model of order 2 or more, over at most {MAX_LETTERS} symbols")
    symbols = np.arange(size)
    pairs = model.log_probabilities((symbols[:, None] * (size + 1) + symbols).ravel(), 2)
    grams = Grams(np.r_[np.zeros(size), -pairs / COST_UNIT], size, 2)
    cipher = Substitution(sequence, len(sequence), swaps(size, size), np.ones((size, size), np.bool_))
    return Swapping(cipher, landscape(sequence, cipher.moves, grams))


def classic_search(
    text: str, model: LanguageModel | None, steps: int, root: int, budget: Budget
) -> tuple[SubstitutionAttack, NDArray[np.uint8]]:
    """The best key seen, and an attack that has weighed it against its neighbours under the full model."""
    pairs, judging = model or LanguageModel.bundled("classic"), model or LanguageModel.bundled("en")
    text = unwrap(text).replace("\n", " ")
    if len(set(text)) > len(pairs.alphabet):
        text = from_code_points(code_points(pairs.alphabet)[Alphabet(pairs.alphabet, strict=True).encode(text)])
    ciphertext = Ciphertext(text, Form("characters", "enciphered"))
    problem = pair_problem(ciphertext.stream.astype(np.uint16), pairs)

    size = len(pairs.alphabet)
    state, best, rng = problem.blank(size), problem.blank(size), nth_stream(root, 0)
    state.key[:], state.held[:] = np.random.default_rng(root).permutation(size), False
    trace, best_score, done = [_settle(problem, state)], -np.inf, 0
    for end in np.linspace(0, steps, min(steps, _TRACE_POINTS) + 1)[1:].astype(np.int64).tolist():
        score = trace[-1]
        while done < end and not (done and budget.stop()):
            chunk = min(end - done, _LONGEST_CHUNK)
            score, best_score = _advance(problem, state, score, best, best_score, rng, chunk)
            done += chunk
        trace.append(score)
        if budget.stop():
            break

    attack = SubstitutionAttack(ciphertext, Tables(judging, judging.letters), Knowledge({}, (), False), 0.0)
    chosen = [attack.alphabet.index[pairs.alphabet[letter]] for letter in best.key]
    key = attack.start.copy()
    key[: attack.size] = chosen + sorted(set(range(attack.size)) - set(chosen))
    attack.pool = Pool.merged([attack.weigh(key[None], Effort(2000, 6.0, 18.0))])
    attack.steps, attack.best_run = done, Run(key, best_score, done, np.array(trace))
    return attack, key


@kernel
def _settle(problem: Swapping, state: Position) -> float:
    return problem.landscape.settle(state)


@kernel
def _advance(
    problem: Swapping, state: Position, score: float, best: Position, best_score: float, rng: Stream, steps: int
) -> tuple[float, float]:
    return walk(borrowed(problem), borrowed(state), score, borrowed(best), best_score, borrowed(rng), steps, 1.0, 1.0)[
        :2
    ]
