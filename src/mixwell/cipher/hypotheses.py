"""The hypotheses that a ciphertext allows, and the odds of each before any search."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from mixwell.cipher import offers
from mixwell.cipher.attack import Attack
from mixwell.cipher.ciphertext import Ciphertext, Form
from mixwell.cipher.columnar import ColumnarAttack
from mixwell.cipher.forms import likely_forms
from mixwell.cipher.homophonic import HomophonicAttack
from mixwell.cipher.knowledge import Knowledge
from mixwell.cipher.substitution import SubstitutionAttack
from mixwell.cipher.vigenere import BeaufortAttack, VigenereAttack
from mixwell.language import LANGUAGES, LanguageModel
from mixwell.language.alphabet import PUNCTUATION
from mixwell.language.tables import Tables

_ATTACKS: dict[str, type[Attack]] = {
    attack.kind: attack
    for attack in (SubstitutionAttack, HomophonicAttack, VigenereAttack, BeaufortAttack, ColumnarAttack)
}
# Log odds against English, against a cipher written in its language's own letters, and against dropped accents.
_OTHER_LANGUAGE, _OTHER_SCRIPT, _UNSEEN_ACCENTS = -5.0, -7.0, -2.0
_OTHER_KIND = -3.0


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """`source` is a bundled language's code, so that its model is opened only if it is searched; or a user's model."""

    kind: str
    text: Ciphertext
    source: str | LanguageModel
    letters: str
    prior: float

    @property
    def name(self) -> str:
        return f"{self.kind} {self.text.form} {self.letters} {self.source if isinstance(self.source, str) else ''}"

    def attack(self, knowledge: Knowledge) -> Attack:
        model = LanguageModel.bundled(self.source) if isinstance(self.source, str) else self.source
        return _ATTACKS[self.kind](self.text, Tables(model, self.letters), knowledge, self.prior)


class Hypotheses:
    """Those that the user's choices leave open. Each form of the text is parsed when it is first needed."""

    def __init__(self, text: str, symbols: str, spaces: str, sources: list[str | LanguageModel]) -> None:
        self._text, self._sources = text, sources
        self.forms = likely_forms(text, symbols, spaces)
        self._spaces_given = spaces != "auto"
        #: Why a form was passed over, for the case that nothing is left.
        self.refusals: list[ValueError] = []
        self._parsed = functools.cache(self._parse)

    def of_kind(self, kind: str, least_odds: float = -100.0, first_language: bool = False) -> list[Hypothesis]:
        """Those of one kind in the forms with at least these odds, the likeliest first."""
        found = []
        for odds, form in self._transposed_forms() if kind == "columnar" else self.forms:
            if odds >= least_odds and (text := self._parsed(form)):
                odds += _OTHER_KIND * (kind != "substitution")
                for prior, source, letters in self._spellings(kind, text, first_language):
                    found.append(Hypothesis(kind, text, source, letters, odds + prior))
        return sorted(found, key=lambda hypothesis: -hypothesis.prior)

    def _transposed_forms(self) -> list[tuple[float, Form]]:
        """A transposition moves every character, with or without the spaces."""
        likeliest = self.forms[0][1]
        if likeliest.symbols == "tokens":
            return []
        if self._spaces_given:
            return [(0.0, Form("characters", "none" if likeliest.spaces == "none" else "enciphered"))]
        spaced = len({len(piece) for piece in self._text[:2000].split(" ")[:-1] if "\n" not in piece}) > 1
        return [(0.0, Form("characters", "none"))] + [(0.0, Form("characters", "enciphered"))] * spaced

    def _parse(self, form: Form) -> Ciphertext | None:
        try:
            text = Ciphertext(self._text, form)
        except ValueError as refusal:
            self.refusals.append(refusal)
            return None
        return text if text.symbols else None

    def _spellings(
        self, kind: str, text: Ciphertext, first_only: bool
    ) -> Iterator[tuple[float, str | LanguageModel, str]]:
        by_letter = text.form.folds_case and text.form.spaces != "enciphered"
        written = {symbol.lower() for symbol in text.symbols if symbol.isalpha()}
        for rank, source in enumerate(self._sources):
            if isinstance(source, str):
                spellings, others = LANGUAGES[source].spellings, len(PUNCTUATION) + 1
            else:
                spellings, others = [source.letters], len(source.alphabet) - len(source.letters)
            # Accented letters are more homophones of the plain ones, and letters in clear are read without accents.
            plainest = kind == "homophonic" or text.form.symbols == "a-z"
            for letters in spellings[:1] if plainest else spellings:
                own_script = written <= set(letters.lower())
                if kind == "substitution":
                    fits = len(text.symbols) <= len(letters) + others * (text.form.spaces == "enciphered")
                elif kind == "homophonic":
                    fits = len(letters) + others <= offers.MAX_LETTERS
                else:
                    fits = own_script and bool(written) and (kind == "columnar" or by_letter)
                if fits:
                    prior = _OTHER_LANGUAGE * (rank > 0) + _OTHER_SCRIPT * (
                        text.form.folds_case and not own_script and len(self._sources) > 1
                    )
                    unseen = text.form.folds_case and letters != spellings[0] and written <= set(spellings[0])
                    yield prior + _UNSEEN_ACCENTS * unseen, source, letters
                    if first_only and prior == 0:
                        return
