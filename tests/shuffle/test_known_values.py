"""Distances at real deck sizes, against published and independently computed values."""

import numpy as np
import pytest

from mixwell.shuffle import Kind, NaiveSwap, Overhand, RandomTransposition, Riffle, Shelf, TopToRandom


def mixing_times(distances, measure="total_variation"):
    return [distances.mixing_time(epsilon, measure) for epsilon in (0.5, 0.25, 0.01)]


def six_places(*values):
    return pytest.approx(values, abs=5e-7)


@pytest.fixture(scope="module")
def transposition():
    return RandomTransposition(52)


def test_seven_riffles_are_correctly_rounded():
    assert Riffle(52).total_variation(7) == 0.33406099946815154


@pytest.mark.parametrize(
    ("cards", "variation_at_10", "separation_at_12", "times", "separation_times"),
    [
        (25, 0.013884, 0.070760, [5, 6, 11], [9, 11, 15]),
        (52, 0.042946, 0.277542, [7, 8, 13], [11, 13, 18]),
        (104, 0.118724, 0.732537, [8, 9, 14], [13, 15, 20]),
        (312, 0.564842, 0.999995, [11, 12, 16], [17, 18, 23]),
    ],
)
def test_riffle(cards, variation_at_10, separation_at_12, times, separation_times):
    riffle = Riffle(cards)
    assert (riffle.total_variation(10), riffle.separation(12)) == six_places(variation_at_10, separation_at_12)
    assert (mixing_times(riffle), mixing_times(riffle, "separation")) == (times, separation_times)


@pytest.mark.parametrize(
    ("piles", "after_4", "after_9"),
    [
        ("ranks", 1, 0.455450),
        ("blackjack", 0.999987, 0.365673),
        ("suits", 0.976174, 0.140406),
        ("Colors", 0.707983, 0.049136),
        ([1, 51], 0.875436, 0.049938),
    ],
)
def test_riffle_with_repeated_cards(piles, after_4, after_9):
    riffle = Riffle(52, piles=piles)
    assert (riffle.separation(4), riffle.separation(9)) == six_places(after_4, after_9)
    assert (riffle.total_variation(4).kind, riffle.separation(4).kind) == (Kind.UPPER_BOUND, Kind.EXACT)


def test_top_to_random():
    shuffle = TopToRandom(52)
    assert (mixing_times(shuffle), mixing_times(shuffle, "separation")) == ([151, 179, 281], [179, 206, 299])
    curve = shuffle.curve([100, 179, 400])
    assert tuple(curve.total_variation) == six_places(0.940372, 0.245908, 0.000101)
    assert tuple(curve.separation) == six_places(0.999298, 0.491817, 0.000202)


def test_random_transposition(transposition):
    assert mixing_times(transposition) == [87, 109, 193]
    assert mixing_times(transposition, "separation") == [112, 134, 219]
    curve = transposition.curve([51, 109, 200])
    assert tuple(curve.total_variation) == six_places(0.972647, 0.248608, 0.007396)
    assert tuple(curve.separation) == six_places(1, 0.539444, 0.020239)


def test_transposition_bounds_enclose_the_truth(transposition):
    for shuffle, steps in [(transposition, 200), *((RandomTransposition(cards), 60) for cards in range(2, 13))]:
        low, true, high = (way.curve(steps) for way in (shuffle.lower_bound(), shuffle, shuffle.upper_bound()))
        for measure in ("total_variation", "separation"):
            assert (np.diff([getattr(curve, measure) for curve in (low, true, high)], axis=0) > -1e-12).all()
    assert transposition.lower_bound().mixing_time() > 0.8 * 109
    assert transposition.upper_bound().mixing_time() < 1.2 * 109


@pytest.mark.parametrize(
    ("shelves", "variation", "separation", "relative_error"),
    [(10, 0.999999, 1, 1.43628e13), (35, 0.299298, 0.995899, 715.788), (200, 0.010278, 0.129601, 0.313155)],
)
def test_shelf(shelves, variation, separation, relative_error):
    machine = Shelf(52, shelves=shelves)
    assert (machine.total_variation(1), machine.separation(1)) == six_places(variation, separation)
    assert machine.relative_error(1) == pytest.approx(relative_error, rel=5e-6)


def test_small_overhand_is_enumerated():
    shuffle = Overhand(7)
    assert tuple(shuffle.curve([1, 5, 10]).total_variation) == six_places(0.987302, 0.206981, 0.035961)
    assert mixing_times(shuffle) == [3, 5, 14]
    assert shuffle.mixing_time().kind is Kind.EXACT


@pytest.mark.parametrize(("cut_chance", "times"), [(0.5, [41, 129, 572]), (0.2, [5, 14, 59]), (0.1, [2, 4, 15])])
def test_large_overhand_is_bounded(cut_chance, times):
    shuffle = Overhand(52, cut_chance)
    assert mixing_times(shuffle) == times
    assert str(shuffle.mixing_time()) == f"{times[1]} (lower bound)"


def test_naive_swap():
    assert NaiveSwap(3).laws(1)[1] * 27 == pytest.approx([4, 5, 5, 5, 4, 4])
    assert (NaiveSwap(8).total_variation(1), NaiveSwap(8).separation(1)) == six_places(0.123573, 0.692383)
    table = 52 * NaiveSwap(52).card_matrix()
    assert (table.min(), table[51, 0], table.max(), table[1, 0]) == six_places(0.742914, 0.742914, 1.352226, 1.352226)


@pytest.mark.parametrize("shuffle", [Riffle(416), TopToRandom(416), Shelf(416)], ids=repr)
def test_eight_packs_are_exact(shuffle):
    curve = shuffle.curve(shuffle.mixing_time(1e-6))
    assert (curve.total_variation_kind, curve.separation_kind) == (Kind.EXACT, Kind.EXACT)
    assert (np.diff(curve.total_variation) < 1e-12).all()
    assert (curve.total_variation <= curve.separation).all()
    assert curve.total_variation[0] == 1 > 1e-6 >= curve.total_variation[-1] > 0


def test_top_to_random_theory():
    shuffle = TopToRandom(52)
    theory, law = shuffle.theory, shuffle.theory.rise_time_law(3000)
    assert theory.is_doubly_stochastic
    assert theory.mean_rise_time == pytest.approx(234.978, abs=5e-4) == law @ np.arange(3001)
    simulated = theory.simulate_rise_times(20_000, rng=0)
    assert abs(np.cumsum(np.bincount(simulated, minlength=3001) / 20_000 - law)).max() < 0.015
    upper, true, lower = (way.curve(400) for way in (theory.upper_bound(), shuffle, theory.counting_bound()))
    assert upper.total_variation[1:] == pytest.approx(1 - np.cumsum(law)[:400])
    assert (upper.separation >= true.separation - 1e-12).all()
    assert (lower.total_variation <= true.total_variation + 1e-12).all()
    assert (theory.diameter, theory.counting_bound().mixing_time()) == (51, 51)


def test_top_to_random_theory_on_the_chain_itself():
    shuffle = TopToRandom(5)
    reached = np.count_nonzero(shuffle.laws(6), axis=1).tolist()
    assert reached == [1, 5, 20, 60, 120, 120, 120] == [shuffle.theory.reachable(steps) for steps in range(7)]
    assert shuffle.theory.diameter == reached.index(120)
    assert shuffle.theory.is_doubly_stochastic
    assert shuffle.chain().stationary() == pytest.approx(np.full(120, 1 / 120))
