"""The audit: its null laws, its false alarms and its power."""

import random
from collections import Counter
from functools import cmp_to_key, reduce
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mixwell.shuffle import NaiveSwap, Overhand, Riffle, Shelf, audit
from mixwell.shuffle.fairness import tails
from mixwell.shuffle.features import fair_laws, features


def fair(decks, cards=52, seed=0):
    return np.random.default_rng(seed).permuted(np.tile(np.arange(cards), (decks, 1)), axis=1)


def plain_guesses(deck):
    unseen, right, last, up = set(deck), 0, -1, True
    for card in deck:
        above, below = [c for c in unseen if c > last], [c for c in unseen if c < last]
        right += card == (min(above) if above and (up or not below) else max(below))
        unseen.remove(card)
        last, up = card, card > last
    return right


@given(st.integers(2, 200), st.integers(0, 1000))
def test_features_match_their_definitions(cards, seed):
    deck = fair(1, cards, seed)[0].tolist()
    inversions = sum(a > b for a, b in combinations(deck, 2))
    assert {name: values[0] for name, values in features(np.array([deck]))._asdict().items()} == {
        "rising_sequences": 1 + sum(deck.index(card) > deck.index(card + 1) for card in range(cards - 1)),
        "descents": sum(a > b for a, b in pairwise(deck)),
        "valleys": sum(deck[i - 1] > deck[i] < deck[i + 1] for i in range(1, cards - 1)),
        "neighbours": sum(a + 1 == b for a, b in pairwise(deck)),
        "fixed_cards": sum(card == position for position, card in enumerate(deck)),
        "guesses": plain_guesses(deck),
        "inversions": inversions,
        "odd": inversions % 2,
    }


@pytest.mark.parametrize("cards", [2, 3, 4, 7])
def test_fair_laws_equal_enumeration(cards):
    for values, law in zip(features(np.array(list(permutations(range(cards))))), fair_laws(cards), strict=True):
        assert np.bincount(values, minlength=len(law)) / len(values) == pytest.approx(law)


@pytest.mark.parametrize(("shelves", "mean"), [(1, 39.01), (4, 17.58), (10, 9.31), (200, 4.57)])
def test_guessing_against_the_shelf_machine(shelves, mean):
    assert features(Shelf(52, shelves).sample(1, 50_000, rng=0)).guesses.mean() == pytest.approx(mean, abs=0.05)


