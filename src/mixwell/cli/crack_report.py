"""How ``mixwell crack`` shows its progress and its answer."""

import contextlib
import difflib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from mixwell.cipher import Progress, Solution, SubstitutionKey
from mixwell.cli import output
from mixwell.language import LANGUAGES

if TYPE_CHECKING:
    from rich.console import Console

_KIND_NAMES = {
    "substitution": "simple substitution",
    "homophonic": "homophonic substitution",
    "vigenere": "Vigenère",
    "beaufort": "Beaufort",
    "columnar": "columnar transposition",
}
_LONGEST_MARKED = 50_000
_PATIENCE = 0.5  # seconds


@contextlib.contextmanager
def showing_progress() -> Iterator[Callable[[Progress], None] | None]:
    """In a terminal, a line that follows a search once it has gone on for a while."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    status = Console(stderr=True).status("")

    def update(progress: Progress) -> None:
        if progress.seconds > _PATIENCE:
            line = f"{progress.seconds:.0f} s, {progress.steps:,} steps, log-likelihood {progress.log_likelihood:.1f}"
            status.update(Text(f"{line}. Ctrl-C gives the best so far."))
            status.start()

    try:
        yield update
    finally:
        status.stop()


def show(solution: Solution, name: str | None, brief: bool) -> None:
    """Piped, the plaintext alone goes to standard output. `brief` keeps to one line unless it is not solved."""
    if name and not brief:
        output.note(f"{name}:")
    if sys.stdout.isatty():
        _show_in_terminal(solution, brief)
    else:
        print(solution.plaintext, flush=True)
    if not brief:
        for line in _notes(solution):
            output.note(line)
    elif not solution.solved:
        output.note(f"{name}: not solved: {solution.reason}.")


def _show_in_terminal(solution: Solution, brief: bool) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)
    if len(solution.plaintext) > _LONGEST_MARKED:
        output.answer(solution.plaintext)
    else:
        marked = Text(style="bold" if solution.solved else "")
        for cell in solution.cells():
            marked.append(
                output.inert(cell.plain), "underline yellow" if cell.doubtful and solution.confidence > 0.05 else None
            )
        console.print(marked if brief else Text.assemble("\n", marked, "\n"))
    if not brief and isinstance(solution.key, SubstitutionKey):
        _show_key(console, solution.key, solution.doubtful)
    elif not brief:
        console.print(Text(f"key  {output.inert(solution.key)}\n"))


def _show_key(console: "Console", key: SubstitutionKey, doubtful: tuple[str, ...]) -> None:
    """Symbols over their letters, in as many pairs of rows as the width needs."""
    from rich.cells import cell_len
    from rich.text import Text

    rows: list[tuple[Text, Text]] = []
    for symbol, letter in sorted(key.items(), key=lambda pair: (len(pair[0]), pair[0])):
        shown = [output.inert(part).replace(" ", "␣") for part in (symbol, letter)]
        width = max(map(cell_len, shown))
        if not rows or rows[-1][0].cell_len + width >= console.width:
            rows.append((Text("cipher", "dim"), Text.assemble(("plain ", "dim"))))
        for row, part, style in zip(
            rows[-1], shown, (None, "underline yellow" if symbol in doubtful else None), strict=True
        ):
            row.append(" " * (1 + width - cell_len(part))).append(part, style)
    for symbols, letters in rows:
        console.print(symbols, letters, "", sep="\n")


def _notes(solution: Solution) -> Iterator[str]:
    chosen = f"{_described(solution.kind, solution.language)} ({solution.form})"
    if solution.solved:
        yield f"Solved as {chosen}. Confidence {min(solution.confidence, 0.99):.0%}."
    else:
        yield f"Not solved: {solution.reason}."
        yield f"The best attempt is {chosen}. Confidence {solution.confidence:.0%}."
    if solution.stopped and solution.solved:
        yield "The search was interrupted." if solution.stopped == "interrupted" else "The time limit was reached."
    if solution.remark:
        yield f"The key is {solution.remark}."
    if solution.solved and solution.doubtful and isinstance(solution.key, SubstitutionKey):
        yield "In doubt: " + " ".join(
            f"{symbol}={solution.key[symbol]}".replace(" ", "␣") for symbol in solution.doubtful
        )
    for reading in solution.readings[1:4]:
        if reading.probability >= 0.01:
            yield f"Or ({reading.probability:.0%}): {_difference(solution.plaintext, reading.plaintext)}"
    for rival in solution.rivals[:1]:
        yield f"Next came {_described(rival.kind, rival.language)} ({rival.form}), {rival.behind:.0f} nats behind."


def _described(kind: str, language: str) -> str:
    return (
        f"{_KIND_NAMES[kind]} in {LANGUAGES[language].name}"
        if language in LANGUAGES
        else f"{_KIND_NAMES[kind]} under the model {language!r}"
    )


def _difference(text: str, other: str) -> str:
    """`other` if it is short, or else the words in which it differs from `text`."""
    if len(other) <= 70:
        return " ".join(other.split())
    old, new = text.split()[:2000], other.split()[:2000]
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    pairs = dict.fromkeys(
        f"{' '.join(new[c:d])} for {' '.join(old[a:b])}"[:70] for tag, a, b, c, d in changes if tag != "equal"
    )
    return ", ".join(list(pairs)[:4]) + (", ..." if len(pairs) > 4 or not pairs else "")
