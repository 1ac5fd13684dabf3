"""Classifies the lines below a headline as captions, paragraphs or neither."""

from functools import lru_cache
from itertools import pairwise

from backnumber.formats.html import conventions
from backnumber.formats.html.lines import BOLD, BYLINE, CAPTION, HEADING, LINK, TOP_HEADING, Line
from backnumber.formats.html.published import is_dateline

_NOT_TEXT = LINK | CAPTION | BYLINE | HEADING | TOP_HEADING


@lru_cache(maxsize=256)  # each line is tested several times
def is_text(line: Line) -> bool:
    """Whether a line is surely one of the article's paragraphs."""
    text = line.text
    return (
        not line.marks & _NOT_TEXT
        and conventions.is_prose(text)
        and not (line.marks & BOLD and len(text) < 80 and not text.endswith(("。", ".")))
        and not conventions.starts_with_photo(text)
        and not conventions.is_notice(text)
        and not is_dateline(text)
    )


def is_list_of_teasers(lines: list[Line]) -> bool:
    """Whether most paragraphs only follow a link to their own article."""
    kinds = [bool(line.marks & LINK) for line in lines if line.marks & LINK or is_text(line)]
    teasers = sum(first and not second for first, second in pairwise(kinds))
    paragraphs = kinds.count(False)
    length = sum(len(line.text) for line in lines if is_text(line))
    links = sum(len(line.text) for line in lines if line.marks & LINK and len(line.text) > 10)
    return (teasers >= 3 and teasers > 0.7 * paragraphs) or (length < 60 and links > 3 * length)


def split_parts(above: list[Line], inside: list[Line]) -> tuple[list[str], list[str]]:
    """Captions and paragraphs, from the lines above the text's container and those inside it."""
    captions = [line.text for line in above + inside if _is_caption(line)]
    # A summary that is set apart from the text is its first paragraph.
    paragraphs = [line.text for line in above if len(line.text) >= 50 and is_text(line)][:1]
    pending: list[str] = []  # subheadings and list items count only between paragraphs
    started = False
    for line in inside:
        if is_text(line):
            paragraphs += [*pending, line.text]
            pending, started = [], True
        elif conventions.is_related_links_heading(line.text):
            pending, started = [], False
        elif line.marks & LINK:
            pending = pending[:-1] if len(pending) == 1 and len(pending[0]) < 12 else pending
        elif started and _may_be_text(line):
            if line.text.endswith("。") and not pending:
                paragraphs.append(line.text)
            else:
                pending.append(line.text)
    if len(paragraphs) > 1 and paragraphs[1].startswith(paragraphs[0][:40]):
        del paragraphs[0]  # the summary was only the text's beginning
    return list(dict.fromkeys(captions)), paragraphs


def _is_caption(line: Line) -> bool:
    text = line.text
    if line.marks & CAPTION:
        return len(text) > 3 and not conventions.points_to_gallery(text)
    return (
        conventions.starts_with_photo(text)
        and not line.marks & LINK
        and not conventions.points_to_gallery(text)
    )


def _may_be_text(line: Line) -> bool:
    return not (
        line.marks & (CAPTION | BYLINE)
        or conventions.starts_with_photo(line.text)
        or conventions.is_notice(line.text)
        or is_dateline(line.text)
    )