@pytest.mark.parametrize("draws", [1, 2, 9])
def test_tails_equal_direct_convolution(draws):
    for law in fair_laws(9):
        whole = reduce(np.convolve, [law] * draws)
        for total in np.flatnonzero(whole)[:: 1 + len(whole) // 12]:
            tail = whole[total:] if total >= whole @ np.arange(len(whole)) else whole[: total + 1]
            assert tails.sum_p_value(law, draws, total) == pytest.approx(min(1, 2 * tail.sum()), rel=1e-6, abs=0)


def test_tails_for_a_million_decks():
    expected = 2 * stats.binom.sf(309_999, 10**6, 0.3)
    assert tails.sum_p_value(np.array([0.7, 0.3]), 10**6, 310_000) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(("cards", "most_decks"), [(2, 40), (3, 14), (4, 4), (5, 2)])
def test_the_position_test_is_valid_where_its_approximation_is_worst(cards, most_decks):
    orders = [np.eye(cards, dtype=int)[list(order)].ravel() for order in permutations(range(cards))]
    tables = Counter({tuple(orders[0]): 1.0})
    for decks in range(2, most_decks + 1):
        before, tables = tables, Counter()
        for table, chance in before.items():
            for order in orders:
                tables[tuple(order + table)] += chance / len(orders)
        counts = np.array(list(tables))
        law = np.bincount((counts * (counts - 1) // 2).sum(axis=1), list(tables.values()))
        for count in np.flatnonzero(law):
            assert tails.Agreements.of_positions(cards, decks).p_value(count) >= law[count:].sum()


@pytest.mark.parametrize(("decks", "cards", "logs"), [(5, 52, 300), (1, 52, 100), (8, 3, 200), (2000, 6, 60)])
def test_false_alarms(decks, cards, logs):
    alarms = sum(audit(fair(decks, cards, seed)).p_value <= 0.05 for seed in range(logs))
    assert alarms <= stats.binom.ppf(0.99, logs, 0.05)


def coin_sorted(decks, seed):
    coin = random.Random(seed)
    return [sorted(range(52), key=cmp_to_key(lambda a, b: coin.random() - 0.5)) for _ in range(decks)]


def one_repeat(seed):
    decks = fair(400, seed=seed)
    decks[300] = decks[17]
    return decks


@pytest.mark.parametrize(
    ("log", "finding"),
    [
        (lambda seed: Riffle(52).sample(6, 30, rng=seed), "Rising sequences"),
        (lambda seed: Shelf(52, 10).sample(1, 10, rng=seed), "Card guessing"),
        (lambda seed: NaiveSwap(52).sample(1, 3000, rng=seed), "Position bias"),
        (lambda seed: NaiveSwap(3).sample(1, 5000, rng=seed), "Position bias"),
        (lambda seed: Overhand(52, 0.2).sample(10, 10, rng=seed), "Surviving neighbours"),
        (lambda seed: coin_sorted(300, seed), "Correlation"),
        (one_repeat, "decks 18 and 301"),
    ],
)
def test_power(log, finding):
    for seed in range(5):
        report = audit(log(seed))
        assert report.p_value < 0.01
        assert finding in " ".join(report.findings)


def chained(moves):
    decks = [moves[0]]
    for move in moves[1:]:
        decks.append(decks[-1][move])
    return np.array(decks)


def test_readings():
    decks = chained(Riffle(52).sample(6, 30, rng=0))
    assert (audit(decks).reading, audit(decks).p_value < 1e-9) == ("previous", True)
    assert audit(decks, reading="previous").p_value < 1e-9
    assert audit(decks, reading="start").p_value > 0.01


def test_a_long_chain_is_followed_across_blocks():
    moves = fair(1500, 1000)
    one_by_one, from_start = audit(chained(moves), start=range(1000), reading="previous"), audit(moves, reading="start")
    assert (one_by_one.positions == from_start.positions).all()


def test_start():
    start = fair(1)[0]
    decks = start[Riffle(52).sample(6, 30, rng=0)]
    assert audit(decks).p_value > 0.01 > 1e-9 > audit(decks, start=start).p_value
    report = audit([start, *fair(20, seed=1)], start=start)
    assert (report.decks, report.findings) == (20, ())
    assert "starting order" in report.notes[0]


def test_the_forms_of_a_log_agree():
    decks = Riffle(52).sample(7, 20, rng=0)
    names = np.array([rank + suit for suit in "cdhs" for rank in "A23456789TJQK"])[decks]
    forms = [decks.tolist(), decks + 1.0, decks * 10, np.asfortranarray(decks), names, map(" ".join, names)]
    assert {audit(form).p_value for form in forms} == {audit(decks).p_value}


def test_functions():
    def keeps_bottom_card(deck, rng):
        return [*rng.permutation(deck[:-1]), deck[-1]]

    assert audit(random.Random(0).shuffle, size=500).findings == ()
    assert audit(lambda: "2S AS 3S", size=50).p_value < 1e-9
    report = audit(keeps_bottom_card, cards=10, size=100, rng=0)
    assert "card 9 landed in position 10 in 100 of 100 decks" in str(report)
    assert report.positions[9, 9] == 100


def test_a_clean_result_claims_only_what_holds():
    report = audit(fair(100))
    assert "proved fair" not in str(report)
    assert f"{report.sensitivity.riffles} riffles or fewer" in str(report)
    assert "swap-with-any-position" in str(report).partition("could have missed")[2]

    def caught(riffles):
        return sum(bool(audit(Riffle(52).sample(riffles, 100, rng=seed)).findings) for seed in range(30))

    assert caught(report.sensitivity.riffles) >= 26 > caught(report.sensitivity.riffles + 1)


@pytest.mark.parametrize(
    ("decks", "options", "message"),
    [
        ([[0, 1, 2], [2, 1, 0], [1, 1, 0]], {}, "deck 3 has 1 more than once and lacks 2"),
        ([[0, 1, 2], [2, 1]], {}, "deck 2 lacks 0"),
        ([[1, 1, 3]], {}, "deck 1 has 1 more than once and lacks 2"),
        (np.array([[0, 1], [1, np.nan]]), {}, "deck 2 lacks 0"),
        (Riffle(52), {}, "at least one deck"),
        ([], {}, "at least one deck"),
        ([0, 1, 2], {}, "list of its cards"),
        ([[]], {}, "from 2 to 1,000 cards"),
        ("log.txt", {}, "read_decks"),
        ([[0, 1]], {"start": [0, 2]}, "the start lacks 1"),
        ([[0, 1]], {"reading": "previous"}, "two decks"),
        ([[0, 1]], {"reading": "next"}, "reading"),
        ([[0, 1]], {"level": 5}, "level"),
    ],
)
def test_bad_input(decks, options, message):
    with pytest.raises(ValueError, match=message):
        audit(decks, **options)
