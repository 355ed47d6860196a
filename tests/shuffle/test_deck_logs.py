"""Deck logs as people save them."""

import gzip
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixwell.files.decks import read_decks

DECKS = np.random.default_rng(0).permuted(np.tile(np.arange(52), (1500, 1)), axis=1)
RANKS = ["Ace", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Jack", "Queen", "King"]
LONG = [f"{rank} of {suit}" for suit in ("Clubs", "Diamonds", "Hearts", "Spades") for rank in RANKS]
SHORT = [rank + suit for suit in "cdhs" for rank in "A23456789TJQK"]
NUMBERS = [str(number) for number in range(52)]
HEADINGS = [f"Card {position}" for position in range(1, 53)]


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "log.txt").write_text(text, encoding="utf-8", newline="")
        return read_decks(tmp_path / "log.txt")

    return read_text


def log(decks, names=NUMBERS, separator=" ", line="{cards}\n"):
    cards = (separator.join(names[card] for card in deck) for deck in decks)
    return "".join(line.format(cards=text, number=number) for number, text in enumerate(cards, 1))


FORMS = {
    "plain": log,
    "from one": lambda decks: log(decks, [str(card + 1) for card in range(52)], ","),
    "no last line end": lambda decks: log(decks).strip(),
    "windows": lambda decks: "\ufeff" + log(decks, SHORT, ";", "{cards};;\r\n;;;\r\n"),
    "python lists": lambda decks: log(decks, [repr(name) for name in SHORT], ", ", "[{cards}],\n"),
    "savetxt": lambda decks: log(decks, [f"{card:.18e}" for card in range(52)]),
    "decimal commas": lambda decks: log(decks, [f"{card},0" for card in range(52)], ";"),
    "arabic digits": lambda decks: log(decks).translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")),
    "signs": lambda decks: log(decks, [s + "\ufe0f" + r.replace("T", "10") for s in "♣♦♥♠" for r in "A23456789TJQK"]),
    "pictures": lambda decks: log(decks, [unicodedata.lookup(f"playing card {name}") for name in LONG]),
    "long names": lambda decks: log(decks, LONG, ", "),
    "songs": lambda decks: log(decks, [f'"No. {card}, Don\'t{card}"' for card in range(52)], ","),
    "labels like cards": lambda decks: log(decks, [f"C{card + 1}" for card in range(52)]),
    "labelled": lambda decks: log(decks, SHORT, " ", "Deck {number}: {cards}\n"),
    "numbered with #": lambda decks: log(decks, SHORT, " ", "#{number} {cards}\n"),
    "spreadsheet errors": lambda decks: log(decks, SHORT, ",", "#REF!,{cards}\n"),
    "one quoted cell": lambda decks: "id,deck\n" + log(decks, SHORT, " ", '{number},"{cards}"\n'),
    "times and names": lambda decks: log(decks, SHORT, "\t", "2024-05-01 10:00:{number}\t{cards}\tAnn Lee\n"),
    "pandas": lambda decks: "," + ",".join(NUMBERS) + "\n" + log(decks, NUMBERS, ",", "{number},{cards}\n"),
    "numbered heading": lambda decks: " ".join(map(str, range(1, 53))) + "\n" + log(decks),
    "report": lambda decks: (
        f"Shuffle log, table 7\n2024\n\n# a comment\n{','.join(HEADINGS)}\n{log(decks, NUMBERS, ',')}"
        f"Total,{','.join(map(str, decks.sum(axis=0)))}\nExported by hand\n"
    ),
    "reordered": lambda decks: ",".join(HEADINGS[::-1]) + "\n" + log(decks[:, ::-1], NUMBERS, ","),
}


@pytest.mark.parametrize("size", [2, 12, 1500])
@pytest.mark.parametrize("form", FORMS)
def test_forms(read, form, size):
    assert read(FORMS[form](DECKS[:size])).decks.tolist() == DECKS[:size].tolist()


def test_what_is_left_out_is_noted(read):
    assert read(FORMS["plain"](DECKS[:5])).notes == ()
    assert "line 1, 2, 5, 11, 12." in read(FORMS["report"](DECKS[:5])).notes[0]
    assert "2 field(s) before" in read(FORMS["labelled"](DECKS[:5])).notes[0]


def test_odd_lines_keep_their_place_in_a_long_log(read):
    text = log(DECKS[:1000], SHORT) + log(DECKS[1000:1002], [name.upper() for name in SHORT]) + "# pause\n"
    assert (read(text + log(DECKS[1002:], SHORT)).decks == DECKS).all()


def test_a_log_of_several_blocks(tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress((log(DECKS) * 45).encode(), 1))
    assert (read_decks(tmp_path / "log.gz").decks == np.tile(DECKS, (45, 1))).all()
    (tmp_path / "log.txt").write_text(log(DECKS) * 45 + "3 2 1")
    with pytest.raises(ValueError, match="line 67501 lacks"):
        read_decks(tmp_path / "log.txt")


def test_a_card_that_never_moves_is_still_a_card(read):
    assert read("1 2 0 3\n2 1 0 3\n0 2 1 3\n").decks.shape == (3, 4)


def test_jokers_come_last(read):
    assert read("Joker2 KS 2H joker1 AH\n").pack.names == ("AH", "2H", "KS", "joker1", "joker2")


@pytest.mark.parametrize(("size", "line"), [(2, 1), (2, 2), (30, 1), (30, 30), (1500, 1400)])
@pytest.mark.parametrize("form", ["{cards}\n", "{number},{cards}\n"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("Qh", ""), "lacks QH"),
        (lambda text: text.replace("Qh", "2c"), "has 2C more than once and lacks QH"),
        (lambda text: text.replace("Qh", "Qx"), "lacks QH and has 'Qx'"),
        (lambda text: text + " As", "has AS more than once"),
        (lambda text: text[:20], "lacks"),
    ],
)
def test_a_faulty_line_is_named(read, size, line, form, spoil, message):
    lines = log(DECKS[:size], SHORT, " ", form).splitlines()
    lines[line - 1] = spoil(lines[line - 1])
    with pytest.raises(ValueError, match=f"log.txt, line {line} {message}"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# nothing\n,,\n", "is empty"),
        ("2 1 4 4\n", "line 1 has 4 more than once and lacks 3"),
        ("2 1 3 4\n1 2 3 3\n", "line 2 has 3 more than once"),
        ("AS KS AS\n", "line 1 has AS more than once"),
        ("hand,top,next,last\n", "no shuffled decks"),
        ("hand,a,b,c\n1,AS,2S,AH\n2,2H,AS,2S\n3,2S,AH,2H\n", "line 2 lacks 2H;"),
        ("3\n1\n2\n", "one deck a line"),
        (" ".join(map(str, range(2000))), "from 2 to 1,000 cards"),
        ("1 2 " * 3_000_000, "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"0123 \n\n,;\t\"'#-:[", "AS", "kh", "♠", "1e9", "Total", "²", "pos1", "\u2028"])))
def test_any_text_gives_decks_or_a_message(read, pieces):
    try:
        decks = read("".join(pieces)).decks
    except ValueError as error:
        assert "log.txt" in str(error)  # noqa: PT017
    else:
        assert (np.sort(decks) == np.arange(decks.shape[1])).all()
