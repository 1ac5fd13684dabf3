"""The terms by which a story or a headline is looked for."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from backnumber.text.searchable import LETTER
from backnumber.text.tokens import Token, tokenize_text

KANJI = "一-鿿々"
WORD_CLASSES = ("name", "place", "number", "action", "noun", "verb", "affix")
_PIECE = re.compile(
    rf"(?P<number> [0-9][0-9.e+]* )(?P<unit>[{KANJI}%]|[ァ-ヶー]+)?"
    rf"|(?P<word> [{LETTER}]+ )|(?P<run>[{KANJI}ぁ-ゖァ-ヶー가-힣]+)"
)
_HAS_KANJI = re.compile(f"[{KANJI}]")
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_STEM = re.compile(f"[{KANJI}]+[ぁ-ゖ]?")


class Terms(NamedTuple):
    words: tuple[str, ...]
    # Among the words: proper nouns, numbers with their units, and those that end a clause,
    # where a headline says what happened.
    names: frozenset[str]
    numbers: frozenset[str]
    predicates: frozenset[str]
    # Pairs of characters and single kanji, which do not depend on where words were cut.
    pairs: tuple[str, ...]
    kanji: tuple[str, ...]
    # Neighbouring nouns, such as (信用, 金庫), of which the press may write only 信金.
    compounds: tuple[tuple[str, str], ...]
    # For each word, one of WORD_CLASSES.
    classes: dict[str, str]


def terms_of(text: str) -> Terms:
    """The terms of searchable text."""
    words, names, numbers, predicates, pairs, compounds = [], [], [], [], [], []
    classes: dict[str, str] = {}
    for piece in _PIECE.finditer(text):
        if run := piece["run"]:
            pairs += [run[i : i + 2] for i in range(len(run) - 1)]
            found = [(_word(token), token) for token in tokenize_text(run)]
            own = [word for word, _ in found if word]
            words += own
            classes |= {word: _class(token) for word, token in found if word}
            names += [word for word, token in found if word and token.tags[1] == "固有名詞"]
            compounds += [(a, b) for (a, _), (b, _) in pairwise(found) if a and b]
            if not _PIECE.match(text, piece.end()):
                predicates += own[-1:]
        else:
            words.append(piece[0])
            classes[piece[0]] = "number" if piece["number"] else "noun"
            pairs.append(piece["number"] or piece[0])
            numbers += [piece[0]] if piece["number"] else []
    pairs = [pair for pair in pairs if not _HIRAGANA.fullmatch(pair)]
    spaced = [word for word in words if word[0] == " " and word not in numbers]
    return Terms(
        tuple(dict.fromkeys(words)),
        frozenset(names),
        frozenset(numbers),
        frozenset(predicates),
        tuple(dict.fromkeys(pairs)),
        tuple(dict.fromkeys([*_HAS_KANJI.findall(text), *spaced])),
        tuple(dict.fromkeys(compounds)),
        classes,
    )


@lru_cache(maxsize=1 << 14)
def _class(token: Token) -> str:
    if token.tags[1] == "固有名詞":
        return "place" if token.tags[2] == "地名" else "name"
    if token.tags[0] in ("動詞", "形容詞", "形状詞"):
        return "verb"
    if len(token.surface) == 1:
        return "affix"
    return "action" if token.tags[2] == "サ変可能" else "noun"


@lru_cache(maxsize=1 << 14)
def _word(token: Token) -> str:
    """A noun, or the part of a verb or adjective that does not inflect; else nothing."""
    if _HIRAGANA.fullmatch(token.surface) and len(token.surface) < 3:
        return ""
    if token.tags[0] in ("名詞", "形状詞", "接尾辞"):
        return token.surface
    stem = _STEM.match(token.surface) if token.tags[0] in ("動詞", "形容詞") else None
    return (stem[0] if len(token.surface) > len(stem[0]) else stem[0].rstrip(_KANA)) if stem else ""


_KANA = "".join(map(chr, range(ord("ぁ"), ord("ゖ") + 1)))
