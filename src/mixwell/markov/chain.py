"""`MarkovChain`: the questions that can be asked of a chain. Each is answered by a module of its own."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixwell.arguments import whole_number
from mixwell.markov import balance, convert, evolution, passage, stationary
from mixwell.markov.core import EQUAL, ChainStructure
from mixwell.markov.evolution import MAX_SQUARED
from mixwell.markov.graphs import fewest_steps
from mixwell.markov.matrices import (
    AccuracyError,
    Floats,
    Matrix,
    as_sparse,
    check_room,
    check_weights,
    rescaled,
    row_sums,
    without_diagonal,
)
from mixwell.markov.mixing import Curve, Mixing, find_curve, find_mixing
from mixwell.markov.solvers.system import NEGLIGIBLE
from mixwell.markov.states import States

if TYPE_CHECKING:
    from mixwell.compiled import Seed
    from mixwell.markov.fitting import FittedChain
    from mixwell.markov.simulation import Sampler

NeverLeft = Literal["absorbing"] | None


class MarkovChain(ChainStructure):
    """A chain in which ``matrix[i, j]`` is the chance of going from state i to state j.

    The matrix may be lists, an array, a SciPy sparse matrix, a DataFrame or a NetworkX graph. `states` are any hashable
    labels. Wherever a `start` is asked for, it is a state, or a law as a mapping or an array in state order.

    >>> weather = MarkovChain([[0.9, 0.1], [0.5, 0.5]], states=["sunny", "rainy"])
    >>> weather.stationary().round(4)
    array([0.8333, 0.1667])
    >>> weather.hitting_times("rainy")
    array([10.,  0.])
    """

    @staticmethod
    def from_weights(weights: Any, states: Iterable[Hashable] | None = None) -> "MarkovChain":
        """The chain that moves in proportion to each row's weights: a random walk on a graph, or rounded chances."""
        matrix, names = convert.labelled(weights, states, copy=False)
        stuck = np.flatnonzero(check_weights(matrix, names.name) == 0)
        if len(stuck):
            raise ValueError(
                f"row {names.names(stuck)} is all zero; if that state is never left, put 1 on its diagonal"
            )
        return _trusted(rescaled(matrix), names)

    @staticmethod
    def fit(
        sequences: Any, states: Iterable[Hashable] | None = None, *, smoothing: float = 0, never_left: NeverLeft = None
    ) -> "FittedChain":
        """Estimate a chain from a list of sequences, or from one. The states come out sorted, unless they are given.

        A list of distinct strings is taken as sequences of characters.
        `smoothing` is added to every count. With ``never_left="absorbing"``, states with no observed exit absorb.
        """
        from mixwell.markov.counting import count_transitions
        from mixwell.markov.fitting import FittedChain

        return FittedChain(*count_transitions(sequences, states), smoothing, never_left)

    @staticmethod
    def from_counts(
        counts: Any, states: Iterable[Hashable] | None = None, *, smoothing: float = 0, never_left: NeverLeft = None
    ) -> "FittedChain":
        """Like `fit`, from a matrix of counts."""
        from mixwell.markov.fitting import FittedChain

        return FittedChain(*convert.labelled(counts, states), smoothing, never_left)

    def stationary(self) -> Floats:
        """The law that a step leaves unchanged, which is also the long-run share of time in each state."""
        if self._line_law is None and (count := self._classes.is_recurrent.sum()) > 1:
            raise ValueError(
                f"this chain has {count:,} stationary laws, one for each recurrent class; "
                "use stationary_distributions(), or long_run(start)"
            )
        return self._class_laws.copy()

    def stationary_distributions(self) -> Floats:
        """A row for each recurrent class. Every stationary law is a mixture of these."""
        recurrent = np.flatnonzero(self._classes.is_recurrent)
        check_room(len(recurrent), len(self), "a table of stationary laws", "use long_run(start)")
        return np.asarray((self._classes.of_state == recurrent[:, None]) * self._class_laws)

    def class_shares(self) -> Floats:
        """Each state's long-run share of time within its own recurrent class: the sum of the stationary laws."""
        return self._class_laws.copy()

    def is_stationary(self, law: Any, tolerance: float = EQUAL) -> bool:
        """Whether this is a law, and the flows in and out of each state agree to within the relative `tolerance`."""
        weights, moves = self._states.weights(law), without_diagonal(self._known)
        balanced = np.allclose(weights @ moves, weights * row_sums(moves), rtol=tolerance, atol=NEGLIGIBLE)
        return bool(balanced and weights.min() >= 0 and abs(weights.sum() - 1) <= tolerance)

    def is_balanced(self, law: Any, tolerance: float = EQUAL) -> bool:
        """Whether these weights are in detailed balance: the flow between any two states is the same both ways."""
        return balance.is_balanced(self._known, self._states.weights(law), tolerance)

    def reversed(self) -> "MarkovChain":
        """The chain that is seen when a long run is played backwards."""
        if not self._classes.is_recurrent.all():
            raise ValueError("a chain with transient states cannot be reversed, since a long run never visits them")
        law = self._class_laws
        if law.min() < NEGLIGIBLE:
            if self.is_reversible:
                return self
            raise AccuracyError("the reversed chain depends on stationary chances below the floating-point range")
        backwards = as_sparse(sparse.diags_array(1 / law) @ as_sparse(self._tidy).T @ sparse.diags_array(law))
        return _trusted(rescaled(backwards if sparse.issparse(self._tidy) else backwards.toarray()), self._states)

    def power(self, n: int) -> Matrix:
        """The chances of going from each state to each in exactly n steps; sparse if the chain is."""
        self._require_known()
        return evolution.power(self._tidy, whole_number(n, "the number of steps"))

    def distribution(self, n: int, start: Any) -> Floats:
        """The law after n steps."""
        return np.asarray(self.distributions([n], start)[0])

    def distributions(self, steps: int | Iterable[int], start: Any) -> Floats:
        """A row for the law after each of `steps`, or after 0, 1, ... `steps`."""
        times, law = evolution.checked_times(steps), self._states.law(start)
        check_room(len(times), len(self), "a table of laws", "ask for fewer steps")
        if not self.is_complete:
            self._require_known(fewest_steps(self._working, law > 0) < max(times, default=0))
        settled = cache(lambda: (self.long_run(law), self.period)) if self.is_complete else None
        return evolution.distributions(self._working, law, times, settled)

    def long_run(self, start: Any) -> Floats:
        """The long-run share of time in each state. If the period is 1, it is also the limit of the law."""
        chances = passage.class_chances(self._known, self._classes, self._states.law(start))
        return np.asarray(chances[self._classes.of_state] * self._class_laws)

    def hitting_probabilities(self, targets: Any) -> Floats:
        """From each state, the chance of ever being in one of the `targets`."""
        chosen = self._states.mask(targets)
        self._require_known(~chosen)
        return passage.hitting_probabilities(self._working, chosen)

    def hitting_times(self, targets: Any) -> Floats:
        """From each state, the mean number of steps to one of the `targets`: infinite if they may be missed."""
        chosen = self._states.mask(targets)
        self._require_known(~chosen)
        return passage.hitting_times(self._working, chosen)

    def absorption_probabilities(self) -> Floats:
        """From each state (a row), the chance of ending in each of the `recurrent_classes` (a column)."""
        return passage.absorption_probabilities(self._known, self._classes)

    def absorption_times(self) -> Floats:
        """From each state, the mean number of steps to a recurrent state."""
        return passage.hitting_times(self._known, self._classes.recurrent_states)

    def return_times(self) -> Floats:
        """The mean number of steps between visits to each state: infinite for a transient one."""
        with np.errstate(divide="ignore", over="ignore"):
            times = 1 / self._class_laws
        passage.in_range(times[self._classes.recurrent_states])
        return times

    def spectral_gap(self) -> float:
        """One minus the second largest modulus of an eigenvalue: 0 if the chain never mixes."""
        return self._gap

    def relaxation_time(self) -> float:
        """One over the spectral gap: in the long run, the steps in which the distance shrinks by about e."""
        return 1 / self._gap if self._gap else np.inf

    def curve(self, steps: int | Iterable[int], start: Any = None) -> Curve:
        """Total variation and separation from the stationary law, from `start` or else the worst start.

        They are given after each of `steps`, or after 0, 1, ... `steps`.
        """
        law = None if start is None else self._states.law(start)
        return find_curve(self._known, self.stationary(), law, evolution.checked_times(steps))

    def total_variation(self, n: int, start: Any = None) -> float:
        return float(self.curve([n], start).total_variation[0])

    def separation(self, n: int, start: Any = None) -> float:
        return float(self.curve([n], start).separation[0])

    def mixing_time(self, epsilon: float = 0.25, start: Any = None) -> int:
        """The steps until the total variation is at most `epsilon`, from `start` or else the worst start."""
        return self._mixing(epsilon, start, None).steps

    def mixing(self, epsilon: float = 0.25, start: Any = None, *, max_steps: int | None = None) -> Mixing:
        """Like `mixing_time`, for a chain of any size; the answer says what kind it is.

        If the worst start is out of reach, the time from the least likely state is given as a lower bound. So it is if
        the search would take more than `max_steps` single steps.
        """
        if start is None and len(self) > MAX_SQUARED:
            self._require_mixing()
            found = self._mixing(epsilon, self.states[self.stationary().argmin()], max_steps)
            return replace(found, kind="lower bound")
        return self._mixing(epsilon, start, max_steps)

    def simulate(self, n: int, start: Any = None, rng: "Seed" = None, *, paths: int | None = None) -> NDArray[Any]:
        """An array of n states, the start included; with `paths`, that many rows of them.

        Unless it is given, the start is drawn evenly from all the states.
        """
        length, count = whole_number(n, "the length"), 1 if paths is None else whole_number(paths, "paths")
        check_room(count, length, "a table of paths", "simulate it in pieces")
        law = np.ones(len(self)) if start is None else self._states.law(start)
        indices = self._sampler.paths(length, count, law, rng)
        if not self.is_complete:
            self._require_known(np.bincount(indices[:, :-1].ravel(), minlength=len(self)) > 0)
        return self._states.array(indices[0] if paths is None else indices)

    @cached_property
    def _line_law(self) -> Floats | None:
        self._require_known()
        return stationary.birth_death_law(self._as_given)

    @cached_property
    def _class_laws(self) -> Floats:
        return stationary.class_laws(self._known, self._classes) if self._line_law is None else self._line_law

    @cached_property
    def _gap(self) -> float:
        from mixwell.markov.spectrum import spectral_gap

        return spectral_gap(self._known, self._classes) if self.periods == (1,) else 0.0

    @cached_property
    def _sampler(self) -> "Sampler":
        from mixwell.markov.simulation import Sampler

        return Sampler(self._working)

    def _mixing(self, epsilon: float, start: Any, max_steps: int | None) -> Mixing:
        self._require_mixing()
        law = None if start is None else self._states.law(start)
        return find_mixing(self._known, self.stationary(), law, epsilon, max_steps)

    def _require_mixing(self) -> None:
        if len(self.periods) > 1:
            raise ValueError(f"the chain never mixes: it has {len(self.periods):,} recurrent classes; see long_run()")
        if self.period > 1:
            raise ValueError(f"the chain never mixes: it has period {self.period}; its lazy form (P + I) / 2 does")


def _trusted(matrix: Matrix, states: States) -> MarkovChain:
    """A chain from a matrix that was made here, and needs no checks."""
    chain = MarkovChain.__new__(MarkovChain)
    chain._adopt(matrix, states)
    return chain
