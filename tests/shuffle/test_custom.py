"""A user's own step function."""

import random
from functools import cmp_to_key

import numpy as np
import pytest

from mixwell.shuffle import Custom, Kind, NotMixedError, Overhand, RandomTransposition, Riffle, TopToRandom


def top_to_random(deck, rng):
    deck.insert(int(rng.random() * len(deck)), deck.pop(0))


def transposition(deck, rng):
    i, j = rng.integers(len(deck)), rng.integers(0, len(deck))
    deck[i], deck[j] = deck[j], deck[i]


def riffle(deck, rng):
    cut = rng.binomial(len(deck), 0.5)
    left, right = deck[:cut], deck[cut:]
    return [(left if rng.random() < len(left) / (len(left) + len(right)) else right).pop(0) for _ in deck]


def overhand(deck, rng):
    packets = np.split(np.array(deck), np.flatnonzero(rng.random(len(deck) - 1) >= 0.7) + 1)
    return np.concatenate(packets[::-1])


@pytest.mark.parametrize(
    ("step", "shuffle"),
    [
        (top_to_random, TopToRandom(5)),
        (transposition, RandomTransposition(5)),
        (riffle, Riffle(5)),
        (overhand, Overhand(5, 0.3)),
    ],
)
def test_the_chain_of_a_function_is_exact(step, shuffle):
    own = Custom(5, step)
    assert own.chain().matrix == pytest.approx(shuffle.chain().matrix, abs=1e-14)
    assert own.total_variation(3).kind is Kind.EXACT


@pytest.mark.parametrize(
    "step",
    [
        lambda deck, rng: rng.shuffle(deck),
        lambda deck, rng: rng.permutation(deck),
        lambda deck, rng: rng.choice(deck, len(deck), replace=False),
        lambda deck, rng: sorted(deck, key=lambda _: rng.random()),
        lambda deck, rng: np.array(deck)[np.argsort(rng.random(len(deck)))],
        lambda deck, rng: [deck.pop(int(len(deck) * (1 - rng.uniform()))) for _ in range(4)],
    ],
)
def test_fair_shuffles_are_exactly_fair(step):
    assert Custom(4, step).laws(1)[1] == pytest.approx(np.full(24, 1 / 24))


def insertion_sort(deck, rng):
    for i in range(1, len(deck)):
        while i and rng.random() - 0.5 < 0:
            deck[i - 1], deck[i] = deck[i], deck[i - 1]
            i -= 1


def merge_sort(deck, rng):
    if len(deck) < 2:
        return deck
    halves = merge_sort(deck[: len(deck) // 2], rng), merge_sort(deck[len(deck) // 2 :], rng)
    merged = []
    while all(halves):
        merged.append(halves[rng.integers(2)].pop(0))
    return merged + halves[0] + halves[1]


@pytest.mark.parametrize(("sort", "variation"), [(insertion_sort, 0.546267), (merge_sort, 0.291667)])
def test_sorting_by_coin_flips(sort, variation):
    assert Custom(6, sort).total_variation(1) == pytest.approx(variation, abs=5e-7)


def test_pythons_own_sort_is_biased():
    shuffle = Custom(4, lambda deck, rng: sorted(deck, key=cmp_to_key(lambda a, b: rng.choice([-1, 1]))))
    assert shuffle.total_variation(1) > 0.1


def rejecting(deck, rng):
    while (place := rng.integers(-1, len(deck))) < 0:
        pass
    deck.insert(place, deck.pop(0))


def test_a_step_may_draw_until_it_is_satisfied():
    assert Custom(4, rejecting).total_variation(3) == pytest.approx(TopToRandom(4).total_variation(3), rel=1e-12)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (random.Random(0).shuffle, "other than its second argument"),
        (lambda deck, rng: rng.permutation(len(deck)), "faces"),
        (lambda deck, rng: sorted(deck, key=lambda _: rng.normal()), "rng.normal"),
        (lambda deck, rng: sorted(deck, key=lambda _: rng.integers(2**40)), "more than 1,000,000"),
        (lambda deck, rng: sorted(deck, key=lambda _: rng.integers(40)), "more than 1,000,000"),
    ],
)
def test_what_cannot_be_enumerated_is_estimated(step, cause):
    shuffle = Custom(5, step, rng=0)
    with pytest.raises(ValueError, match=cause):
        shuffle.chain()
    assert shuffle.total_variation(1).kind is Kind.ESTIMATE


def test_a_large_deck_is_estimated():
    time = Custom(20, riffle, rng=0).mixing_time()
    assert time.kind is Kind.ESTIMATE
    assert 0 <= Riffle(20).mixing_time() - time <= 1


def test_a_shuffle_that_never_mixes():
    shuffle = Custom(4, lambda deck, rng: np.roll(deck, rng.integers(4)))
    assert shuffle.total_variation(50) == pytest.approx(20 / 24)
    with pytest.raises(NotMixedError):
        shuffle.mixing_time()


def test_compiled_functions_are_told_apart():
    def turn_over(deck, rng):
        deck[0], deck[-1] = deck[-1], deck[0]

    decks = Custom(4, transposition, compiled=True).sample(1, 20_000, rng=0)
    assert (decks == np.arange(4)).all(axis=1).mean() == pytest.approx(1 / 4, abs=0.015)
    assert Custom(4, turn_over, compiled=True).sample(3).tolist() == [3, 1, 2, 0]


@pytest.mark.parametrize("step", [lambda deck: deck[1:], lambda deck: [0] * 5, lambda deck: 3])
def test_a_step_must_keep_the_cards(step):
    with pytest.raises(ValueError, match="each of the 5 cards once"):
        Custom(5, step).sample()
