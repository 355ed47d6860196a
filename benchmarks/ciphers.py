"""Cracking: accuracy, certainty and speed, beside subbreaker."""

import collections
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import passages
from harness import header, measured, mixwell_command, row, run_parts, timed
from passages import error_rate, letters_of

import mixwell
from mixwell.language import LANGUAGES

GIVEN = {"kind": "substitution", "language": "en"}
SHORT_SETS = ["sentence", *(f"{form}-{length}" for form in ("spaced", "unspaced") for length in (32, 64, 128))]
LONG_SETS = [f"{form}-{length}" for form in ("spaced", "unspaced") for length in (256, 1024)]
BARE_SCRIPT = "import numba\n@numba.njit(cache=True)\ndef add(x):\n    return x + 1\nadd(1)\n"


def real(data, name):
    return [(data / "ciphers" / "real" / name / part).read_text() for part in ("cipher.txt", "plain.txt")]


def subbreaker(**options):
    """The peer, as a function from ciphertext to plaintext."""
    import subbreaker.breaker

    with (Path(subbreaker.__file__).parent / "quadgram" / "EN.json").open() as quadgrams:
        breaker = subbreaker.breaker.Breaker(quadgrams)
    return lambda cipher: breaker.break_cipher(cipher, **options).plaintext


def mean_seconds(solve, cases):
    return timed(lambda: [solve(cipher) for cipher, _ in cases])[0] / len(cases)


def is_search_error(cipher, plain, solution):
    """Whether the true key scores higher than the answer under the final model."""
    pins = dict(zip(letters_of(cipher), letters_of(plain), strict=True))
    spaces = "kept" if " " in plain else "none"
    truth = mixwell.crack(cipher, pins=pins, symbols="letters", spaces=spaces, steps=1, rng=0, **GIVEN)
    return truth.evidence > solution.evidence + 1e-6


def score_sets(sets):
    """A row for each set of cases, then how well all the answers knew their own worth."""
    header("set", "cases", "error %", "exact %", "search errors", "model errors", "their share of error %")
    pooled = collections.Counter()
    for name, cases in sets.items():
        solutions = mixwell.crack_many([cipher for cipher, _ in cases], rng=0)
        errors, tally = [], collections.Counter()
        for (cipher, plain), solution in zip(cases, solutions, strict=True):
            error = error_rate(solution.plaintext, plain)
            errors.append(error)
            if error:
                cause = "search" if is_search_error(cipher, plain, solution) else "model"
                tally.update({cause: 1, f"{cause} error": error})
            pooled.update(solved=solution.solved, good=solution.solved and error <= 0.1)
            pooled.update(exact=not error, exact_solved=solution.solved and not error)
            doubtful = {symbol.lower() for symbol in solution.doubtful}
            for symbol, found, true in zip(*map(letters_of, (cipher, solution.plaintext, plain)), strict=False):
                if found != true or name == "sentence":
                    pooled.update({found == true: 1, (found == true, "marked"): symbol in doubtful})
        shares = " / ".join(f"{100 * tally[f'{cause} error'] / len(cases):.3f}" for cause in ("search", "model"))
        row(
            name,
            len(cases),
            100 * statistics.mean(errors),
            100 * errors.count(0) / len(cases),
            tally["search"],
            tally["model"],
            shares,
        )
    print(f"\nCalled solved, and at most a tenth wrong: {pooled['good'] / pooled['solved']:.1%}")
    print(f"Exact, and called solved: {pooled['exact_solved'] / pooled['exact']:.1%}")
    print(f"Wrong letters marked doubtful: {pooled[False, 'marked'] / max(pooled[False], 1):.1%}")
    print(f"Right letters marked doubtful in sentences: {pooled[True, 'marked'] / max(pooled[True], 1):.1%}")


def published(data):
    score_sets({name: passages.published(data, name) for name in SHORT_SETS})


def published_long(data):
    score_sets({name: passages.published(data, name) for name in LONG_SETS})


def generated(data):
    """Rates under 1% need many cases."""
    names = ["sentence", "spaced-64", "spaced-128", "unspaced-128", "spaced-256", "unspaced-256"]
    score_sets({name: passages.generated(data, name, 2000) for name in names})


