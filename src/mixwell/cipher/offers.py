"""An informed proposal: a letter for a symbol, drawn by how well every letter would fit where the symbol stands.

Blind proposals are nearly all refused. Here the 4-gram table is stored four times, once with each of its places
varying fastest, so that the costs of all letters at one place lie side by side and are summed as a vector. The letter
is drawn by adding Gumbel noise and taking the least. N-grams that hold the symbol twice are left out, so the draw does
not depend on the symbol's present letter, and the Hastings ratio is the difference between two of the sums.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixwell.language.grams import COST_UNIT, Grams

ORDER = 4
MAX_LETTERS = 63
_LANES = 32
_NOISES = 8192
_FLOOR = 4.0


class Offers(NamedTuple):
    #: Rows of `width` costs. Row 0 is zeros.
    rows: NDArray[np.uint8]
    base: int
    width: int
    #: Symbol s stands at ``windows[bounds[s]:bounds[s + 1]]``: the three slots before, the three after, and for each
    #: of the four n-grams whether it counts.
    bounds: NDArray[np.uint32]
    windows: NDArray[np.uint16]
    #: By slot and letter, flat: what the letter costs apart from n-grams.
    biases: NDArray[np.int32]
    noise: NDArray[np.int32]
    temperature: float

    def draw(self, key: NDArray[np.uint8], slot: Any, sums: NDArray[np.int32], rng: Any) -> tuple[int, float]:
        """A letter for `slot`, and the log Hastings ratio of moving to it."""
        base, width, rows, lanes = np.uint64(self.base), np.uint64(self.width), self.rows, np.uint64(_LANES)
        cube, least = base * base * base, np.int32(1 << 30)
        for block in range(np.uint64(0), width, lanes):
            for lane in range(lanes):
                sums[block + lane] = self.biases[slot * width + block + lane]
            for window in self.windows[self.bounds[slot] : self.bounds[slot + np.uint64(1)]]:
                a, b, c, d, e, f = (
                    key[window[0]],
                    key[window[1]],
                    key[window[2]],
                    key[window[3]],
                    key[window[4]],
                    key[window[5]],
                )
                first = (((a * base + b) * base + c) * width + width) * window[6] + block
                second = (((b * base + c) * base + d + cube) * width + width) * window[7] + block
                third = (((c * base + d) * base + e + cube + cube) * width + width) * window[8] + block
                fourth = (((d * base + e) * base + f + cube + cube + cube) * width + width) * window[9] + block
                for lane in range(lanes):
                    sums[block + lane] += (
                        rows[first + lane] + rows[second + lane] + rows[third + lane] + rows[fourth + lane]
                    )
            start = np.uint64(rng.integers(_NOISES))
            for lane in range(lanes):
                least = min(
                    least, np.int32((sums[block + lane] + self.noise[start + lane]) << 8 | np.int64(block + lane))
                )
        letter = least & 255
        return int(np.int64(letter)), (sums[np.uint32(letter)] - sums[key[slot]]) * (COST_UNIT / self.temperature)


def softened(grams: Grams, letters: int) -> Grams:
    """`grams` with the highest order averaged with the one below, and a floor under rare n-grams.

    A key that is only partly right then scores better than a wrong one, so a search can feel its way towards it.
    """
    if grams.order == 1:
        return grams
    size, costs = grams.base**grams.order, grams.costs.copy()
    lower, alone = (
        np.resize(table, size) * COST_UNIT for table in (costs[-size - size // grams.base : -size], costs[: grams.base])
    )
    mixed = np.exp(-(costs[-size:] * COST_UNIT + lower) / 2) + np.exp(-alone - _FLOOR)
    # Rows of dots or spaces are cheap in real text, and a key would fall into them.
    mixed.reshape(-1, grams.base, grams.base)[:, letters:, letters:] *= np.exp(-_FLOOR)
    costs[-size:] = np.rint(-np.log(mixed) / COST_UNIT).clip(0, 255)
    return grams._replace(costs=costs)


def offer_rows(grams: Grams) -> NDArray[np.uint8]:
    """`Offers.rows`. A table of lower order is first widened to order 4."""
    base = grams.base
    costs = np.resize(grams.costs[-(base**grams.order) :], (base,) * ORDER)
    rows = np.zeros((1 + ORDER * base**3, -(-base // _LANES) * _LANES), np.uint8)
    rows[1:, :base] = np.concatenate([np.moveaxis(costs, place, -1).reshape(-1, base) for place in (3, 2, 1, 0)])
    return rows


def offers(sequence: NDArray[np.uint16], rows: NDArray[np.uint8], base: int, biases: NDArray[np.float64]) -> Offers:
    """`biases` are costs in nats, by slot and letter. The temperature is 1 until `at_temperature` sets it."""
    places = np.argsort(sequence, kind="stable")
    around = places[:, None] + np.array([-3, -2, -1, 1, 2, 3])
    slots = sequence[around.clip(0, len(sequence) - 1)]
    clear = (slots != sequence[places, None]) & (around >= 0) & (around < len(sequence))
    windows = np.column_stack([slots, *(clear[:, start : start + 3].all(axis=1) for start in range(ORDER))])
    bounds = np.r_[0, np.cumsum(np.bincount(sequence, minlength=len(biases)))].astype(np.uint32)
    padded = np.full((len(biases), rows.shape[1]), 1 << 21, np.int32)
    padded[:, : biases.shape[1]] = np.minimum((biases - biases.min(axis=1, keepdims=True)) / COST_UNIT, 1 << 21)
    return Offers(rows.ravel(), base, rows.shape[1], bounds, windows, padded.ravel(), np.zeros(0, np.int32), 1.0)


def at_temperature(offered: Offers, temperature: float, root: int) -> Offers:
    noise = np.random.default_rng(root).gumbel(scale=temperature / COST_UNIT, size=_NOISES + _LANES)
    return offered._replace(noise=np.rint(-noise).astype(np.int32), temperature=temperature)
