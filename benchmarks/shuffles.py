"""Shuffles: the speed of curves, sampling and audits, and the audit's false alarms and power."""

import random
import sys
import tempfile
from functools import cmp_to_key, partial
from pathlib import Path

import numpy as np
from harness import header, measured, mixwell_command, row, run_parts, timed

from mixwell.shuffle import NaiveSwap, Overhand, RandomTransposition, Riffle, Shelf, TopToRandom, audit, counting


def curves(_):
    def afresh(kind, cards, steps):
        counting.orders_by_descents.cache_clear()
        counting.orders_by_valleys.cache_clear()
        return kind(cards).curve(steps)

    header("shuffle", "cards", "steps", "kind", "seconds")
    for kind, sizes in [
        (Riffle, [(52, 20), (416, 30), (1000, 30)]),
        (TopToRandom, [(52, 400), (416, 4000), (1000, 10_000)]),
        (Shelf, [(52, 5), (416, 5), (1000, 5)]),
        (RandomTransposition, [(52, 300), (56, 300), (416, 3000)]),
        (Overhand, [(8, 30), (52, 1000)]),
    ]:
        for cards, steps in sizes:
            seconds, curve = timed(partial(afresh, kind, cards, steps))
            row(kind.name, cards, steps, curve.total_variation_kind, seconds)


# Vectorised NumPy versions, each the quickest that we could write. They use the narrowest types that fit.


def sorted_decks(cards, size):
    return np.tile(np.arange(cards, dtype=np.min_scalar_type(cards)), (size, 1))


def numpy_riffle(cards, steps, size, rng):
    packets = rng.integers(2**steps, size=(size, cards), dtype=np.min_scalar_type(2**steps - 1))
    decks = sorted_decks(cards, size)
    np.put_along_axis(decks, np.argsort(packets, kind="stable"), decks[:1].copy(), axis=1)
    return decks


def numpy_top_to_random(cards, steps, size, rng):
    """Count the cards that move, as mixwell does; then the others, sorted, fill their places in a random order."""
    moved = np.zeros(size, np.int16)
    for _ in range(steps):
        moved += rng.integers(cards, size=size, dtype=np.int16) >= moved
    decks = rng.permuted(sorted_decks(cards, size).astype(np.int16), axis=1)
    unmoved = decks >= moved[:, None]
    return np.where(unmoved, moved[:, None] - 1 + np.cumsum(unmoved, axis=1, dtype=np.int16), decks)


def numpy_transposition(cards, steps, size, rng):
    flat, starts = sorted_decks(cards, size).ravel(), np.arange(size) * cards
    for _ in range(steps):
        left, right = starts + rng.integers(cards, size=(2, size), dtype=np.int32)
        flat[left], flat[right] = flat[right], flat[left]
    return flat.reshape(size, cards)


def numpy_overhand(cards, steps, size, rng):
    decks = sorted_decks(cards, size)
    for _ in range(steps):
        packets = np.cumsum(rng.integers(2, size=(size, cards), dtype=bool), axis=1, dtype=decks.dtype)
        decks = np.take_along_axis(decks, np.argsort(~packets, kind="stable"), axis=1)
    return decks


def numpy_shelf(cards, steps, size, rng):
    decks, position = sorted_decks(cards, size), np.arange(cards, dtype=np.int16)
    for _ in range(steps):
        sides = rng.integers(20, size=(size, cards), dtype=np.int16)
        keys = sides * cards + position + (sides & 1) * (cards - 1 - 2 * position)
        decks = np.take_along_axis(decks, np.argsort(keys.astype(np.int32)), axis=1)
    return decks


def sampling(_):
    header("shuffle", "cards", "steps", "decks", "mixwell, s", "NumPy, s", "times as fast")
    for kind, peer, cases in [
        (Riffle, numpy_riffle, [(52, 1), (52, 7), (416, 12)]),
        (TopToRandom, numpy_top_to_random, [(52, 10), (52, 179), (416, 2293)]),
        (RandomTransposition, numpy_transposition, [(52, 10), (52, 109), (416, 1400)]),
        (Overhand, numpy_overhand, [(52, 10), (416, 10)]),
        (Shelf, numpy_shelf, [(52, 1), (416, 2)]),
    ]:
        for cards, steps in cases:
            size = 5_200_000 // cards
            ours, _ = timed(partial(kind(cards).sample, steps, size, rng=0, jobs=1), 3)
            theirs, _ = timed(partial(peer, cards, steps, size, np.random.default_rng(0)), 3)
            row(kind.name, cards, steps, f"{size:,}", ours, theirs, theirs / ours)


