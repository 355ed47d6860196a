import contextlib
import gzip
import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mixwell import read_chain, storage
from mixwell.files.chains import read_chain_file
from mixwell.files.edges import read_edges
from mixwell.files.graphs import read_graph, read_state_sets
from mixwell.files.sequences import read_sequences
from mixwell.files.tables import number, read_matrix

WEATHER = [[0.9, 0.1], [0.5, 0.5]]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write(text, name="data.csv"):
        (folder / name).write_text(text, encoding="utf-8")
        return folder / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        ",sun,rain\nsun,0.9,0.1\nrain,0.5,0.5",
        "sun,rain\n0.9,0.1\n0.5,0.5",
        "sun,0.9,0.1\nrain,0.5,0.5",
        '"sun" "rain"\n"sun" 0.9 0.1\n"rain" 0.5 0.5',
        "from\\to\tRAIN\tSun\nsun\t1/10\t9/10\nrain\t½\t1/2",
        "\ufeffsep=;\r\n;sun;rain\r\nsun;0,9;0,1\r\n;;\r\nrain;0,5;0,5\r\n",
        "sun 0,9 0,1\nrain 0,5 0,5",
        "%,sun,rain\nsun,90,10\nrain,50,50",
        "Weather, 2020\n\n,sun,rain,Total\nsun,90%,10%,100%\nrain,50 %,50%,100%\nTotal,140%,60%,200%\nSource: us",
        "Table 1\nstate sun rain\nsun 0.9 0.1\nrain 0.5 0.5",
        ",,,\n,,sun,rain\n,sun,0.9,0.1\n,rain,0.5,0.5",
        "rain,sun,,note\n0.1,0.9,sun,dry\n0.5,0.5,rain,wet",
        "| | sun | rain |\n|---|---|---|\n| sun | 0.9 | 0.1 |\n| rain | 0.5 | 0.5 |",
        ",sun,rain\nsun,0.9,0.5\nrain,0.1,0.5",
        '"","V1","V2"\n"sun",0.9,0.1\n"rain",0.5,0.5',
        "sun,sun,0.9\nsun,rain,0.1\nrain,sun,0.5\nrain,rain,0.5",
        "Probability;To;From\n0,9;sun;sun\n0,1;rain;sun\n0,5;sun;rain\n0,5;rain;rain\n2;;Total",
    ],
)
def test_one_chain_in_many_forms(file, text):
    chain = read_chain(file(text))
    assert chain.states == ("sun", "rain")
    assert_allclose(chain.to_numpy(), WEATHER)


@pytest.mark.parametrize(
    ("text", "name", "states"),
    [
        ("0.9,0.1\n0.5,0.5", "a.csv", (0, 1)),
        ("9.0e-01 1.0e-01\n5.0e-01 5.0e-01", "a.txt", (0, 1)),
        ("0,1\n0.9,0.1\n0.5,0.5", "a.csv", (0, 1)),
        (",2,1\n1,0.1,0.9\n2,0.5,0.5", "a.csv", (1, 2)),
        ("state,1,2\n1,0.9,0.1\n2,0.5,0.5", "a.csv", (1, 2)),
        (",晴,雨\n晴,０.９,0.1\n雨,0.5,0.5", "a.csv", ("晴", "雨")),
        (",head,tail\nhead,0.9,0.1\ntail,0.5,0.5", "a.csv", ("head", "tail")),
        ("start,end\n0.9,0.1\n0.5,0.5", "a.csv", ("start", "end")),
        ("start,start,0.9\nstart,end,0.1\nend,start,0.5\nend,end,0.5", "a.csv", ("start", "end")),
        ("1 1 0.9\n1 2 0.1\n2 1 0.5\n2 2 0.5", "a.txt", (1, 2)),
        ("# Transitions\n2 4\n0 0 0.9 stay\n0 1 0.1\n1 0 0.5\n1 1 0.5", "a.tra", (0, 1)),
        ("dtmc\n0 0 0.9\n0 1 1/10\n1 0 0.5\n1 1 0.5", "a.tra", (0, 1)),
        ("%%MatrixMarket matrix array real general\n2 2\n0.9\n0.5\n0.1\n0.5", "a.mtx", (1, 2)),
    ],
)
def test_other_labels(file, text, name, states):
    chain = read_chain(file(text, name))
    assert chain.states == states
    assert_allclose(chain.to_numpy(), WEATHER)


