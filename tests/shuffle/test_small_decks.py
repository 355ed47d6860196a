"""Formulas, chains and samplers against each shuffle done by hand, in every way, in rational arithmetic."""

import copy
import pickle
from collections import Counter
from fractions import Fraction
from itertools import groupby, permutations, product
from math import comb, factorial, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mixwell.shuffle import Kind, NaiveSwap, Overhand, RandomTransposition, Riffle, Shelf, TopToRandom


def riffled(shuffle, deck):
    def drops(left, right):
        if not (left and right):
            yield left + right, Fraction(1)
            return
        for hand, rest in ((left, (left[1:], right)), (right, (left, right[1:]))):
            for below, chance in drops(*rest):
                yield hand[:1] + below, chance * Fraction(len(hand), len(left + right))

    for cut in range(len(deck) + 1):
        for order, chance in drops(deck[:cut], deck[cut:]):
            yield order, chance * Fraction(comb(len(deck), cut), 2 ** len(deck))


def top_card_moved(shuffle, deck):
    for place in range(1, len(deck) + 1):
        yield deck[1:place] + deck[:1] + deck[place:], Fraction(1, len(deck))


def swapped(deck, pairs):
    order = list(deck)
    for i, j in pairs:
        order[i], order[j] = order[j], order[i]
    return tuple(order)


def transposed(shuffle, deck):
    for pair in product(range(len(deck)), repeat=2):
        yield swapped(deck, [pair]), Fraction(1, len(deck) ** 2)


def naively_swapped(shuffle, deck):
    for others in product(range(len(deck)), repeat=len(deck)):
        yield swapped(deck, enumerate(others)), Fraction(1, len(deck) ** len(deck))


def overhanded(shuffle, deck):
    cut = Fraction(shuffle.cut_chance)
    for cuts in product((0, 1), repeat=len(deck) - 1):
        pile = ()
        for _, packet in groupby(range(len(deck)), lambda position, cuts=cuts: sum(cuts[:position])):
            pile = (*(deck[position] for position in packet), *pile)
        yield pile, prod(cut if is_cut else 1 - cut for is_cut in cuts)


def shelved(shuffle, deck):
    for choices in product(product(range(shuffle.shelves), (True, False)), repeat=len(deck)):
        shelves = [()] * shuffle.shelves
        for card, (shelf, on_top) in zip(reversed(deck), choices, strict=True):
            shelves[shelf] = (card, *shelves[shelf]) if on_top else (*shelves[shelf], card)
        yield sum(shelves, ()), Fraction(1, (2 * shuffle.shelves) ** len(deck))


BY_HAND = {
    Riffle: riffled,
    TopToRandom: top_card_moved,
    RandomTransposition: transposed,
    NaiveSwap: naively_swapped,
    Overhand: overhanded,
    Shelf: shelved,
}


def all_shuffles(cards):
    kinds = (Riffle, TopToRandom, RandomTransposition, NaiveSwap)
    return [*(kind(cards) for kind in kinds), Overhand(cards, 0.25), Shelf(cards, 1), Shelf(cards, 3)]


def after(law, moves):
    result = Counter()
    for (deck, chance), (move, move_chance) in product(law.items(), moves.items()):
        result[tuple(deck[position] for position in move)] += chance * move_chance
    return result


def exact_laws(shuffle, steps, start=None):
    moves = Counter()
    for move, chance in BY_HAND[type(shuffle)](shuffle, tuple(range(shuffle.cards))):
        moves[move] += chance
    laws = [Counter({start or tuple(range(shuffle.cards)): Fraction(1)})]
    for _ in range(steps):
        laws.append(after(laws[-1], moves))
    return laws


def distances(law, orders):
    ratios = [law[order] * len(orders) for order in orders]
    return float(sum(abs(ratio - 1) for ratio in ratios) / (2 * len(orders))), float(1 - min(ratios))


@pytest.mark.parametrize("shuffle", [shuffle for cards in (2, 3, 4, 5) for shuffle in all_shuffles(cards)], ids=repr)
def test_distances_and_chain_are_those_of_the_shuffle_by_hand(shuffle):
    orders, chain = list(permutations(range(shuffle.cards))), shuffle.chain()
    assert list(chain.states) == orders
    for steps, law in enumerate(exact_laws(shuffle, 3)):
        assert shuffle.distances.at(steps) == pytest.approx(distances(law, orders), rel=1e-11, abs=1e-15)
        assert chain.distribution(steps, orders[0]) == pytest.approx([float(law[order]) for order in orders])
    from_another = exact_laws(shuffle, 1, orders[-1])[1]
    assert chain.distribution(1, orders[-1]) == pytest.approx([float(from_another[order]) for order in orders])
    assert shuffle.mixing_time(0.07) == chain.mixing_time(0.07)


@pytest.mark.parametrize("shuffle", [Riffle(7), TopToRandom(8), RandomTransposition(7), Shelf(6, 2)], ids=repr)
def test_formulas_equal_enumeration_far_into_the_tail(shuffle):
    steps = shuffle.mixing_time(1e-11)
    formula, enumerated = shuffle.curve(steps), shuffle.enumerated().curve(steps)
    assert formula.total_variation == pytest.approx(enumerated.total_variation, rel=1e-7, abs=0)
    assert formula.separation == pytest.approx(enumerated.separation, rel=1e-7, abs=0)


