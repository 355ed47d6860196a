"""With no options, `crack` works out how the ciphertext is written."""

import re
import textwrap
from string import ascii_letters, ascii_lowercase

import numpy as np
import pytest

from mixwell import crack, decrypt, encrypt, random_key
from mixwell.cipher import Form

KEY = random_key(rng=1)
WIDE = ascii_lowercase + ".,?! "


def test_a_newspaper_cryptogram_keeps_its_layout():
    plain = "“It’s only 12\u00a0miles,” said Martha; we'll walk.\n\n\tNobody—not even the driver—believed her.\n"
    solution = crack(encrypt(plain, KEY), rng=0)
    assert (solution.plaintext, solution.form) == (plain, Form("letters", "kept"))
    assert (solution.solved, solution.kind, solution.language) == (True, "substitution", "en")


def test_a_flag_keeps_its_digits_and_case():
    plain = "Well done, you have read the message. The flag is: mixCTF{L3TT3R_FR3QU3NC13S_4R3_FUN_8D41C7}"
    solution = crack(encrypt(plain, KEY), rng=0)
    assert solution.plaintext.startswith("Well done, you have read the message. The flag is: mi")
    assert re.sub("[A-Z]", "", solution.plaintext.split("{")[1]) == re.sub("[A-Z]", "", plain.split("{")[1])


@pytest.mark.parametrize("layout", ["one line", "groups", "wrapped"])
def test_spaces_that_mean_nothing(layout, prose, letters):
    cipher = encrypt(letters(prose), KEY).upper()
    groups = " ".join(textwrap.wrap(cipher, 5))
    cipher = {"one line": cipher, "groups": textwrap.fill(groups, 60), "wrapped": textwrap.fill(cipher, 37)}[layout]
    solution = crack(cipher, rng=0)
    assert solution.form == Form("letters", "none")
    assert solution.plaintext.startswith("WHEN THE FERRY FAILED TO COME THE PASSENGERS MADE CAMP")
    assert letters(solution.plaintext) == letters(prose)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n"])
def test_space_and_punctuation_enciphered_and_wrapped(seed, line_end, prose):
    cipher = encrypt(prose, random_key(WIDE, rng=seed))
    wrapped = "".join(cipher[start : start + 60] + line_end for start in range(0, len(cipher), 60))
    solution = crack("\ufeff" + wrapped + line_end, rng=0)
    assert solution.plaintext == prose.lower()
    assert decrypt(wrapped, solution.key) == solution.plaintext


@pytest.mark.parametrize(
    "symbols",
    [
        "0123456789†‡¶*;:()?]—.+=&%",
        "ᚠᚢᚦᚨᚱᚲᚷᚹᚺᚾᛁᛃᛇᛈᛉᛊᛏᛒᛖᛗᛚᛜᛞᛟᚪᚫ",
        "aAbBcCdDeEfFgGhHiIjJkKlLmM",
        [chr(0x2600 + number) + "\ufe0f" for number in range(26)],
    ],
    ids=["signs", "runes", "two cases", "emoji"],
)
def test_any_symbols_without_word_breaks(symbols, prose, letters):
    key = dict(zip(symbols, ascii_lowercase, strict=True))
    solution = crack(encrypt(letters(prose), key), rng=0)
    assert letters(solution.plaintext) == letters(prose)
    assert solution.key.items() <= key.items()


@pytest.mark.parametrize("alphabet", [ascii_letters, ascii_letters + WIDE[26:]], ids=["letters", "everything"])
def test_capitals_with_symbols_of_their_own(alphabet, prose):
    found = crack(encrypt(prose, random_key(alphabet, rng=0)), rng=0).plaintext
    assert sum(a != b for a, b in zip(found, prose.lower(), strict=True)) <= 2


def test_symbols_with_ordinary_punctuation(prose):
    key = {chr(0x25A0 + number): letter for number, letter in enumerate(ascii_lowercase)}
    assert crack(encrypt(prose, key), rng=0).plaintext == prose.lower()


@pytest.mark.parametrize("name", ["{}", "{:02}", "man{}"])
@pytest.mark.parametrize(
    ("within", "between"), [(" ", " | "), (" ", "/"), (",", " "), (", ", ", "), (" ", " "), (" ", "   ")]
)
def test_separated_tokens(name, within, between, prose, letters):
    names = dict(zip(ascii_lowercase, map(name.format, np.random.default_rng(0).permutation(26)), strict=True))
    words = re.findall("[a-z]+", prose.lower())
    solution = crack(between.join(within.join(map(names.get, word)) for word in words), rng=0)
    assert solution.form == Form("tokens", "none" if within == between else "kept")
    assert solution.plaintext.split()[:12] == words[:12]
    assert letters(solution.plaintext) == letters(prose)
    assert solution.key[names["e"]] == "e"


@pytest.mark.parametrize("word", ["naïve café", "вокзал", "车站"])
def test_other_letters_left_in_clear_come_back(word, prose):
    plain = prose.replace("waiting room", word)
    assert crack(encrypt(plain, KEY), rng=0).plaintext == plain


def test_options_override_the_guess(prose, letters):
    solution = crack(encrypt(prose, KEY), spaces="none", symbols="letters", rng=0)
    assert solution.form == Form("letters", "none")
    assert letters(solution.plaintext) == letters(prose)


def test_a_rare_letter_far_into_a_long_text_is_found(prose):
    filler = re.sub("[qzjx]", "", prose.lower())
    plain = f"{filler} " * 40 + "the quick fox just froze in the next square. " + filler
    assert crack(encrypt(plain, KEY), rng=0).plaintext == plain


def test_cells_align_symbols_with_letters(prose, letters):
    cipher = encrypt(letters(prose), KEY)
    cells = crack(cipher, rng=0).cells()
    assert "".join(cell.written for cell in cells) == cipher
    assert [cell.place for cell in cells[:6]] == [0, 1, 2, 3, None, 4]
    assert all(KEY[cell.symbol] == cell.plain for cell in cells if cell.symbol)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n", {}, "empty"),
        (b"abc", {}, "must be a str"),
        ("".join(map(chr, range(0x4E00, 0x4E00 + 1200))), {}, "limit is 1,000"),
        ("abc", {"kind": "enigma"}, "no kind of cipher"),
        ("abc", {"language": "tlh"}, "no model is bundled"),
        ("abc", {"spaces": "some"}, "spaces must be"),
        ("abc", {"steps": 0}, "steps"),
        ("abc", {"jobs": 0}, "jobs"),
        ("abc", {"time_limit": -1}, "time limit"),
        ("abc", {"method": "classic", "pins": {"a": "b"}}, "classic"),
        ("1 2 3 4", {"kind": "vigenere"}, "cannot be a vigenere"),
        ("<b>x</b>", {"kind": "vigenere", "symbols": "letters", "spaces": "enciphered"}, "cannot be a vigenere"),
    ],
)
def test_bad_input_is_named(text, options, cause):
    with pytest.raises(ValueError, match=cause):
        crack(text, **options)
