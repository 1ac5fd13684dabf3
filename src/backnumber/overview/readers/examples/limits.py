"""Size limits for an example, checked before it is parsed."""

from backnumber.errors import InputError

MAX_JSON_BYTES = 512 << 20
MAX_PAGE_BYTES = 16 << 20  # a file of one article
MAX_CHARACTERS = 2 << 20  # MediaWiki's own limit
MAX_MARKS = 100_000  # tags, brackets or lines in one article
MAX_DEPTH = 100


def check_markup(text: str, marks: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"it is over {MAX_CHARACTERS:,} characters long; shorten the article")
    check_marks(text, marks)


def check_marks(text: str, marks: str) -> None:
    if sum(map(text.count, marks)) > MAX_MARKS:
        raise InputError(f"it has over {MAX_MARKS:,} pieces of markup; shorten the article")


def check_nesting(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"its markup is nested over {MAX_DEPTH} levels deep; close what is open")
