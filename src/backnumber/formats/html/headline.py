"""Finds the headline: the text that a page both shows above its body and declares as its title."""

import re
from functools import lru_cache
from itertools import islice
from operator import add

from turbohtml import Element

from backnumber.formats.html.conventions import is_prose
from backnumber.formats.html.lines import (
    BOLD,
    CAPTION,
    HEADING,
    LINK,
    TOP_HEADING,
    Line,
    collapse_whitespace,
)
from backnumber.formats.html.metadata import Metadata
from backnumber.formats.html.published import is_dateline
from backnumber.text.searchable import normalize_nfkc

_SEPARATOR = re.compile(
    r"(?=[\s|｜：:])(?:\s*[|｜：]\s*|\s+(?:[-–—－:»>/]|::)\s+|(?<=[^\x00-\x7f]):\s)"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_MIN_SIMILARITY = 0.6
_MAX_LINK_DISTANCE = 12  # in lines above the text; a plain link beyond that is in a menu
_PAGE_NUMBER = re.compile(r"\s*[（(]\d+/\d+\s*(?:ページ)?[）)]$")
_SITE_LIKE = re.compile(
    r"\S{0,10}(?:新聞社?|新報|日報|通信|タイムス|ニュース|オンライン|デジタル|電子版)(?:\s.{0,10})?"
    r"|(?:[A-Z]\S* ){0,3}(?i:news|times|post|herald|gazette|tribune|journal|online|chronicle)"
    r"|\S+\.(?:com|jp|net|org)|(?i:untitled.*|home|index|無題.*)"
)


def find_heading(body: Element, metadata: Metadata) -> Element | None:
    """The heading element that repeats most of a declared title."""
    titles = [_normalize_title(strip_site_name(title, metadata.site)) for title in metadata.titles]
    for tags in (["h1"], ["h2", "h3"]):
        scored = [
            (_compute_similarity(_normalize_title(text), titles), node)
            for node in islice(body.iter_elements(tags), 30)
            if not _is_site_name(text := node.text.strip(), metadata.site)
        ]
        similarity, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        if similarity >= _MIN_SIMILARITY:
            return best
    return None


def split_titles(metadata: Metadata) -> list[str]:
    """Return the parts of the declared titles, in order, without the site's name."""
    titles = (collapse_whitespace(title[:500]) for title in metadata.titles)
    parts = (part for title in titles for part in _SEPARATOR.split(title))
    return [part for part in parts if not _is_site_name(part, metadata.site)]


def find_headline(lines: list[Line], first_text: int, metadata: Metadata) -> tuple[str, int]:
    """Return the headline ("" if none) and its index in `lines` (-1 if it is only declared)."""
    declared = [strip_site_name(title, metadata.site) for title in metadata.titles]
    declared = [title for title in declared if not _is_site_name(title, metadata.site)]
    titles = list(map(_normalize_title, declared))
    best_score, best_index = 0.0, -1
    for index, (text, marks, _) in islice(
        enumerate(lines), max(first_text - 200, 0), first_text + 1
    ):
        if len(text) > 250 or marks & CAPTION or text == metadata.site:
            continue
        if marks == LINK and first_text - index > _MAX_LINK_DISTANCE:
            continue
        # "This Year's Good News" only sounds like a site, and stands right above its text.
        resembles_site = _is_site_name(text, metadata.site)
        if resembles_site and first_text - index > 3:
            continue
        similarity = _compute_similarity(_normalize_title(text), titles)
        score = 3 if marks & TOP_HEADING else 2.5 if marks & HEADING else 2 if marks & BOLD else 0
        if similarity >= _MIN_SIMILARITY and (
            score or not is_prose(text) or _normalize_title(text) in titles
        ):
            score += 3 * similarity
        elif not score or marks & LINK or is_dateline(text):
            continue
        # A section's name is short, and a masthead is far from the text.
        score *= min(len(text), 10) / 10 * (0.5 if marks & LINK else 1)
        score /= 1 + (first_text - index) / 40
        below = [] if metadata.is_article else lines[index + 1 : first_text]
        if resembles_site or _is_masthead(text, below):
            score /= 4
        if score > best_score:
            best_score, best_index = score, index
    if best_index < 0 or (
        declared and best_score < 1 and len(declared[0]) > len(lines[best_index].text)
    ):
        return next((title for title in declared if not is_dateline(title)), ""), -1
    text = lines[best_index].text
    if text in metadata.titles and metadata.site and text.endswith(metadata.site):
        text = strip_site_name(text, metadata.site)
    for title in declared:
        if text.startswith(title) and is_dateline(text[len(title) :]):
            return title, best_index
    return _PAGE_NUMBER.sub("", text), best_index


@lru_cache(maxsize=16)  # a page declares one title several times
def strip_site_name(title: str, site: str) -> str:
    """A title without the names of site and section on either side of it."""
    title = collapse_whitespace(title[:500])
    cuts = [0, *(edge for gap in _SEPARATOR.finditer(title) for edge in gap.span()), len(title)]
    spans = list(zip(cuts[::2], cuts[1::2], strict=True))
    candidates = [(a, b) for a, b in spans if not _is_site_name(title[a:b], site)]
    if not candidates:
        return ""
    longest = max(candidates, key=lambda span: span[1] - span[0])
    # "Budget - what it means" is one headline; a section's name is far shorter than its neighbour.
    candidates = [
        (a, b) for a, b in candidates if b - a > 12 and b - a > (longest[1] - longest[0]) * 0.6
    ]
    start, end = min([longest, *candidates])[0], max([longest, *candidates])[1]
    return _PAGE_NUMBER.sub("", title[start:end])


def _is_masthead(text: str, below: list[Line]) -> bool:
    """Whether a mere name or date stands over a line that looks more like a headline."""
    headings = [line.text for line in below if line.marks in (BOLD, HEADING, TOP_HEADING)]
    if not (headings := [heading for heading in headings if not is_dateline(heading)]):
        return False
    return is_dateline(text) or (len(text.encode()) <= 30 and len(text) < max(map(len, headings)))


def _is_site_name(text: str, site: str) -> bool:
    return not text or text == site or (len(text) < 40 and _SITE_LIKE.fullmatch(text) is not None)


@lru_cache(maxsize=256)
def _normalize_title(text: str) -> str:
    return _NOT_LETTERS.sub("", normalize_nfkc(text[:300])).lower()


def _compute_similarity(key: str, titles: list[str]) -> float:
    """Dice's coefficient of letter pairs with the closest title, from 0 to 1."""
    if key and key in titles:
        return 1
    best = 0.0
    for title in set(titles):
        total = len(key) + len(title)
        if 2 * min(len(key), len(title)) >= _MIN_SIMILARITY * total > 0:  # an upper bound
            shared = sum(map(title.__contains__, map(add, key, key[1:], strict=False)))
            best = max(best, 2 * min(shared, len(title)) / total)
    return best
