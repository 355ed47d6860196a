"""The linear problem behind stationary laws, hitting probabilities and hitting times.

A chain moves among some states until it exits. With A = diag(chance of leaving) - moves, there are two questions:

* *forward*, ``x A = b``: if b is where the chain starts, x is the mean time that it spends in each state;
* *backward*, ``A x = b``: if b is a reward for each step in a state, x is the mean total from each start.

See Kemeny and Snell, Finite Markov Chains (1960), chapter 3.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mixwell.markov.matrices import Floats, Matrix

#: The relative error that an iteration or an underflow may add to an entry.
TOLERANCE = 1e-11
#: Entries this far below the largest are at the edge of the floating-point range, and need not be accurate.
NEGLIGIBLE = 1e-300


@dataclass(frozen=True)
class System:
    """Every state can reach an exit."""

    moves: Matrix  #: if it is sparse it has no diagonal; if it is dense the diagonal is ignored
    exits: Floats
    given: Floats  #: b, which is not negative: a column for each question
    forward: bool

    @property
    def size(self) -> int:
        return len(self.exits)


class Scaled(NamedTuple):
    """Numbers of any size, as ``mantissas * 2 ** exponents``."""

    mantissas: Floats
    exponents: Any = 0

    def floats(self) -> Floats:
        """Ordinary numbers, which are infinite past their range."""
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(self.mantissas, np.clip(self.exponents, -5000, 5000).astype(np.int32)))

    def law(self) -> Floats:
        """Rescaled to sum to 1."""
        mantissas, shifts = np.frexp(self.mantissas.ravel())
        exponents = shifts + np.ravel(self.exponents)
        weights = Scaled(mantissas, exponents - exponents[mantissas > 0].max()).floats()
        return np.asarray(weights / weights.sum())
