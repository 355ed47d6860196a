"""``mixwell score``."""

from typing import Annotated

import typer

from mixwell.cli import options, output, texts

app = typer.Typer()


@app.command()
def score(
    files: texts.Files = None,
    text: texts.Text = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="A bundled language, classic, or all.")] = "en",
    model: texts.Model = None,
    as_json: options.Json = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Rate how much a text looks like a language.

    Likeness runs from 0%, no better than the same characters shuffled, to 100%, as good as the training text.
    """
    from mixwell.language import LANGUAGES, LanguageModel

    inputs = texts.read_texts(files, text, encoding)
    codes = list(LANGUAGES) if language == "all" else [language]
    models = [LanguageModel.load(model)] if model else [LanguageModel.bundled(code) for code in codes]
    for source, content in inputs:
        written = {letter.lower() for letter in set(content)}
        fitting = [one for one in models if written & set(one.letters)] or models[:1]
        for name, rating in sorted(
            ((one.name, one.rate(content)) for one in fitting), key=lambda pair: -pair[1].likeness
        ):
            if as_json:
                output.answer_json({"source": source, "language": name, **vars(rating)})
            else:
                output.answer(
                    f"{source}: {rating.likeness:.0%} like {LANGUAGES[name].name if name in LANGUAGES else name}; "
                    f"log-likelihood {rating.log_likelihood:.2f} over {rating.symbols:,} symbols "
                    f"({rating.per_symbol:.3f} each)"
                )
