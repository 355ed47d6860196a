"""Tables as people save them: `read_table` gives the cells, and `read_matrix` the numbers with their labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mixwell.files.cells import Table, number, parse_table, read_table, usual_width
from mixwell.storage import PathLike

__all__ = ["LabelledMatrix", "Table", "labelled_matrix", "number", "parse_table", "read_matrix", "read_table"]


@dataclass(frozen=True)
class LabelledMatrix:
    """A table's numbers. In a square matrix with both kinds of label, the columns are in the order of the rows."""

    values: NDArray[np.float64]
    row_labels: tuple[str, ...] | None
    column_labels: tuple[str, ...] | None

    @property
    def labels(self) -> tuple[str, ...] | None:
        """The labels of a square matrix, from whichever side has them."""
        return self.row_labels or self.column_labels


def read_matrix(
    path: PathLike, encoding: str = "utf-8", *, square: bool = True, sheet: str | None = None
) -> LabelledMatrix:
    """Read a matrix of numbers, with or without labels. Titles, notes and totals are left out."""
    return labelled_matrix(read_table(path, encoding, sheet=sheet), square=square)


def labelled_matrix(table: Table, *, square: bool = True) -> LabelledMatrix:
    """The matrix that a table holds."""
    width = usual_width(table.rows)
    kept = [index for index, row in enumerate(table.rows) if len(row) >= max(width - 1, min(width, 2))]
    rows = [table.rows[index] for index in kept]
    side = not rows[0][0] or all(table.number(row[0]) is None for row in rows[1:] or rows)
    top = any(table.number(cell) is None for cell in rows[0][side:]) or not rows[0][0]
    top = top or (square and len(rows) == width - side + 1)
    values = np.empty((len(rows) - top, width - side))
    for at, (index, row) in enumerate(zip(kept[top:], rows[top:], strict=True)):
        numbers = [table.number(cell) for cell in row[side:]]
        if None in numbers or len(row) != width:
            raise ValueError(f"{table.place(index)}: expected {width - side} numbers")
        values[at] = numbers
    if square and values.shape[0] != values.shape[1]:
        raise ValueError(f"{table.name} is not one square table: it has {len(values)} rows of {width - side} numbers")
    down = tuple(row[0] for row in rows[top:]) if side else None
    across = tuple(rows[0][side - width :]) if top else None
    if square and down and across:
        if sorted(down) != sorted(across):
            raise ValueError(f"{table.name}: the rows and the columns must have the same labels")
        values, across = values[:, [across.index(label) for label in down]], down
    return LabelledMatrix(values, down, across)
