"""The chains behind `crack`: their laws, their score differences, their seeds, and their stops."""

import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import mixwell
from mixwell import LanguageModel, crack, crack_many, encrypt, random_key
from mixwell.cipher import offers
from mixwell.cipher.annealing import Schedule, anneal_keys
from mixwell.cipher.ciphertext import Ciphertext, Form
from mixwell.cipher.classic import classic_chain
from mixwell.cipher.homophonic import HomophonicAttack
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.substitution import SubstitutionAttack
from mixwell.engine import transition_matrix
from mixwell.language.tables import Tables

NOTHING = Knowledge({}, (), False)
HARD = encrypt("theoldmanwalkedslowlytothegate", random_key(rng=0))
NOISE = " ".join(map(str, np.random.default_rng(0).integers(90, size=300)))


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.txt").write_text("abacabadabbacadcabcda\nbadcabacab\n")
    return LanguageModel.train(tmp_path / "tiny.txt", order=2, alphabet="abcd")


def test_the_cipher_chain_is_regular_reversible_and_settles_to_the_likelihood(tiny):
    text = "wxyzzwxw"
    chain = transition_matrix(classic_chain(text, tiny))
    plains = [text.translate(dict(zip(b"wxyz", ("abcd"[n] for n in state[0]), strict=True))) for state in chain.states]
    likelihoods = np.exp([tiny.log_likelihood(plain) for plain in plains])
    assert len(set(plains)) == len(plains) == 24
    assert chain.is_regular
    assert chain.is_reversible
    np.testing.assert_allclose(chain.stationary(), likelihoods / likelihoods.sum(), rtol=1e-9)
    np.testing.assert_allclose(chain.matrix.max(), max(chain.matrix.diagonal().max(), 1 / 6))


@pytest.mark.parametrize("wrong_ratio", [False, True])
def test_informed_homophonic_moves_keep_the_exact_law(tiny, wrong_ratio):
    """The control proposes in the same way but reports no Hastings ratio."""
    attack = HomophonicAttack(Ciphertext("xyzxxzyzy", Form("letters", "none")), Tables(tiny, "abcd"), NOTHING, 0.0)
    offered = offers.at_temperature(attack._soft.offered, 2.0, 0)
    problem = attack._soft._replace(offered=offered._replace(temperature=1e9) if wrong_ratio else offered)
    keys = np.array([(*key, 0) for key in itertools.product(range(4), repeat=3)], np.uint8)
    scores = anneal_keys(problem, keys, np.ones(keys.shape, bool), Schedule(0, 1.0, 1.0), 0)[:, 0]
    ends = anneal_keys(problem, *attack.starts(3000, 0), Schedule(240, 2.0, 2.0), 1)[:, -2]
    # Keys are told apart by their scores, in eight bands.
    edges = np.quantile(scores, np.linspace(0, 1, 9))[1:-1] + 1e-6
    expected = np.bincount(np.searchsorted(edges, scores), np.exp(scores / 2))
    observed = np.bincount(np.searchsorted(edges, ends), minlength=8)
    assert (stats.chisquare(observed, expected / expected.sum() * 3000).pvalue < 1e-3) == wrong_ratio


@pytest.mark.parametrize("order", [3, 4, 5])
@pytest.mark.parametrize("spaces", ["kept", "none"])
def test_score_differences_add_up_to_the_full_score(order, spaces, prose):
    tables = Tables(LanguageModel.bundled("en"), "abcdefghijklmnopqrstuvwxyz")
    attack = SubstitutionAttack(Ciphertext(prose, Form("letters", spaces)), tables, NOTHING, 0.0)
    keys, held = attack.starts(3, 0)
    best = anneal_keys(attack.problem(order), keys, held, Schedule(500, 50.0, 20.0), 0)[:, -1]
    with np.errstate(over="raise"):
        full = [
            tables.grams(attack.table, order)
            ._replace(costs=attack.problem(order).landscape.costs.astype(int))
            .score(key[attack.sequence].astype(int))
            for key in keys
        ]
    np.testing.assert_allclose(best, full)


def test_the_classic_method(prose):
    plain = prose.lower()
    cipher = encrypt(plain, random_key(LanguageModel.bundled("classic").alphabet, rng=0))
    solutions = [crack(cipher, method="classic", rng=seed) for seed in range(6)]
    for solution in solutions:
        assert solution.steps == solution.trace.steps[-1] == 5000
        assert solution.log_likelihood == pytest.approx(
            LanguageModel.bundled("classic").log_likelihood(solution.plaintext)
        )
        assert solution.log_likelihood >= solution.trace.log_likelihood.max()
        right = np.mean([found == true for found, true in zip(solution.plaintext, plain, strict=True)])
        assert right > 0.9 or not solution.solved
    assert any(solution.solved for solution in solutions)
    assert crack(cipher, method="classic", steps=10, rng=0).steps == 10


def test_a_seed_gives_one_result_whatever_the_threads():
    one, three = (crack(HARD, language="en", jobs=jobs, rng=7) for jobs in (1, 3))
    assert one == three
    assert one.steps > 10**6
    assert one.trace.log_likelihood.tolist() != crack(HARD, language="en", rng=8).trace.log_likelihood.tolist()


def test_a_batch_gives_each_text_its_own_solution(prose):
    ciphers = [encrypt(prose[start:], random_key(rng=start)) for start in (0, 77, 200)]
    alone = [crack(cipher, rng=1) for cipher in ciphers]
    assert crack_many(ciphers, jobs=2, rng=1) == alone
    with ThreadPoolExecutor(2) as pool:
        assert crack_many(ciphers, executor=pool, rng=1) == alone


def test_a_batch_on_dask_survives_a_dying_worker(prose, tiny, command, tmp_path):
    distributed = pytest.importorskip("distributed")
    ciphers = [encrypt(prose[start:], random_key(rng=start)) for start in range(0, 240, 10)]
    here = crack_many(ciphers, rng=1)
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        victim = min(client.run(os.getpid).values())
        solutions = mixwell.cipher.crack_each(ciphers, executor=client, rng=1)
        first = next(solutions)
        os.kill(victim, signal.SIGTERM)
        assert [first, *solutions] == here
        options = {"model": tiny, "kind": "substitution", "rng": 1}
        assert crack("wxyzzwxw", executor=client, **options) == crack("wxyzzwxw", **options)
        (tmp_path / "lines.txt").write_text("\n".join(ciphers[:2]))
        status, out, _ = command("crack", tmp_path / "lines.txt", "--lines", "--scheduler", cluster.scheduler_address)
        assert (status, out.splitlines()[0]) == (0, prose)


def test_effort_fits_the_cipher(prose):
    assert crack(encrypt(prose, random_key(rng=0)), rng=0).steps * 50 < crack(HARD, language="en", rng=0).steps


def test_limits_stop_a_search():
    assert crack(NOISE, time_limit=0.05, rng=0).stopped == "time limit"
    assert 10**6 <= crack(NOISE, kind="homophonic", language="en", steps=10**6, rng=0).steps < 10**7


@pytest.mark.parametrize("how", ["ctrl-c", "cancel"])
def test_an_interrupted_search_returns_its_best(how):
    cancel, seen = threading.Event(), []

    def interrupt(progress):
        seen.append(progress.solution())
        signal.raise_signal(signal.SIGINT) if how == "ctrl-c" else cancel.set()

    solution = crack(NOISE, progress=interrupt, cancel=cancel, rng=0)
    assert (solution.stopped, solution.solved, len(seen)) == ("interrupted", False, 1)
    assert solution.plaintext == seen[0].plaintext
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
