import collections
import functools
import gzip
import io
import json
import math
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwell import LanguageModel, storage
from mixwell.language import LANGUAGES, modelfile
from mixwell.language.alphabet import Alphabet
from mixwell.language.counts import Counts, ngram_keys
from mixwell.language.grams import COST_UNIT
from mixwell.language.tables import Tables
from mixwell.language.words import BEAM, word_starts


@pytest.fixture
def trained(tmp_path):
    def train(text, *arguments, **options):
        (tmp_path / "text.txt").write_text(text, "utf-8")
        return LanguageModel.train([tmp_path / "text.txt"], *arguments, **options)

    return train


def babble(words):
    """A language in which "red" always comes before "fox", and "re" and "dfox" are words too."""
    phrases = ["the red fox", "a dog runs", "re the dfox", "it's a cat.", "Runs the dog,", "a cat"]
    return " ".join(np.random.default_rng(0).choice(phrases, words // 3)) + "\n"


def test_the_classic_table_has_the_published_values():
    model = LanguageModel.bundled("classic")
    assert model.log_probability("u", after="q") == pytest.approx(-0.000858369, rel=1e-6)
    assert model.log_probability("x", after="q") == pytest.approx(-12.3301, abs=1e-4)


def test_unsmoothed_pairs_are_counted_line_by_line(trained):
    model = trained("aab\nAB\nba\n", order=2, alphabet="abc", smoothing=None)
    assert model.log_probability("b", after="a") == pytest.approx(math.log(2 / 3))
    assert model.log_probability("a", after="b") == 0
    assert (
        model.log_probability("b", after="b") == model.log_probability("a", after="c") == pytest.approx(math.log(1 / 3))
    )
    assert model.log_likelihood("aab") == pytest.approx(math.log(1 / 3 * 2 / 3))


@given(st.text("abé .\n", max_size=60), st.integers(1, 7), st.text("abé .", max_size=8))
def test_probabilities_sum_to_one_and_obey_the_chain_rule(trained, text, order, context):
    model = trained(text + "abababab", order, "abé .")
    chances = [model.log_probability(symbol, after="a" + context) for symbol in model.alphabet]
    assert np.exp(chances).sum() == pytest.approx(1)
    assert model.log_likelihood(f"a{context}b") - model.log_likelihood(f"a{context}") == pytest.approx(chances[1])


def test_blocks_change_no_count(trained, monkeypatch):
    text = babble(600).replace(". ", ".\n")
    whole = trained(text, 4).counts("text")
    monkeypatch.setattr(storage, "text_blocks", functools.partial(storage.text_blocks, size=300))
    in_blocks = trained(text, 4).counts("text")
    assert (whole.keys.tolist(), whole.counts.tolist()) == (in_blocks.keys.tolist(), in_blocks.counts.tolist())


@given(st.text("asß", min_size=6, max_size=40))
def test_dropping_accents_from_counts_is_dropping_them_from_the_text(text):
    def tally(seen):
        return collections.Counter(dict(zip(seen.keys.tolist(), seen.counts.tolist(), strict=True)))

    full, plain = (
        Counts.of_keys(3, len(s), ngram_keys(Alphabet(s).encode("aa" + text), 3, len(s))) for s in ("asß", "as")
    )
    assert tally(full.respelt([(0,), (1,), (1, 1)], 2)) == tally(plain)


def test_search_tables_agree_with_the_model():
    model = LanguageModel.bundled("en")
    grams, codes = Tables(model, model.letters).grams("text", 3), model.encode("th" + "e")
    key = int(ngram_keys(codes, 3, grams.base)[0])
    assert -COST_UNIT * int(grams.costs[grams.base + grams.base**2 + key]) == pytest.approx(
        model.log_probability("e", "th"), abs=0.051
    )


def test_typographic_forms_score_as_plain_ones():
    model = LanguageModel.bundled("English")
    assert model.log_likelihood("\ufeff“It’s\u00a0a CAFÉ”—so…\r\n\r\n") == model.log_likelihood('"it\'s a cafe"-so...')


def test_words_are_learnt_and_part_a_text_by_context(trained):
    model = trained(babble(30_000))
    tables, text = Tables(model, model.letters), "theredfoxrethedfoxitsacat"
    starts = word_starts(tables.words(), Alphabet(model.letters).encode(text).astype(np.uint8), BEAM)
    assert (
        "".join(" " * int(start) + letter for start, letter in zip(starts, text, strict=True))
        == " the red fox re the dfox its a cat"
    )
    assert not trained(babble(300)).has_words


def test_save_and_load(trained, tmp_path):
    model = trained(babble(30_000), name="babble")
    model.save(tmp_path / "own.model")
    loaded = LanguageModel.load(tmp_path / "own.model")
    assert (loaded.name, loaded.has_words, loaded.log_likelihood("a red dog")) == (
        "babble",
        True,
        model.log_likelihood("a red dog"),
    )
    loaded.save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == (tmp_path / "own.model").read_bytes()


@given(st.data())
def test_a_damaged_file_is_refused_or_unharmed(trained, tmp_path, data):
    model, path = trained("the cat sat on the mat", 3), tmp_path / "own.model"
    model.save(path)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content[: data.draw(st.sampled_from([len(content), len(content) // 2]))])
    try:
        outcome = LanguageModel.load(path).log_likelihood("a hat") == model.log_likelihood("a hat")
    except ValueError as error:
        outcome = "damaged" in str(error)
    assert outcome


@pytest.mark.parametrize(("name", "cause"), [("grams", "inconsistent"), ("text_gaps", "inconsistent")])
def test_arrays_that_do_not_fit_are_refused(trained, tmp_path, name, cause):
    model = trained(babble(30_000))
    modelfile.write(tmp_path / "own.model", model.header, {**model.arrays, name: model.arrays[name][..., :-1]})
    with pytest.raises(ValueError, match=cause):
        LanguageModel.load(tmp_path / "own.model")


@pytest.mark.parametrize(("version", "cause"), [(1, "damaged.*pickle"), (2, "upgrade")])
def test_pickles_and_later_formats_are_refused(tmp_path, version, cause):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(tmp_path / "own.model", "w") as archive:
        archive.writestr("header.json", json.dumps({"format": "mixwell model", "version": version}))
        archive.writestr("text_gaps.npy", pickled.getvalue())
    with pytest.raises(ValueError, match=cause):
        LanguageModel.load(tmp_path / "own.model")


def test_compressed_text_and_a_discovered_alphabet(tmp_path):
    (tmp_path / "text.gz").write_bytes(gzip.compress("Ёж и ёлка".encode()))
    assert LanguageModel.train(tmp_path / "text.gz", 2).letters == "ажиклё"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 0}, "order"),
        ({"order": 40}, "at most"),
        ({"alphabet": "aba"}, "more than once"),
        ({"alphabet": "xy"}, "too few"),
        ({"smoothing": "none"}, "smoothing"),
    ],
)
def test_bad_choices_are_named(trained, options, cause):
    with pytest.raises(ValueError, match=cause):
        trained("the cat sat", **options)


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_bundled_model_has_its_letters_and_travels_by_name(code):
    model = LanguageModel.bundled(code)
    assert (model.letters, model.has_words) == (LANGUAGES[code].spellings[-1], True)
    assert len(pickle.dumps(model)) < 200
    assert pickle.loads(pickle.dumps(model)) is model
