"""What a chain is before any question is asked of it: a checked matrix, its states and their classes."""

import math
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from mixwell.markov import convert, structure
from mixwell.markov.balance import balancing_weights
from mixwell.markov.evolution import MAX_SQUARED
from mixwell.markov.matrices import (
    EPSILON,
    Floats,
    Mask,
    Matrix,
    as_dense,
    as_sparse,
    block,
    check_stochastic,
    rescaled,
)
from mixwell.markov.solvers.direct import SMALL
from mixwell.markov.states import States

if TYPE_CHECKING:
    import networkx
    import pandas

Labels = tuple[Hashable, ...]

#: How closely two flows must agree, relative to their size, to be called equal.
EQUAL = 1e-9


class ChainStructure:
    """The part of `MarkovChain` that needs no linear algebra."""

    def __init__(self, matrix: Any, states: Iterable[Hashable] | None = None) -> None:
        given = matrix.dtypes.iloc[0] if hasattr(matrix, "columns") and matrix.size else getattr(matrix, "dtype", None)
        precision = float(np.finfo(given).eps) if given in (np.float16, np.float32) else EPSILON
        square, names = convert.labelled(matrix, states)
        check_stochastic(square, names.name, precision)
        self._adopt(square if precision == EPSILON else rescaled(square), names)

    def _adopt(self, matrix: Matrix, states: States, unknown: Mask | None = None) -> None:
        """`unknown` marks states whose rows are mere stand-ins, which stay put."""
        self._as_given, self._states = matrix, states
        self._unknown = np.zeros(states.size, bool) if unknown is None else unknown

    def __len__(self) -> int:
        return self._states.size

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self._states.names(np.arange(len(self)))}>"

    def _repr_html_(self) -> str:
        if not self.is_complete:
            kind = f"never left: {self._states.names(np.flatnonzero(self._unknown))}"
        elif self.is_irreducible:
            kind = "regular" if self.is_regular else f"irreducible, with period {self.period}"
        else:
            kind = f"reducible, with {len(self._classes.is_recurrent):,} classes"
        return convert.to_html(self.matrix, self._states, f"Markov chain of {len(self):,} states; {kind}")

    @property
    def states(self) -> Labels:
        """The labels, in the order of every array that the chain returns."""
        return self._states.labels

    def index(self, state: Hashable) -> int:
        """A state's place in `states`."""
        return self._states.index(state)

    @cached_property
    def matrix(self) -> Matrix:
        """The chances, read-only: an array, or a CSR array if the chain was given as sparse."""
        shown = self._tidy
        if not self.is_complete:
            gaps = np.where(self._unknown, np.nan, 0)
            shown = shown + (sparse.diags_array(gaps) if sparse.issparse(shown) else gaps[:, None])
        shown = sparse.csr_array(shown) if sparse.issparse(shown) else shown.view()
        if sparse.issparse(shown):
            shown.data = shown.data.view()
        (shown.data if sparse.issparse(shown) else shown).flags.writeable = False
        return shown

    @property
    def is_complete(self) -> bool:
        """False only for a fitted chain in which some state has no observed exit."""
        return not self._unknown.any()

    @property
    def classes(self) -> tuple[Labels, ...]:
        """The groups of states that lead to each other, in the order of their first states."""
        return self._named(np.ones_like(self._classes.is_recurrent))

    @property
    def recurrent_classes(self) -> tuple[Labels, ...]:
        """The classes that are never left."""
        return self._named(self._classes.is_recurrent)

    @property
    def transient_classes(self) -> tuple[Labels, ...]:
        return self._named(~self._classes.is_recurrent)

    @property
    def recurrent_states(self) -> Labels:
        return self._states.pick(np.flatnonzero(self._classes.recurrent_states))

    @property
    def transient_states(self) -> Labels:
        """The states that the chain sooner or later leaves for good."""
        return self._states.pick(np.flatnonzero(~self._classes.recurrent_states))

    @property
    def absorbing_states(self) -> Labels:
        """The states that are never left."""
        alone = self._classes.is_recurrent & (self._classes.sizes == 1)
        return self._states.pick(np.flatnonzero(alone[self._classes.of_state]))

    @property
    def is_irreducible(self) -> bool:
        """Whether every state leads to every other."""
        return len(self._classes.is_recurrent) == 1

    @cached_property
    def periods(self) -> tuple[int, ...]:
        """The period of each recurrent class."""
        return tuple(structure.find_periods(self._known, self._classes).tolist())

    @property
    def period(self) -> int:
        """The least common multiple of `periods`: 1 if the law always settles down."""
        return math.lcm(*set(self.periods))

    @property
    def is_regular(self) -> bool:
        """Whether some power of the matrix has no zero: the chain is irreducible and has period 1."""
        return self.is_irreducible and self.period == 1

    @cached_property
    def is_reversible(self) -> bool:
        """Whether every stationary law is in detailed balance. Transient states have no weight, and do not count."""
        states = np.flatnonzero(self._classes.recurrent_states)
        recurrent = self._known if len(states) == len(self) else block(self._known, states, states)
        return balancing_weights(recurrent, EQUAL) is not None

    def first_positive_power(self) -> int:
        """The least number of steps in which every state can get to every state."""
        if not self.is_regular:
            raise ValueError("every power of this matrix has zeros, since the chain is not regular")
        if len(self) > MAX_SQUARED:
            raise ValueError(f"the first positive power can be found for up to {MAX_SQUARED:,} states")
        return structure.first_positive_power(self._known)

    def to_numpy(self) -> Floats:
        """A dense copy of the matrix."""
        return np.array(as_dense(self.matrix))

    def to_scipy(self) -> Matrix:
        """A copy of the matrix as a CSR array."""
        return as_sparse(self.matrix).copy()

    def to_pandas(self, values: Any = None) -> "pandas.Series | pandas.DataFrame":
        """The matrix, or any of the chain's answers, labelled by state."""
        values = self.matrix if values is None else values
        return convert.to_pandas(values, self.states, square=np.shape(values) == (len(self), len(self)))

    def to_networkx(self) -> "networkx.DiGraph[Any]":
        """The state graph, with each chance as an edge's ``weight``."""
        self._require_known()
        return convert.to_networkx(self._tidy, self.states)

    @cached_property
    def _tidy(self) -> Matrix:
        """The matrix without repeated entries or stored zeros. Sorting takes time, so it waits until it is needed."""
        if sparse.issparse(self._as_given):
            self._as_given.sum_duplicates()
            self._as_given.eliminate_zeros()
        return self._as_given

    @cached_property
    def _working(self) -> Matrix:
        """The matrix in the form that is faster to compute with."""
        matrix, size = self._tidy, len(self)
        if sparse.issparse(matrix):
            return as_dense(matrix) if size <= 100 or (size <= MAX_SQUARED and 8 * matrix.nnz > size**2) else matrix
        if size > SMALL and (matrix[:: size // 16] != 0).mean() < 0.03:
            return as_sparse(matrix)
        return matrix

    @property
    def _known(self) -> Matrix:
        """`_working`, for answers that depend on every row."""
        self._require_known()
        return self._working

    @cached_property
    def _classes(self) -> structure.Classes:
        return structure.find_classes(self._known)

    def _require_known(self, needed: Mask | bool = True) -> None:
        missing = np.flatnonzero(self._unknown & needed)
        if len(missing):
            raise ValueError(
                f"state {self._states.names(missing)} has no observed exit, and this answer depends on where it leads; "
                "choose absorbing or smoothing: .absorbing() or .smoothed(), or --absorbing or --smoothing 1"
            )

    def _named(self, chosen: Mask) -> tuple[Labels, ...]:
        return tuple(map(self._states.pick, self._classes.members(chosen)))
