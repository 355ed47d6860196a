"""Symbols of several characters: numbers, names, and emoji made of several code points.

Each is replaced by one private-use character, so that the rest of the package deals in characters only.
"""

import collections
import re
import unicodedata

from mixwell.language.alphabet import PUNCTUATION

MAX_SYMBOLS = 1000
_FIRST_STAND_IN = 0xF0000
_WORD_ENDS = "|/"


def split_tokens(text: str) -> tuple[list[str], list[str]]:
    """The tokens, and the gaps before, between and after them."""
    head = text[:20_000]
    if not re.search(r"[^\W\d]", head) and re.search(r"\d", head):
        token = r"(\d+)"
    elif re.search(r"[^\W_]", head):
        token = r"""([^\s,;|/.?!:"'()-]+(?:[.:-][^\s,;|/.?!:"'()-]+)*)"""
    else:  # such as Morse's dots and dashes
        token = r"([^\s,;|/]+)"
    parts = re.split(token, text)
    return parts[1::2], parts[::2]


def tokenise(text: str, keep_lines: bool = False) -> tuple[str, dict[str, str]]:
    """`text` with a stand-in for each token and a space between words, and the token that each stand-in stands for.

    The commonest gap parts letters. A bar, a slash or a wider gap parts words.
    """
    tokens, gaps = split_tokens(text)
    stand_ins = _stand_ins(tokens)
    tally = collections.Counter(gaps[1:-1])
    within_lines = [gap for gap, _ in tally.most_common() if "\n" not in gap]
    usual = next((gap for gap in within_lines if not set(gap) & set(_WORD_ENDS)), "\n")
    marked = any(set(gap) & set(_WORD_ENDS) for gap in tally)

    def meaning(gap: str) -> str:
        signs = "".join(c for c in gap if c in _WORD_ENDS or (c in PUNCTUATION and c not in usual))
        wider = not marked and "\n" not in gap and sum(map(str.isspace, gap)) > sum(map(str.isspace, usual))
        return re.sub("[|/]", " ", signs) + " " * wider + "\n" * gap.count("\n") * keep_lines

    if not keep_lines and any(map(meaning, within_lines)):
        # Where words are marked, a line ends one too, unless lines are only wrapped.
        lengths = [len(line) for line in text.strip().splitlines()[:-1]] or [0]
        wrapped = any("\n" in gap and set(gap) & set(_WORD_ENDS) for gap in tally) or (
            len(lengths) > 2 and min(lengths) > 0.85 * max(lengths)
        )
        keep_lines = not wrapped or not any(map(str.isspace, usual))
    meanings = {gap: meaning(gap) for gap in set(gaps)}
    pieces = [""] * (2 * len(tokens) + 1)
    pieces[::2], pieces[1::2] = map(meanings.__getitem__, gaps), map(stand_ins.__getitem__, tokens)
    return "".join(pieces).strip(" "), {stand_in: token for token, stand_in in stand_ins.items()}


def join_clusters(text: str) -> tuple[str, dict[str, str]]:
    """`text` with a stand-in for each symbol that is drawn as one but has several code points."""
    if text.isascii() or not any(_may_join(character) for character in set(text)):
        return text, {}
    import regex

    clusters = regex.findall(r"\X", text)
    stand_ins = _stand_ins([cluster for cluster in clusters if len(cluster) > 1 and cluster != "\r\n"])
    joined = "".join(stand_ins.get(cluster, cluster) for cluster in clusters)
    return joined, {stand_in: cluster for cluster, stand_in in stand_ins.items()}


def _may_join(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf", "Sk") or "🇦" <= character <= "🇿"


def _stand_ins(symbols: list[str]) -> dict[str, str]:
    distinct = dict.fromkeys(symbols)
    check_symbol_count(len(distinct))
    return {symbol: chr(_FIRST_STAND_IN + number) for number, symbol in enumerate(distinct)}


def check_symbol_count(count: int) -> None:
    if count > MAX_SYMBOLS:
        raise ValueError(f"the ciphertext has {count:,} different symbols; the limit is {MAX_SYMBOLS:,}")
