"""Keys that people make up: a shift, a reversal, or an alphabet that begins with a keyword.

Such keys are few, so a reading that has one deserves far more belief than one with a random key. Each reading's score
gets the log of its key's probability under a mixture of these shapes and random keys, over that under random keys
alone. Only the symbols that occur count: the rest of the key is summed over.
"""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from mixwell.compiled import kernel

# The share of keys that are shifts or reversals, and that are keyword alphabets; half of each are not turned further.
_TURNED, _KEYED = 0.1, 0.1
_LONGEST_KEYWORD = 16
_CONVINCING = 5.0
_LOG_FACTORIALS = np.array([math.lgamma(count + 1) for count in range(256)])


class KeyShapes:
    """The shapes open to a cipher whose `symbols` are themselves among the `letters`."""

    def __init__(self, symbols: list[str], letters: str) -> None:
        self._letters, self._capitals = letters, all(map(str.isupper, symbols))
        places = [letters.find(symbol.lower()) if len(symbol) == 1 else -1 for symbol in symbols]
        self.possible = min(places) >= 0 and len(set(places)) == len(places)
        self._places = np.array(places, np.int64)
        self._described: dict[bytes, tuple[str, dict[str, str]]] = {}

    def turned(self, start: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Every shift and every reversal, as keys like `start`."""
        size = len(self._letters)
        places = np.array([*self._places, *sorted(set(range(size)) - set(self._places.tolist()))])
        turns = np.arange(size)[:, None]
        keys = np.tile(start, (2 * size, 1))
        keys[:, :size] = np.concatenate([turns + places, turns - places]) % size
        return keys

    def bonus(self, keys: NDArray[np.uint8]) -> NDArray[np.float64]:
        return self._shapes(keys)[:, 0]

    def _shapes(self, keys: NDArray[np.uint8]) -> NDArray[np.float64]:
        size, shapes = len(self._letters), np.zeros((len(keys), 4))
        _find_shapes(
            keys, self._places, _LOG_FACTORIALS, np.empty((2, size), np.int64), np.empty(size + 1, np.int64), shapes
        )
        return shapes

    def describe(self, key: NDArray[np.uint8]) -> tuple[str, dict[str, str]]:
        """The key's shape in words, if it has one, and the letters that this gives to symbols that do not occur."""
        if key.tobytes() not in self._described:
            self._described[key.tobytes()] = self._describe(key) if self.possible else ("", {})
        return self._described[key.tobytes()]

    def _describe(self, key: NDArray[np.uint8]) -> tuple[str, dict[str, str]]:
        bonus, *shape = self._shapes(key[None])[0].tolist()
        if bonus < _CONVINCING:
            return "", {}
        (side, turn, length), letters, size = map(int, shape), self._letters, len(self._letters)
        if side == _REVERSED:
            pairs = [(place, (turn - place) % size) for place in range(size)]
            remark = "the alphabet reversed" + (
                " (Atbash)" if turn == size - 1 else f", with {letters[turn]!r} for {letters[0]!r}"
            )
        else:
            known = dict(zip(key.tolist(), self._places.tolist(), strict=False))
            if side == _PLAIN_KEYED:
                known = {symbol: letter for letter, symbol in known.items()}
            row = _completed([known.get((turn + place) % size, -1) for place in range(size)], length)
            pairs = [(entry, (turn + place) % size) for place, entry in enumerate(row) if entry >= 0]
            if side == _PLAIN_KEYED:
                pairs = [(symbol, letter) for letter, symbol in pairs]
            keyword = "".join(letters[entry] if entry >= 0 else "?" for entry in row[:length])
            which = "plain" if side == _PLAIN_KEYED else "cipher"
            remark = (
                f"a keyword alphabet: the {which} alphabet is led by {keyword!r}"
                + f", from {letters[turn]!r} on" * (turn > 0)
            )
            if not length:
                shift = (pairs[0][0] - pairs[0][1]) % size
                remark = f"a shift of {shift}" if shift else "no cipher at all: each letter stands for itself"
        absent = {letters[symbol]: letters[letter] for symbol, letter in pairs if symbol not in self._places}
        return remark, {symbol.upper() if self._capitals else symbol: letter for symbol, letter in absent.items()}


def _completed(row: list[int], length: int) -> list[int]:
    """A keyword alphabet with the unknown entries (-1) filled in where only one letter can go."""
    size = len(row)
    anchors = [
        (length - 1, -1),
        *((place, row[place]) for place in range(length, size) if row[place] >= 0),
        (size, size),
    ]
    for (start, low), (end, high) in itertools.pairwise(anchors):
        between = [letter for letter in range(low + 1, high) if letter not in row]
        if len(between) == end - start - 1:
            row[start + 1 : end] = between
    if row.count(-1) == 1:
        row[row.index(-1)] = next(letter for letter in range(size) if letter not in row)
    return row


_CIPHER_KEYED, _PLAIN_KEYED, _REVERSED = range(3)


@kernel
def _find_shapes(
    keys: NDArray[np.uint8],
    places: NDArray[np.int64],
    log_factorial: NDArray[np.float64],
    rows: NDArray[np.int64],
    unused_below: NDArray[np.int64],
    shapes: NDArray[np.float64],
) -> None:
    """Fill `shapes` with each key's bonus and its likeliest shape: side, turn and length of keyword."""
    size = rows.shape[1]
    at_random = log_factorial[size - len(places)] - log_factorial[size]
    for number in range(len(keys)):
        for place in range(size):
            rows[0, place] = rows[1, place] = -1
        mirror, mirrored = (places[0] + keys[number, 0]) % size, True
        for slot in range(len(places)):
            rows[_CIPHER_KEYED, keys[number, slot]], rows[_PLAIN_KEYED, places[slot]] = places[slot], keys[number, slot]
            mirrored &= (places[slot] + keys[number, slot]) % size == mirror
        likeliest = mirrored * _TURNED / 2 * (0.5 if mirror == size - 1 else 0.5 / size) * math.exp(-at_random)
        total = 1 - _TURNED - _KEYED + likeliest
        shapes[number, 1], shapes[number, 2] = _REVERSED, mirror
        for side in range(2):
            unused_below[0] = 0
            for letter in range(size):
                unused_below[letter + 1] = unused_below[letter] + (rows[1 - side, letter] < 0)
            for turn in range(size):
                # From the end backwards, count the ways to fill the unknown entries so that the letters ascend.
                ways, above, gap, blanks = 0.0, size, 0, size - len(places)
                for length in range(size - 1, -1, -1):
                    entry = rows[side, (turn + length) % size]
                    spare = unused_below[above] - unused_below[entry + 1]
                    gap, blanks = gap + (entry < 0), blanks - (entry < 0)
                    if entry >= above or spare < gap:
                        break
                    if entry >= 0:
                        ways += log_factorial[spare] - log_factorial[gap] - log_factorial[spare - gap]
                        above, gap, spare = entry, 0, unused_below[entry]
                    if length <= _LONGEST_KEYWORD:
                        share = (
                            _KEYED / _LONGEST_KEYWORD * (0.25 / size + 0.25 * (turn == 0))
                            if length
                            else _TURNED / 4 / size
                        )
                        fillings = ways + log_factorial[spare] - log_factorial[gap] - log_factorial[spare - gap]
                        keywords = log_factorial[size] - log_factorial[size - length]
                        odds = share * math.exp(fillings + log_factorial[blanks] - keywords - at_random)
                        total += odds
                        if odds > likeliest:
                            likeliest, shapes[number, 1], shapes[number, 2], shapes[number, 3] = (
                                odds,
                                side,
                                turn,
                                length,
                            )
        shapes[number, 0] = math.log(total)
