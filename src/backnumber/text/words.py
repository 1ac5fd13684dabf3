"""Stems and word counts, in Japanese and in space-delimited languages."""

import re
import threading
from functools import lru_cache

from backnumber.text.searchable import fold_text
from backnumber.text.tokens import tokenize_text

KANA_AND_KANJI = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
UNSPACED = re.compile(f"[{KANA_AND_KANJI}]")
_WORD = re.compile(r"[^\W_]+")
_WORD_OR_PERCENT = re.compile(r"[^\W_]+|%")
_CONTENT_TAGS = {"名詞", "動詞", "形容詞", "形状詞"}
_FUNCTION_TAGS = {"非自立可能", "助動詞語幹"}
_STOP_WORDS = """
    a about above across after again against all almost along already also although always am
    among an and another any are around as at be became because become becomes been before being
    below between both but by can cannot could did do does done down due during each eg either
    else etc even ever every few for from further had has have having he her here hers herself him
    himself his how however i ie if in into is it its itself just least less made many may me might
    more most mostly much must my neither never no nor not now of off often on once one only onto or
    other others our out over own per rather s same several she should since so some sometimes still
    such t than that the their them themselves then there therefore these they this those though
    through throughout thus to together too toward towards two under until up upon us very via was
    we well were what when where whereas whether which while who whom whose why will with within
    without would yet you your こと もの ため よう とき ところ
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_local = threading.local()


def extract_stems(text: str) -> list[str]:
    """Return the stems of the content words."""
    folded = text.lower() if text.isascii() else fold_text(text)
    if UNSPACED.search(folded):
        folded = " ".join(
            token.surface
            for token in tokenize_text(folded)
            if token.tags[0] in _CONTENT_TAGS and token.tags[1] not in _FUNCTION_TAGS
        )
    return [stem_word(word) for word in _WORD.findall(folded) if word not in STOP_WORDS]


def extract_all_stems(text: str) -> list[str]:
    """Include stop words. A number is replaced by its length, which separates years from counts."""
    folded = text.lower() if text.isascii() else fold_text(text)
    if UNSPACED.search(folded):
        folded = " ".join(token.surface for token in tokenize_text(folded))
    return [
        f"#{min(len(word), 4)}" if word[0].isdigit() else stem_word(word)
        for word in _WORD_OR_PERCENT.findall(folded)
    ]


@lru_cache(maxsize=200_000)
def stem_word(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        from Stemmer import Stemmer

        _local.stemmer = Stemmer("english", 0)
    return str(_local.stemmer.stemWord(word))


def count_words(text: str) -> int:
    """Count runs of non-space characters. In Japanese, two characters count as a word."""
    if text.isascii():
        return len(text.split())
    spaced, unspaced_count = UNSPACED.subn("", text)
    return max(len(text.split()), len(spaced.split()) + (unspaced_count + 1) // 2)


def extract_proper_noun_stems(text: str) -> set[str]:
    """Return the stems of proper nouns. In a title-case headline, those are all words."""
    if UNSPACED.search(text):
        tokens = tokenize_text(fold_text(text))
        return {stem_word(token.surface) for token in tokens if token.tags[1] == "固有名詞"}
    return set(extract_stems(" ".join(word for word in text.split() if word[:1].isupper())))
