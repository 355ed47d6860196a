"""The checker, the exact transition matrix, and classes that are wrong or cannot be compiled."""

import dataclasses
import itertools
import math
import random
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest

from mixwell import Problem, anneal, sample
from mixwell.engine import CompileError, check, transition_matrix
from mixwell.engine.outcomes import outcomes


def test_a_right_problem_passes(either_ring):
    checked = check(either_ring, 200, rng=0)
    assert (checked.changes, checked.hastings_ratios) == (200, 8)


def test_a_wrong_change_is_found_and_a_run_points_to_the_checker(ring):
    with pytest.raises(ValueError, match=r"changes the score by .* but apply takes it"):
        check(ring._replace(slip=1e-6), rng=0)
    with pytest.warns(RuntimeWarning, match="check"):
        result = anneal(ring._replace(slip=0.1), steps=1000, rng=0)
    assert result.best_score == ring.logs[result.best_state[0]]


def test_a_wrong_hastings_ratio_is_found(ring, plain_ring):
    for problem in ring._replace(honesty=-1.0), dataclasses.replace(plain_ring, log_proposal=None):
        with pytest.raises(ValueError, match="Hastings ratio is wrong"):
            check(problem, rng=0)
        assert check(problem, 10, sampling=False, rng=0).changes == 10


def test_the_exact_chain_is_reversible_with_the_right_law(either_ring, law):
    chain = transition_matrix(either_ring)
    assert chain.stationary() == pytest.approx(law, rel=1e-12)
    assert chain.is_regular
    assert chain.is_reversible


def test_the_sampler_moves_as_the_exact_chain_says(ring):
    path = sample(ring, steps=10**6, temperature=2, thin=1, chains=1, rng=0).states.ravel()
    counts = np.histogram2d(path[:-1], path[1:], 5)[0]
    exact = transition_matrix(ring, 2).power(1)
    assert abs(counts / counts.sum(axis=1, keepdims=True) - exact).max() < 0.005


def test_a_wrong_kernel_has_the_wrong_law(ring, law):
    chain = transition_matrix(ring._replace(honesty=0.0))
    assert not chain.is_reversible
    assert not chain.is_stationary(law)


def two_different(rng):
    one = other = rng.integers(3)
    while other == one:
        other = rng.integers(3)
    return one, other


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (two_different, dict.fromkeys(itertools.permutations(range(3), 2), 1 / 6)),
        (lambda rng: tuple(rng.choice(3, 2, replace=False)), dict.fromkeys(itertools.permutations(range(3), 2), 1 / 6)),
        (lambda rng: tuple(rng.permutation(3)), dict.fromkeys(itertools.permutations(range(3)), 1 / 6)),
        (lambda rng: rng.choice("abc", p=[0.3, 0, 0.7]), {"a": 0.3, "c": 0.7}),
        (lambda rng: int(rng.random() * 2.5), {0: 0.4, 1: 0.4, 2: 0.2}),
        (lambda rng: 0 if (u := rng.random()) < 0.2 else 1 if np.float64(0.5) > u else 2, {0: 0.2, 1: 0.3, 2: 0.5}),
    ],
)
def test_every_outcome_is_listed_with_its_chance(function, expected):
    found = {}
    for outcome, chance in outcomes(function, 10_000):
        found[outcome] = found.get(outcome, 0) + chance
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("neighbour", "complaint"),
    [
        (lambda x, rng: x + rng.normal(), "rng.normal"),
        (lambda x, rng: x + rng.random(), "continuous draw"),
        (lambda x, rng: rng.random() ** 2, "the way that rng is used"),
        (lambda x, rng: rng.integers(10**9), "too many"),
        (lambda x, rng: int(rng.random() * 10**9), "too many"),
        (lambda x, rng: rng.choice(10**9, 2)[0], "too many"),
        (lambda x, rng: random.randrange(1000), "all their randomness"),
        (lambda x, rng: x + rng.choice([-1, 1]), "more than 50 states"),
    ],
)
def test_what_cannot_be_listed_is_refused(neighbour, complaint):
    with pytest.raises(ValueError, match=complaint):
        transition_matrix(Problem(0, lambda x: 0, neighbour), max_states=50)


