"""Parses the boolean values that users write in a cell."""

import unicodedata
from functools import lru_cache

_TRUE_MARKS = "1 true t yes y ok ✓ ✔ ☑ ✅ ○ ◯ 〇 ◎ ● o はい 有 あり 真"
_FALSE_MARKS = "0 false f no n ng × ✕ ✗ ✘ ✖ ❌ いいえ 無 なし 偽"
_BOOLEANS = dict.fromkeys(_TRUE_MARKS.split(), True) | dict.fromkeys(_FALSE_MARKS.split(), False)


@lru_cache(maxsize=1024)
def normalize_mark(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().strip("\ufe0f").removesuffix(".0")


def parse_boolean(cell: str) -> bool | None:
    """Return None for any other value, including "x", which may mean a tick or a cross."""
    return _BOOLEANS.get(normalize_mark(cell))
