"""What ``mixwell chain fit`` works out, shows and saves."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from mixwell.cli.chain_findings import Findings, spelt
from mixwell.cli.chain_report import counted, figure, matrix_table, never_left, wrapped
from mixwell.cli.columns import aligned, as_csv, spreadsheet_text
from mixwell.files.sequences import SequenceFile
from mixwell.markov import FittedChain
from mixwell.markov.fitting import wilson


def pooled(sources: list[SequenceFile]) -> list[list[Hashable]]:
    """All the files' sequences. The states are numbers only if they are so in every file."""
    sequences = [sequence for source in sources for sequence in source.sequences]
    if len({type(sequence[0]) for sequence in sequences}) > 1:
        return [list(map(str, sequence)) for sequence in sequences]
    return sequences


def find(chain: FittedChain, sources: list[SequenceFile], level: float) -> Findings:
    seen = sparse.coo_array(chain.counts)
    intervals = wilson(seen.data, chain.counts.sum(axis=1)[seen.row], level)
    return {
        "read": list(dict.fromkeys(source.form for source in sources)),
        "sequences": sum(len(source.sequences) for source in sources),
        "never_left": chain.never_left,
        "level": level,
        "transitions": {
            "rows": seen.row,
            "columns": seen.col,
            "counts": seen.data,
            "chances": np.asarray(chain.matrix[seen.row, seen.col]),
            "lower": intervals.lower,
            "upper": intervals.upper,
        },
    }


def for_json(chain: FittedChain, found: Findings) -> Findings:
    result = {"states": chain.states, "matrix": spelt(chain.matrix), "counts": spelt(chain.counts), **found}
    if not sparse.issparse(chain.counts):
        intervals = chain.confidence_intervals(found["level"])
        result |= {"lower": intervals.lower, "upper": intervals.upper}
    return result


def report(chain: FittedChain, found: Findings, top: int) -> str:
    seen = found["transitions"]
    total = len(seen["counts"])
    picked = np.arange(total) if total <= top else np.argsort(-seen["counts"], kind="stable")[:top]
    rows = [
        [
            chain.states[seen["rows"][at]],
            chain.states[seen["columns"][at]],
            f"{seen['counts'][at]:,}",
            figure(seen["chances"][at]),
            f"{seen['lower'][at]:.4f} to {seen['upper'][at]:.4f}",
        ]
        for at in picked
    ]
    parts = [
        wrapped(
            f"A chain of {counted(len(chain), 'state')}, from {counted(int(seen['counts'].sum()), 'transition')} in "
            f"{counted(found['sequences'], 'sequence')}. Read as {'; '.join(found['read'])}."
        ),
        f"The chances:\n{matrix_table(chain, chain.matrix, top)}",
        "The moves that were seen:\n"
        + aligned(["from", "to", "count", "chance", f"{100 * found['level']:g}% interval"], rows, labels=2)
        + (f"\n  (the commonest {top} of {total:,}; see --top and --json)" if total > top else ""),
    ]
    if chain.never_left:
        parts.append(never_left(chain.never_left, chain.is_complete))
    return "\n\n".join(parts)


def matrix_csv(chain: FittedChain) -> str:
    """A labelled matrix, or a list if the chain is large."""
    if not chain.is_complete:
        raise ValueError(" ".join(never_left(chain.never_left, is_complete=False).split()))
    labels = list(map(spreadsheet_text, chain.states))
    if not sparse.issparse(chain.matrix):
        return as_csv(
            [["", *labels], *([label, *row] for label, row in zip(labels, chain.matrix.tolist(), strict=True))]
        )
    entries = sparse.coo_array(chain.matrix)
    moves = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
    return as_csv([["from", "to", "chance"], *([labels[row], labels[column], chance] for row, column, chance in moves)])
