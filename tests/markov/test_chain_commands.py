import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import mmwrite

from mixwell import MarkovChain, read_chain
from mixwell.plot import chains as plots
from mixwell.shuffle import TopToRandom

EXAMPLES = Path(__file__).parents[2] / "examples"
WEATHER, CUSTOMERS = EXAMPLES / "weather.csv", EXAMPLES / "customers.csv"


@pytest.fixture
def file(tmp_path):
    def write(text, name="chain.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_analyse(command):
    found = json.loads(command("chain", "analyse", WEATHER, "--json", "--steps", 2, "--curve", 1, "--reversed").out)
    assert (found["states"], found["mixing_time"], found["mixing_kind"]) == (["sunny", "rainy"], 2, "worst start")
    assert_allclose(found["stationary"], [[5 / 6, 1 / 6]])
    assert_allclose(found["power"], [[0.86, 0.14], [0.7, 0.3]])
    assert_allclose(found["curve"]["separation"], [1, 0.4])
    report = command("chain", "analyse", WEATHER, "--steps", 1, "--start", "sunny=1/2,rainy=1/2", "--curve", 3).out
    assert all(part in report for part in ("0.833333", "regular", "0.7\n", "separation"))


def test_targets_that_may_be_missed(command):
    found = json.loads(command("chain", "analyse", CUSTOMERS, "--target", "lifetime", "--json").out)
    assert found["hitting_probabilities"][0] == pytest.approx(7 / 90)
    assert found["hitting_times"][0] == "inf"
    assert "ends in lifetime" in command("chain", "analyse", CUSTOMERS).out


def test_the_report_says_how_the_file_was_read(command, file):
    assert "by columns" in command("chain", "analyse", file(".99,.02\n.01,.98")).out
    assert "rescaled" in command("chain", "analyse", file(".99,.02\n.01,.98"), "--by", "rows").out
    counts = file(",A,D\nA,9,1\nD,0,0")
    assert "D has no observed exit" in command("chain", "analyse", counts, "--counts").out
    assert json.loads(command("chain", "analyse", counts, "--counts", "--absorbing", "--json").out)["stationary"] == [
        [0, 1]
    ]


def test_a_large_chain_gets_a_bound_unless_thorough(command, tmp_path, models):
    mmwrite(tmp_path / "large.mtx", models.circulation(1100))
    assert "lower bound" in command("chain", "analyse", tmp_path / "large.mtx", "--counts").out


def test_sets_of_states_from_a_model_checker(command, file):
    file('0="init" 1="won"\n0: 0\n2: 1\n', "game.lab")
    game = file("3 4\n0 1 0.75\n0 2 0.25\n1 1 1\n2 2 1\n", "game.tra")
    found = json.loads(command("chain", "analyse", game, "--target", "won", "--json").out)
    assert (found["start"], found["hitting_probabilities"]) == ("0", [0.25, 0, 1])


@pytest.mark.parametrize("paths", [1, 50])
def test_simulate_fit_and_read_again(command, tmp_path, paths):
    drawn, fitted = tmp_path / "paths.csv", tmp_path / "fitted.csv"
    command("chain", "simulate", WEATHER, "-n", 50_000 // paths, "--paths", paths, "--seed", 1, "-o", drawn)
    report = command("chain", "fit", drawn, "-o", fitted).out
    assert f"{50_000 - paths:,} transitions" in report
    assert_allclose(read_chain(fitted).matrix, [[0.5, 0.5], [0.1, 0.9]], atol=0.02)


@pytest.mark.parametrize("last", ["Sun", "sun.", "sun!"])
def test_a_fit_points_out_states_that_look_alike(command, file, last):
    assert f"{last!r}" in command("chain", "fit", file(f"sun rain rain sun sun {last}")).err
    assert command("chain", "fit", file("A A+ A- . ! A")).err == ""


def test_a_fit_with_an_unknown_row_is_shown_but_not_saved(command, file, tmp_path):
    data = file("0,0,1,0,2\n")
    assert "State 2 has no observed exit" in command("chain", "fit", data).out
    assert json.loads(command("chain", "fit", data, "--json").out)["matrix"][2] == [None] * 3
    assert command("chain", "fit", data, "-o", tmp_path / "out.csv").status == 2
    assert not (tmp_path / "out.csv").exists()


def test_labels_stay_text(command, file, tmp_path):
    data = file("=1+1,\x1b[2J\n\x1b[2J,=1+1\n")
    assert "\x1b" not in command("pagerank", data, "-o", tmp_path / "ranks.csv").out
    assert "\n'=1+1," in (tmp_path / "ranks.csv").read_text()


def test_pagerank(command, file):
    links = file("a b\nb c\nc d\n", "links.txt")
    ranks = json.loads(command("pagerank", links, "--json").out)["ranks"]
    assert ranks[3] / ranks[0] == pytest.approx(3.186625)
    ranks = json.loads(command("pagerank", links, "--json", "--undirected", "--damping", 1).out)["ranks"]
    assert_allclose(ranks, np.array([1, 2, 2, 1]) / 6)
    assert json.loads(command("pagerank", links, "--json", "--personalise", "d").out)["ranks"] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--start", "foggy"], "'foggy' is not a state"), (["--epsilon", 2], "epsilon"), (["--smoothing", 1], "--counts")],
)
def test_bad_options(command, arguments, cause):
    status, out, err = command("chain", "analyse", WEATHER, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize(
    "arguments",
    [("chain", "analyse", CUSTOMERS), ("chain", "simulate", WEATHER), ("pagerank", EXAMPLES / "links.txt")],
)
def test_plot_option(command, tmp_path, arguments):
    assert command(*arguments, "--plot", tmp_path / "picture.png").status == 0
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")


def test_a_curve_needs_one_stationary_law(command):
    assert "--curve needs one stationary law" in command("chain", "analyse", CUSTOMERS, "--curve", 2).err


@pytest.mark.parametrize("words", [("chain", "simulate"), ("chain", "fit"), ("pagerank",)])
def test_an_input_is_never_written_over(command, file, words):
    data = file("0,1\n1,0\n")
    assert "also an input" in command(*words, data, "-o", data).err
    assert data.read_text() == "0,1\n1,0\n"


def test_marks_on_crossing_arrows_stay_apart():
    figure = plots.state_graph(TopToRandom(3).chain(), "abcdef")
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 24


def test_pictures_show_the_chain():
    chain = MarkovChain([[0.9, 0.1], [0.5, 0.5]], ["$a$", "b"])
    texts = {text.get_text() for text in plots.state_graph(chain).axes[0].texts}
    assert texts == {r"\$a\$", "b", "0.9", "0.1", "0.5"}
    assert_allclose(plots.law_over_time(chain, "b", 2).axes[0].lines[0].get_ydata(), [0, 0.5, 0.7])
    assert_allclose(plots.distance_curve(chain, steps=1).axes[0].lines[0].get_ydata(), [5 / 6, 1 / 3])
