"""A chain estimated from counts of transitions.

The estimate of ``P[i, j]`` is the share of the departures from i that went to j (Anderson and Goodman, Annals of
Mathematical Statistics 28, 1957). A state that was never left has no estimate.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from mixwell.markov.chain import MarkovChain
from mixwell.markov.matrices import Floats, Matrix, as_dense, check_weights, rescaled
from mixwell.markov.states import States


@dataclass(frozen=True)
class Intervals:
    """Wilson's score interval for each chance. A state that was never left has 0 to 1 throughout."""

    lower: Floats
    upper: Floats
    level: float


class FittedChain(MarkovChain):
    """What `MarkovChain.fit` and `MarkovChain.from_counts` return.

    Answers that depend on the moves of a state in `never_left` raise ValueError, and its row of `matrix` is NaN.
    """

    def __init__(
        self, counts: Matrix, states: States, smoothing: float = 0, never_left: Literal["absorbing"] | None = None
    ) -> None:
        if not 0 <= smoothing < np.inf:
            raise ValueError(f"smoothing is the count added to every transition, from 0 up, not {smoothing}")
        if never_left not in (None, "absorbing"):
            raise ValueError(f"never_left must be 'absorbing' or None, not {never_left!r}")
        #: How often each transition was seen.
        self.counts = counts
        self._departures = check_weights(counts, states.name)
        unseen = self._departures == 0
        #: The states with no observed exit.
        self.never_left = states.pick(np.flatnonzero(unseen))
        if smoothing:
            self._adopt(rescaled(as_dense(counts) + float(smoothing)), states)
        else:
            staying = sparse.diags_array(1.0 * unseen) if sparse.issparse(counts) else np.diag(1.0 * unseen)
            self._adopt(rescaled(counts + staying), states, unknown=None if never_left else unseen)

    def absorbing(self) -> "FittedChain":
        """The same fit, with the states that were never left taken to be absorbing."""
        return FittedChain(self.counts, self._states, never_left="absorbing")

    def smoothed(self, smoothing: float = 1) -> "FittedChain":
        """The same fit, with `smoothing` added to every count."""
        return FittedChain(self.counts, self._states, smoothing)

    def confidence_intervals(self, level: float = 0.95) -> Intervals:
        """For every pair of states, from the counts without smoothing."""
        return wilson(as_dense(self.counts), self._departures[:, None], level)


def wilson(successes: Floats, trials: Floats, level: float) -> Intervals:
    """The score interval of Wilson, Journal of the American Statistical Association 22 (1927)."""
    from statistics import NormalDist

    if not 0 < level < 1:
        raise ValueError(f"the confidence level must be between 0 and 1, such as 0.95, not {level}")
    z = -NormalDist().inv_cdf((1 - level) / 2)
    share = successes / np.where(trials > 0, trials, 1)
    centre, spread = successes + z**2 / 2, z * np.sqrt(successes * (1 - share).clip(0) + z**2 / 4)
    lower = np.where(successes > 0, (centre - spread) / (trials + z**2), 0)
    return Intervals(lower, np.where(successes < trials, (centre + spread) / (trials + z**2), 1), level)