def test_a_workbook(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Data")
    for row in ([], [None, None, "sun", "rain"], [None, "sun", 0.9, 0.1], [None, "rain", 0.5, "1/2"]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read_chain(tmp_path / "book.xlsx").matrix.tolist() == WEATHER
    with pytest.raises(ValueError, match="no sheet 'Other'"):
        read_chain(tmp_path / "book.xlsx", sheet="Other")


@pytest.mark.parametrize(
    ("text", "by", "miss"),
    [
        (".99,.02\n.01,.98", "columns", 0),
        (".3,.7\n.7,.3", "rows", 0),
        (".33,.33,.33\n.34,.33,.34\n.33,.33,.34", "rows", 0.01),
        ("33,33,33\n50,50,0\n0,0,100", "rows", 0.01),
        ("0,1,0\n0,0,1\n1,0,0", "rows", 0),
    ],
)
def test_rounding_and_direction(file, text, by, miss):
    source = read_chain_file(file(text))
    assert (source.by, source.largest_miss) == (by, pytest.approx(miss))
    assert_allclose(source.chain.matrix.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0.9,0.1\nb,0.5,0.48", "row 'b' sums to 0.98"),
        (",a,b\na,0.900,0.100\nb,0.500,0.490", "row 'b' sums to 0.99"),
        (",a,b\na,0.9,0.1\nb,0.5,0.4", "row 'b' sums to 0.9,"),
        (",a,b\na,1.1,-0.1\nb,0.5,0.5", "row 'a' has -0.1 in column 'b'"),
        (",a,b\na,1,\nb,0.5,0.5", r"line 2 \(row 'a'\), column 'b' is empty"),
        ("1,0,0\n0,,1\n0,0,1", "line 2, column 2 is empty"),
        (",1\n0.5,0.5", "line 1, column 1 is empty"),
        (",a,b\na,0.9,0.1\nb,NaN,0.5", "'NaN' is not a number"),
        (",a,b\na,0.9,0.1\nc,0.5,0.5", "row 'c' has no column"),
        (",a,a\na,0.9,0.1\nb,0.5,0.5", "more than one column"),
        (",a,b\na,9,1\nb,5,7", "--counts"),
        (".5,.5,0,0\n" * 12, "not one square table"),
        ("From States,To States,Periods,Tenor,Tenor\n2,2,2,1,5\n" + "90.5,9.5\n" * 6, "not one square table"),
        ("from,to,p\na,b,1", "row 'b' has no moves"),
        ("from,to,p\na,b,1\nb,A,1", "differ only in case"),
        (";a;b\na;1,250;3\nb;2;4", "1250 or 1.250"),
        ("\n\n", "empty"),
    ],
)
def test_faults_are_named(file, text, message):
    with pytest.raises(ValueError, match=message):
        read_chain(file(text))


def test_counts_with_totals_and_thousands(file):
    chain = read_chain(file(',a,b,Sum\na,"1,200",300,"1,500"\nb,0,0,0\nSum,"1,200",300,"1,500"'), counts=True)
    assert (chain.counts.tolist(), chain.never_left) == ([[1200, 300], [0, 0]], ("b",))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("ctmc\n0 1 2.5\n1 0 1", "a.tra", "discrete-time"),
        ("2 3\n0 1 1\n1 0 1", "a.tra", "3 edges"),
        ("%%MatrixMarket matrix coordinate real general\n900000000 900000000 1\n1 1 1", "a.mtx", "more than"),
        ("not a workbook", "a.xlsx", "workbook"),
    ],
)
def test_faults_of_other_formats(file, text, name, message):
    with pytest.raises(ValueError, match=message):
        read_chain(file(text, name))


def test_storm_labels(file):
    assert read_state_sets(file("#DECLARATION\ninit won\n#END\n0 init\n4 won init\n")) == {"init": [0, 4], "won": [4]}


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1/4", 0.25), ("2.5%", 0.025), ("−1e-3", -0.001), ("1 000", 1000), ("1/0", None), ("1e999", None)],
)
def test_numbers(cell, value):
    assert number(cell) == value


def test_a_matrix_need_not_be_square(file):
    table = read_matrix(file("site,x,y\nA,1,2\nB,-3,4\nC,5,6"), square=False)
    assert (table.row_labels, table.column_labels, table.values[1].tolist()) == (("A", "B", "C"), ("x", "y"), [-3, 4])


def test_signed_edges_after_their_count(file):
    edges = read_edges(file("5 2\n1 4 -1\n4 2 0.5\n"))
    assert (edges.declared, edges.nodes.tolist(), edges.weights.tolist()) == ((5, 2), [1, 2, 4], [-1, 0.5])
    assert (edges.sources.tolist(), edges.targets.tolist()) == ([0, 2], [2, 1])


@pytest.mark.parametrize("line", ["{} {}", "{}\t{}\t0.5", "n {},n {},2", "{};{};0,5", '"{}","{}"', "{}.0 {}.0 1/2"])
@pytest.mark.parametrize("middle", ["", "# a comment"])
def test_long_lists_read_like_short_ones(tmp_path, line, middle):
    pairs = np.random.default_rng(0).integers(10**12, 10**12 + 50, size=(600, 2)).tolist()
    lines = [line.format(*pair) for pair in pairs]
    (tmp_path / "long.txt.gz").write_bytes(gzip.compress("\n".join([*lines[:400], middle, *lines[400:]]).encode()))
    edges = read_edges(tmp_path / "long.txt.gz")
    found = np.column_stack((edges.nodes[edges.sources], edges.nodes[edges.targets])).tolist()
    assert found == ([[f"n {end}" for end in pair] for pair in pairs] if "n" in line else pairs)
    assert edges.weights is None or len(set(edges.weights)) == 1


