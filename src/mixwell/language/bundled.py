"""The languages that come with mixwell."""

import functools
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

from mixwell.language.alphabet import without_accent

FOLDER = Path(__file__).parent / "models"

#: The model of the classic method, which is no language of its own.
CLASSIC = "classic"
CLASSIC_ALPHABET = ascii_lowercase + ".,?! "


@dataclass(frozen=True)
class Language:
    name: str
    accented: str = ""
    #: The accented letters that a puzzle may keep while it drops the others.
    often_kept: str = ""
    plain: str = ascii_lowercase
    #: Whether accented letters come at the end of the alphabet, rather than after their base letters.
    accents_last: bool = False
    #: A language so close that a text in one reads fairly well in the other.
    sister: str | None = None

    @functools.cached_property
    def spellings(self) -> list[str]:
        """The sets of letters in which a puzzle may be written, the smallest first, each in alphabetical order."""
        spellings = dict.fromkeys(self.plain + kept for kept in ("", self.often_kept, self.accented))
        return [letters if self.accents_last else "".join(sorted(letters, key=without_accent)) for letters in spellings]


LANGUAGES = {
    "en": Language("English"),
    "de": Language("German", "äöüß", "ß", accents_last=True),
    "fr": Language("French", "àâçèéêëîïôùûœ"),
    "es": Language("Spanish", "áéíñóúü", "ñ", sister="pt"),
    "it": Language("Italian", "àèéìòù"),
    "pt": Language("Portuguese", "àáâãçéêíóôõú", "ç", sister="es"),
    "nl": Language("Dutch", "èéëïó"),
    "la": Language("Latin"),
    "ru": Language("Russian", "йё", "й", "абвгдежзиклмнопрстуфхцчшщъыьэюя"),
    "sv": Language("Swedish", "åäöé", "åäö", accents_last=True),
    "pl": Language("Polish", "ąćęłńóśźż", "ł"),
}


def language_code(language: str) -> str:
    """The code of a bundled language, given its code or its English name."""
    for code, described in LANGUAGES.items():
        if str(language).lower() in (code, described.name.lower()):
            return code
    raise ValueError(f"no model is bundled for {language!r}; choose from {', '.join(LANGUAGES)}, or train one")