def generated_hard(data):
    score_sets({name: passages.generated(data, name, 300) for name in ("spaced-32", "unspaced-32", "unspaced-64")})


def short_speed(data):
    header("set", "mixwell ms", "subbreaker ms", "times as fast", "subbreaker error %")
    peer = subbreaker(max_rounds=1000)
    for name in SHORT_SETS:
        cases = passages.published(data, name)
        mixwell.crack(cases[0][0], rng=0)
        ours = mean_seconds(lambda cipher: mixwell.crack(cipher, rng=0), cases)
        few = cases[::10]
        theirs, answers = timed(lambda few=few: [peer(cipher) for cipher, _ in few])
        error = statistics.mean(error_rate(answer, plain) for answer, (_, plain) in zip(answers, few, strict=True))
        row(name, 1e3 * ours, round(1e3 * theirs / len(few)), theirs / len(few) / ours, 100 * error)


def speed(data):
    header("set", "given, ms", "auto, ms", "subbreaker ms", "times as fast", "two threads against one")
    peer = subbreaker()
    for name, count in (("spaced-256", 400), ("unspaced-256", 400), ("sentence", 100)):
        cases = passages.generated(data, name, count)
        mixwell.crack_many([cipher for cipher, _ in cases[:40]], rng=0)
        given = mean_seconds(lambda cipher: mixwell.crack(cipher, jobs=1, rng=0, **GIVEN), cases)
        auto = mean_seconds(lambda cipher: mixwell.crack(cipher, jobs=1, rng=0), cases)
        texts = [cipher for cipher, _ in cases]
        one, two = (
            timed(lambda j=jobs, t=texts: mixwell.crack_many(t, jobs=j, rng=0, **GIVEN), 2)[0] for jobs in (1, 2)
        )
        theirs = mean_seconds(peer, cases[:20]) if "256" in name else None
        beside = (round(1e3 * theirs), theirs / given) if theirs else ("", "")
        row(name, 1e3 * given, 1e3 * auto, *beside, one / two)


def command(data):
    header("command", "seconds", "MB")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "bare.py").write_text(BARE_SCRIPT)
        for name in ("spaced-256", "unspaced-32"):
            (folder / name).write_text(passages.published(data, name)[0][0])
        text = "\n".join(line for lines in passages.paragraphs(data, "en") for line in lines)
        text = "".join(c for c in text if c.isascii()) * 3
        cipher = mixwell.encrypt(text[:10_000_000], mixwell.random_key(rng=0))
        (folder / "10 MB").write_text(cipher)
        (folder / "10 MB, unspaced").write_text(("".join(letters_of(cipher)) * 2)[:10_000_000])
        env = os.environ | {"MIXWELL_CACHE_DIR": str(folder / "cache")}
        row("first run, 256 characters", *mixwell_command("crack", folder / "spaced-256", env=env))
        row(
            "a bare script with one cached Numba function",
            *min(measured(sys.executable, folder / "bare.py") for _ in range(6)),
        )
        row("crack, 256 characters", *min(mixwell_command("crack", folder / "spaced-256", env=env) for _ in range(5)))
        row("--help", *min(mixwell_command("--help") for _ in range(3)))
        for name in ("unspaced-32", "10 MB", "10 MB, unspaced"):
            row(f"crack, {name}", *min(mixwell_command("crack", folder / name) for _ in range(2)))


def famous(data):
    header("cipher", "seeds", "solved", "mean error %", "worst error %", "exact", "median seconds")
    for folder in sorted((data / "ciphers" / "real").iterdir()):
        cipher, plain = real(data, folder.name)
        seeds = {"alice": 100, "zodiac408": 20, "kryptos-k2": 2}.get(folder.name, 5)
        options = {"kind": "homophonic", "language": "en"} if folder.name == "zodiac408" else {}
        # The last letters of Zodiac 408 are filler, and the picoCTF flag is no language.
        end = {"zodiac408": 390, "picoctf-substitution1": len(letters_of(plain.split("{")[0]))}.get(folder.name)
        runs = [timed(lambda s=seed, c=cipher, o=options: mixwell.crack(c, rng=s, **o)) for seed in range(seeds)]
        errors = [error_rate(solution.plaintext, "".join(letters_of(plain)[:end])) for _, solution in runs]
        solved = sum(solution.solved for _, solution in runs)
        row(
            folder.name,
            seeds,
            solved,
            100 * statistics.mean(errors),
            100 * max(errors),
            errors.count(0),
            statistics.median(t for t, _ in runs),
        )
    cipher, plain = real(data, "alice")
    for method in ("auto", "classic"):
        found = [mixwell.crack(cipher, method=method, rng=seed).plaintext for seed in range(100)]
        right = sum(all(a == b or b in ".,?!" for a, b in zip(text, plain, strict=False)) for text in found)
        print(f"\nalice, method {method}: every letter and space right on {right} seeds of 100")


