"""Where the cards are on the lines of a deck log: between which separators, and beside which other columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mixwell.shuffle.base import MAX_CARDS
from mixwell.shuffle.cards import Pack, card_key, commonest_cards, is_card, is_whole_pack

#: Dropped from both ends of a label.
PADDING = " \"'()[]{}\r"
# Tried in turn. Labels may hold spaces ("Ace of Spades") or commas ("3,0") if something else parts them.
_SEPARATORS = ("\t;|", "\t;|,", "\t;|, :")
_MAX_OTHER_COLUMNS = 10
_TOTAL = re.compile(r"(?i)\W*(grand |sub)?(totals?|sum|mean|average|count)\b")


def split(line: str, separators: str) -> list[str]:
    """The labels on a line. Unless spaces separate them, quotation marks keep a label together."""
    pattern = rf"[^{separators}\s，、；]+" if " " in separators else rf'(?:"[^"]*"|[^{separators}])+'
    return [label for cell in re.findall(pattern, line) if (label := cell.strip().strip(PADDING))]


@dataclass(frozen=True)
class Layout:
    """A line holds `before` other fields, the cards of the `pack`, and `after` other fields."""

    separators: str
    before: int
    after: int
    pack: Pack

    def cards_on(self, line: str) -> list[str]:
        """The labels that stand where the cards should. Other fields may be empty, or hold several words."""
        labels, size = split(line, self.separators), len(self.pack)
        cardlike = [i for i, key in enumerate(map(card_key, labels)) if is_card(key) or key in self.pack.number_of]
        if size <= len(cardlike) <= self.before + size + self.after:
            for skipped in range(min(self.before, len(cardlike) - size), -1, -1):
                run = labels[cardlike[skipped] :][:size]
                if len(cardlike) - skipped - size <= self.after and set(map(card_key, run)) == set(self.pack.number_of):
                    return run
        return labels[self.before : len(labels) - self.after]

    def is_remark(self, line: str) -> bool:
        """Whether a line that holds no sound deck is a title, a heading or a total, and not a faulty deck."""
        keys = [card_key(label) for label in self.cards_on(line)]
        cardlike = sum(is_card(key) or key in self.pack.number_of for key in keys)
        return bool(_TOTAL.match(line)) or 2 * cardlike <= len(keys)


class _Guess(NamedTuple):
    separators: str
    before: int
    after: int
    labels: Sequence[str]
    votes: int
    is_whole: bool


def find_layout(lines: Sequence[str]) -> Layout:
    """The layout in which most of these lines hold the same cards; of those, a whole pack and then the widest."""
    of_cards = [line for line in lines if _is_mostly_cards(split(line, _SEPARATORS[-1]))]
    if 2 * len(of_cards) >= len(lines):
        lines = of_cards
    guesses = [guess for separators in _SEPARATORS for guess in _guesses(lines, separators)]
    if not guesses:
        rows = [split(line, _SEPARATORS[-1]) for line in lines]
        return Layout(_SEPARATORS[-1], 0, 0, Pack.of(rows))
    most = max(guess.votes for guess in guesses)
    # A whole pack on half the lines stands, so that a faulty line is named and not trimmed until it fits.
    likely = [guess for guess in guesses if 2 * guess.votes + guess.is_whole > most]
    if whole := [guess for guess in likely if guess.is_whole]:
        best = max(whole, key=lambda guess: (len(guess.labels), guess.votes))
        return Layout(best.separators, best.before, best.after, Pack(best.labels))
    best = max(likely, key=lambda guess: guess.votes > 1 or len(_kinds(guess.labels)) == 1)
    rows = [split(line, best.separators) for line in lines]
    pack = Pack.of([row[best.before : len(row) - best.after] for row in rows])
    return Layout(best.separators, best.before, best.after, pack)


def _is_mostly_cards(labels: Sequence[str]) -> bool:
    return 2 * sum(is_card(card_key(label)) for label in labels) > len(labels)


def _guesses(lines: Sequence[str], separators: str) -> list[_Guess]:
    """Runs of columns that hold the same cards on many lines, widest first."""
    rows = [row for line in lines if 1 < len(row := split(line, separators)) <= MAX_CARDS + _MAX_OTHER_COLUMNS]
    widths = Counter(map(len, rows))
    guesses = []
    for others in range(_MAX_OTHER_COLUMNS + 1):
        for before in range(others, -1, -1):
            runs = [row[before : before + max(0, len(row) - others)] for row in rows]
            labels, votes = commonest_cards(runs)
            if not votes:
                continue
            row = rows[runs.index(list(labels))]
            # A few lines cannot show that a field which looks like their cards is not one.
            is_few = votes == 1 or 3 * votes <= widths[len(row)]
            if is_few and _kinds(labels) & _kinds([*row[:before], *row[before + len(labels) :]]):
                continue
            is_whole = is_whole_pack(frozenset(map(card_key, labels)))
            guesses.append(_Guess(separators, before, others - before, labels, votes, is_whole))
            if is_whole and 2 * votes > len(lines):
                return guesses
    return guesses


def _kinds(labels: Sequence[str]) -> set[tuple[type, bool]]:
    """Which of numbers, playing cards and words occur."""
    return {(type(key), is_card(key)) for key in map(card_key, labels)}


def heading_positions(line: str, cards: int) -> list[int] | None:
    """If this heading numbers the columns, as ``pos1, pos2, ...`` does, the numbers as they stand."""
    found = re.findall(r"(?<![^\W\d_])([^\W\d_]+)[ _#]?(\d{1,4})\b", line.casefold())
    for word, _ in Counter(word for word, _ in found).most_common(1):
        numbers = [int(number) for other, number in found if other == word]
        if len(numbers) == cards == len(set(numbers)) and is_whole_pack(frozenset(numbers)):
            return numbers
    return None
