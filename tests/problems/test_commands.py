"""``mixwell place`` and ``mixwell maxcut``, and the files that they read."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwell.files.instances import read_maxcut, read_placement
from mixwell.plot.cuts import cut
from mixwell.plot.placements import placement
from mixwell.problems import MaxCut, Placement

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOWS, DISTANCES = [[0, 5, 2], [1, 0, 3], [0, 4, 0]], [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
QAPLIB = "3\n\n0 5 2\n1 0 3\n0 4 0\n\n0 1 2\n1 0 1\n2 1 0\n"
FLOW_TABLE, DISTANCE_TABLE = ",a,b,c\na,0,5,2\nb,1,0,3\nc,0,4,0\n", ",p,q,r\np,0,1,2\nq,1,0,1\nr,2,1,0\n"
GSET = "5 4\n1 2 3\n2 3 1\n3 1 2\n3 5 -1\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="input.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        QAPLIB,
        "\ufeff" + QAPLIB.replace("\n", "\r\n"),
        " 3  17\n0 5 2 1 0\n3 0 4 0 0 1\n2 1 0 1 2 1 0",
        " ".join(QAPLIB.split()),
        "Board seven\n" + QAPLIB.replace(" ", ";").replace("5", "5,0"),
        QAPLIB.replace(" ", ",")[2:],
        QAPLIB.replace(" ", "\t").replace("\n\n", "\n")[2:],
        FLOW_TABLE + DISTANCE_TABLE,
        f"Flows,,,\n{FLOW_TABLE}Total,1,9,5\n,,,\nDistances,,,\n{DISTANCE_TABLE}",
        f"Distances\n{DISTANCE_TABLE}\nFlows\n{FLOW_TABLE}",
    ],
)
def test_both_matrices_in_one_file(saved, text):
    problem = read_placement(saved(text)).problem
    assert (problem.flows.tolist(), problem.distances.tolist()) == (FLOWS, DISTANCES)


@pytest.mark.parametrize("flows", [FLOW_TABLE, "from,to,wires\na,b,5\na,c,2\nb,a,1\nb,c,3\nc,b,4\n"])
@pytest.mark.parametrize(
    "slots",
    [DISTANCE_TABLE, "slot,x,y\np,0,0\nq,1,0\nr,1,1\n", "Slots\nY (mm);Name;X (mm)\n0;p;0,5\n\n0;q;1,5\n0;r;2,5\n"],
)
def test_flows_and_slots_in_two_files(saved, flows, slots):
    read = read_placement(saved(flows, "flows.csv"), saved(slots, "slots.csv"), pins={"B": "r"})
    assert (read.problem.flows.tolist(), read.problem.distances.tolist()) == (FLOWS, DISTANCES)
    assert (list(read.parts), list(read.slots), read.problem.pins) == (["a", "b", "c"], ["p", "q", "r"], {1: 2})


def test_place_answers_in_json_and_in_words(command, saved):
    answer = json.loads(command("place", saved(QAPLIB), "--pin", "0=2", "--time-limit", 0.05, "--json").out)
    assert (answer["placement"], answer["cost"]) == ([2, 1, 0], 17)
    status, out, _ = command("place", saved(FLOW_TABLE), "--grid", "1x4", "--pin", "c=r1c4", "--steps", 5000)
    assert (status, out.split()) == (0, ["cost", "17", "part", "slot", "a", "r1c2", "b", "r1c3", "c", "r1c4"])


def test_maxcut_keeps_nodes_without_edges(command, saved):
    answer = json.loads(command("maxcut", saved(GSET), "--steps", 5000, "--json").out)
    assert (answer["cut"], answer["nodes"]) == (5, [1, 2, 3, 4, 5])
    assert [answer["sides"][node] for node in (0, 1, 2, 4)] == [1, -1, -1, -1]
    assert len(read_maxcut(saved("5 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n")).nodes) == 5


def test_repeated_edges_are_added_and_reported(command, saved):
    _, out, err = command("maxcut", saved("a b\nb a\nb \x1bc\nb b\n"), "--steps", 5000)
    assert out.splitlines() == ["cut 3 of a total weight of 3", r"side +1 (2): a, \x1bc", "side -1 (1): b"]
    assert "repeat another, in either direction: 1" in err


def test_a_missed_target_is_exit_status_1(command, saved):
    assert [command("maxcut", saved(GSET), "--steps", 5000, "--target", goal).status for goal in (5, 6)] == [0, 1]
    assert [command("place", saved(QAPLIB), "--steps", 5000, "--target", goal).status for goal in (17, 16)] == [0, 1]


def test_pictures(command, tmp_path):
    for job in ["maxcut", EXAMPLES / "rivals.csv"], ["place", EXAMPLES / "wires.csv", "--grid", "3x4"]:
        assert command(*job, "--steps", 5000, "--plot", tmp_path / "a.png", "--trace", tmp_path / "b.svg").status == 0
        assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
        assert "<svg" in (tmp_path / "b.svg").read_text()


@pytest.mark.parametrize("size", [1, 2, 200])
def test_pictures_of_any_size(size):
    ring, names = np.eye(size, k=1), [f"${node}^$" for node in range(size)]
    line = abs(np.arange(size)[:, None] - np.arange(size))
    figures = (
        placement(Placement(ring, line), np.arange(size), names),
        cut(MaxCut(ring), (-1) ** np.arange(size), names),
    )
    for figure in figures:
        figure.draw_without_rendering()
        assert figure.axes[0].get_title().split()[1] == str(size - 1)


@pytest.mark.parametrize(
    ("arguments", "text", "complaint"),
    [
        (["place"], "", "empty"),
        (["place"], QAPLIB[:-3], "there are 17 numbers"),
        (["place"], QAPLIB.replace("4", "four"), "line 5: 'four' is not a number"),
        (["place"], "1000000\n1 2 3\n", "limit of 5,000"),
        (["place"], FLOW_TABLE, "add a file of slots or --grid"),
        (["place", "--grid", "1x2"], FLOW_TABLE, "3 parts do not fit on 2 slots"),
        (["place", "--grid", "wide"], FLOW_TABLE, "such as 4x9"),
        (["place", "--grid", "9999x9999"], FLOW_TABLE, "from 1 to 5,000"),
        (["place", "--pin", "7=1"], QAPLIB, "no part '7'"),
        (["place", "--pin", "1=1", "--pin", "1=2"], QAPLIB, "pinned twice"),
        (["place", "--plot", "picture.txt"], QAPLIB, ".png"),
        (["maxcut"], GSET[:-7], "declares 4 edges"),
        (["maxcut"], GSET.replace("3 5", "3 6"), "from 1 to 5"),
        (["maxcut"], "9999999999 2\n1 2 1\n2 3 1\n", "past the limit"),
        (["maxcut", "--time-limit", "0"], GSET, "time limit"),
    ],
)
def test_bad_input_is_one_line(command, saved, arguments, text, complaint):
    status, out, err = command(*arguments, saved(text))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert complaint in err


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_placement, QAPLIB),
        (read_placement, FLOW_TABLE + DISTANCE_TABLE),
        (lambda path: read_placement(EXAMPLES / "wires.csv", path), "slot,x,y\np,0,0\nq,1,0\n"),
        (read_maxcut, GSET),
    ],
)
@given(
    edits=st.lists(st.tuples(st.integers(0, 70), st.integers(0, 9), st.text(' \n,;"-.019ex', max_size=4)), max_size=3)
)
def test_damaged_files_give_a_problem_or_a_message(tmp_path, read, text, edits):
    for place, length, new in edits:
        text = text[:place] + new + text[place + length :]
    (tmp_path / "damaged.txt").write_text(text)
    try:
        problem = read(tmp_path / "damaged.txt").problem
    except ValueError as error:
        complaint = str(error)
        assert any(word in complaint for word in ("damaged.txt", "do not fit", "finite"))
    else:
        assert np.isfinite(problem.score(problem.start(np.random.default_rng(0))))
