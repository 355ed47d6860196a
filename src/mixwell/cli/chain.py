"""``mixwell chain``: analyse, simulate or fit a Markov chain."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from mixwell.cli import output, texts
from mixwell.cli.chain_options import Absorbing, By, ChainPath, Counts, Form, Output, Sheet, Smoothing, Start, Top
from mixwell.cli.options import Encoding, Json, Plot, Seed

if TYPE_CHECKING:
    from mixwell.files.chains import ChainFile

app = typer.Typer()
group = typer.Typer(help="Analyse, simulate or fit a Markov chain.", no_args_is_help=True)
app.add_typer(group, name="chain")


@group.command("analyze", hidden=True)
@group.command()
def analyse(
    file: ChainPath,
    start: Start = None,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="STATE", help="Give the chance and time to get here; may be repeated."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Give the law after N steps, from --start or every state.")
    ] = None,
    curve: Annotated[
        int | None, typer.Option(min=0, max=10**6, metavar="N", help="Give the distance from settled, up to step N.")
    ] = None,
    epsilon: Annotated[float, typer.Option(metavar="X", help="The total variation that counts as mixed.")] = 0.25,
    reverse: Annotated[bool, typer.Option("--reversed", help="Give the chain that runs backwards in time.")] = False,
    thorough: Annotated[bool, typer.Option("--thorough", help="Find a large chain's speed, however slowly.")] = False,
    by: By = None,
    counts: Counts = False,
    smoothing: Smoothing = 0,
    absorbing: Absorbing = False,
    form: Form = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    top: Top = 20,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Say where a chain settles, how fast, and what it hits on the way."""
    from mixwell.cli import chain_findings, chain_report

    source = _read(
        file, absorbing, by=by, counts=counts, smoothing=smoothing, form=form, sheet=sheet, encoding=encoding
    )
    places = chain_findings.Places(source.chain, file, encoding)
    questions = chain_findings.Questions(
        *places.start(start), places.targets(targets or []), steps, curve, epsilon, reverse, thorough
    )
    findings = chain_findings.find(source, questions)
    if plot:
        from mixwell.plot import canvas, chains

        canvas.save(chains.overview(source.chain, questions.start, steps or curve), plot)
    if json:
        output.answer_json(chain_findings.for_json(source.chain, findings))
    else:
        output.answer(chain_report.analysis(source.chain, findings, top))


@group.command()
def simulate(
    file: ChainPath,
    length: Annotated[
        int, typer.Option("--length", "--steps", "-n", min=1, metavar="N", help="States in a path, the start included.")
    ] = 20,
    start: Start = None,
    paths: Annotated[int, typer.Option(min=1, metavar="N", help="How many paths.")] = 1,
    seed: Seed = None,
    by: By = None,
    counts: Counts = False,
    smoothing: Smoothing = 0,
    absorbing: Absorbing = False,
    form: Form = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    to: Output = None,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Draw paths of a chain: one state a line, or with --paths one path a line."""
    from mixwell.cli import chain_findings, chain_report
    from mixwell.storage import replacing

    texts.check_output(to, [file])
    source = _read(
        file, absorbing, by=by, counts=counts, smoothing=smoothing, form=form, sheet=sheet, encoding=encoding
    )
    if source.by == "columns" or source.largest_miss:
        output.note(chain_report.reading(chain_findings.reading(source)))
    law, _ = chain_findings.Places(source.chain, file, encoding).start(start)
    drawn = source.chain.simulate(length, law, seed, paths=paths)
    if plot:
        from mixwell.plot import canvas, chains

        canvas.save(chains.paths(source.chain, drawn), plot)
    if to:
        with replacing(to) as stream:
            stream.writelines(f"{lines}\n".encode() for lines in chain_report.paths_csv(drawn))
    if json:
        output.answer_json({"paths": drawn})
    elif not to:
        for lines in chain_report.paths_csv(drawn):
            output.answer(lines)


@group.command()
def fit(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Sequences: down a column, or one to a row; - for standard input."),
    ],
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of states, by name or number.")] = None,
    group_by: Annotated[
        str | None, typer.Option("--group", metavar="NAME", help="The column that tells the sequences apart.")
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row is headings; found out by default.")
    ] = None,
    letters: Annotated[bool, typer.Option("--letters", help="Each character is a state.")] = False,
    smoothing: Smoothing = 0,
    absorbing: Absorbing = False,
    level: Annotated[float, typer.Option(metavar="X", help="The level of the confidence intervals.")] = 0.95,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    top: Top = 40,
    to: Output = None,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Estimate a chain from observed sequences. --output writes it in a form that `analyse` reads."""
    from mixwell.cli import chain_fit
    from mixwell.files.labels import lookalike_note
    from mixwell.files.sequences import read_sequences
    from mixwell.markov import MarkovChain
    from mixwell.storage import write_text

    texts.check_output(to, files)
    sources = [
        read_sequences(
            file, column=column, group=group_by, header=header, letters=letters, sheet=sheet, encoding=encoding
        )
        for file in files
    ]
    sequences = chain_fit.pooled(sources)
    chain = MarkovChain.fit(sequences, smoothing=smoothing, never_left="absorbing" if absorbing else None)
    if warning := lookalike_note(chain.states):
        output.note(warning)
    findings = chain_fit.find(chain, sources, level)
    saved = chain_fit.matrix_csv(chain) if to else ""
    if plot:
        from mixwell.plot import canvas, chains

        canvas.save(chains.state_graph(chain), plot)
    if to:
        write_text(to, saved)
    if json:
        output.answer_json(chain_fit.for_json(chain, findings))
    else:
        output.answer(chain_fit.report(chain, findings, top))


def _read(file: str, absorbing: bool, **options: Any) -> "ChainFile":
    from mixwell.files.chains import read_chain_file

    return read_chain_file(file, never_left="absorbing" if absorbing else None, **options)
