"""How far to believe a reading.

At temperature 1 on the final model, the chain's stationary law is the posterior over keys. An annealed run is not that
chain, and one that is stuck in a single mode looks certain. So the posterior is read off the distinct keys of all runs
and their neighbours, each weighed exactly, beside the alternative that the text is no such cipher. The models are
overconfident on new text; the constants here were fitted on held-out passages to make up for that.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.attack import Attack

#: An answer is "solved" from this confidence up.
SOLVED = 0.75
# Confidence is the chance that at most this share of the letters is wrong.
_NEARLY = 0.1
_DOUBTFUL = 0.97
_TEMPERATURE = 1.3
_EVEN_EVIDENCE, _EVIDENCE_SCALE = 2.0, 2.0
_MOST_READINGS = 300


class Belief(NamedTuple):
    confidence: float
    #: The chance that the truth is among the readings found at all.
    found: float
    #: The chance of each of the pool's first readings, and whether it is the answer's.
    chances: NDArray[np.float64]
    is_answer: NDArray[np.bool_]
    #: For each part of the text (see `Attack.choices`), whether its letter is in doubt.
    doubtful: NDArray[np.bool_]


def believe(attack: Attack, answer: NDArray[np.uint8], rival: float) -> Belief:
    """Weigh the key `answer`. `rival` is the best standing among other hypotheses that read the text differently."""
    scores = attack.pool.scores[:_MOST_READINGS]
    weights = np.exp((scores - scores[0]) / _TEMPERATURE)
    total = float(weights.sum())
    weights /= total

    standing = attack.standing + _TEMPERATURE * math.log(total)
    found = _logistic((standing - max(_EVEN_EVIDENCE, rival)) / _EVIDENCE_SCALE)
    # A long text that is only partly right beats chance by far, but does not read like real text.
    found *= _logistic((attack.fluency / attack.usual_fluency - 0.4) / 0.04)

    choices, sizes = attack.choices(np.concatenate([answer[None], attack.pool.keys[:_MOST_READINGS]]))
    agree = choices[1:] == choices[0]
    nearly_right = agree @ sizes >= (1 - _NEARLY) * sizes.sum()
    confidence, doubtful = min(found * float(weights @ nearly_right), 1.0), found * (weights @ agree) < _DOUBTFUL
    return Belief(confidence, found, found * weights, agree.all(axis=1), doubtful)


def _logistic(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)
