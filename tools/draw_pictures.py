"""Redraw the pictures of docs/why-it-works.md: ``python tools/draw_pictures.py``."""

import math
from pathlib import Path

import mixwell
from mixwell import MarkovChain
from mixwell.plot import canvas, chains, ciphers, shuffles
from mixwell.shuffle import Riffle

ROOT = Path(__file__).parents[1]


def pictures():
    yield "chain-weather", chains.overview(mixwell.read_chain(ROOT / "examples" / "weather.csv"))
    yield "why-flip", chains.overview(MarkovChain([[0, 1], [1, 0]], ["day", "night"]), "day", 10)

    ring = mixwell.Problem(
        start=1,
        score=math.log,
        neighbour=lambda place, rng: (place - 1 + rng.choice([-1, 1])) % 4 + 1,
    )
    yield "why-metropolis", chains.overview(mixwell.transition_matrix(ring), 1, 12)

    cipher = (ROOT / "examples" / "cipher.txt").read_text(encoding="utf-8")
    yield "why-key", ciphers.plot_trace(mixwell.crack(cipher, rng=0))
    yield "why-riffle", shuffles.distance_curves({"riffle": Riffle(52).curve(16)})


if __name__ == "__main__":
    for name, figure in pictures():
        canvas.save(figure, ROOT / "docs" / "images" / f"{name}.png")