def test_late_surprises_in_a_long_list(file):
    assert read_edges(file("1,2\n" * 500 + "2,x\n")).nodes.tolist() == ["1", "2", "x"]
    for fault in ("1,2", "1,2,nan", ",2,3"):
        with pytest.raises(ValueError, match="line 501"):
            read_edges(file("1,2,3\n" * 500 + f"{fault}\n" + "1,2,3\n" * 9))


@pytest.mark.parametrize("late", ["n7", " n7", "n1234567", "n1234567_and_much_more", "n" * 200, "né", "7.0"])
def test_names_keep_their_codes_from_block_to_block(file, monkeypatch, late):
    monkeypatch.setattr(storage, "text_blocks", partial(storage.text_blocks, size=2000))
    pairs = [[f"n{a}", f"n{b}"] for a, b in np.random.default_rng(0).integers(300, size=(3000, 2))]
    pairs[1500][0] = pairs[2500][1] = late
    edges = read_edges(file("".join(f"{a},{b}\n" for a, b in pairs)))
    names = [name.strip().removesuffix(".0") for pair in pairs for name in pair]
    assert edges.nodes.tolist() == list(dict.fromkeys(names))
    assert edges.nodes[np.column_stack((edges.sources, edges.targets))].ravel().tolist() == names


@pytest.mark.parametrize("fault", ["a,", " ,b", "a"])
def test_a_late_gap_among_names(file, fault):
    with pytest.raises(ValueError, match="line 501"):
        read_edges(file("a,b\n" * 500 + f"{fault}\n" + "a,b\n" * 9))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a\nb\na\n", {}, ["aba"]),
        ("state\na\nb\nNA\nb\na\n", {}, ["ab", "ba"]),
        ("a b a\nb b\n", {}, ["aba", "bb"]),
        ("abba\n", {}, ["abba"]),
        ("ab\nba\n", {"letters": True}, ["ab", "ba"]),
        ("id,t2,t1,t3\n1,b,a,a\n2,a,a,\n", {}, ["aba", "aa"]),
        ("1,a,b\n2,b,b\n3,a,a\n", {}, ["ab", "bb", "aa"]),
        ("day,sky\n1,a\n2,b\n3,a\n", {}, ["aba"]),
        ("id,day,state\n1,1,a\n2,1,b\n1,2,b\n2,2,b\n", {}, ["ab", "bb"]),
        ("who,x,y\np,a,c\np,a,d\nq,b,d\nq,a,c\n", {"column": "Y", "group": "who"}, ["cd", "dc"]),
    ],
)
def test_sequences(file, text, options, expected):
    assert read_sequences(file(text), **options).sequences == list(map(list, expected))


def test_an_unclear_column_is_asked_for(file):
    with pytest.raises(ValueError, match="--column"):
        read_sequences(file("day,sky,wind\n1,a,c\n2,a,c\n3,b,d\n"))


@pytest.mark.parametrize(
    ("limit", "read", "line"),
    [
        ("cells.MAX_CHARACTERS", read_matrix, "1,2,3,4"),
        ("edges.MAX_EDGES", read_edges, "a,b"),
        ("sequences.MAX_OBSERVATIONS", read_sequences, "a"),
        ("sequences.MAX_OBSERVATIONS", read_sequences, "a,b,a"),
        ("sequences.MAX_OBSERVATIONS", partial(read_sequences, column="2", group="1"), "x,a"),
    ],
)
def test_endless_input_stops_at_the_limit(monkeypatch, limit, read, line):
    monkeypatch.setattr(storage, "text_blocks", lambda *_: itertools.repeat(f"{line}\n" * 300))
    monkeypatch.setattr(f"mixwell.files.{limit}", 5000)
    with pytest.raises(ValueError, match="past the limit of 5,000"):
        read("endless.csv")


PIECES = [*',;\t\n\n\n "#%/-', "0", "1", "2", "0.5", "0,5", "1e400", "a", "b", "from", "to", "Total", "id", "NaN", "²"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join), st.sampled_from(["a.csv", "a.tra"]))
def test_any_text_is_read_or_refused(file, text, name):
    path = file(text, name)
    for read in (read_graph, read_edges, read_matrix, read_sequences, read_state_sets):
        with contextlib.suppress(ValueError):
            read(path)
    with contextlib.suppress(ValueError):
        assert_allclose(read_chain(path).to_numpy().sum(axis=1), 1)
