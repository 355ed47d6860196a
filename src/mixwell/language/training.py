"""One pass over the training text, a block at a time, that counts all that a model holds."""

import collections
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixwell.language import prose
from mixwell.language.alphabet import PUNCTUATION, Alphabet, code_points, from_code_points, per_character
from mixwell.language.counts import Counter, Counts, longest_order, ngram_keys, padded_keys
from mixwell.language.vocabulary import WordCounter
from mixwell.storage import PathLike, line_blocks

MAX_CHARACTERS = 2_000_000_000
SEARCH_ORDER = 5


def read_blocks(paths: Iterable[PathLike], encoding: str) -> Iterator[str]:
    """The files' text in blocks that end with a line, or failing that with a word."""
    total = 0
    for path in paths:
        for _, block in line_blocks(path, encoding, longest=None):
            total += len(block)
            if total > MAX_CHARACTERS:
                raise ValueError(f"the training text is past the limit of {MAX_CHARACTERS:,} characters")
            yield block


def discover_alphabet(blocks: Iterable[str]) -> str:
    """The text's own small letters, but for strays of under one in 50,000; then punctuation and the space."""
    letters: collections.Counter[str] = collections.Counter()
    for block in blocks:
        tally = np.bincount(code_points(block.lower()))
        letters.update({chr(point): int(tally[point]) for point in np.flatnonzero(tally) if chr(point).isalpha()})
    if len(letters) < 2:
        raise ValueError("the training text has too few letters; if it is written in other symbols, give its alphabet")
    rarest = letters.total() / 50_000
    return "".join(sorted(letter for letter, count in letters.items() if count > rarest)) + PUNCTUATION + " "


def count(
    blocks: Iterable[str], alphabet: Alphabet, order: int, words: bool, prune: int
) -> tuple[dict[str, Counts], dict[str, NDArray[Any]]]:
    """Count n-grams of the text as written, of its words with spaces, and of its letters alone; and count its words."""
    letters = Alphabet(alphabet.letters)
    space = len(letters)
    search_order = min(order, SEARCH_ORDER, longest_order(space + 1) - 1)
    counters = {
        "text": Counter(order, len(alphabet) + 1),
        "spaced": Counter(search_order, space + 1),
        "unspaced": Counter(search_order, space),
    }
    word_counter = WordCounter()
    written = code_points(letters.symbols + "\n")

    def kind(character: str) -> int:
        return prose.STOP if character == "\n" else prose.kind_of(character, bool(letters.spell(character)))

    for block in blocks:
        counters["text"].add(padded_keys(alphabet.encode(block, line_start=len(alphabet)), order, len(alphabet) + 1))
        points = letters.respell(block + "\n")
        found = prose.find_words(per_character(points, kind, np.uint8))
        codes = per_character(points, letters.number, np.int16)
        counters["unspaced"].add(ngram_keys(codes[codes >= 0], search_order, space))
        codes[found.ends] = space
        codes = codes[codes >= 0]
        counters["spaced"].add(ngram_keys(codes, search_order, space + 1))
        if words:
            word_counter.add(from_code_points(written[codes]).split("\n")[:-1], found.marks)

    counts = {name: counter.total() for name, counter in counters.items()}
    if not len(counts["unspaced"].keys):
        raise ValueError("the training text has too few of the alphabet's symbols to learn from")
    return counts, word_counter.arrays(prune)
