"""Deck logs: one deck a line, top card first, as numbers or card names."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from mixwell.files.cells import WORKBOOKS, read_table
from mixwell.files.deck_layout import PADDING, find_layout, heading_positions, split
from mixwell.shuffle.cards import NEVER_BY_CHANCE, SAMPLE_DECKS, DeckLog, card_key, is_card, some
from mixwell.shuffle.orders import Decks
from mixwell.storage import PathLike, describe, line_blocks

MAX_CARDS_IN_ALL = 520_000_000
MAX_LINE = 100_000
MAX_REMARKS = 100_000
# Below this, reading in Python is quicker than loading compiled code.
_SHORT_TEXT = 100_000
_MAX_SPELLINGS = 5000
# "#7" numbers a deck, and "#REF!" is a spreadsheet's error.
_COMMENT = re.compile(r"#(?!\d|[A-Z/0]+[!?]|N/A)")
_EMPTY = PADDING + "\t;|,"


def read_decks(path: PathLike, encoding: str = "utf-8") -> DeckLog:
    """Read a log for `mixwell.shuffle.audit`. A line with a missing or doubled card is named in the error.

    Titles, headings, totals and columns beside the cards are left out, and the log's `notes` say so.
    """
    name, reader = describe(path), None
    for line, text in _blocks(path, encoding):
        if reader is None and (sample := list(islice(filter(_has_content, text.split("\n")), SAMPLE_DECKS))):
            reader = _Reader(name, sample)
        if reader:
            reader.read(text if text.endswith("\n") else text + "\n", line)
    if reader is None:
        raise ValueError(f"{name} is empty; write one deck a line, as numbers or card names")
    return reader.log()


def _has_content(line: str) -> bool:
    bare = line.strip(_EMPTY).strip()
    return bool(bare) and not _COMMENT.match(bare)


def _blocks(path: PathLike, encoding: str) -> Iterable[tuple[int, str]]:
    if Path(path).suffix.lower() not in WORKBOOKS:
        return line_blocks(path, encoding, longest=MAX_LINE)
    table = read_table(path)
    rows = dict(zip(table.lines, table.rows, strict=True))
    return [(1, "\n".join("\t".join(rows.get(line, ())).replace("\n", " ") for line in range(1, max(rows) + 1)))]


class _Reader:
    def __init__(self, name: str, sample: list[str]) -> None:
        self._name = name
        try:
            self._layout = find_layout([line[:MAX_LINE] for line in sample])
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        self._blocks: list[Decks] = []
        self._count = 0
        self._remarks: list[int] = []
        self._spellings: dict[str, int] = {}
        self._columns: list[int] | None = None

    def read(self, text: str, first_line: int) -> None:
        """Take in whole lines. The first few are read with care, which teaches the scanner their spellings."""
        cut = text.find("\n", _SHORT_TEXT if not self._count else _SHORT_TEXT // 50) + 1 or len(text)
        lines = text[:cut].split("\n")[:-1]
        decks = [deck for number, line in enumerate(lines, first_line) if (deck := self._deck(line, number))]
        self._blocks.append(np.array(decks, np.int16).reshape(-1, len(self._layout.pack)))
        if cut < len(text):
            self._scan(text[cut:].encode(), first_line + len(lines))
        if self._count * len(self._layout.pack) > MAX_CARDS_IN_ALL:
            raise ValueError(f"{self._name} is past the limit of {MAX_CARDS_IN_ALL:,} cards in all; audit it in parts")

    def _scan(self, text: bytes, first_line: int) -> None:
        from mixwell.files.deck_scanner import scan

        decks, found, starts = scan(text, self._layout, self._spellings)
        self._count += len(decks)
        unread = np.diff(starts) > 1
        unread[found] = False
        others = {
            index: deck
            for index in np.flatnonzero(unread).tolist()
            if (deck := self._deck(text[starts[index] : starts[index + 1] - 1].decode(), first_line + index))
        }
        places = np.searchsorted(found, list(others))
        self._blocks.append(np.insert(decks, places, list(others.values()), axis=0) if others else decks)

    def _deck(self, line: str, number: int) -> list[int] | None:
        """The deck on a line; None for a line that is not meant as one."""
        if not _has_content(line):
            return None
        where = f"{self._name}, line {number}"
        if len(line) > MAX_LINE:
            raise ValueError(f"{where} is past the limit of {MAX_LINE:,} characters for a line; write one deck a line")
        labels = self._layout.cards_on(line)
        if not (self._count or self._columns) and self._is_numbered_heading(line):
            self._columns = list(range(len(self._layout.pack)))
            self._leave_out(number)
            return None
        try:
            deck = self._layout.pack.numbers(labels, where)
        except ValueError:
            if not self._count:
                self._columns = heading_positions(line, len(self._layout.pack)) or self._columns
            if not (self._layout.is_remark(line) or (not self._count and self._is_heading(line, labels))):
                raise
            self._leave_out(number)
            return None
        if len(self._spellings) < _MAX_SPELLINGS:
            self._spellings.update(zip(labels, deck, strict=True))
        self._count += 1
        return deck

    def _leave_out(self, number: int) -> None:
        self._remarks.append(number)
        if len(self._remarks) > MAX_REMARKS:
            raise ValueError(f"{self._name} has over {MAX_REMARKS:,} lines that are not decks; start them with #")

    def _is_heading(self, line: str, labels: list[str]) -> bool:
        """Above the first deck: a title with none of the cards, or columns numbered as ``pos1`` or ``C1`` are."""
        pack = self._layout.pack
        return pack.number_of.keys().isdisjoint(map(card_key, labels)) or bool(heading_positions(line, len(pack)))

    def _is_numbered_heading(self, line: str) -> bool:
        """Whether the line numbers the columns 0, 1, 2, ... or 1, 2, 3, ..., and cannot well be a shuffled deck."""
        pack = self._layout.pack
        numbers = [key for key in map(card_key, split(line, self._layout.separators)) if isinstance(key, int)]
        counts_up = any(numbers == list(range(first, first + len(pack))) for first in (0, 1))
        return counts_up and (len(pack) >= NEVER_BY_CHANCE or set(numbers) != set(pack.number_of))

    def log(self) -> DeckLog:
        is_words = not any(map(is_card, self._layout.pack.number_of))
        # One line of words is likelier a heading than a deck.
        if self._count <= is_words:
            raise ValueError(f"{self._name} holds no shuffled decks; write one deck a line, as numbers or card names")
        decks, layout, notes = np.concatenate(self._blocks), self._layout, []
        if self._columns and self._columns != sorted(self._columns):
            decks = decks[:, np.argsort(self._columns)]
            notes.append("The columns are read in the order that their headings give.")
        if self._remarks:
            notes.append(f"Left out as titles, headings or totals: line {some(self._remarks)}.")
        if layout.before or layout.after:
            notes.append(f"Left out as not cards: {layout.before} field(s) before each deck and {layout.after} after.")
        return DeckLog(decks, layout.pack, tuple(notes))