def fair(decks, cards, seed):
    return np.random.default_rng(seed).permuted(sorted_decks(cards, decks), axis=1)


def audits(_):
    header("input", "decks", "seconds", "peak MB")
    names = np.array([rank + suit for suit in "CDHS" for rank in ["A", *map(str, range(2, 11)), *"JQK"]], object)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.txt")
        for decks, label, cards in [
            (100, "numbers", np.arange(52).astype(str).astype(object)),
            (100_000, "numbers", np.arange(52).astype(str).astype(object)),
            (1_000_000, "numbers", np.arange(52).astype(str).astype(object)),
            (1_000_000, "card names", names),
        ]:
            with log.open("w") as stream:
                for seed in range(max(1, decks // 10_000)):
                    stream.writelines(" ".join(deck) + "\n" for deck in cards[fair(min(decks, 10_000), 52, seed)])
            seconds, megabytes = min(mixwell_command("audit", log) for _ in range(2))
            row(f"`mixwell audit`, {label}", f"{decks:,}", seconds, round(megabytes))
    code = "from mixwell.shuffle import *; audit(Riffle(52).sample(20, 1_000_000, rng=0))"
    seconds, megabytes = measured(sys.executable, "-c", code)
    row("Python: import, `sample` and `audit`", "1,000,000", seconds, round(megabytes))


def commands(_):
    header("command", "seconds", "peak MB")
    for arguments in [
        "riffle",
        "riffle --cards 416",
        "top-to-random",
        "top-to-random --cards 416",
        "random-transposition",
        "overhand",
        "overhand --simulate 4000",
        "shelf",
        "riffle --steps 7 --sample 1000000",
    ]:
        seconds, megabytes = min(mixwell_command("shuffle", *arguments.split()) for _ in range(2))
        row(f"`mixwell shuffle {arguments}`", seconds, round(megabytes))


def alarms(_):
    header("cards", "decks", "logs", "alarms at 5%", "alarms at 1%")
    for cards, decks, logs in [(52, 5, 5000), (52, 300, 2000), (52, 100_000, 500), (3, 5, 3000), (5, 1000, 2000)]:
        p_values = np.array([audit(fair(decks, cards, seed)).p_value for seed in range(logs)])
        row(cards, f"{decks:,}", f"{logs:,}", f"{np.mean(p_values <= 0.05):.1%}", f"{np.mean(p_values <= 0.01):.1%}")


def coin_sorted(decks, seed):
    coin = random.Random(seed)
    return [sorted(range(52), key=cmp_to_key(lambda a, b: coin.random() - 0.5)) for _ in range(decks)]


def few_seeds(decks, seed):
    seeds = np.random.default_rng(seed).integers(2**16, size=decks)
    return np.array([np.random.default_rng(each).permutation(52) for each in seeds])


def power(_):
    header("fault", "decks", "caught at 1%, of 100 logs")
    for fault, make, sizes in [
        ("six riffles", lambda decks, seed: Riffle(52).sample(6, decks, rng=seed), (30, 10)),
        ("seven riffles", lambda decks, seed: Riffle(52).sample(7, decks, rng=seed), (40,)),
        ("one pass of a 10-shelf machine", lambda decks, seed: Shelf(52, 10).sample(1, decks, rng=seed), (10, 1)),
        ("swap with any position", lambda decks, seed: NaiveSwap(52).sample(1, decks, rng=seed), (3000, 200)),
        ("`sorted` with a random comparator", coin_sorted, (300, 150)),
        ("65,536 seeds", few_seeds, (700,)),
    ]:
        for decks in sizes:
            row(fault, f"{decks:,}", sum(audit(make(decks, seed)).p_value <= 0.01 for seed in range(100)))


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (curves, sampling, audits, commands, alarms, power)})
