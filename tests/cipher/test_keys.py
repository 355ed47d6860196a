import json
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwell import crack, decrypt, encrypt, load_key, random_key, save_key
from mixwell.cipher import KINDS, make_key

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize(
    ("kind", "key", "plain", "cipher"),
    [
        ("substitution", "ZEBRASCDFGHIJKLMNOPQTUVWXY", "Flee at once, 2 of you!", "Siaa zq lkba, 2 ls xlt!"),
        ("vigenere", "LEMON", "Attack at dawn", "Lxfopv ef rnhr"),
        ("beaufort", "b", "Abc", "Baz"),
        ("columnar", "cab", "abcdefg", "becfadg"),
        ("columnar", "3,1,2", "abcdefg", "becfadg"),
        ("columnar", [3, 1, 2], "abcdefg", "becfadg"),
    ],
)
def test_known_ciphertexts(kind, key, plain, cipher):
    assert encrypt(plain, key, kind=kind) == cipher
    assert decrypt(cipher, key, kind=kind) == plain


@given(st.text("abcxyzABCXYZ 12.,’\n"), st.sampled_from(["substitution", "vigenere", "beaufort"]), seeds)
def test_round_trip_keeps_case_and_layout(text, kind, seed):
    key = random_key(kind=kind, rng=seed)
    assert decrypt(encrypt(text, key), key) == text


@given(st.data(), st.sampled_from(["ab", "abc .,?!", "aAbB", "αβγδ ", "01"]), seeds)
def test_round_trip_over_any_alphabet(data, alphabet, seed):
    text, key = data.draw(st.text(alphabet + "\n")), random_key(alphabet, rng=seed)
    assert decrypt(encrypt(text, key), key) == text


@given(st.text("abcXYZ.1", min_size=1), st.integers(2, 20), seeds)
def test_round_trip_of_ragged_columns(text, width, seed):
    key = random_key(kind="columnar", size=width, rng=seed)
    assert decrypt(encrypt(text, key), key) == text


def test_round_trip_of_homophones(prose):
    key, plain = random_key(kind="homophonic", size=80, rng=0), prose.lower().replace(". ", ".\n") + " it's well-known?"
    cipher = encrypt(plain, key, rng=0)
    assert decrypt(cipher, key) == plain
    assert len(set(cipher.split()) & set(key)) > 70


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_key_serves_again(kind, tmp_path, prose):
    key = random_key(kind=kind, rng=0)
    save_key(key, tmp_path / "key.json")
    assert encrypt(prose, load_key(tmp_path / "key.json"), rng=0) == encrypt(prose, key, rng=0)


def test_format_version_1_opens(tmp_path):
    (tmp_path / "key.json").write_text(
        '{"format": "mixwell key", "version": 1, "kind": "substitution", "mapping": {"x": "a", "y": "b"},'
        ' "homophonic": false, "alphabet": "", "tokens": false, "wrapped": false}'
    )
    assert decrypt("Xyyx", load_key(tmp_path / "key.json")) == "Abba"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not a mixwell key"),
        ({"kind": "enigma"}, "damaged"),
        ({"alphabet": 3}, "damaged"),
        ({"mapping": {"a": "b", "c": "b"}}, "no permutation"),
    ],
)
def test_a_damaged_key_file_is_named(change, cause, tmp_path):
    path = tmp_path / "key.json"
    save_key(random_key(rng=0), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        load_key(path)


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        ("abc", "substitution"),
        ("a" + ascii_lowercase[:25], "substitution"),
        ({"x": "e", "y": "e"}, "substitution"),
        ("1,1,2", "columnar"),
    ],
)
def test_no_permutation(key, kind):
    with pytest.raises(ValueError, match="no permutation"):
        make_key(key, kind)


def test_a_partial_key_does_not_guess():
    key = crack(encrypt("There is nothing on the other side of this street.", random_key(rng=0)), rng=0).key
    assert decrypt(encrypt("the zoo", random_key(rng=0)), key) == "the _oo"
    with pytest.raises(ValueError, match="no symbol for 'z'"):
        encrypt("the zoo", key)


def test_text_that_would_stay_readable_is_refused():
    with pytest.raises(ValueError, match="not in the key's alphabet"):
        encrypt("секрет", random_key(rng=0))
