"""A model's tables for searching, in one way of spelling.

They are many times the size of the model's file, so each is derived when first needed. Those of bundled models are
then kept in the user's cache folder.
"""

import contextlib
import functools
import hashlib
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mixwell.language import lexicon
from mixwell.language.alphabet import Alphabet
from mixwell.language.grams import Grams, cost_table, densest_order
from mixwell.language.hashing import HashTable
from mixwell.language.model import LanguageModel
from mixwell.language.modelfile import ModelFile
from mixwell.language.prose import MARKS
from mixwell.language.words import WordModel
from mixwell.storage import cache_folder, replacing

MAX_LETTERS = 240
Made = TypeVar("Made")

_lock = threading.RLock()
_made: weakref.WeakKeyDictionary[LanguageModel, dict[tuple[str, str], Any]] = weakref.WeakKeyDictionary()


class Tables:
    """`letters` are the model's, or fewer where accents are dropped."""

    def __init__(self, model: LanguageModel, letters: str) -> None:
        if len(letters) > MAX_LETTERS:
            raise ValueError(
                f"ciphers can be cracked over at most {MAX_LETTERS} letters; this model has {len(letters)}"
            )
        self.model, self.letters = model, letters

    def symbols(self, table: str) -> str:
        """The alphabet of the "spaced", "unspaced" or "text" table. The letters come first."""
        others = "".join(symbol for symbol in self.model.alphabet if symbol not in self.model.letters)
        return self.letters + {"text": others, "spaced": " ", "unspaced": ""}[table]

    def alphabet(self, table: str) -> Alphabet:
        return self.once(f"{table} alphabet", lambda: Alphabet(self.symbols(table)))

    def grams(self, table: str, order: int) -> Grams:
        """Character n-grams up to `order`, or the highest order below it that the model and memory allow."""
        return self.once(f"{table} {order}", lambda: self._grams(table, order))

    def words(self) -> WordModel:
        """The word model; one that knows no word if the model has none."""
        return self.once("words", self._words)

    def patterns(self) -> lexicon.Patterns:
        derive = functools.partial(lexicon.pattern_arrays, self.model.arrays, self.letters)
        return self.once("patterns", lambda: lexicon.Patterns(*self._stored("patterns", derive)))

    def _grams(self, table: str, order: int) -> Grams:
        alphabet = self.alphabet(table)
        base = len(alphabet) + (table == "text")
        order = densest_order(base, min(order, self.model.header["orders"][table]))

        def derive() -> list[NDArray[Any]]:
            counted = self.model.alphabet if table == "text" else Tables(self.model, self.model.letters).symbols(table)
            seen = self.model.counts(table).shortened(order)
            if counted != alphabet.symbols:
                spellings = [tuple(alphabet.encode(symbol).tolist()) for symbol in counted]
                seen = seen.respelt([*spellings, (base - 1,)], base)
            tables = [cost_table(seen, len(alphabet))]
            while seen.order > 1:
                seen = seen.shortened(seen.order - 1)
                tables.append(cost_table(seen, len(alphabet)))
            return [np.concatenate(tables[::-1])]

        return Grams(self._stored(f"{table}-{order}", derive)[0], base, order)

    def _words(self) -> WordModel:
        size = len(self.letters)
        if not self.model.has_words:
            nothing, scores = np.zeros(2, np.uint32), np.zeros((1, 3), np.float32)
            empty = HashTable(nothing, nothing.astype(np.uint64)), HashTable(nothing, nothing)
            return WordModel(
                *empty, scores, scores[0], np.zeros((1, MARKS), np.int8), np.zeros(1, np.uint8), 1, size, -1
            )
        starts, entries, buckets, unigrams, shares, marks, spelling = self._stored(
            "words", lambda: lexicon.word_arrays(self.model.arrays, self.letters)
        )
        grams = HashTable(buckets, self.model.arrays["grams"])
        order = densest_order(size + 1, lexicon.SPELLING_ORDER)
        possessive = self.letters.lower().find("s")
        return WordModel(HashTable(starts, entries), grams, unigrams, shares, marks, spelling, order, size, possessive)

    def once(self, name: str, make: Callable[[], Made]) -> Made:
        """What `make` returns, kept under `name` for as long as the model is."""
        made = _made.setdefault(self.model, {})
        if (self.letters, name) not in made:
            with _lock:
                if (self.letters, name) not in made:
                    made[self.letters, name] = make()
        result: Made = made[self.letters, name]
        return result

    def _stored(self, name: str, derive: Callable[[], list[NDArray[Any]]]) -> list[NDArray[Any]]:
        source = self.model.arrays
        if not isinstance(source, ModelFile) or not (folder := cache_folder(f"tables/{_deriving_code()}")):
            return derive()
        path = folder / f"{self.model.code}-{source.digest}-{len(self.letters)}-{name}"
        with contextlib.suppress(OSError, ValueError, EOFError), path.open("rb") as stream:
            return [np.load(stream, allow_pickle=False) for _ in range(np.load(stream, allow_pickle=False))]
        arrays = derive()
        with contextlib.suppress(OSError), replacing(path) as stream:
            for array in (np.array(len(arrays)), *arrays):
                np.save(stream, array, allow_pickle=False)
        return arrays


@functools.cache
def _deriving_code() -> str:
    """A digest of this package's source, so that an upgrade never reads old tables."""
    package = Path(__file__).parent
    sources = [*sorted(package.glob("*.py")), package.parent / "compiled" / "stream.py"]
    return hashlib.blake2b(b"".join(source.read_bytes() for source in sources), digest_size=8).hexdigest()
