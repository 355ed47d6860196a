"""Each route for large chains, on a chain that takes it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mixwell import MarkovChain, pagerank
from mixwell.markov import AccuracyError, ranking
from mixwell.markov.matrices import rescaled, without_diagonal
from mixwell.markov.solvers import dissection, refinement, routes, sweeps
from mixwell.markov.stationary import irreducible_law


def assert_law(matrix, weights):
    law = MarkovChain.from_weights(matrix).stationary()
    assert_allclose(law, weights / weights.sum(), rtol=1e-10, atol=1e-305)


def assert_kac(chain, state, law):
    """A state's mean return time is one over its stationary chance."""
    assert 1 + (chain.matrix @ chain.hitting_times([state]))[state] == pytest.approx(1 / law[state], rel=1e-10)


@pytest.mark.parametrize("service", [(0.30, 0.33, 0.36), (1e-6, 0.3, 0.6)])
def test_ring_of_queues(models, service):
    matrix, law = models.queues(70, service)
    for version in ((matrix, law), models.shuffled(matrix, law)):
        assert_law(*version)
    assert_kac(MarkovChain(matrix), int(np.argsort(law)[-300]), law)


def test_dense(models):
    flows = models.circulation(700).toarray() + 0.01
    assert_law(flows, flows.sum(axis=1))
    assert_kac(MarkovChain.from_weights(flows), 5, flows.sum(axis=1) / flows.sum())


def test_a_shuffled_line_keeps_its_digits(models):
    up, down = 0.3, 0.3000001
    weights = np.exp(np.arange(200_000) * np.log1p((up - down) / down))
    matrix, weights = models.shuffled(models.birth_death(200_000, up, down), weights)
    assert_allclose(MarkovChain(matrix).stationary(), weights / weights.sum(), rtol=1e-13)


def test_what_only_resembles_a_line(models):
    line = models.birth_death(600, 0.2, 0.3)
    with pytest.raises(ValueError, match="2 stationary laws"):
        MarkovChain(sparse.block_diag([line, np.roll(np.eye(3), 1, axis=1)])).stationary()
    absorbing = line.tolil()
    absorbing[599, 598:] = [0, 1]
    assert MarkovChain(absorbing).stationary()[599] == 1


@pytest.mark.parametrize("is_reversible", [False, True])
def test_many_classes(models, is_reversible):
    blocks = [models.circulation(8, seed).toarray() for seed in range(5)] * 80 + [np.ones((1, 1))]
    blocks = [flows + is_reversible * flows.T for flows in blocks]
    chain = MarkovChain.from_weights(sparse.block_diag(list(map(sparse.coo_array, blocks))))
    assert_allclose(chain.class_shares(), np.concatenate([flows.sum(axis=1) / flows.sum() for flows in blocks]))
    assert chain.is_reversible == is_reversible


def test_a_reversible_chain_of_any_shape(models):
    flows = models.circulation(3000)
    assert_law(flows + flows.T, flows.sum(axis=1))


@pytest.mark.parametrize("coupling", [1e-14, 1e-4, 1])
def test_two_expanders(models, coupling):
    flows = sparse.block_diag([models.circulation(6000), 7 * models.circulation(6000, seed=1)]).tolil()
    flows[0, 6000] = flows[6000, 0] = coupling
    assert routes.spreads_fast(flows.tocsr())
    assert_law(flows, flows.sum(axis=1))


def test_sweeps_do_not_vouch_for_a_bottleneck(models):
    flows = sparse.block_diag([models.circulation(3000), 7 * models.circulation(3000, seed=1)]).tolil()
    flows[0, 3000] = flows[3000, 0] = 0.01
    assert sweeps.settle(rescaled(flows.tocsr()), irreducible_law) is None


def test_hitting_on_an_expander(models):
    flows = models.circulation(12_000)
    chain, law = MarkovChain.from_weights(flows), flows.sum(axis=1) / flows.sum()
    assert_kac(chain, 17, law)
    trapped = chain.to_scipy().tolil()
    trapped[[0, 1]] = np.eye(2, 12_000)
    chain = MarkovChain(trapped)
    chances = chain.absorption_probabilities()
    assert_allclose(chances.sum(axis=1), 1, rtol=1e-11)
    assert_allclose(chain.matrix @ chances, chances, rtol=1e-11)
    assert_allclose(chain.long_run(9)[:2], chances[9], rtol=1e-10)


def test_no_route_is_an_error(models, monkeypatch):
    monkeypatch.setattr(routes, "MAX_ENTRIES", 1000)
    monkeypatch.setattr(refinement, "_ROUNDS", 1)
    with pytest.raises(AccuracyError, match="no accurate answer"):
        MarkovChain(models.queues(40)[0]).hitting_times([0])


@pytest.mark.parametrize("shape", ["tree", "hub"])
def test_shapes_with_no_narrow_level_stay_sparse(shape):
    size = 20_000
    later = np.arange(1, size)
    earlier = (np.random.default_rng(0).random(size - 1) * later).astype(int) if shape == "tree" else later - 1
    links = sparse.csr_array((np.ones(size - 1), (later, earlier)), (size, size)).tolil()
    if shape == "hub":
        links[1:, 0] = 1
    flows = (links + links.T).tocsr()
    assert dissection.plan(without_diagonal(flows)).factor_entries < 20 * size
    assert_kac(MarkovChain.from_weights(flows), size - 1, flows.sum(axis=1) / flows.sum())


def test_a_distant_step_of_a_large_periodic_chain(models):
    halves = models.circulation(3500)
    chain = MarkovChain.from_weights(sparse.block_array([[None, halves], [halves, None]]))
    law = chain.distribution(10**15 + 1, 0)
    assert not law[:3500].any()
    assert_allclose(law[3500:], halves.sum(axis=1) / halves.sum(), rtol=1e-10)


def test_pagerank_of_a_short_chain_of_links():
    ranks = pagerank(sparse.coo_array(([1, 1, 1], ([0, 1, 2], [1, 2, 3])), (100_000, 100_000)))
    assert ranks[3] / ranks[0] == pytest.approx(3.186625, rel=1e-10)


@pytest.mark.parametrize("damping", [0.3, 0.85, 0.999])
@pytest.mark.parametrize("dangling", [None, {5: 1, 6: 3}])
@pytest.mark.parametrize("worth_compiling", [0, np.inf])
def test_pagerank_keeps_its_guarantee(monkeypatch, damping, dangling, worth_compiling):
    monkeypatch.setattr(ranking, "_WORTH_COMPILING", worth_compiling)
    links = sparse.random_array((800, 800), density=0.003, rng=np.random.default_rng(2), format="csr")
    restart = np.r_[np.arange(10), np.zeros(790)] / 45
    escape = restart if dangling is None else np.r_[np.zeros(5), 0.25, 0.75, np.zeros(793)]
    surfer = damping * (rescaled(links).toarray() + np.outer(links.sum(axis=1) == 0, escape)) + (1 - damping) * restart
    expected = MarkovChain(surfer).stationary()
    for tolerance in (1e-3, 1e-10):
        found = pagerank(links, damping, personalisation=restart, dangling=dangling, tolerance=tolerance)
        assert_allclose(found, expected, rtol=tolerance)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"damping": 85}, "damping"), ({"tolerance": 0}, "tolerance"), ({"personalisation": [0, 0]}, "not all 0")],
)
def test_pagerank_refuses(options, message):
    with pytest.raises(ValueError, match=message):
        pagerank([[0, 1], [1, 0]], **options)
