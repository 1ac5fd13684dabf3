"""Parsing a query into terms. matching.js does the same in the browser, with `PATTERNS`."""

import re
import unicodedata
from typing import NamedTuple

from backnumber.text.searchable import LETTER, SUFFIXES, normalize_nfkc, strip_suffix

PATTERNS = {
    "letter": f"[{LETTER}]",
    "suffixes": SUFFIXES,
    "accented": "[À-ɏḀ-ỿ]",
    # Outside quotes, punctuation separates terms, except within one such as 1,000 or 19:00.
    "term": '["“「]([^"”」]+)["”」]'
    '|((?:[^\\s"“”「」『』、。,.:;!?()]|(?<=[0-9a-z])[.:](?=[0-9a-z])|(?<=[0-9]),(?=[0-9]))+)',
}
_LETTER, _ACCENTED, _TERM = (re.compile(PATTERNS[name]) for name in ("letter", "accented", "term"))


class Term(NamedTuple):
    pattern: re.Pattern[str]
    # Substrings of every text that `pattern` matches.
    literals: list[str]


def normalize_text(text: str) -> str:
    """Fold width, case and accents."""
    text = normalize_nfkc(text)
    return _ACCENTED.sub(lambda match: unicodedata.normalize("NFD", match[0])[0], text).lower()


def parse_query(query: str) -> list[Term]:
    """A word matches with any English suffix, and a quoted phrase only as it is written."""
    terms = []
    for phrase, word in _TERM.findall(normalize_text(query)):
        is_stemmed = bool(_LETTER.match(word[-1:]))
        if literals := [strip_suffix(word)] if is_stemmed else (phrase or word).split():
            first, *others = map(re.escape, literals)
            # The lookbehind follows the first literal, so that `re` can scan for a literal prefix.
            if first_class := _get_character_class(literals[0][0]):
                first += f"(?<!{first_class}{first})"
            pattern = r"\s+".join([first, *others])
            if is_stemmed:
                pattern += f"(?:{SUFFIXES})?"
            if last_class := _get_character_class(literals[-1][-1]):
                pattern += f"(?!{last_class})"
            terms.append(Term(re.compile(pattern), literals))
    return terms


def _get_character_class(character: str) -> str:
    """Return the pattern of letters or of digits, whichever matches `character`, if any."""
    classes = (PATTERNS["letter"], "[0-9]")
    return next((pattern for pattern in classes if re.match(pattern, character)), "")
