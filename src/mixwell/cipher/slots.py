"""What simple and homophonic substitution share: a key with a slot for each symbol, and how knowledge limits it."""

import functools
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mixwell.cipher.annealing import BLANK
from mixwell.cipher.attack import Attack
from mixwell.cipher.ciphertext import PASSED, Ciphertext
from mixwell.cipher.keys import SubstitutionKey
from mixwell.cipher.knowledge import Contradiction, Knowledge, crib_letters
from mixwell.cipher.landscape import Landscape, landscape
from mixwell.language.grams import Grams
from mixwell.language.tables import Tables


class SlotAttack(Attack):
    """Slot i holds the letter of symbol i. After the `free` slots come fixed ones: letters in clear, then the space."""

    needs_every_symbol = True
    one_to_one: ClassVar[bool]

    def __init__(self, text: Ciphertext, tables: Tables, knowledge: Knowledge, prior: float) -> None:
        super().__init__(text, tables, knowledge, prior)
        self.used = len(text.symbols)
        self.free = self.size if self.one_to_one else self.used
        fixed = [max(self.alphabet.number(character), 0) for character in (*text.clear_letters, " ")]
        #: The key that every run starts from: blank but for what is known.
        self.start = np.array([BLANK] * self.free + fixed, np.uint8)
        self._slot_of = np.array([*range(self.used), *range(self.free, len(self.start))], np.uint16)
        self.sequence = self._slot_of[self.sample.numbers]
        #: Whether a free slot may have a letter.
        self.allowed = np.ones((self.free, self.size), np.bool_)
        self._placements: list[NDArray[np.uint8]] = []
        if knowledge.pins or knowledge.cribs or knowledge.no_self:
            self._apply_knowledge()

    def letters(self, key: NDArray[np.uint8]) -> NDArray[np.uint8]:
        letters: NDArray[np.uint8] = key[self._slot_of].take(self.text.stream)
        return letters

    def choices(self, keys: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
        return keys[:, : self.used], self.text.counts

    def spread(self, by_part: NDArray[np.bool_]) -> NDArray[np.bool_]:
        by_number = np.concatenate([by_part, np.zeros(len(self.text.clear_letters), np.bool_)])
        by_place: NDArray[np.bool_] = by_number.take(self.text.stream)
        return by_place

    def mapping(self, key: NDArray[np.uint8]) -> dict[str, str]:
        return {
            symbol: self.alphabet.symbols[letter]
            for symbol, letter in zip(self.text.symbols, key.tolist(), strict=False)
        }

    def public_key(self, key: NDArray[np.uint8]) -> SubstitutionKey:
        form = self.text.form
        return SubstitutionKey(
            self.mapping(key),
            homophonic=not self.one_to_one,
            alphabet=self.tables.letters,
            tokens=form.symbols == "tokens",
            wrapped=form.spaces == "enciphered",
        )

    def landscape_by_symbol(self, grams: Grams) -> Landscape:
        """The landscape in which move i changes the letter of symbol i alone."""
        slots = np.arange(self.used, dtype=np.uint16)
        return landscape(self.sequence, np.column_stack([slots, slots]), grams)

    def starts(self, count: int, root: int) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """Starting keys and their held slots. Three in four have each crib at one of its possible places."""
        keys = np.empty((count, len(self.start)), np.uint8)
        keys[:] = self.start
        if self._placements:
            rng = np.random.default_rng(root)
            for key in keys[: max(count * 3 // 4, 1)]:
                for crib in rng.permutation(len(self._placements)):
                    fitting = self._placements[crib][self._agree(self._placements[crib], key)]
                    if len(fitting):  # the likelier places come first
                        np.minimum(key, fitting[int(len(fitting) * rng.random() ** 2)], out=key)
        return keys, keys != BLANK

    def _apply_knowledge(self) -> None:
        symbols, reasons = self.text.symbols, dict[int, str]()
        if self.knowledge.no_self:
            for slot, symbol in enumerate(symbols):
                if len(symbol) == 1 and symbol.isalpha() and symbol.lower() in self.alphabet.index:
                    self.allowed[slot, self.alphabet.index[symbol.lower()]] = False
        pin = functools.partial(self._pin, reasons)
        for symbol, letter in self.knowledge.pins.items():
            number = self.text.number_of(symbol)
            if number is None:
                raise Contradiction(f"{symbol!r} is pinned, but is not one of the cipher's symbols")
            if len(letter) != 1 or not 0 <= self.alphabet.number(letter) < self.size:
                raise Contradiction(f"{symbol!r} is pinned to {letter!r}, which is not one letter of the alphabet")
            pin(number, self.alphabet.number(letter), f"the pin {symbol}={letter}")
        for words, place in self.knowledge.cribs:
            if place is not None:
                codes = crib_letters(words, self.alphabet, self.size)
                codes = codes[codes != PASSED]
                if place + len(codes) > len(self.text.stream):
                    raise Contradiction(f"the crib {words!r} runs past the end of the ciphertext")
                for number, code in zip(
                    self.text.stream[place : place + len(codes)].tolist(), codes.tolist(), strict=True
                ):
                    if number < self.used:
                        pin(number, code, f"the crib {words!r}")
        if self.sample.whole:
            for (words, place), (letters, options) in zip(self.knowledge.cribs, self.cribs.each(), strict=True):
                if place is None:
                    self._placements.append(self._fitting(words, letters, options))

    def _pin(self, reasons: dict[int, str], slot: int, letter: int, reason: str) -> None:
        symbols, name = self.text.symbols, self.alphabet.symbols
        if self.start[slot] not in (BLANK, letter):
            raise Contradiction(
                f"{symbols[slot]!r} cannot be both {name[self.start[slot]]!r} (by {reasons[slot]}) "
                f"and {name[letter]!r} (by {reason})"
            )
        rival = next((other for other in reasons if other != slot and self.start[other] == letter), None)
        if self.one_to_one and rival is not None:
            raise Contradiction(
                f"{name[letter]!r} cannot be both {symbols[rival]!r} (by {reasons[rival]}) "
                f"and {symbols[slot]!r} (by {reason})"
            )
        if not self.allowed[slot, letter]:
            raise Contradiction(f"{reason} makes {symbols[slot]!r} stand for itself, which was ruled out")
        self.start[slot], reasons[slot] = letter, reason
        self.allowed[slot] = False
        self.allowed[slot, letter] = True

    def _fitting(self, words: str, codes: NDArray[np.int64], options: NDArray[np.int64]) -> NDArray[np.uint8]:
        """A partial key for each place where a crib can stand, the likeliest first."""
        firsts = options[np.argsort(options[:, 1], kind="stable"), 0]
        slots = self.sequence[self.cribs.places[firsts[:, None] + np.arange(len(codes))]]
        keys = np.full((len(slots), len(self.start)), BLANK, np.uint8)
        np.put_along_axis(keys, slots, codes.astype(np.uint8), axis=1)
        fits = (np.take_along_axis(keys, slots, axis=1) == codes).all(axis=1)
        fits &= (self.allowed[np.minimum(slots, self.free - 1), codes] | (slots >= self.free)).all(axis=1)
        if self.one_to_one:
            fits &= (keys[:, : self.free] != BLANK).sum(axis=1) <= len(set(codes.tolist()))
        fits &= self._agree(keys, self.start)
        if not fits.any():
            given = " together with the pins and other cribs" if (self.start[: self.free] != BLANK).any() else ""
            raise Contradiction(
                f"the crib {words!r} fits nowhere in the ciphertext{given}: no place repeats as it does"
            )
        return np.compress(fits, keys, axis=0)

    def _agree(self, partial: NDArray[np.uint8], key: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """Which partial keys can be joined to `key`."""
        new = (partial != BLANK) & (partial != key)
        clash = new & (key != BLANK)
        if self.one_to_one:
            clash |= new & np.isin(partial, key[: self.free])
        agreeing: NDArray[np.bool_] = ~clash.any(axis=1)
        return agreeing
