"""A cipher of each kind, for the page's example buttons."""

import functools
import textwrap

from mixwell.cipher import encrypt, random_key

PLAINTEXTS = {
    "substitution": "The lighthouse keeper kept a quiet joke for every ship, and told them all to the gulls.",
    "homophonic": (
        "Meet me at the old mill when the church clock has struck nine. Bring the map, a lantern and enough bread for "
        "two days, because the river is high and we shall have to go round by the northern bridge. If anyone asks "
        "where you are going, say that your aunt is ill and that you will be back before the market opens. Tell "
        "nobody, and burn this letter as soon as you have read it."
    ),
    "vigenere": (
        "The garden was at its best in the early morning, before the heat had reached the wall. She walked between "
        "the rows of beans with a basket on her arm, counting the days that were left until the harvest."
    ),
    "beaufort": (
        "We left the harbour at dawn with a fair wind and a falling tide. By noon the coast was a thin grey line "
        "behind us, and the cook, who had never been to sea before, was asking how soon we might turn back."
    ),
    "columnar": (
        "The night train leaves the capital at ten and reaches the border a little after six. Take a seat in the last "
        "carriage, keep your ticket in your hat, and do not speak to the man with the green umbrella."
    ),
}


@functools.cache
def example(kind: str) -> str:
    """The ciphertext, laid out as puzzles of its kind usually are."""
    plaintext = PLAINTEXTS[kind]
    if kind in ("homophonic", "columnar"):
        plaintext = "".join(filter(str.isalpha, plaintext)).lower()
    ciphertext = encrypt(plaintext, random_key(kind=kind, rng=1), rng=1)
    return " ".join(textwrap.wrap(ciphertext.upper(), 5)) if kind == "columnar" else ciphertext
