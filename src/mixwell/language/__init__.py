"""Language models: alphabets, character and word n-grams, training, and the bundled models."""

from mixwell.language.bundled import LANGUAGES
from mixwell.language.model import LanguageModel

__all__ = ["LANGUAGES", "LanguageModel"]
