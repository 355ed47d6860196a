"""Cards as people name them, and a log of decks as card numbers.

Sorted order is by value for numbers; clubs, diamonds, hearts, spades, each from ace to king, then jokers, for playing
cards; and as in a dictionary, with digits read as numbers, for any other labels.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from mixwell.shuffle.base import MAX_CARDS
from mixwell.shuffle.orders import Decks

#: The decks that are looked at to learn which cards a log uses.
SAMPLE_DECKS = 40
#: From this many cards up, a log that opens with a sorted deck does not do so by chance.
NEVER_BY_CHANCE = 10

_RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")
_RANK_WORDS = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king")
_RANK_OF = {"t": "10", "0": "10"} | {
    spelling: rank
    for value, (rank, word) in enumerate(zip(_RANKS, _RANK_WORDS, strict=True), 1)
    for spelling in (rank.lower(), word, str(value), f"{value:02}")
}
_SUITS = {"C": ("club", "♣♧"), "D": ("diamond", "♦♢"), "H": ("heart", "♥♡"), "S": ("spade", "♠♤")}
_SUIT_OF = {name: suit for suit, (word, signs) in _SUITS.items() for name in (suit.lower(), word, f"{word}s", *signs)}
_PLAYING_CARD = {
    spelling: rank + suit
    for rank_name, rank in _RANK_OF.items()
    for suit_name, suit in _SUIT_OF.items()
    for spelling in (rank_name + suit_name, f"{rank_name}of{suit_name}", suit_name + rank_name)
}
_PLACE = {rank + suit: 13 * s + r for s, suit in enumerate(_SUITS) for r, rank in enumerate(_RANKS)}
_JOKER = re.compile(r"(red|black|white)?(joker|jkr?)\d?|[rb]j")
_NUMBER = re.compile(r"[-+]?\d{1,15}([.,]\d*)?(e[-+]?\d\d?)?")


@lru_cache(maxsize=1 << 14)
def card_key(label: str) -> int | str:
    """What all spellings of a card share: a whole number, a playing card such as ``"10H"``, or else the label."""
    label = unicodedata.normalize("NFKC", label).strip()
    if len(label) == 1 and unicodedata.name(label, "").startswith("PLAYING CARD "):
        label = unicodedata.name(label).removeprefix("PLAYING CARD ")
    if _NUMBER.fullmatch(label.lower()) and (number := float(label.replace(",", "."))).is_integer():
        return int(number)
    plain = re.sub(r"[\s_\-\ufe0e\ufe0f]", "", label.lower())
    return plain if _JOKER.fullmatch(plain) else _PLAYING_CARD.get(plain, label)


def is_card(key: int | str) -> bool:
    """Whether this is a number or a playing card, and not just some word."""
    return isinstance(key, int) or key in _PLACE or bool(_JOKER.fullmatch(key))


def is_whole_pack(keys: frozenset[int | str]) -> bool:
    """Whether these are consecutive numbers, or the same ranks in each of some suits, with any jokers."""
    numbers = [key for key in keys if isinstance(key, int)]
    if numbers:
        return len(keys) == len(numbers) == max(numbers) - min(numbers) + 1
    places = [_PLACE[key] for key in keys if key in _PLACE]
    return all(map(is_card, keys)) and len({p // 13 for p in places}) * len({p % 13 for p in places}) == len(places)


def commonest_cards(rows: Iterable[Sequence[str]]) -> tuple[Sequence[str], int]:
    """A row with the set of cards that most rows hold once each, and how many rows do. Ties go to a whole pack."""
    example: dict[frozenset[int | str], Sequence[str]] = {}
    votes: Counter[frozenset[int | str]] = Counter()
    for row in rows:
        if len(keys := frozenset(map(card_key, row))) == len(row) > 1:
            example.setdefault(keys, row)
            votes[keys] += 1
    most = max(votes.values(), default=0)
    tied = [keys for keys, count in votes.items() if count == most]
    return (example[max(tied, key=lambda keys: (is_whole_pack(keys), len(keys)))], most) if tied else ((), 0)


class Pack:
    """A set of cards, in sorted order."""

    def __init__(self, labels: Sequence[str]) -> None:
        if not 2 <= len(labels) <= MAX_CARDS:
            raise ValueError(
                f"a deck must have from 2 to {MAX_CARDS:,} cards, not {len(labels):,}; "
                "give one deck a line, with spaces or commas between its cards"
            )
        playing = 2 * sum(card_key(label) in _PLACE for label in labels) > len(labels)
        names = [
            str(key) if playing or isinstance(key, int) else label for label in labels for key in [card_key(label)]
        ]
        self.names = tuple(sorted(names, key=lambda name: (_PLACE.get(name, 52) if playing else 0, _natural(name))))
        self.number_of = {card_key(name): number for number, name in enumerate(self.names)}

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Pack":
        """The pack that these decks were meant to hold, even if none does."""
        example, votes = commonest_cards(rows)
        seen = {card_key(label): label for row in rows for label in row}
        if votes == 1 and not is_whole_pack(frozenset(map(card_key, example))) and is_whole_pack(frozenset(seen)):
            example = list(seen.values())
        elif not votes:
            example = list(seen.values())
            numbers = [key for key in map(card_key, example) if isinstance(key, int)]
            size = Counter(map(len, rows)).most_common(1)[0][0]
            if len(numbers) == len(example) > 0 and max(numbers) - min(numbers) < size:
                example = [str(min(numbers) + offset) for offset in range(size)]
            elif len(example) > MAX_CARDS or size < 2:
                example = max(rows, key=len)
        return cls(example)

    def __len__(self) -> int:
        return len(self.names)

    def numbers(self, labels: Sequence[str], where: str) -> list[int]:
        """A deck as card numbers. `where` names it in the error if it does not hold each card once."""
        deck = [self.number_of.get(card_key(label), -1) for label in labels]
        if len(deck) == len(self) == len(set(deck)) and -1 not in deck:
            return deck
        counts = Counter(deck)
        faults = {
            "has {} more than once": [self.names[card] for card, count in counts.items() if count > 1 and card >= 0],
            "lacks {}": [name for card, name in enumerate(self.names) if card not in counts],
            "has {}, which the other decks do not": [repr(labels[i][:30]) for i, card in enumerate(deck) if card < 0],
        }
        said = " and ".join(fault.format(some(names)) for fault, names in faults.items() if names)
        raise ValueError(f"{where} {said}; every deck must hold the same cards, each once and under a name of its own")


def some(items: Sequence[object], most: int = 5) -> str:
    """The first few items, for a message."""
    listed = ", ".join(str(item)[:40] for item in items[:most])
    return listed if len(items) <= most else f"{listed} and {len(items) - most:,} more"


def split_cards(text: str) -> list[str]:
    """The labels in a deck that is written as one string."""
    joined = re.sub(
        r"(?i)\b(ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king|\d+) of ", r"\1_of_", text
    )
    return re.findall(r"""[^\s,;|'"()\[\]]+""", joined)


def _natural(name: str) -> tuple[list[int | str], str]:
    if isinstance(key := card_key(name), int):
        return ["", key], name
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(re.split(r"(\d{1,15})", name))], name


