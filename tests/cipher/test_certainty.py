"""Short cryptograms, what the user knows, and how sure the answer is."""

import itertools
import math
from string import ascii_lowercase

import numpy as np
import pytest

from mixwell import crack, encrypt, random_key
from mixwell.cipher import make_key
from mixwell.cipher.keywords import KeyShapes

KEY = random_key(rng=2)
SYMBOL = {letter: symbol for symbol, letter in KEY.items()}
AMBIGUOUS = "She said that the little cat was on the other side of the street."


@pytest.mark.parametrize(
    "plain",
    [
        "Never trust a ladder that you didn't build yourself.",
        "the train was late again this morning",
        "If you can't explain it, draw it; if you can't draw it, sleep on it.",
        "everyonewhohadseenthelettersagreedthattheyshouldbeburnedbeforemorning",
    ],
)
def test_one_sentence_is_enough(plain, letters):
    solution = crack(encrypt(plain, KEY), rng=0)
    assert solution.solved
    assert letters(solution.plaintext) == letters(plain)


def test_only_the_open_letter_is_doubtful():
    solution = crack(encrypt(AMBIGUOUS, KEY).upper(), rng=0)
    assert solution.solved
    assert SYMBOL["c"].upper() in solution.doubtful
    assert not {SYMBOL[letter].upper() for letter in "thesa"} & set(solution.doubtful)
    chances = [reading.probability for reading in solution.readings]
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) <= 1
    assert AMBIGUOUS.upper() in (solution.plaintext, *solution.alternatives)
    assert len({solution.plaintext, *solution.alternatives}) == len(chances) > 1


@pytest.mark.parametrize(
    ("length", "repeats", "reason"), [(3, 1, "too short"), (25, 1, "too short"), (120, 1, "random"), (40, 15, "")]
)
def test_random_letters_are_not_solved(length, repeats, reason):
    noise = "".join(np.random.default_rng(length).choice(list(ascii_lowercase), length)) * repeats
    solution = crack(noise, language="en", rng=0)
    assert not solution.solved
    assert solution.confidence < 0.5
    assert reason in solution.reason != ""


def test_a_cipher_of_another_kind_is_not_solved(prose, letters):
    keys = [random_key(rng=seed) for seed in range(4)]
    cipher = "".join(encrypt(letter, key) for letter, key in zip(letters(prose), itertools.cycle(keys)))
    solution = crack(cipher, language="en", rng=0)
    assert not solution.solved
    assert "period 4" in solution.reason


@pytest.mark.parametrize(
    "known",
    [
        {"pins": {SYMBOL["c"].upper(): "B"}},
        {"cribs": ["bat"]},
        {"cribs": "little bat was"},
        {"cribs": [("b", 20)]},
        {"cribs": ["littlebat", ("she", 0)]},
    ],
)
@pytest.mark.parametrize("spaced", [True, False])
def test_knowledge_decides(known, spaced, letters):
    solution = crack(encrypt(AMBIGUOUS if spaced else letters(AMBIGUOUS), KEY), rng=0, **known)
    assert letters(solution.plaintext) == letters(AMBIGUOUS.replace("cat", "bat"))
    assert SYMBOL["c"] not in solution.doubtful


def test_a_crib_cracks_what_is_too_short_without_it(letters):
    cipher = encrypt("meetmeatthelighthouse", KEY)
    assert not crack(cipher, language="en", kind="substitution", rng=0).solved
    assert letters(crack(cipher, cribs=["lighthouse"], rng=0).plaintext) == "meetmeatthelighthouse"


def test_no_letter_stands_for_itself():
    key = dict(KEY) | {"c": "c", SYMBOL["c"]: KEY["c"]}
    solution = crack(encrypt(AMBIGUOUS, key), no_self=True, rng=0)
    assert all(symbol != letter for reading in solution.readings for symbol, letter in reading.key.items())
    assert solution.plaintext.startswith("She said that the little ")


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ({"pins": {"x": "e", "q": "e"}}, "'e' cannot be both 'x' .* and 'q'"),
        ({"pins": {"x": "e"}, "cribs": [("t", 0)]}, "'x' cannot be both 'e' .* and 't'"),
        ({"pins": {"z": "e"}}, "not one of the cipher's symbols"),
        ({"pins": {"x": "ee"}}, "not one letter"),
        ({"pins": {"x": "x"}, "no_self": True}, "stand for itself"),
        ({"cribs": ["aaaa"], "kind": "substitution"}, "fits nowhere"),
        ({"cribs": [("long", 12)]}, "past the end"),
        ({"cribs": ["да"], "language": "en"}, "letters of the language"),
        ({"cribs": [3]}, "a crib is"),
    ],
)
def test_a_contradiction_is_named(known, cause):
    with pytest.raises(ValueError, match=cause):
        crack("xqv wkhuh jrrg", **known)


@pytest.mark.parametrize(
    ("alphabet", "remark"),
    [
        ("defghijklmnopqrstuvwxyzabc", "a shift of 3"),
        (ascii_lowercase[::-1], "Atbash"),
        ("marbleschdfgijknopqtuvwxyz", "cipher alphabet is led by 'marblesch'"),
    ],
)
def test_a_made_up_key_is_named_and_settles_rare_letters(alphabet, remark):
    plain = "Before the big game we put every ball down, and the little rat of ours too."
    solution = crack(encrypt(plain, alphabet), rng=0)
    assert solution.plaintext == plain
    assert remark in solution.remark
    assert solution.key.items() <= make_key(alphabet).items()
    open_letters = {KEY[symbol] for symbol in crack(encrypt(plain, KEY), rng=0).doubtful}
    assert open_letters - {solution.key[symbol] for symbol in solution.doubtful}


def test_a_random_key_gets_no_remark(prose):
    assert crack(encrypt(prose, KEY), rng=0).remark == ""


@pytest.mark.parametrize("symbols", ["bd", "acdf", "abcdef"])
def test_the_prior_over_key_shapes_is_a_probability(symbols):
    """With 6 letters a keyword has at most 5, so the longer ones' share is missing; however few symbols occur."""
    keys = np.array(list(itertools.permutations(range(6), len(symbols))), np.uint8)
    total = np.exp(KeyShapes(list(symbols), "abcdef").bonus(keys)).mean()
    assert math.isclose(total, 0.8 + 0.1 * (0.5 + 0.25 + 0.25 * 5 / 6) + 0.1 * 5 / 16)
