import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mixwell import MarkovChain, pagerank

WEATHER = [[0.9, 0.1], [0.5, 0.5]]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[np.nan, np.nan], [0.5, 0.5]], "row 0 has nan"),
        ([[0.5, 0.5], [1.5, -0.5]], "row 1 has -0.5"),
        ([[0.9, 0.5], [0.1, 0.5]], "transpose"),
        ([[0.5, 0.5], [0.3333, 0.6666]], "row 1 .* 0.9999.*from_weights"),
        ([[0.5, 0.5], [0, 0]], "1 on its diagonal"),
        ([[0.5, 0.5]], "square"),
        ([[1j]], "real numbers"),
    ],
)
def test_bad_matrices(form, matrix, message):
    with pytest.raises(ValueError, match=message):
        MarkovChain(form(matrix))


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda _: MarkovChain([[1], [0.5, 0.5]]), "one length"),
        (lambda _: MarkovChain(WEATHER, "abc"), "3 states"),
        (lambda _: MarkovChain(WEATHER, "aa"), "more than once"),
        (lambda chain: chain.distribution(1, "snowy"), "'snowy' is not a state"),
        (lambda chain: chain.distribution(1, [0.5, 0.6]), "sum to 1"),
        (lambda chain: chain.distribution(-1, "sunny"), "whole number"),
        (lambda chain: chain.power(0.5), "whole number"),
        (lambda chain: chain.hitting_times([]), "at least one"),
        (lambda chain: chain.mixing_time(0), "epsilon"),
        (lambda chain: chain.simulate(10**10), "limit"),
    ],
)
def test_bad_questions(question, message):
    with pytest.raises(ValueError, match=message):
        question(MarkovChain(WEATHER, ["sunny", "rainy"]))


def test_floating_point_error_is_forgiven():
    assert_allclose(MarkovChain(np.array(WEATHER, np.float32)).stationary(), [5 / 6, 1 / 6], rtol=1e-6)
    assert MarkovChain([[1 - 0.9 - 0.1, 0.9, 0.1], [1, 0, 0], [1, 0, 0]]).period == 2


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_chain_cannot_be_changed(form):
    given = form(WEATHER)
    chain = MarkovChain(given)
    given[0, 0] = 7
    chain.stationary()[0] = 7
    with pytest.raises(ValueError, match="read-only"):
        chain.matrix[0, 0] = 7
    assert_allclose(chain.stationary(), [5 / 6, 1 / 6])
    assert sparse.issparse(chain.matrix) == sparse.issparse(given)


def test_structure_by_name():
    chain = MarkovChain([[0, 0.5, 0, 0.5], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], "abcd")
    assert chain.classes == (("a",), ("b", "c"), ("d",))
    assert (chain.transient_states, chain.recurrent_states, chain.absorbing_states) == (("a",), ("b", "c", "d"), ("d",))
    assert (chain.periods, chain.period) == ((2, 1), 2)
    assert chain.long_run("a").tolist() == [0, 0.25, 0.25, 0.5]
    assert chain.return_times().tolist() == [np.inf, 2, 2, 1]
    with pytest.raises(ValueError, match="2 stationary laws"):
        chain.stationary()


def test_tuples_as_states_and_laws_as_starts():
    chain = MarkovChain(WEATHER, [(0, 1), (1, 0)])
    assert_allclose(chain.distribution(2, (0, 1)), [0.86, 0.14])
    assert_allclose(chain.distribution(2, np.array([0.0, 1.0])), [0.7, 0.3])
    assert_allclose(chain.distributions(1, {(1, 0): 1}), [[0, 1], [0.5, 0.5]])
    assert_allclose(chain.hitting_times((1, 0)), chain.hitting_times([(1, 0)]))
    assert chain.simulate(3, (1, 0), rng=0)[0] == (1, 0)


def test_numbers_are_labels_and_not_places():
    assert MarkovChain(WEATHER, [1, 0]).hitting_times([0]).tolist() == [10, 0]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_reversed(form):
    chain = MarkovChain(form([[0.2, 0.8, 0], [0, 0.5, 0.5], [0.9, 0.1, 0]]))
    flows = chain.stationary()[:, None] * chain.to_numpy()
    assert_allclose(chain.stationary()[:, None] * chain.reversed().to_numpy(), flows.T)


def test_pandas():
    pandas = pytest.importorskip("pandas")
    chain = MarkovChain(pandas.DataFrame([[0.1, 0.9], [0.5, 0.5]], ["sunny", "rainy"], ["rainy", "sunny"]))
    assert chain.matrix.tolist() == WEATHER
    assert MarkovChain(chain.to_pandas()).states == ("sunny", "rainy")
    law = chain.to_pandas(chain.stationary())
    assert law["rainy"] == pytest.approx(1 / 6)
    assert chain.is_stationary(law[::-1])
    assert chain.curve(2).to_pandas().loc[1, "separation"] == pytest.approx(0.4)
    with pytest.raises(ValueError, match="same labels"):
        MarkovChain(pandas.DataFrame(WEATHER, ["a", "b"], ["a", "c"]))


def test_networkx():
    networkx = pytest.importorskip("networkx")
    chain = MarkovChain(MarkovChain(WEATHER, ["sunny", "rainy"]).to_networkx())
    assert (chain.states, chain.to_numpy().tolist()) == (("sunny", "rainy"), WEATHER)
    graph = networkx.karate_club_graph()
    assert_allclose(pagerank(graph), list(networkx.pagerank(graph, tol=1e-14, max_iter=1000).values()), rtol=1e-9)


def test_labels_stay_text_in_a_notebook():
    page = MarkovChain(WEATHER, ["<b>", "&"])._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_a_small_analysis_needs_no_compiler():
    script = "import sys; from mixwell.cli import run; run(['chain', 'analyse', '-']); sys.exit('numba' in sys.modules)"
    finished = subprocess.run([sys.executable, "-c", script], input=b"0.9,0.1\n0.5,0.5", capture_output=True)
    assert finished.returncode == 0
    assert b"0.833333" in finished.stdout
