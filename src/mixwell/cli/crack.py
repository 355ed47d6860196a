"""``mixwell crack``."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mixwell.cli import cluster, options, output, texts

if TYPE_CHECKING:
    from collections.abc import Iterable

    from mixwell.cipher import Solution

app = typer.Typer()


@app.command()
def crack(
    files: texts.Files = None,
    text: texts.Text = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line as a cipher of its own.")] = False,
    kind: Annotated[
        str, typer.Option(metavar="NAME", help="substitution, homophonic, vigenere, beaufort or columnar.")
    ] = "auto",
    language: Annotated[
        str, typer.Option(metavar="CODE", help="en, de, fr, es, it, pt, nl, la, ru, sv or pl.")
    ] = "auto",
    model: texts.Model = None,
    pin: Annotated[
        list[str] | None, typer.Option(metavar="X=e", help="Cipher symbol X is plain e. May be repeated.")
    ] = None,
    crib: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD[@N]", help="The plaintext has WORD, anywhere or from symbol N. May be repeated."),
    ] = None,
    no_self: Annotated[bool, typer.Option("--no-self", help="No letter stands for itself.")] = False,
    symbols: Annotated[
        str, typer.Option(metavar="WHICH", help="What is enciphered: letters, a-z, signs, characters or tokens.")
    ] = "auto",
    spaces: Annotated[str, typer.Option(metavar="HOW", help="Word breaks are: kept, none or enciphered.")] = "auto",
    method: Annotated[str, typer.Option(metavar="NAME", help="classic runs the textbook chain.")] = "auto",
    steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after about N steps; classic takes 5,000.")
    ] = None,
    time_limit: options.TimeLimit = None,
    save_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the key that was found.")] = None,
    as_json: options.Json = False,
    plot: options.Plot = None,
    encoding: options.Encoding = "utf-8",
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: cluster.Scheduler = None,
) -> None:
    """Decipher a text without its key.

    The kind of cipher, its language and its form are worked out unless you give them. Exit status 1 means not solved.
    """
    inputs = texts.read_texts(files, text, encoding)
    if lines:
        inputs = [
            (f"{name}, line {number}", line)
            for name, content in inputs
            for number, line in enumerate(content.split("\n"), 1)
            if line.strip()
        ]
    for path in (save_key, plot):
        texts.check_output(path, [*(files or ()), model])
    if len(inputs) > 1 and (save_key or plot):
        raise ValueError("--save-key and --plot take one cipher at a time")
    choices: dict[str, Any] = {
        "kind": kind,
        "language": language,
        "model": model,
        "pins": _pins(pin or []),
        "cribs": [_crib(written) for written in crib or []],
        "no_self": no_self,
        "symbols": symbols,
        "spaces": spaces,
        "method": method,
        "steps": steps,
        "time_limit": time_limit,
        "jobs": jobs,
        "rng": seed,
    }

    from mixwell import cipher
    from mixwell.cli import crack_report

    with cluster.connected(scheduler) as executor:
        solutions: Iterable[Solution]
        if len(inputs) == 1:
            with crack_report.showing_progress() as progress:
                solutions = [cipher.crack(inputs[0][1], progress=progress, executor=executor, **choices)]
            _write_files(solutions[0], save_key, plot)
        else:
            solutions = cipher.crack_each([content for _, content in inputs], executor=executor, **choices)
        done = solved = 0
        try:
            for solution in solutions:
                name = inputs[done][0] if len(inputs) > 1 else None
                if as_json:
                    output.answer_json(solution.as_json() | ({"source": name} if name else {}))
                else:
                    crack_report.show(solution, name, brief=lines and name is not None)
                done, solved = done + 1, solved + solution.solved
        except ValueError as error:
            raise ValueError(f"{inputs[done][0]}: {error}" if len(inputs) > 1 else error) from None
    if len(inputs) > 1:
        output.note(f"Solved {solved:,} of {len(inputs):,}.")
    raise typer.Exit(solved < len(inputs))


def _pins(written: list[str]) -> dict[str, str]:
    pins: dict[str, str] = {}
    for option in written:
        several = re.fullmatch(r"([^\s,=]+=[^\s,=]+[\s,]+)+[^\s,=]+=[^\s,=]+", option)
        for pin in re.split(r"[\s,]+", option) if several else [option]:
            found = re.fullmatch(r"(.+?)=(.+)", pin)
            if not found:
                raise ValueError(f"a pin is written SYMBOL=letter, such as X=e; not {pin!r}")
            if pins.setdefault(found[1], found[2]) != found[2]:
                raise ValueError(f"{found[1]!r} is pinned to both {pins[found[1]]!r} and {found[2]!r}")
    return pins


def _crib(written: str) -> str | tuple[str, int]:
    found = re.fullmatch(r"(.+)@(\d{1,9})", written)
    if found and not int(found[2]):
        raise ValueError(f"places count from 1: for the first symbol, write {found[1]}@1")
    return (found[1], int(found[2]) - 1) if found else written


def _write_files(solution: "Solution", key_file: Path | None, plot: Path | None) -> None:
    if plot:
        from mixwell.plot import canvas, ciphers

        canvas.save(ciphers.plot_trace(solution), plot)
    if key_file:
        from mixwell.cipher import save_key

        save_key(solution.key, key_file)
