"""Reads a saved page as an article: headline, captions, lead and rest."""

import datetime
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.align.readers.web.dating import find_datelines, find_publication_date
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html.container import find_container
from backnumber.formats.html.headline import find_heading, find_headline
from backnumber.formats.html.lines import (
    INVISIBLE_TAGS,
    Line,
    extract_lines,
    extract_lines_after,
    extract_lines_before,
    parse_declared_body,
)
from backnumber.formats.html.metadata import Metadata, merge_page_state, read_metadata
from backnumber.formats.html.parsing import get_body, parse_page
from backnumber.formats.html.parts import is_list_of_teasers, is_text, split_parts
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import File

_NO_ARTICLE = RejectedRecord(
    "no article on this page; save each article's own page", status="skipped"
)
_NO_HEADLINE = RejectedRecord("no headline; give the page an <h1> or a <title> that holds it")
_NO_DATE = RejectedRecord("no date of publication; file the page in a folder named YYYY-MM-DD")


def read_page_file(path: str, file: File, context: ReadContext) -> list[Article | RejectedRecord]:
    data = file if isinstance(file, bytes) else file.read()
    return [read_page(path, data, context.zones, context.file_id)]


def read_page(
    path: str, data: bytes, zones: ZoneResolver, id: str, captured: datetime.date | None = None
) -> Article | RejectedRecord:
    """Read the page that was saved at `path`, a full POSIX path or URL."""
    try:
        tree = parse_page(data)
    except ValueError as error:
        return RejectedRecord(str(error))
    metadata = read_metadata(tree)
    before, inside, after = _extract_visible_lines(tree, metadata)
    if sum(len(line.text) for line in inside if is_text(line)) < 80:
        metadata = merge_page_state(metadata)
        if metadata.body:
            before, inside = before + inside[:3], parse_declared_body(metadata.body)
    lines = before + inside
    first_text = next((i for i in range(len(before), len(lines)) if is_text(lines[i])), len(lines))
    headline, headline_index = find_headline(lines, first_text, metadata)
    start = headline_index + 1 if headline_index >= 0 else len(before)
    if not metadata.is_article and (
        first_text == len(lines) or metadata.is_list or is_list_of_teasers(lines[start:])
    ):
        return _NO_ARTICLE
    if not headline:
        return _NO_HEADLINE
    captions, paragraphs = split_parts(lines[start : len(before)], lines[max(start, len(before)) :])
    datelines = find_datelines(lines, headline_index if headline_index >= 0 else first_text, after)
    date, edition = find_publication_date(
        path, metadata, datelines, _iter_link_urls(tree), zones, captured
    )
    if not date:
        return _NO_DATE
    lead, rest = "".join(paragraphs[:1]), "\n".join(paragraphs[1:])
    url = metadata.url or (path if path.startswith(("http://", "https://")) else "")
    return Article(id, date, headline, "\n".join(captions), lead, rest, edition, metadata.site, url)


def _extract_visible_lines(
    tree: Document, metadata: Metadata
) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines before, inside and after the element that holds the text."""
    if (body := get_body(tree)) is None:
        return [], [], []
    body.remove(INVISIBLE_TAGS)
    heading = find_heading(body, metadata)
    container, protected = find_container(body, heading)
    before = extract_lines_before(container, protected, min_count=12 if heading else 30)
    return before, list(extract_lines(container, protected)), extract_lines_after(container, 2)


def _iter_link_urls(tree: Document) -> Iterator[str]:
    for link in islice(tree.iter_elements("a"), 500):
        yield link.attr("href") or ""
