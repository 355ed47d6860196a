"""The ``mixwell`` command. Each subcommand is a module with a Typer `app`, loaded only when it is needed."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from mixwell import __version__
from mixwell.cli import output

COMMANDS = (
    "crack",
    "encrypt",
    "decrypt",
    "train",
    "score",
    "chain",
    "pagerank",
    "shuffle",
    "audit",
    "place",
    "maxcut",
    "serve",
)


def _version(asked: bool) -> None:
    if asked:
        print(f"mixwell {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """Crack ciphers, search discrete problems, and analyse Markov chains and card shuffles."""


def run(arguments: list[str]) -> int:
    """Run the command and return its exit status: 0 done, 1 ran but did not solve, 2 bad input or usage."""
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [name for name in COMMANDS if arguments[:1] == [name]] or COMMANDS:
        app.add_typer(import_module(f"mixwell.cli.{name}").app)
    try:
        with output.announcing_compilation():
            app(arguments, prog_name="mixwell")
    except SystemExit as stop:
        return int(stop.code or 0)
    except ValueError as error:
        output.note(f"mixwell: {error}")
    except OSError as error:
        output.note(f"mixwell: {error.filename}: {error.strerror}" if error.filename else f"mixwell: {error}")
    except MemoryError:
        output.note("mixwell: out of memory; this input is too large for this computer")
    return 2


def main() -> None:
    """The console script."""
    # Numba's import makes many objects and little garbage: collecting would add a third to the start-up time.
    gc.set_threshold(1_000_000)
    # Idle BLAS threads spin while Numba loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    output.use_utf8()
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
