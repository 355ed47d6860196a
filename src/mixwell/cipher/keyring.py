"""Making, saving and using keys."""

import dataclasses
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any, TypeAlias

import numpy as np

from mixwell import storage
from mixwell.arguments import whole_number
from mixwell.cipher.keys import ColumnarKey, Key, SubstitutionKey, VigenereKey
from mixwell.cipher.limits import KINDS, check_text, kind_named
from mixwell.language import LANGUAGES, LanguageModel
from mixwell.language.alphabet import Alphabet

KeyLike: TypeAlias = Key | Mapping[str, str] | str | Sequence[int]
Seed: TypeAlias = int | np.random.Generator | None

_VERSION = 1
_CLASSES: dict[str, type[Key]] = dict(
    zip(KINDS, (SubstitutionKey, SubstitutionKey, VigenereKey, VigenereKey, ColumnarKey), strict=True)
)


def encrypt(
    text: str, key: KeyLike, *, kind: str = "substitution", alphabet: str = ascii_lowercase, rng: Seed = None
) -> str:
    """Encipher `text`. `key`, `kind` and `alphabet` are as for `make_key`; `rng` chooses among homophones.

    >>> encrypt("Hello, world!", "qwertyuiopasdfghjklzxcvbnm")
    'Itssg, vgksr!'
    """
    return make_key(key, kind, alphabet).encrypt(check_text(text), np.random.default_rng(rng))


def decrypt(text: str, key: KeyLike, *, kind: str = "substitution", alphabet: str = ascii_lowercase) -> str:
    """Decipher `text` with the key that enciphered it, or with ``solution.key``.

    >>> decrypt("Lxfopv ef rnhr", "lemon", kind="vigenere")
    'Attack at dawn'
    """
    return make_key(key, kind, alphabet).decrypt(check_text(text))


def make_key(key: KeyLike, kind: str = "substitution", alphabet: str = ascii_lowercase) -> Key:
    """A key from the way people write it. A `Key` is returned as it is.

    For substitution: a mapping from cipher symbol to plain letter, or the symbols for `alphabet` in order. For
    Vigenère and Beaufort: the keyword. For columnar transposition: a keyword, or each column's turn from 1.
    """
    if isinstance(key, Key):
        return key
    kind = kind_named(kind)
    if kind in ("vigenere", "beaufort"):
        return VigenereKey(key, alphabet, kind == "beaufort")  # type: ignore[arg-type]  # it checks
    if kind == "columnar":
        if isinstance(key, str) and key.isalpha():
            return ColumnarKey(tuple((np.argsort(np.argsort(list(key.lower()), kind="stable")) + 1).tolist()))
        numbers = re.split(r"[\s,-]+", key.strip()) if isinstance(key, str) else list(map(str, key))
        if not all(map(str.isdecimal, numbers)):
            raise ValueError(f"a columnar key is a word, or numbers such as 3,1,2; not {key!r}")
        return ColumnarKey(tuple(map(int, numbers[0] if len(numbers) == 1 else numbers)))
    if isinstance(key, str) and kind == "substitution":
        letters, key = Alphabet(alphabet).symbols, unicodedata.normalize("NFC", key)
        folded = key.lower() if key.isalpha() and set(key.lower()) <= set(letters) else key
        twice = next((symbol for symbol in folded if folded.count(symbol) > 1), None)
        if twice or len(key) != len(letters):
            fault = (
                f"it has {twice!r} twice" if twice else f"it has {len(key)} symbols for an alphabet of {len(letters)}"
            )
            raise ValueError(f"the key is no permutation: {fault}")
        return SubstitutionKey(dict(zip(folded, letters, strict=True)))
    if not isinstance(key, Mapping):
        raise ValueError(f"a {kind} key maps cipher symbols to letters; give a mapping, or a saved key")
    return SubstitutionKey(dict(key), homophonic=kind == "homophonic")


def random_key(
    alphabet: str = ascii_lowercase, *, kind: str = "substitution", size: int | None = None, rng: Seed = None
) -> Key:
    """A random key. `size` is the number of homophonic symbols, the keyword's length, or the number of columns.

    Homophones are numbers, shared out by the frequencies of the bundled language that has the alphabet's letters.
    """
    kind, letters, generator = kind_named(kind), Alphabet(alphabet).symbols, np.random.default_rng(rng)
    if kind == "substitution":
        return SubstitutionKey(
            {letters[place]: letter for place, letter in zip(generator.permutation(len(letters)), letters, strict=True)}
        )
    least = len(letters) if kind == "homophonic" else 2
    if size is None:
        size = 2 * least if kind == "homophonic" else 8
    size = whole_number(size, f"the size of a {kind} key", least, 1000)
    if kind == "columnar":
        return ColumnarKey(tuple((generator.permutation(size) + 1).tolist()))
    if kind != "homophonic":
        return VigenereKey("".join(generator.choice(list(letters), size)), letters, kind == "beaufort")
    code = max(LANGUAGES, key=lambda code: len(set(LANGUAGES[code].spellings[-1]) & set(letters.lower())))
    model = LanguageModel.bundled(code)
    shares = np.array([np.exp(model.log_probability(c)) if c.lower() in model.alphabet else 1e-3 for c in letters])
    homophones = np.ones(len(letters), np.intp)
    for _ in range(size - len(letters)):
        homophones[np.argmax(shares / homophones)] += 1
    symbols = [f"{number:0{len(str(size - 1))}}" for number in generator.permutation(size)]
    return SubstitutionKey(
        dict(zip(symbols, np.repeat(list(letters), homophones).tolist(), strict=True)), True, tokens=True
    )


def key_document(key: Key) -> str:
    """A key as the JSON that `load_key` reads."""
    fields: dict[str, Any] = {field.name: getattr(key, field.name) for field in dataclasses.fields(key)}  # type: ignore[arg-type]
    return (
        json.dumps(
            {"format": "mixwell key", "version": _VERSION, "kind": key.kind, **fields}, ensure_ascii=False, indent=1
        )
        + "\n"
    )


def save_key(key: KeyLike, path: storage.PathLike) -> None:
    storage.write_text(path, key_document(make_key(key)))


def load_key(path: storage.PathLike) -> Key:
    text = storage.read_text(path, limit=1_000_000)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f"{storage.describe(path)} is damaged or is not a mixwell key file: it is not JSON") from None
    fields = storage.check_format(document, "key", _VERSION, path)
    try:
        chosen: Any = _CLASSES[fields["kind"]]
        values = {field.name: fields[field.name] for field in dataclasses.fields(chosen)}
        for field in dataclasses.fields(chosen):
            if field.default is not dataclasses.MISSING and type(values[field.name]) is not type(field.default):
                raise TypeError(field.name)
        key: Key = chosen(
            **{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        )
    except (KeyError, TypeError) as error:
        raise ValueError(f"{storage.describe(path)} is a damaged key file: see {error}") from None
    return key
