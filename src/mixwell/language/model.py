"""`LanguageModel`: what is learnt from a text, and the chances it gives to another."""

import functools
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mixwell.arguments import whole_number
from mixwell.language import bundled, modelfile
from mixwell.language.alphabet import Alphabet
from mixwell.language.counts import Counts, longest_order, ngram_keys
from mixwell.language.smoothing import KneserNey, Unsmoothed
from mixwell.storage import STANDARD_INPUT, PathLike

_bundled: dict[str, "LanguageModel"] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Rating:
    log_likelihood: float
    symbols: int
    per_symbol: float
    #: From 0, no better than the same symbols shuffled, to 1, as good as the training text.
    likeness: float


class LanguageModel:
    """Character n-grams over an alphabet and, given enough text, word triples. Use `train`, `load` or `bundled`.

    >>> english = LanguageModel.bundled("en")
    >>> english.log_likelihood("the cat sat") > english.log_likelihood("eht tac tas")
    True
    """

    def __init__(self, header: dict[str, Any], arrays: Mapping[str, NDArray[Any]], code: str | None = None) -> None:
        self.header, self.arrays = header, arrays
        #: The code under which this model is bundled, if it is.
        self.code = code
        self.name: str = header["name"]
        self.order: int = header["orders"]["text"]
        self.smoothing: str | None = header["smoothing"]
        self._alphabet = Alphabet(header["alphabet"], strict=self.smoothing is None)
        self.alphabet = self._alphabet.symbols
        self.letters = self._alphabet.letters
        self._estimate = functools.cache(self._new_estimate)

    @classmethod
    def train(
        cls,
        paths: PathLike | Iterable[PathLike],
        order: int = 5,
        alphabet: str | None = None,
        *,
        smoothing: Literal["kneser-ney"] | None = "kneser-ney",
        words: bool = True,
        prune: int = 0,
        name: str = "custom",
        credit: str = "",
        encoding: str = "utf-8",
    ) -> "LanguageModel":
        """Learn from text files, which may be compressed. No character n-gram spans two lines.

        Parameters
        ----------
        order
            The length of the character n-grams.
        alphabet
            The symbols to model. By default: the text's small letters, common punctuation and the space.
        smoothing
            ``None`` gives the classic table: plain frequencies, with zeros raised to the smallest other probability.
        words
            Whether to learn word triples too, which takes 20,000 words or more and a smoothed model.
        prune
            Leave out words and word pairs seen at most this often, for a smaller file.
        """
        from mixwell.language import training

        files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        order, prune = whole_number(order, "the order", 1), whole_number(prune, "prune")
        if smoothing not in ("kneser-ney", None):
            raise ValueError(f"smoothing must be 'kneser-ney' or None, not {smoothing!r}")
        if alphabet is None:
            if STANDARD_INPUT in files:
                raise ValueError("standard input can be read only once, so training on it needs an alphabet")
            alphabet = training.discover_alphabet(training.read_blocks(files, encoding))
        symbols = Alphabet(alphabet, strict=smoothing is None)
        blocks = training.read_blocks(files, encoding)
        counts, arrays = training.count(blocks, symbols, order, words and smoothing is not None, prune)
        for table, seen in counts.items():
            arrays |= modelfile.packed(table, seen)
        orders = {table: seen.order for table, seen in counts.items()}
        header = {"name": name, "credit": credit, "alphabet": symbols.symbols, "smoothing": smoothing, "orders": orders}
        return cls(header, arrays)

    @classmethod
    def load(cls, path: PathLike) -> "LanguageModel":
        """Read a model that `save` wrote, and check that it is whole."""
        file = modelfile.ModelFile(path)
        arrays = dict(file)
        try:
            model = cls(file.header, arrays)
            model._check()
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise file.damaged(error) from None
        return model

    @classmethod
    def bundled(cls, language: str = "en") -> "LanguageModel":
        """A model that comes with mixwell, by code or English name; ``"classic"`` is the classic method's."""
        code = language if language == bundled.CLASSIC else bundled.language_code(language)
        with _loading:
            if code not in _bundled:
                file = modelfile.ModelFile(bundled.FOLDER / f"{code}.model")
                _bundled[code] = cls(file.header, file, code)
            return _bundled[code]

    def save(self, path: PathLike) -> None:
        modelfile.write(path, self.header, self.arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        """A bundled model travels to other processes by name."""
        return (LanguageModel.bundled, (self.code,)) if self.code else (LanguageModel, (self.header, self.arrays))

    def __repr__(self) -> str:
        words = " with words" if self.has_words else ""
        return f"<LanguageModel {self.name!r}: order {self.order} over {len(self.alphabet)} symbols{words}>"

    @property
    def has_words(self) -> bool:
        return "vocabulary" in self.arrays

    def encode(self, text: str) -> NDArray[np.int16]:
        """The places in the alphabet of the symbols that `text` is scored as. Line breaks at its ends are left out."""
        return self._alphabet.encode(text.removeprefix("\ufeff").replace("\r\n", "\n").strip("\n"))

    def log_likelihood(self, text: str) -> float:
        """The sum of log P(symbol | those before it). Above order 1, the first symbol is taken as given."""
        return self._log_likelihood(self.encode(text))

    def rate(self, text: str) -> Rating:
        """How much `text` looks like the language."""
        codes = self.encode(text)
        if len(codes) < 2 or not any(self.alphabet[code] in self.letters for code in np.unique(codes)):
            raise ValueError(f"the text has too few symbols of the alphabet {self.alphabet!r} to be scored")
        shuffled = np.random.default_rng(0).permutation(codes[:100_000])
        total, given = self._log_likelihood(codes), self.order > 1
        per_symbol, baseline = total / (len(codes) - given), self._log_likelihood(shuffled) / (len(shuffled) - given)
        likeness = (per_symbol - baseline) / (self._typical - baseline) if self._typical > baseline else 1.0
        return Rating(total, len(codes), per_symbol, min(max(likeness, 0.0), 1.0))

    def log_probability(self, symbol: str, after: str = "") -> float:
        """log P(`symbol` | the text `after` which it comes)."""
        if len(symbol) != 1 or len(self._alphabet.encode(symbol)) != 1:
            raise ValueError(f"{symbol!r} is not one symbol of the alphabet {self.alphabet!r}")
        return self._log_last(self._alphabet.encode(after + symbol)[-self.order :])

    def log_probabilities(self, keys: NDArray[np.int64], order: int) -> NDArray[np.float64]:
        """`log_probability` for many n-grams, as keys whose base is one more than the alphabet's size."""
        return np.log(self._estimate(order).probabilities(keys, order))

    def counts(self, table: str) -> Counts:
        """The n-gram counts of the "text" as written, of its "spaced" words, or of its "unspaced" letters."""
        base = {"text": len(self.alphabet) + 1, "spaced": len(self.letters) + 1, "unspaced": len(self.letters)}[table]
        return modelfile.unpacked(self.arrays, table, self.header["orders"][table], base)

    def _log_likelihood(self, codes: NDArray[np.int16]) -> float:
        base = len(self.alphabet) + 1
        total = sum(self._log_last(codes[:length]) for length in range(2, min(self.order - 1, len(codes)) + 1))
        seen = Counts.of_keys(self.order, base, ngram_keys(codes, self.order, base))
        return float(total + seen.counts @ self.log_probabilities(seen.keys, self.order))

    @functools.cached_property
    def _typical(self) -> float:
        """The training text's own log probability a symbol, from an even sample of it."""
        totals = np.cumsum(self._text_counts.counts)
        sample = self._text_counts.keys[np.searchsorted(totals, np.linspace(1, totals[-1], 20_000))]
        return float(self.log_probabilities(sample, self.order).mean())

    def _log_last(self, codes: NDArray[np.int16]) -> float:
        return float(self.log_probabilities(ngram_keys(codes, len(codes), len(self.alphabet) + 1), len(codes))[0])

    @functools.cached_property
    def _text_counts(self) -> Counts:
        return self.counts("text")

    def _new_estimate(self, order: int) -> KneserNey | Unsmoothed:
        seen = self._text_counts.shortened(order)
        return KneserNey.of(seen, len(self.alphabet)) if self.smoothing else Unsmoothed(seen)

    def _check(self) -> None:
        """Compiled code trusts these arrays, so a file's must fit together."""
        for table in ("text", "spaced", "unspaced"):
            seen = self.counts(table)
            fits = 1 <= seen.order <= longest_order(seen.base) and len(seen.keys) == len(seen.counts)
            ends = np.r_[-1, seen.keys, seen.base**seen.order] if fits else None
            if ends is None or (np.diff(ends) <= 0).any() or seen.counts.min() < 1:
                raise ValueError(f"its {table} counts are inconsistent")
        if self.has_words:
            from mixwell.language.vocabulary import check_arrays

            check_arrays(self.arrays, self.letters)
