import io
import json
import shlex
import sys

import pytest

from mixwell import encrypt, random_key
from mixwell.cipher import KINDS, limits


@pytest.fixture
def cipher(tmp_path, prose, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "cipher.txt"
    path.write_text(encrypt(prose, random_key(rng=0)) + "\n")
    return path


def test_piped_it_prints_the_plaintext_alone(command, cipher, prose):
    status, out, err = command("crack", cipher)
    assert (status, out) == (0, prose + "\n")
    assert "simple substitution in English (letters, with word breaks)" in err


def test_standard_input(command, cipher, prose, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(cipher.read_bytes())))
    assert command("crack").out == prose + "\n"


def test_how_a_file_was_saved_changes_nothing(command, cipher):
    text = cipher.read_text().replace(". ", ".\n")
    cipher.write_text(text)
    clean = command("crack", cipher, "--json", "--seed", 0)
    cipher.write_bytes(("\ufeff" + text + "\n \n\n").replace("\n", "\r\n").encode())
    assert command("crack", cipher, "--json", "--seed", 0) == clean
    cipher.write_text(text, "utf-16")
    assert command("crack", cipher, "--json", "--seed", 0, "--encoding", "utf-16") == clean


def test_json_has_the_solutions_fields(command, cipher, prose):
    found = json.loads(command("crack", cipher, "--json").out)
    assert (found["plaintext"], found["kind"], found["language"], found["solved"]) == (
        prose,
        "substitution",
        "en",
        True,
    )
    assert found["key"].items() <= dict(random_key(rng=0)).items()
    assert {"confidence", "doubtful", "alternatives"} <= set(found)


def test_one_cipher_a_line_and_exit_status_1(command, cipher, prose):
    cipher.write_text(f"{encrypt(prose, random_key(rng=1))}\n\nxyz\n{encrypt(prose[77:], random_key(rng=2))}\n")
    status, out, err = command("crack", cipher, "--lines", "--language", "en", "--seed", 0)
    assert (status, out.splitlines()[::2]) == (1, [prose, prose[77:]])
    assert "line 3: not solved" in err
    assert "Solved 2 of 3" in err


def test_pins_and_cribs(command):
    text = encrypt("She said that the little cat was on the other side of the street.", random_key(rng=2))
    assert "little bat" in command("crack", "-t", text, "--pin", f"{text[25]}=b,{text[1]}=h").out
    assert "little mat" in command("crack", "-t", text, "--crib", "mat@21").out


def test_in_a_terminal_doubt_is_marked_and_text_stays_text(command, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    text = encrypt("She said that the little cat was on the other side of the street. [/] \x1b]0;", random_key(rng=2))
    out = command("crack", "-t", text, "--symbols", "letters", "--seed", 0).out
    assert "\x1b[1;4;33m" in out or "\x1b[1;4m" in out
    assert "[/] \\x1b]0;" in out
    assert "cipher" in out.split("street")[1]


@pytest.mark.parametrize("method", ["auto", "classic"])
def test_plot(command, cipher, method):
    cipher.write_text(cipher.read_text().lower())
    assert command("crack", cipher, "--method", method, "--plot", "trace.svg", "--seed", 0).status in (0, 1)
    assert "log-likelihood" in (cipher.parent / "trace.svg").read_text()


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_key_decrypts(command, cipher, kind, letters):
    sealed = command("encrypt", "-t", "Meet me at the gate.", "--kind", kind, "--save-key", "key.json").out
    assert "meetme" not in letters(sealed)
    assert letters(command("decrypt", "-t", sealed, "--key-file", "key.json").out) == "meetmeatthegate"


@pytest.mark.parametrize("options", [(), ("--alphabet", "a-z .,"), ("--kind", "beaufort")])
def test_the_random_key_that_is_shown_decrypts(command, options):
    _, sealed, note = command("encrypt", "-t", "señor, a cab.", *options, "--seed", 0)
    assert command("decrypt", "-t", sealed, *shlex.split(note.removeprefix("Key:"))).out == "señor, a cab.\n"


def test_a_cracked_key_reads_the_next_message(command, cipher):
    command("crack", cipher, "--save-key", "found.json")
    assert (
        command("decrypt", "-t", encrypt("Come home.", random_key(rng=0)), "--key-file", "found.json").out
        == "Come home.\n"
    )


def test_train_score_and_crack_with_the_model(command, cipher, prose):
    (cipher.parent / "prose.txt").write_text(prose)
    assert command("train", "prose.txt", "-o", "own.model", "--order", 3).status == 0
    scores = [
        json.loads(line)
        for line in command("score", "prose.txt", cipher, "--model", "own.model", "--json").out.splitlines()
    ]
    assert scores[0]["likeness"] > 0.9 > 0.3 > scores[1]["likeness"]
    assert command("crack", cipher, "--model", "own.model", "--seed", 0).out == prose + "\n"
    assert "like English" in command("score", "prose.txt").out


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (b"", "crack bad", "bad is empty"),
        (b"abc\0def", "crack bad", "binary"),
        (b"caf\xe9", "crack bad", "--encoding"),
        (b"abc", "crack bad --encoding klingon", "not a text encoding"),
        (b"abc", "crack missing", "No such file"),
        (b"a" * 2001, "crack bad", "limit of 2,000"),
        (b"abc", "crack cipher.txt --model bad", "damaged"),
        (b"abc", "crack bad --pin x", "SYMBOL=letter"),
        (b"abc", "crack bad --save-key bad", "also an input"),
        (b"abc", "encrypt bad --key abc", "no permutation"),
        (b"abc", "encrypt cipher.txt --save-key bad", "exists"),
        (b"abc", "decrypt cipher.txt --key-file bad", "not JSON"),
        (b"abc", "decrypt bad", "give --key"),
        (b"123", "train bad -o out", "too few letters"),
        (b"abc", "train bad -o bad", "also an input"),
        (b"123", "score bad", "too few symbols"),
    ],
)
def test_bad_input_gets_one_line(command, cipher, content, arguments, cause, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 2000)
    (cipher.parent / "bad").write_bytes(content)
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert (cipher.parent / "bad").read_bytes() == content
