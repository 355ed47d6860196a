"""The quick way through a long deck log: compiled code reads the lines that are just like those seen before.

Known spellings of cards form a trie over bytes. Any other line is left to the careful reader, which skips it, reads it
or names its fault.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import borrowed, kernel
from mixwell.files.deck_layout import PADDING, Layout
from mixwell.shuffle.orders import Decks

_LETTER, _PAD, _SEPARATOR, _LINE_END = range(4)
_UNKNOWN, _ROOT = 0, 1
_MAX_NODES = 30_000


def scan(
    text: bytes, layout: Layout, spellings: Mapping[str, int]
) -> tuple[Decks, NDArray[np.int64], NDArray[np.int64]]:
    """For `text` that ends a line: its decks, the index of each one's line, and where every line starts."""
    kinds = np.full(256, _LETTER, np.uint8)
    kinds[list(PADDING.encode())] = _PAD
    kinds[list(layout.separators.encode())] = _SEPARATOR
    kinds[ord("\n")] = _LINE_END
    lines, cards = text.count(b"\n"), len(layout.pack)
    room = min(lines, len(text) // (2 * cards)) + 1
    decks, found, starts = np.empty((room, cards), np.int16), np.empty(room, np.int64), np.zeros(lines + 1, np.int64)
    tables = (kinds, *_trie(spellings), np.full(cards, -1, np.int64))
    count = _scan(np.frombuffer(text, np.uint8), tables, layout.before, layout.after, decks, found, starts)
    return decks[:count], found[:count], starts


def _trie(spellings: Mapping[str, int]) -> tuple[NDArray[np.uint16], NDArray[np.int16]]:
    """The node that follows each node on each byte, and the card that each node spells, or -1."""
    words = {spelling.encode(): card for spelling, card in spellings.items()}
    size = min(_MAX_NODES, 2 + sum(map(len, words)))
    following, card_at, nodes = np.zeros((size, 256), np.uint16), np.full(size, -1, np.int16), 2
    for word, card in words.items():
        if nodes + len(word) <= size:
            node = _ROOT
            for byte in word:
                if following[node, byte] == _UNKNOWN:
                    following[node, byte], nodes = nodes, nodes + 1
                node = following[node, byte]
            card_at[node] = card
    return following, card_at


@kernel
def _scan(
    data: np.ndarray,
    tables: tuple[np.ndarray, ...],
    before: int,
    after: int,
    all_decks: Decks,
    lines_found: np.ndarray,
    line_starts: np.ndarray,
) -> int:
    text, (kinds, following, card_at, seen_on), decks, found, starts = borrowed(
        (data, tables, all_decks, lines_found, line_starts)
    )
    cards = decks.shape[1]
    count, line, field, sound = 0, 0, -before, True
    node = at_last_letter = np.uint16(_ROOT)
    for at in range(len(text)):
        kind = kinds[text[at]]
        if kind == _LETTER:
            node = at_last_letter = following[node, text[at]]
        elif kind == _PAD:
            node = node if node == _ROOT else following[node, text[at]]
        else:
            if node != _ROOT:
                if 0 <= field < cards:
                    card = card_at[at_last_letter]
                    sound &= card >= 0 and seen_on[card] != line
                    decks[count, field], seen_on[card] = card, line
                field, node = field + 1, np.uint16(_ROOT)
            if kind == _LINE_END:
                found[count] = line
                first = starts[line]
                may_be_comment = text[first] == ord("#") and not ord("0") <= text[first + 1] <= ord("9")
                count += sound and field == cards + after and not may_be_comment
                line, field, sound = line + 1, -before, True
                starts[line] = at + 1
    return count
