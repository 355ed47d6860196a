"""``mixwell train``."""

from pathlib import Path
from typing import Annotated

import typer

from mixwell.cli import keys, options, output, texts

app = typer.Typer()


@app.command()
def train(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Text files, plain or .gz, .xz or .bz2.")],
    destination: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model file to write.")],
    order: Annotated[int, typer.Option(min=1, metavar="N", help="The length of the character n-grams.")] = 5,
    alphabet: keys.Alphabet = None,
    smoothing: Annotated[bool, typer.Option(help="Without it, the classic table of plain frequencies.")] = True,
    words: Annotated[bool, typer.Option(help="Learn word triples too.")] = True,
    prune: Annotated[int, typer.Option(min=0, metavar="N", help="Leave out words and pairs seen at most N times.")] = 0,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Build a language model from your own text."""
    from mixwell.language import LanguageModel

    texts.check_output(destination, files)
    model = LanguageModel.train(
        files,
        order,
        None if alphabet is None else keys.spelt_out(alphabet),
        smoothing="kneser-ney" if smoothing else None,
        words=words,
        prune=prune,
        name=destination.stem,
        encoding=encoding,
    )
    model.save(destination)
    if as_json:
        output.answer_json(
            {"model": str(destination), "order": order, "alphabet": model.alphabet, "words": model.has_words}
        )
        return
    with_words = "with word triples" if model.has_words else "without words"
    output.note(f"Wrote {destination}: order {order} over {model.alphabet[:100]!r}, {with_words}.")
    if words and smoothing and not model.has_words:
        output.note("Learning words takes a text of 20,000 words or more.")