class Bits(NamedTuple):
    values: np.ndarray

    def start(self, rng):
        return np.zeros(len(self.values))

    def score(self, state):
        return state[0] * self.values[0]

    def propose(self, state, rng):
        return 0, (1 - 2 * state[0]) * self.values[0], 0.0

    def apply(self, state, move):
        state[move] = 1 - state[move]


def broken(**methods):
    return type("Broken", (Bits,), methods)(np.ones(1))


def unsupported(self, state, rng):
    with open(self.values) as file:  # noqa: PTH123
        return file


@pytest.mark.parametrize(
    ("methods", "complaint"),
    [
        ({"score": lambda self, state: Fraction(1)}, r"Broken.score cannot be compiled: .*Fraction"),
        ({"propose": lambda self, state, rng: (rng.beta(1, 1), 0.0, 0.0)}, r"(?s)Broken.propose .*'beta'.*integers"),
        ({"propose": unsupported}, r"Broken.propose cannot be compiled"),
        ({"propose": lambda self, state, rng: (0, 0.0)}, r"Broken.propose must return"),
        ({"apply": lambda self, state, move: state.flip()}, r"(?s)Broken.apply .*'flip'.*test_checking.py, line"),
        ({"start": lambda self, rng: 0}, "Broken.start must return a NumPy array"),
    ],
)
def test_the_method_that_cannot_be_compiled_is_named(methods, complaint):
    with pytest.raises(CompileError, match=complaint) as caught:
        anneal(broken(**methods), steps=10)
    assert len(str(caught.value)) < 600


def test_other_mistakes_in_stating_a_problem():
    for problem, complaint in [(Bits({0: 1}), "field Bits.values"), (Bits, "instance"), (object(), "lacks start")]:
        with pytest.raises(ValueError, match=complaint):
            anneal(problem)


def test_the_checker_finds_side_effects():
    def eager(self, state, rng):
        state[0] = 1 - state[0]
        return 0, 0.0, 0.0

    def scribbling(self, state, move):
        Bits.apply(self, state, move)
        self.values[1] += 1

    with pytest.raises(ValueError, match="only apply may"):
        check(broken(propose=eager))
    with pytest.raises(ValueError, match="changed the field values"):
        check(type("Scribbler", (Bits,), {"apply": scribbling})(np.ones(2)))


def test_an_ordinary_class_runs_uncompiled_with_a_warning():
    methods = {name: vars(Bits)[name] for name in ("start", "score", "propose", "apply")}
    with pytest.warns(UserWarning, match="NamedTuple"):
        assert anneal(type("Plain", (), methods | {"values": [3.0]})(), steps=100, rng=0).best_score == 3


class Tally(NamedTuple):
    bits: np.ndarray
    ones: np.ndarray


class Coins(NamedTuple):
    logs: np.ndarray

    def start(self, rng):
        return Tally(np.zeros(3, bool), np.zeros(1, int))

    def score(self, state):
        return self.logs[state.ones[0]]

    def propose(self, state, rng):
        coin = rng.integers(3)
        return coin, self.logs[state.ones[0] + (-1 if state.bits[coin] else 1)] - self.score(state), 0

    def apply(self, state, coin):
        state.ones[0] += -1 if state.bits[coin] else 1
        state.bits[coin] = not state.bits[coin]


def test_a_state_may_be_a_named_tuple_and_a_field_a_list():
    result = sample(Coins([0, 1, 0, -math.inf]), steps=10**5, rng=0)
    assert result.best_state.ones == 1
    assert np.array_equal(result.draws["state_bits"].sum(axis=2, keepdims=True), result.states.ones)
    assert (result.states.ones == 1).mean() == pytest.approx(3 * math.e / (4 + 3 * math.e), abs=0.01)
