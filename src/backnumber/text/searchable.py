"""Normalization of text, so that substring search finds a term in any spelling.

Width, case, numerals and aliases are normalized. Each number and each space-delimited word is
padded with spaces, so that " art " does not match in " party ", nor " 3 " in " 30 ".
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from ahocorasick_rs import AhoCorasick

from backnumber.text.aliases import ALIASES
from backnumber.text.numerals import NUMBER, normalize_number

LETTER = r"a-zß-öø-ɏά-ώа-џ"
_ALIAS = "|".join(sorted(ALIASES, key=len, reverse=True))
_ALIAS_INITIALS = "".join({alias[0] for alias in ALIASES})
# The lookahead for a possible first character lets the search skip other text quickly.
_TOKEN = re.compile(
    rf"(?=[{LETTER}0-9〇一二三四五六七八九十百千{_ALIAS_INITIALS}])(?:[{LETTER}]+|{NUMBER}|{_ALIAS})"
)
_WORD = re.compile(f"[{LETTER}]+")
SUFFIXES = "ies|ied|ing|ed|es|e|y|(?<![su])s"
_SUFFIX = re.compile(f"(?<=.{{3}})(?:{SUFFIXES})$")
_STABLE = "\n -~、-】ぁ-ゖァ-ー一-鿿"
_UNSTABLE_RUN = re.compile(f"[^{_STABLE}][^{_STABLE}]*")  # `+` would not skip ahead
_CHARACTER = re.compile(r".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)


def normalize_nfkc(text: str) -> str:
    """Python's NFKC is slow on kanji, so it is applied only to the runs that it might change."""
    text = _UNSTABLE_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text)


def fold_text(text: str) -> str:
    return normalize_nfkc(text).casefold()


_fold_character = lru_cache(maxsize=1 << 13)(fold_text)


def normalize_for_search(text: str) -> str:
    return _TOKEN.sub(lambda match: _normalize_token(match[0]), fold_text(text))


def build_searcher(terms: Iterable[str]) -> Callable[[str], list[str]]:
    """Return a function that lists every occurrence of `terms` in a text, in one pass."""
    automaton = AhoCorasick(list(terms), store_patterns=True)
    return partial(automaton.find_matches_as_strings, overlapping=True)


def strip_suffix(word: str) -> str:
    return _SUFFIX.sub("", word)


def find_original_spelling(text: str, term: str) -> str:
    """Return the original spelling of the first occurrence of the normalized `term` in `text`."""
    normalized, spans = _normalize_with_spans(text)
    start = normalized.find(term)
    if start < 0:
        return term.strip()
    return text[spans[start][0] : spans[start + len(term) - 1][1]]


@lru_cache(maxsize=4)
def _normalize_with_spans(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Return the normalized text, and the source span of each of its characters."""
    pieces = [(_fold_character(match[0]), match.span()) for match in _CHARACTER.finditer(text)]
    normalized = "".join(piece for piece, _ in pieces)
    spans = [span for piece, span in pieces for _ in piece]
    for match in reversed(list(_TOKEN.finditer(normalized))):
        start, end = match.span()
        replacement = _normalize_token(match[0])
        spans[start:end] = [(spans[start][0], spans[end - 1][1])] * len(replacement)
        normalized = normalized[:start] + replacement + normalized[end:]
    return normalized, spans


@lru_cache(maxsize=100_000)
def _normalize_token(token: str) -> str:
    if token in ALIASES:
        return _WORD.sub(r" \g<0> ", ALIASES[token])
    if _WORD.match(token):
        return f" {strip_suffix(token)} "
    return f" {normalize_number(token)} "
