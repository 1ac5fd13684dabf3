"""Japanese tokenization with fugashi."""

import threading
from functools import lru_cache
from typing import Any, NamedTuple

_local = threading.local()


class Token(NamedTuple):
    surface: str
    # UniDic's four levels of part of speech, such as ("名詞", "固有名詞", "人名", "姓").
    tags: tuple[str, ...]


def tokenize_text(text: str) -> list[Token]:
    """The nodes are copied, because the tagger reuses them for the next text."""
    nodes = _get_tagger()(text.replace("\0", " "))  # a NUL would end the input
    return [_build_token(node.surface, node.feature_raw) for node in nodes]


@lru_cache(maxsize=1 << 14)
def _build_token(surface: str, features: str) -> Token:
    return Token(surface, tuple(features.split(",", 4)[:4]))


def extract_nouns(text: str) -> list[str]:
    return [token.surface for token in tokenize_text(text) if token.tags[0] == "名詞"]


def _get_tagger() -> Any:
    if not hasattr(_local, "tagger"):
        import fugashi
        import unidic_lite

        # An explicit path, or an installed full UniDic would change the results.
        directory = unidic_lite.DICDIR
        _local.tagger = fugashi.GenericTagger(f'-r "{directory}/mecabrc" -d "{directory}"')
    return _local.tagger