@dataclass(frozen=True, eq=False)
class DeckLog:
    """Decks as rows of card numbers, which count through the `pack`. `notes` say what was left out of a file."""

    decks: Decks
    pack: Pack
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, decks: Iterable[Any]) -> "DeckLog":
        """The log of an array, or of any sequence of decks whose cards are numbers or names."""
        rows: Any = [] if not isinstance(decks, Iterable) else decks
        rows = np.asarray(rows) if hasattr(rows, "__array__") else list(rows)
        if len(rows) == 0 or not all(isinstance(row, Iterable) for row in rows[:SAMPLE_DECKS]):
            raise ValueError("give at least one deck, each as a list of its cards, such as [[2, 0, 1], [1, 2, 0]]")
        pack = Pack.of([labels_of(row) for row in rows[:SAMPLE_DECKS]])
        numbered = np.empty((len(rows), len(pack)), np.int16)
        for first in range(0, len(rows), 4096):
            block = rows[first : first + 4096]
            quick = _numbered(block, pack)
            numbered[first : first + len(block)] = (
                [pack.numbers(labels_of(row), f"deck {number}") for number, row in enumerate(block, first + 1)]
                if quick is None
                else quick
            )
        return cls(numbered, pack)


def labels_of(deck: Any) -> list[str]:
    """A deck's cards as text."""
    if isinstance(deck, str):
        return split_cards(deck)
    return [str(card) for card in deck] if isinstance(deck, Iterable) else [str(deck)]


def _numbered(block: Any, pack: Pack) -> Decks | None:
    """Sound decks of consecutive numbers, all at once; None for anything else."""
    least = card_key(pack.names[0])
    if not (isinstance(least, int) and is_whole_pack(frozenset(pack.number_of))):
        return None
    try:
        values = np.asarray(block)
    except ValueError:  # rows of different lengths
        return None
    if values.dtype.kind not in "iuf" or values.shape[1:] != (len(pack),):
        return None
    return values - least if (np.sort(values) == np.arange(least, least + len(pack))).all() else None
