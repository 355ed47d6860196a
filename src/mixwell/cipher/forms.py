"""Which forms a text may be in, and how likely each looks before any search."""

import collections
import math
import re

import numpy as np

from mixwell.cipher.chance import log_word_lengths
from mixwell.cipher.ciphertext import SPACES, SYMBOLS, Form, Spaces, Symbols, unwrap
from mixwell.cipher.tokens import split_tokens, tokenise
from mixwell.language.alphabet import PUNCTUATION, plain_form

_HEAD = 6000
# What prose never has: a sign between two letters, a digit against a letter, a capital after a small letter.
_ODD = re.compile(r"""[^\w\s'’‘ʼ`´\-‐‑–—…](?<=[^\W\d].)(?=[^\W\d])|\d(?=[^\W\d])|\d(?<=[^\W\d]\d)|[A-Z](?<=[a-z].)""")


def likely_forms(text: str, symbols: str = "auto", spaces: str = "auto") -> list[tuple[float, Form]]:
    """Each form with its log odds against the likeliest, which comes first."""
    for option, value, choices in (("symbols", symbols, SYMBOLS), ("spaces", spaces, SPACES)):
        if value != "auto" and value not in choices:
            raise ValueError(f"{option} must be auto, {', '.join(choices)}; not {value!r}")
    head = re.sub(" +\r?\n", "\n", text[:_HEAD]).strip()
    tally = collections.Counter(head)
    unit_odds = _symbol_odds(head, tally)
    found = []
    for unit in SYMBOLS:
        odds = unit_odds.get(unit) if symbols == "auto" else 0.0 if unit == symbols else None
        if odds is not None:
            stand_ins = tokenise(head)[0] if unit == "tokens" else head
            spacings = _space_odds(stand_ins, collections.Counter(stand_ins) if unit == "tokens" else tally)
            for spacing in SPACES:
                more = spacings.get(spacing) if spaces == "auto" else 0.0 if spacing == spaces else None
                if more is None:
                    continue
                # If the space is a cipher symbol, then so is the punctuation.
                widened = spacing == "enciphered" and unit != "tokens" and symbols == "auto"
                found.append((odds + more, Form("characters" if widened else unit, spacing)))
    best: dict[Form, float] = {}
    for odds, form in sorted(found, key=lambda entry: -entry[0]):
        best.setdefault(form, odds)
    return [(odds - max(best.values()), form) for form, odds in best.items()]


def _symbol_odds(head: str, tally: collections.Counter[str]) -> dict[Symbols, float]:
    letters = beyond_z = signs = digits = punctuation = 0
    for character, count in tally.items():
        if character.isalpha():
            letters += count
            beyond_z += count * (not character.isascii())
        elif character.isdigit():
            digits += count
        elif plain_form(character)[0] in PUNCTUATION:
            punctuation += count
        elif not character.isspace():
            signs += count
    visible = max(letters + signs + digits + punctuation, 1)
    pieces = head.split()
    odd = 0.0 if letters == visible and (head.islower() or head.isupper()) else _oddness(pieces, signs, visible)

    odds: dict[Symbols, float] = {}
    if letters > 0.3 * visible:
        odds["letters"] = 0.0 if odd < 0.02 else -1.0 if letters > 0.85 * visible else -6.0
        if 0 < beyond_z < 0.2 * letters:
            odds["a-z"] = odds["letters"] - 1
    unusual = 0.0 if odd > 0.02 or letters < 0.6 * visible else -2.0 if odd > 0.002 else -6.0
    if odd or unusual == 0 or (punctuation and " " not in tally):
        odds["characters"] = unusual
        if punctuation and punctuation < visible:
            # Punctuation that mostly ends a word is what it seems; much of it that does not is not.
            stops, ending = (len(re.findall(pattern, head + " ")) for pattern in ("[.,;:?!]", r"[.,;:?!]\W*\s"))
            odds["signs"] = unusual - 4 * (stops > 4 and ending < 0.4 * stops and punctuation > 0.04 * visible)
            odds["characters"] -= 4 * (stops > 1 and ending > 0.7 * stops)
    # Tokens repeat far more than words do.
    if digits or signs or "," in tally or len(set(pieces)) < 0.75 * len(pieces):
        tokens, gaps = split_tokens(head)
        variety = len(set(tokens)) / max(len(tokens), 1)
        regular = sum(count for _, count in collections.Counter(gaps).most_common(3)) > 0.7 * len(gaps)
        numbered = regular and sum(any(map(str.isdigit, token)) for token in tokens) > 0.9 * len(tokens)
        # Names for letters are short, or else alike in shape; a text that only repeats its words has neither.
        alike = regular and (letters < 2 * len(tokens) or 3 * len({token[:2] for token in tokens}) < len(set(tokens)))
        if len(tokens) > 2 and ((numbered and max(map(len, tokens)) < 5) or (variety < 0.6 and alike)):
            odds["tokens"] = 4.0
        elif len(tokens) > 8 and variety < 0.75 and (alike or len(set(tokens)) < 70):
            odds["tokens"] = -1.0 if variety < 0.6 and len(set(tokens)) <= 30 else -4.0
    return odds or {"characters": 0.0}


def _oddness(pieces: list[str], signs: int, visible: int) -> float:
    """The share of characters that prose would not have. A few odd words among many, such as a flag, hardly count."""
    found = [len(_ODD.findall(piece)) for piece in pieces if not piece.isalpha() or not piece[1:].islower()]
    odd = max(sum(found) + signs - 1.5, 0) / visible
    return min(odd, 0.01) if sum(map(bool, found)) <= 0.15 * len(pieces) and signs < 0.1 * visible else odd


def _space_odds(head: str, tally: collections.Counter[str]) -> dict[Spaces, float]:
    lengths = [len(piece) for piece in head.split()] or [0]
    grouped = len(lengths) > 2 and len(set(lengths[:-1])) == 1 and lengths[-1] <= lengths[0]
    odds: dict[Spaces, float]
    as_written = 0.0
    if len(lengths) == 1:
        odds = {"none": 0.0, "kept": 0.0} if lengths[0] < 16 else {"none": 0.0}
    elif grouped:
        odds = {"none": 0.0, "kept": -1.0 if len(lengths) < 6 and lengths[0] < 10 else -8.0}
    else:
        words = [len(piece) for piece in head.replace("-", " ").split()] or [0]
        as_written = _wordlike(words)
        odds = (
            {"kept": 0.0, "none": -8.0}
            if as_written > -4 - len(lengths) / 5
            else {"none": 0.0, "kept": -1.0 if max(words) < 20 else -5.0}
        )

    # If the space is enciphered, the commonest symbol parts the text into words.
    commonest = next((c for c, _ in tally.most_common(3) if c not in "\r\n"), " ")
    if not commonest.isspace() and sum(lengths) > 20 and not (grouped and " " in tally):
        wordlike = _wordlike([len(piece) for piece in unwrap(head).split(commonest)]) - max(as_written, 0)
        odds["enciphered"] = 4.0 if wordlike > 12 else -1.0 if wordlike > 2 else -5.0 if wordlike > -6 else -9.0
    return odds


def _wordlike(lengths: list[int]) -> float:
    """The log odds that pieces of these lengths are words, against cuts that fall at random."""
    total, pieces = max(sum(lengths), 1), len(lengths)
    at_random = pieces * math.log(pieces / (total + pieces)) + total * math.log(total / (total + pieces))
    return log_word_lengths(np.array(lengths)) - at_random