def report_kind(name, cases, **options):
    runs = [timed(lambda c=cipher: mixwell.crack(c, rng=0, **options)) for cipher, _ in cases]
    errors = [error_rate(solution.plaintext, plain) for (_, solution), (_, plain) in zip(runs, cases, strict=True)]
    seconds = [taken for taken, _ in runs]
    row(
        name, len(cases), 100 * (1 - statistics.mean(errors)), errors.count(0), statistics.median(seconds), max(seconds)
    )


def kinds(data):
    header("cipher", "cases", "letters right %", "exact", "median seconds", "most seconds")
    rng = random.Random("kinds")
    for kind, least, most, count in (
        ("vigenere", 5, 14, 60),
        ("beaufort", 15, 30, 20),
        ("columnar", 5, 14, 60),
        ("columnar", 15, 20, 20),
    ):
        plains = [passages.passage(data, rng, 256, spaced=False) for _ in range(count)]
        keys = [mixwell.random_key(kind=kind, size=rng.randint(least, most), rng=seed) for seed in range(count)]
        report_kind(
            f"{kind}, keys of {least} to {most}",
            [(mixwell.encrypt(p, key), p) for p, key in zip(plains, keys, strict=True)],
        )
    report_kind(
        "homophonic, symbols / length up to 0.25", [passages.homophonic(data, rng, 0.08, 0.25) for _ in range(60)]
    )


def crowded(data):
    header("cipher", "cases", "letters right %", "exact", "median seconds", "most seconds")
    rng = random.Random("crowded")
    report_kind(
        "homophonic, 0.25 to 0.35, given 10 s",
        [passages.homophonic(data, rng, 0.25, 0.35) for _ in range(30)],
        time_limit=10,
    )


def languages(data):
    header("language", "error %, accents dropped", "error %, accents kept", "language right %")
    for code in list(LANGUAGES)[1:]:
        rng, rates, right = random.Random(f"language {code}"), [], []
        for accents in (False, True):
            plains = [passages.passage(data, rng, 256, case % 2 == 0, code, accents) for case in range(100)]
            solutions = mixwell.crack_many([passages.enciphered(plain, rng) for plain in plains], rng=0)
            rates.append(
                100
                * statistics.mean(
                    error_rate(one.plaintext, plain) for one, plain in zip(solutions, plains, strict=True)
                )
            )
            right += [solution.language == code for solution in solutions]
        row(code, *rates, 100 * statistics.mean(right))


def noise(data):
    header("random text", "cases", "called solved", "most seconds")
    rng = random.Random("noise")
    for name, symbols, gap, length in (("letters", 26, "", 50), ("letters", 26, "", 300), ("numbers", 70, " ", 300)):
        alphabet = [chr(97 + number) if symbols == 26 else str(number) for number in range(symbols)]
        runs = [
            timed(lambda a=alphabet, g=gap, n=length: mixwell.crack(g.join(rng.choices(a, k=n)), rng=0))
            for _ in range(4)
        ]
        row(
            f"{length} {name}", len(runs), sum(solution.solved for _, solution in runs), max(taken for taken, _ in runs)
        )


def training(data):
    header("text", "seconds", "MB")
    with tempfile.TemporaryDirectory() as scratch:
        files = sorted((data / "corpus" / "train" / "en").iterdir())
        row("English, 167 MB", *mixwell_command("train", *files, "--output", Path(scratch) / "en.model"))


if __name__ == "__main__":
    parts = (
        published,
        published_long,
        generated,
        generated_hard,
        short_speed,
        speed,
        command,
        famous,
        kinds,
        crowded,
        languages,
        noise,
        training,
    )
    run_parts(__doc__, {part.__name__: part for part in parts})
