"""Rebuild the bundled models: ``python tools/build_models.py CORPUS [LANGUAGE ...]``.

CORPUS holds ``train/<language>/*.txt.xz`` and ``war-and-peace.txt``. The sources are credited in CREDITS.md.
"""

import argparse
from pathlib import Path

from mixwell.language import LANGUAGES, LanguageModel
from mixwell.language.alphabet import PUNCTUATION
from mixwell.language.bundled import CLASSIC, CLASSIC_ALPHABET, FOLDER

CREDIT = "Counted from open texts; see CREDITS.md beside this file."


def build(corpus, code):
    if code == CLASSIC:
        return LanguageModel.train(
            corpus / "war-and-peace.txt", 2, CLASSIC_ALPHABET, smoothing=None, name="en", credit=CREDIT
        )
    return LanguageModel.train(
        sorted((corpus / "train" / code).glob("*.txt*")),
        alphabet=LANGUAGES[code].spellings[-1] + PUNCTUATION + " ",
        # English gets most of the wheel's 80 MB.
        prune=0 if code == "en" else 1,
        name=code,
        credit=CREDIT,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("languages", nargs="*", default=[CLASSIC, *LANGUAGES])
    arguments = parser.parse_args()
    for code in arguments.languages:
        path = FOLDER / f"{code}.model"
        build(arguments.corpus, code).save(path)
        print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB", flush=True)
