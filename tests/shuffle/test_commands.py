"""``mixwell shuffle`` and ``mixwell audit``."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_riffle_in_words(command):
    status, out, _ = command("shuffle", "riffle", "--cards", 52)
    assert status == 0
    assert out.startswith("Riffle: mixing 52 cards takes 8 riffles.")
    assert "0.334061" in out
    assert "exact" in out


def test_formulas_do_not_load_numba():
    code = "import sys, mixwell.cli as c; c.run(['shuffle', 'riffle', 'top-to-random']); exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_comparison_as_json(command):
    names = ["Top_To_Random", "overhand:0,2", "overhand", "shelf:200", "riffle:26,26"]
    results = json.loads(command("shuffle", *names, "--cut-chance", 0.1, "--json").out)
    assert [result["mixing_time"] for result in results] == [179, 14, 4, 1, 7]
    kinds = [result["total_variation_kind"] for result in results]
    assert kinds == ["exact", "lower bound", "lower bound", "exact", "upper bound"]
    assert results[0]["total_variation"][179] == pytest.approx(0.245908, abs=1e-6)
    assert results[0]["theory"]["diameter"] == 51


def test_bounds_are_called_bounds(command):
    out = command("shuffle", "transposition", "--cards", 104).out
    assert "at least 214 swaps" in out
    assert "at most 278 swaps" in out
    assert "at least about" in command("shuffle", "overhand:0.1", "--simulate", 500, "--seed", 0).out


def test_own_function(command, tmp_path):
    (tmp_path / "own.py").write_text("def cut(deck, rng):\n    k = rng.integers(4)\n    return deck[k:] + deck[:k]\n")
    out = command("shuffle", f"{tmp_path}/own.py:cut", "--cards", 4).out
    assert "perhaps no number is enough" in out
    assert "0.833333" in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["riffle", "top-to-random", "overhand"],
        ["top-to-random", "--picture", "graph"],
        ["top-to-random", "--picture", "spread", "--steps", 3],
        ["top-to-random", "--picture", "rise"],
    ],
)
def test_pictures(command, tmp_path, arguments):
    assert command("shuffle", *arguments, "--plot", tmp_path / "picture.png").status == 0
    with Image.open(tmp_path / "picture.png") as picture:
        assert len(picture.getcolors(10**6)) > 50


def test_animation(command, tmp_path):
    assert command("shuffle", "top-to-random", "--steps", 4, "--plot", tmp_path / "spread.gif").status == 0
    with Image.open(tmp_path / "spread.gif") as animation:
        assert animation.n_frames == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["faro"], "choose from riffle"),
        (["riffle", "--cards", 1], "from 2 to 1,000"),
        (["riffle", "--shelves", 3], "not a setting"),
        (["shelf:many"], "cannot be the shelves"),
        (["top-to-random:3"], "no setting"),
        (["riffle", "--epsilon", 2], "epsilon"),
        (["riffle", "--picture", "graph"], "needs --plot"),
        (["riffle", "--cards", 52, "--plot", "x.gif"], "too many orders"),
        (["riffle", "--picture", "rise", "--plot", "x.png"], "top-to-random only"),
        (["riffle", "shelf", "--sample", 3], "name one shuffle"),
        (["absent.py:step"], "absent.py"),
    ],
)
def test_bad_usage(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = command("shuffle", *arguments)
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in err


def test_a_sample_is_audited(command, tmp_path):
    log = tmp_path / "log.txt"
    log.write_text(command("shuffle", "riffle", "--steps", 6, "--sample", 30, "--seed", 1).out)
    status, out, _ = command("audit", log, "--all", "--plot", tmp_path / "map.svg")
    assert status == 0
    assert out.startswith("These shuffles are not fair")
    assert "<svg" in (tmp_path / "map.svg").read_text()
    report = json.loads(command("audit", log, "--json").out)
    assert (report["decks"], len(report["checks"]), len(report["positions"])) == (30, 22, 52)
    assert report["findings"][0].startswith("Rising sequences")


def test_start_as_text_or_file(command, tmp_path):
    ranks = ["Ace", *range(2, 11), "Jack", "Queen", "King"]
    start = ", ".join(f"{rank} of {suit}" for suit in ("Spades", "Hearts", "Diamonds", "Clubs") for rank in ranks)
    (tmp_path / "start.txt").write_text(start)
    outs = [
        command("audit", EXAMPLES / "fair_decks.txt", "--start", way).out for way in (start, tmp_path / "start.txt")
    ]
    assert outs[0] == outs[1]
    assert "No sign of bias" in outs[0]
    assert "AS 2S 3S 4S ... JC QC KC" in outs[0]


def test_a_faulty_log(command, tmp_path):
    (tmp_path / "log.txt").write_text("2 1 3\n3 1 2\n3 3 1\n")
    status, out, err = command("audit", tmp_path / "log.txt")
    assert (status, out) == (2, "")
    assert "line 3 has 3 more than once and lacks 2" in err
