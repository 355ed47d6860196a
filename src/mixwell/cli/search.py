"""What ``place`` and ``maxcut`` share: their options, and the search itself."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mixwell.cli import output
from mixwell.cli.cluster import connected

if TYPE_CHECKING:
    from mixwell.engine import Progress, Result
    from mixwell.engine.problem import BuiltIn

Steps = Annotated[int | None, typer.Option("--steps", min=1, metavar="N", help="Stop after so many moves a chain.")]
Chains = Annotated[
    int | None,
    typer.Option("--chains", min=1, metavar="N", help="Independent searches: 2, or with a time limit one a thread."),
]
Trace = Annotated[Path | None, typer.Option("--trace", metavar="FILE", help="Draw the score against the step.")]


def search(
    problem: "BuiltIn",
    *,
    steps: int | None,
    time_limit: float | None,
    target: float | None,
    chains: int | None,
    jobs: int | None,
    scheduler: str | None,
    seed: int | None,
    describe: Callable[[float], str],
) -> "Result":
    """Anneal. `describe` puts a score in the user's terms."""
    from mixwell.engine import anneal
    from mixwell.threads import thread_count

    if time_limit is None:
        chains = chains or 2
        if steps is None and target is None:  # a command takes a second to start, so it may as well search for one
            steps = min(max(20 * problem.default_steps, 2 * 10**7), max(10**8, problem.default_steps))
    with connected(scheduler) as executor, _progress_bar(describe) as progress:
        result = anneal(
            problem,
            steps=steps,
            time_limit=time_limit,
            target=target,
            chains=chains,
            jobs=thread_count(jobs),
            executor=executor,
            progress=progress,
            rng=seed,
        )
    if result.stopped_by == "interrupted":
        output.note("Interrupted; this is the best so far.")
    return result


def check_pictures(*paths: Path | None) -> None:
    """Refuse a picture's name before the search, not after it."""
    for path in filter(None, paths):
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise ValueError(f"cannot draw to {path}: end its name with .png, .svg or .pdf")
        if not path.parent.is_dir():
            raise ValueError(f"cannot draw to {path}: there is no folder {path.parent}")


def plain(number: float) -> int | float:
    """A whole number without its point."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number + 0.0


def effort(result: "Result") -> dict[str, Any]:
    return {"steps": result.steps, "seconds": round(result.seconds, 3), "stopped_by": result.stopped_by}


def conclude(result: "Result", has_target: bool, as_json: bool) -> None:
    """Say what the answer is worth. A missed target is exit status 1."""
    if not as_json:
        output.note(f"The best of {result.steps:,} moves in {result.seconds:.2f} s; not proven to be the optimum.")
    if has_target and result.stopped_by != "target":
        output.note("The target was not reached; a longer --time-limit may reach it.")
        raise typer.Exit(1)


@contextlib.contextmanager
def _progress_bar(describe: Callable[[float], str]) -> Iterator["Callable[[Progress], None] | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda now: bar.update(task, completed=now.fraction, description=describe(now.best_score))
