"""Each kind of cipher and each language, without being told which."""

import pytest

from mixwell import LanguageModel, crack, decrypt, encrypt, random_key
from mixwell.cipher import ColumnarKey
from mixwell.language import LANGUAGES
from mixwell.language.alphabet import without_accent

TEXTS = {
    "de": "Als der Zug endlich kam, war es schon dunkel, und die müden Kinder schliefen auf den großen Koffern. Der Vater trug sie nacheinander in den Wagen, während die Mutter die Fahrkarten suchte.",  # noqa: E501
    "fr": "Quand le train est enfin arrivé, il faisait déjà nuit et les enfants dormaient sur les valises. Leur père les a portés dans la voiture pendant que la mère cherchait les billets.",  # noqa: E501
    "es": "Cuando por fin llegó el tren ya era de noche, y los niños dormían sobre las maletas. El padre los llevó uno por uno al coche mientras la señora buscaba los billetes.",  # noqa: E501
    "it": "Quando finalmente arrivò il treno era già notte, e i bambini dormivano sulle valigie. Il padre li portò uno alla volta nella carrozza mentre la madre cercava i biglietti.",  # noqa: E501
    "pt": "Quando o comboio finalmente chegou já era noite, e as crianças dormiam sobre as malas. O pai levou uma de cada vez para a carruagem, enquanto a mãe procurava os bilhetes.",  # noqa: E501
    "nl": "Toen de trein eindelijk kwam was het al donker, en de kinderen sliepen op de koffers. De vader droeg hen een voor een naar het rijtuig, terwijl de moeder de kaartjes zocht.",  # noqa: E501
    "la": "Cum tandem navis ad portum venisset, iam nox erat et pueri in litore dormiebant. Pater eos singulos in navem portavit, dum mater pecuniam quaerit et cum nautis loquitur.",  # noqa: E501
    "ru": "Когда поезд наконец пришел, было уже темно, и дети спали на больших чемоданах. Отец по одному перенес их в вагон, пока мать искала билеты в своей старой сумке.",  # noqa: E501
    "sv": "När tåget äntligen kom var det redan mörkt, och barnen sov på de stora väskorna. Fadern bar dem en efter en in i vagnen, medan modern sökte efter biljetterna.",  # noqa: E501
    "pl": "Kiedy pociąg wreszcie przyjechał, było już ciemno, a dzieci spały na walizkach. Ojciec przeniósł je po kolei do wagonu, podczas gdy matka szukała biletów w swojej torbie.",  # noqa: E501
}


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("accents", [False, True])
def test_language_is_found(code, accents):
    plain = TEXTS[code].lower() if accents else "".join(map(without_accent, TEXTS[code].lower()))
    solution = crack(encrypt(plain, random_key(LANGUAGES[code].spellings[-accents], rng=3)), rng=0)
    assert (solution.language, solution.kind, solution.solved) == (code, "substitution", True)
    assert sum(found != true for found, true in zip(solution.plaintext, plain, strict=True)) <= 1


@pytest.mark.parametrize("spaced", [True, False])
@pytest.mark.parametrize(("kind", "size"), [("homophonic", 70), ("vigenere", 7), ("beaufort", 23), ("columnar", 11)])
def test_kind_is_found(kind, size, spaced, prose, letters):
    key = random_key(kind=kind, size=size, rng=4)
    cipher = encrypt(prose if spaced else letters(prose), key, rng=0)
    solution = crack(cipher, rng=0)
    assert (solution.kind, solution.language, solution.solved) == (kind, "en", True)
    assert letters(solution.plaintext) == letters(decrypt(cipher, solution.key)) == letters(prose)
    assert kind == "homophonic" or solution.key == key
    assert all(rival.behind > 0 for rival in solution.rivals)


def test_transposed_spaces(prose):
    key = ColumnarKey((3, 1, 5, 2, 6, 4), with_spaces=True)
    solution = crack(encrypt(prose, key), rng=0)
    assert (solution.plaintext, solution.key) == (prose, key)
    cipher = encrypt(prose, key)
    in_ragged_lines = f"{cipher[:50]}\n{cipher[50:200]}\n{cipher[200:]}"
    assert crack(in_ragged_lines, cribs=[("when", 0)], rng=0).plaintext == prose


def test_vigenere_in_another_script():
    alphabet = LANGUAGES["ru"].spellings[-1]
    solution = crack(encrypt(TEXTS["ru"], "ключ", kind="vigenere", alphabet=alphabet), rng=0)
    assert (solution.plaintext, solution.key.keyword, solution.language) == (TEXTS["ru"], "ключ", "ru")


def test_a_flexible_kind_does_not_win_by_overfitting(prose):
    cipher = encrypt(prose[:120], random_key(rng=5))
    simple, flexible = (crack(cipher, kind=kind, language="en", rng=0) for kind in ("substitution", "homophonic"))
    assert simple.evidence > flexible.evidence + 10


@pytest.mark.parametrize(
    ("kind", "key", "pins", "written"),
    [("vigenere", "lemon", {1: "k", 5: "n"}, "kemon"), ("columnar", "3 1 2 5 4", {1: 3, 5: 4}, "3 1 2 5 4")],
)
def test_pins_fix_parts_of_other_keys(kind, key, pins, written, prose):
    solution = crack(encrypt(prose, key, kind=kind), kind=kind, language="en", pins=pins, rng=0)
    assert str(solution.key).startswith(written)


def test_homophones_may_be_pinned_to_one_letter(prose):
    key = random_key(kind="homophonic", size=60, rng=1)
    pins = {symbol: letter for symbol, letter in key.items() if letter == "e"}
    assert crack(encrypt(prose, key, rng=0), pins=pins, rng=0).plaintext == prose.lower()


def test_a_crib_is_held_to(prose):
    cipher = encrypt(prose, "lemon", kind="vigenere")
    assert crack(cipher, cribs=["frozen harbour", ("when", 0)], rng=0).solved
    wrong = crack(cipher, kind="vigenere", language="en", cribs=["submarine"], rng=0)
    assert not wrong.solved
    assert "submarine" in wrong.reason


def test_a_users_own_model(tmp_path):
    (tmp_path / "greek.txt").write_text(
        "το πρωι ο ηλιος βγαινει πανω απο τη θαλασσα και τα πουλια κελαηδουν\n" * 3, "utf-8"
    )
    model = LanguageModel.train(tmp_path / "greek.txt", order=3)
    plain = "ο ηλιος βγαινει πανω απο τη θαλασσα το πρωι και τα πουλια κελαηδουν"
    assert crack(encrypt(plain, random_key(model.letters, rng=0)), model=model, rng=0).plaintext == plain