@pytest.mark.parametrize("piles", [(2, 3), (1, 4), (2, 1, 2), (3, 3), (2, 2, 2), (5,)])
def test_repeated_cards(piles):
    faces = tuple(face for face, size in enumerate(piles) for _ in range(size))
    riffle = Riffle(len(faces), piles)
    for steps, law in enumerate(exact_laws(riffle, 4, faces)):
        variation, separation = distances(law, set(permutations(faces)))
        assert riffle.separation(steps) == separation
        assert riffle.total_variation(steps) >= variation


@pytest.mark.parametrize("shuffle", [Overhand(6, 0.3), NaiveSwap(5)], ids=repr)
def test_one_card_bounds(shuffle):
    orders = np.array(list(permutations(range(shuffle.cards))))
    table = [shuffle.laws(1)[1] @ (orders == card) for card in range(shuffle.cards)]
    assert shuffle.card_matrix() == pytest.approx(np.array(table))
    bound, true = shuffle.lower_bound().curve(10), shuffle.curve(10)
    assert bound.total_variation[0] == pytest.approx(1 - 1 / shuffle.cards)
    assert (bound.total_variation <= true.total_variation + 1e-12).all()
    assert (bound.separation <= true.separation + 1e-12).all()


def fit(decks, law):
    """The p-value of the decks against a law over all orders."""
    seen = Counter(map(tuple, decks.tolist()))
    counts = np.array([seen[order] for order in permutations(range(decks.shape[1]))])
    return 0 if counts[law == 0].any() else stats.chisquare(counts[law > 0], law[law > 0] * len(decks)).pvalue


@pytest.mark.parametrize("steps", [1, 2, 3, 10])
@pytest.mark.parametrize("shuffle", all_shuffles(5), ids=repr)
def test_samples_follow_the_exact_law(shuffle, steps):
    assert fit(shuffle.sample(steps, 30_000, rng=steps), shuffle.laws(steps)[steps]) > 1e-4


def test_wrong_samplers_are_caught():
    assert fit(np.argsort(Riffle(5).sample(3, 30_000, rng=0)), Riffle(5).laws(3)[3]) < 1e-9
    assert fit(Overhand(5, 0.27).sample(1, 30_000, rng=0), Overhand(5, 0.25).laws(1)[1]) < 1e-9


def test_many_riffles_of_a_large_deck():
    rising = 1 + (np.diff(np.argsort(Riffle(416).sample(11, 2000, rng=0))) < 0).sum(axis=1)
    expected = Riffle(416).rising_sequence_law(11) @ np.arange(417)
    assert abs(rising.mean() - expected) < 4 * rising.std() / 2000**0.5


@given(st.integers(2, 300), st.integers(0, 20), st.integers(0, 2**32))
def test_samples_are_decks(cards, steps, seed):
    for shuffle in all_shuffles(cards):
        assert (np.sort(shuffle.sample(steps, 3, rng=seed)) == np.arange(cards)).all()


def test_a_seed_gives_one_result_on_any_number_of_threads():
    decks = Riffle(52).sample(7, 30_000, rng=1, jobs=1)
    assert (decks == Riffle(52).sample(7, 30_000, rng=1, jobs=3)).all()
    assert (decks[0] == Riffle(52).sample(7, rng=1)).all()
    assert len(np.unique(decks, axis=0)) == 30_000


def test_simulated_bounds_are_near_and_below_the_truth():
    estimate = Riffle(52).simulated(rng=0)
    gaps = Riffle(52).curve(12).total_variation - estimate.curve(12).total_variation
    assert 0 <= gaps.min() <= gaps.max() < 0.06
    assert estimate.total_variation(7).kind is Kind.ESTIMATE
    assert Overhand(52, 0.2).simulated(1000, rng=0).mixing_time() > 1.5 * Overhand(52, 0.2).mixing_time()


@pytest.mark.parametrize("shuffle", [Riffle(9), TopToRandom(52), Overhand(1000), Shelf(8), NaiveSwap(8)], ids=repr)
def test_large_decks_are_not_enumerated(shuffle):
    with pytest.raises(ValueError, match=r"too many orders.*mixing_time"):
        shuffle.chain()


@pytest.mark.parametrize("shuffle", [*all_shuffles(6), Overhand(52), RandomTransposition(60)], ids=repr)
def test_any_number_of_steps(shuffle):
    assert shuffle.total_variation(10**12) == 0


def test_figures_and_shuffles_survive_copying():
    shuffle = TopToRandom(6)
    assert shuffle.total_variation(0) == pytest.approx(1 - 1 / factorial(6))
    assert copy.deepcopy(shuffle).mixing_time() == shuffle.mixing_time()
    assert repr(pickle.loads(pickle.dumps(Overhand(52).mixing_time()))) == "129 (lower bound)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Riffle(1), "number of cards"),
        (lambda: Riffle(52.5), "number of cards"),
        (lambda: Riffle(10**9), "2 to 1,000"),
        (lambda: Riffle(52, [13, 13]), "piles hold 26"),
        (lambda: Riffle(50, "suits"), "whole packs"),
        (lambda: Riffle(52, "trumps"), "one of colours"),
        (lambda: Overhand(52, 1), "cut chance"),
        (lambda: Overhand(52, float("nan")), "cut chance"),
        (lambda: Shelf(52, 0), "shelves"),
        (lambda: Riffle(52).total_variation(-1), "steps"),
        (lambda: Riffle(52).mixing_time(0), "epsilon"),
        (lambda: Riffle(52).mixing_time(0.1, "euclid"), "separation"),
        (lambda: Riffle(52).sample(1, 10**12), "size"),
        (lambda: Riffle(52).advance(np.zeros((2, 51), np.int32)), "52 cards a row"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
