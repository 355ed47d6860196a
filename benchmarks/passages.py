"""Test ciphers: the published passages, and more cut from the held-out text in the same way."""

import functools
import json
import lzma
import random
import re
import unicodedata
from string import ascii_lowercase

from mixwell.language import LANGUAGES


def published(data, name, tuning=False):
    """The (cipher, plain) pairs of one set. Settings are tuned on the even lines, and reported on the odd ones."""
    lines = (data / "ciphers" / "passages.jsonl").read_text().splitlines()[0 if tuning else 1 :: 2]
    return [(case["cipher"], case["plain"]) for case in map(json.loads, lines) if case["set"] == name]


@functools.cache
def paragraphs(data, language):
    """The held-out paragraphs, by genre."""
    genres = {}
    for path in sorted((data / "corpus" / "dev" / language).glob("*.xz")):
        genres.setdefault(path.name.split("-")[0], []).extend(lzma.decompress(path.read_bytes()).decode().splitlines())
    return list(genres.values())


def without_accents(text):
    text = text.replace("ß", "ss").replace("œ", "oe").replace("ł", "l")
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def passage(data, rng, length, spaced, language="en", accents=False):
    """Whole small words up to `length` characters, or `length` letters. It begins at a word, in a random genre."""
    lines = rng.choice(paragraphs(data, language))
    written = LANGUAGES[language].spellings[-1]
    alphabet = set(written + without_accents(written) + " ")
    while True:
        first = rng.randrange(len(lines))
        text = " ".join(lines[first : first + 3 + length // 20]).lower()
        words = re.findall(r"[^\W\d_]+", re.sub("['’]", "", text if accents else without_accents(text)))
        words = words[rng.randrange(max(len(lines[first].split()), 1)) :]
        text = (" " if spaced else "").join(words)
        if len(text) > length and set(text[: length + 1]) <= alphabet:
            return text[: length + 1].rsplit(" ", 1)[0] if spaced else text[:length]


def sentence(data, rng):
    """A sentence of 40 to 127 characters, with its case and punctuation."""
    lines = rng.choice(paragraphs(data, "en"))
    while True:
        line = rng.choice(lines).translate(str.maketrans("‘’“”", "''\"\"")).replace("—", " - ")
        text = rng.choice(re.split(r'(?<=[a-z]{3}[.?!]) (?=["A-Z])', line))
        if 40 <= len(text) <= 127 and re.fullmatch(r"""["A-Z][A-Za-z ,;:'"()?!.-]+[.?!]"?""", text):
            return text


def enciphered(plain, rng):
    """`plain` under a random key over its alphabet."""
    letters = sorted({c for c in plain.lower() if c.isalpha()} | (set(ascii_lowercase) if "a" in plain else set()))
    key = dict(zip(letters, rng.sample(letters, len(letters)), strict=True))
    return "".join(key.get(c) or (key[c.lower()].upper() if c.lower() in key else c) for c in plain)


def generated(data, name, count, tuning=False):
    """`count` new (cipher, plain) pairs like those of the published set `name`."""
    rng = random.Random(f"{name} {tuning}")
    form, _, length = name.partition("-")
    plains = [
        passage(data, rng, int(length), form == "spaced") if length else sentence(data, rng) for _ in range(count)
    ]
    return [(enciphered(plain, rng), plain) for plain in plains]


def letters_of(text):
    return [c for c in text.lower() if c.isalpha()]


def error_rate(found, plain):
    """The share of the plaintext's letters that came out wrong."""
    found, plain = letters_of(found), letters_of(plain)
    return 1 - sum(a == b for a, b in zip(found, plain, strict=False)) / len(plain)


def homophonic(data, rng, least_ratio, most_ratio):
    """A cipher of 200 to 700 letters whose symbols / length is in this range, with homophones drawn at random."""
    while True:
        plain = passage(data, rng, rng.randint(200, 700), spaced=False)
        homophones = dict.fromkeys(plain, 1)
        for _ in range(round(rng.uniform(least_ratio, 1.1 * most_ratio) * len(plain)) - len(homophones)):
            homophones[max(homophones, key=lambda letter: plain.count(letter) / homophones[letter])] += 1
        numbers = iter(rng.sample(range(1000), sum(homophones.values())))
        symbols = {letter: [next(numbers) for _ in range(count)] for letter, count in homophones.items()}
        cipher = [rng.choice(symbols[letter]) for letter in plain]
        if least_ratio < len(set(cipher)) / len(plain) <= most_ratio and len(set(cipher)) > 30:
            return " ".join(map(str, cipher)), plain
