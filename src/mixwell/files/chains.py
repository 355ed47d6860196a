"""Markov chains from files, in which rows may be rounded, in percent, or written as columns."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from mixwell.files.graphs import Form, GraphFile, read_graph
from mixwell.files.labels import lookalike_note
from mixwell.markov import MarkovChain
from mixwell.markov.matrices import EPSILON, Floats, Matrix, row_sums
from mixwell.storage import PathLike

By = Literal["rows", "columns"]

#: However coarse a file's decimals, a row may miss 1 by no more than this.
MAX_ROUNDING = 0.02
_EXACT = 1e-12


@dataclass(frozen=True)
class ChainFile:
    """A chain, and how its file was understood."""

    chain: MarkovChain
    form: str
    by: By
    unit: Literal["chances", "percentages", "counts"]
    largest_miss: float = 0.0  #: how far from 1 the worst row summed before it was rescaled; 0 if all were exact


@dataclass(frozen=True)
class _Reading:
    by: By
    whole: int
    sums: Floats
    misses: Floats
    allowed: Floats

    @property
    def faults(self) -> int:
        return int((self.misses > self.allowed).sum())

    @property
    def is_exact(self) -> bool:
        return bool(self.misses.max() <= _EXACT)


def read_chain(path: PathLike, **options: Any) -> MarkovChain:
    """The chain in a CSV, TSV, xlsx, Matrix Market or ``.tra`` file. `read_chain_file` has the options."""
    return read_chain_file(path, **options).chain


def read_chain_file(
    path: PathLike,
    *,
    by: By | None = None,
    counts: bool = False,
    smoothing: float = 0,
    never_left: Literal["absorbing"] | None = None,
    form: Form | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> ChainFile:
    """Read a chain, and say how.

    Unless `by` is given, it is read by columns only if those sum to 1 and the rows do not, or only roughly. With
    `counts`, the chain is fitted as by `MarkovChain.from_counts`. With ``never_left="absorbing"``, empty rows absorb.
    """
    if by not in (None, "rows", "columns"):
        raise ValueError(f"a matrix is read by 'rows' or by 'columns', not {by!r}")
    if smoothing and not counts:
        raise ValueError("smoothing applies to counts; add --counts")
    graph = read_graph(path, encoding, form=form, sheet=sheet, is_chain=True)
    if counts:
        _refuse_thousands_points(graph)
        matrix = _oriented(graph.matrix, by or "rows")
        fitted = MarkovChain.from_counts(matrix, graph.labels, smoothing=smoothing, never_left=never_left)
        return ChainFile(fitted, graph.form, by or "rows", "counts")
    ways: list[By] = [by] if by else ["rows"] if graph.is_directed else ["rows", "columns"]
    reading = _best_reading(graph, ways, absorbing=never_left == "absorbing")
    matrix = _oriented(graph.matrix, reading.by)
    if not reading.sums.all():
        staying = 1.0 * (reading.sums == 0)
        matrix = matrix + (sparse.diags_array(staying) if sparse.issparse(matrix) else np.diag(staying))
    is_untouched = reading.is_exact and reading.whole == 1
    chain = MarkovChain(matrix, graph.labels) if is_untouched else MarkovChain.from_weights(matrix, graph.labels)
    miss = 0.0 if reading.is_exact else float(reading.misses.max())
    return ChainFile(chain, graph.form, reading.by, "chances" if reading.whole == 1 else "percentages", miss)


def _refuse_thousands_points(graph: GraphFile) -> None:
    """Among whole counts, 1.428 is more likely 1,428."""
    values = graph.matrix.data if sparse.issparse(graph.matrix) else graph.matrix.ravel()
    broken = values[values != values.round()]
    if 0 < 2 * len(broken) <= np.count_nonzero(values) and broken.min() > 1 and graph.finest_decimal() == 0.001:
        raise ValueError(f"{graph.name}: is the count {broken[0]:.3f} in thousands? Save it without separators")


def _oriented(matrix: Matrix, by: By) -> Matrix:
    return matrix if by == "rows" else matrix.T.tocsr() if sparse.issparse(matrix) else matrix.T


def _best_reading(graph: GraphFile, ways: list[By], absorbing: bool) -> _Reading:
    """Exact beats rounded, and rows win a tie."""
    for rounded in (False, True):
        unit = graph.finest_decimal() if rounded else 0.0
        readings = [_reading(graph.matrix, by, whole, unit, absorbing) for by in ways for whole in (1, 100)]
        best = min(readings, key=lambda reading: (reading.faults, np.median(reading.misses) if reading.faults else 0))
        if not best.faults:
            return best
    by_rows = min(readings[:2], key=lambda reading: (reading.faults, np.median(reading.misses)))
    complaint = _complaint(graph, by_rows if by_rows.faults == best.faults else best)
    raise ValueError("; ".join(filter(None, (complaint, lookalike_note(graph.labels)))))


def _reading(matrix: Matrix, by: By, whole: int, unit: float, absorbing: bool) -> _Reading:
    oriented = _oriented(matrix, by)
    sums = row_sums(oriented)
    cells = np.diff(oriented.indptr) if sparse.issparse(oriented) else np.full(len(sums), len(sums))
    allowed = np.minimum(cells * unit / whole / 2, MAX_ROUNDING) + _EXACT + cells * EPSILON
    return _Reading(by, whole, sums, np.where(absorbing & (sums == 0), 0, abs(sums / whole - 1)), allowed)


def _complaint(graph: GraphFile, reading: _Reading) -> str:
    first = int((reading.misses > reading.allowed).argmax())
    where = f"{graph.name}: {reading.by[:-1]} {graph.labels[first]!r}"
    values = graph.matrix.data if sparse.issparse(graph.matrix) else graph.matrix
    if 2 * reading.faults > len(reading.sums) and (values == values.round()).all():
        return f"{where} sums to {reading.sums[first]:.12g}, not 1; if these are counts or weights, use --counts"
    if reading.sums[first] == 0:
        return f"{where} has no moves; if that state is never left, give it a move to itself, or use --absorbing"
    remedy = f"rounding explains only {reading.allowed[first] * reading.whole:.2g}, so correct it"
    remedy += ", or use --counts to rescale every row"
    others = f" ({reading.faults - 1:,} more are off too)" if reading.faults > 1 else ""
    return f"{where} sums to {reading.sums[first]:.12g}, not {reading.whole}{others}; {remedy}"
