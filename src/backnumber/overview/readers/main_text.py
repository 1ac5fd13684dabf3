"""Reads any web page as a source: its title, its URL and the paragraphs of its main text."""

import re
from itertools import islice

from turbohtml import Element, Text

from backnumber.formats.html import conventions
from backnumber.formats.html.container import find_container
from backnumber.formats.html.headline import find_heading, find_headline, split_titles
from backnumber.formats.html.lines import (
    BYLINE,
    CAPTION,
    HEADING,
    INVISIBLE_TAGS,
    LINK,
    TOP_HEADING,
    Line,
    collapse_whitespace,
    extract_lines,
    extract_lines_before,
    is_blank,
    iter_ancestors,
    parse_declared_body,
)
from backnumber.formats.html.metadata import merge_page_state, read_metadata
from backnumber.formats.html.parsing import get_body, parse_page
from backnumber.formats.html.parts import is_text
from backnumber.formats.html.published import is_dateline
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.tables import normalize_heading
from backnumber.overview.readers.records import Source

_NO_TEXT = RejectedRecord(
    "no text on this page; if a script builds it, save it from a browser", status="skipped"
)
# The non-prose elements of reference works.
_NON_PROSE_SELECTOR = (
    "sup.reference,.mw-ref,.mw-editsection,.noprint,.navbox,.vertical-navbox,.infobox,.hatnote,"
    ".dablink,.ambox,.thumb,.gallery,.reflist,.refbegin,.references,.footnotes,.toc,#toc,#siteSub,"
    ".printfooter,.catlinks,.shortdescription,.headerlink,.footnote-ref,.footnote-reference,"
    "[role=doc-noteref],[role=doc-endnotes],[role=doc-bibliography],[role=navigation],annotation"
)
_CITATION = re.compile(r"\s?\[(?:\d{1,3}(?:[,–-] ?\d{1,3})*|citation needed|edit|要出典|編集)\]")
_NOTE_NUMBER = re.compile(r"[\d\W]+|\[.{1,12}\]")
_BACK_MATTER = re.compile(
    r"(?i)references?|(?:foot|end)?notes|citations|bibliography|see also|external links"
    r"|further reading|(?:table of )?contents|on this page"
    r"|脚注|注釈|出典|参考文献|関連項目|外部リンク|目次"
)
_MAX_WRAPPERS = 50  # around a section; each costs a traversal of the whole depth
_BULLET = "• "
_ANY_HEADING = HEADING | TOP_HEADING


def read_main_text(data: bytes) -> Source | RejectedRecord:
    try:
        tree = parse_page(data)
    except ValueError as error:
        return RejectedRecord(str(error))
    metadata = read_metadata(tree)
    if (body := get_body(tree)) is None:
        return _NO_TEXT
    _remove_non_prose(body)
    title_heading = _find_title_heading(split_titles(metadata), body)
    heading = title_heading or find_heading(body, metadata)
    container, protected = find_container(body, heading)
    protected |= _find_heading_anchors(body)
    container = _expand_to_all_sections(container, heading)
    _insert_bullets(container)
    before = extract_lines_before(container, protected, min_count=12)
    inside = list(extract_lines(container, protected))
    if sum(len(line.text) for line in inside if is_text(line)) < 80:
        metadata = merge_page_state(metadata)
        inside = parse_declared_body(metadata.body) or inside
    lines = before + inside
    first_text = next((i for i in range(len(before), len(lines)) if is_text(lines[i])), len(lines))
    title, title_index = find_headline(lines, first_text, metadata)
    if title_heading:
        title = collapse_whitespace(title_heading.text)
        title_index = max(
            (i for i, line in enumerate(lines[:first_text]) if line.text == title), default=-1
        )
    # A summary may stand between the title and the container.
    summary = [line for line in before[title_index + 1 :] if title_index >= 0 and is_text(line)]
    if not (paragraphs := _select_paragraphs(summary + lines[max(title_index + 1, len(before)) :])):
        return _NO_TEXT
    if title_index < 0 and not title_heading:  # prefer the part that the text mentions
        opening = " ".join(paragraphs[:3])
        title = next((part for part in split_titles(metadata)[:1] if part in opening), title)
    url = metadata.url.strip() if metadata.url.lstrip().startswith(("http:", "https:")) else ""
    return Source("", title, url, "\n\n".join(paragraphs))


def _find_title_heading(parts: list[str], body: Element) -> Element | None:
    """The heading that a title begins with. Unlike a headline, it may be shorter than the rest."""
    key = normalize_heading(parts[0]) if parts else None
    headings = body.select("h1,h2")[:8]
    match = next((node for node in headings if normalize_heading(node.text) == key), None)
    # In "Isles: Kelderay" the site comes first, and the page has the last top heading.
    top_headings = [node for node in headings if node.tag == "h1"]
    is_site = len(top_headings) > 1 and match == top_headings[0]
    return (
        top_headings[1] if is_site and collapse_whitespace(top_headings[1].text) in parts else match
    )


def _remove_non_prose(body: Element) -> None:
    body.remove(INVISIBLE_TAGS)
    marks = [node for node in body.select("sup:has(a),a:has(sup)") if _is_note_number(node)]
    marks += (link for link in body.select("a[href^='#']") if link.text.strip() in ("#", "¶", "§"))
    tables = filter(_is_data_table, body.select("table:has(th)"))
    for node in [*marks, *tables, *body.select(_NON_PROSE_SELECTOR)]:
        if node.tag != "body" and not any(node.iter_elements("h1", include_self=True)):
            node.extract()


def _is_note_number(node: Element) -> bool:
    return _NOTE_NUMBER.fullmatch(node.text.strip()) is not None


def _is_data_table(table: Element) -> bool:
    """Old pages are laid out in tables, and their cells hold prose."""
    return all(sum(map(len, cell.stripped_strings)) < 200 for cell in table.select("td"))


def _insert_bullets(container: Element) -> None:
    for item in container.select("li"):
        if first := _find_first_text(item):
            first.insert_before(Text(_BULLET))


def _find_heading_anchors(body: Element) -> set[Element]:
    """Anchors such as "side-effects" or "In_popular_culture" only resemble boilerplate names."""
    return {
        node
        for heading in body.select("h2,h3,h4")
        if len((text := heading.text).split()) > 1
        for node in (heading.parent, heading, *heading.select("[id]"))
        if isinstance(node, Element)
        if (id := node.attr("id")) and normalize_heading(id) == normalize_heading(text)
    }


def _expand_to_all_sections(container: Element, heading: Element | None) -> Element:
    """Widen `container` if it is only one section of a long page."""
    heading_ancestors = set(iter_ancestors(heading))
    is_section = False
    for node in islice(iter_ancestors(container), _MAX_WRAPPERS):
        if node in heading_ancestors or node.tag in ("article", "main", "body"):
            return node if is_section else container
        is_section = is_section or _starts_with_subheading(node, heading_ancestors)
    return container


def _starts_with_subheading(node: Element, heading_ancestors: set[Element]) -> bool:
    """Whether the element's first text is that of a subheading."""
    first = _find_first_text(node)
    return any(
        ancestor.tag in ("h2", "h3", "h4") and ancestor not in heading_ancestors
        for ancestor in iter_ancestors(first and first.parent)
    )


def _find_first_text(node: Element) -> Text | None:
    texts = (inner for inner in node.descendants if isinstance(inner, Text))
    return next((text for text in texts if not is_blank(text)), None)


def _select_paragraphs(lines: list[Line]) -> list[str]:
    """Prose, with the subheadings above it and the list items that follow it."""
    paragraphs: list[str] = []
    pending: list[str] = []  # subheadings, until content follows them
    in_back_matter, end = False, 0
    for line in lines:
        stripped = line._replace(text=_CITATION.sub("", line.text).lstrip(_BULLET))
        text = _BULLET + stripped.text if line.text.startswith(_BULLET) else stripped.text
        has_started = bool(paragraphs or pending)
        if _BACK_MATTER.fullmatch(text) or conventions.is_related_links_heading(text):
            in_back_matter, pending = bool(paragraphs and line.marks & _ANY_HEADING), []
        elif line.marks & _ANY_HEADING:
            in_back_matter = False
            pending = [] if line.marks & LINK else [*pending[-1:], stripped.text]
        elif stripped.text and not in_back_matter and _is_content(stripped, has_started):
            paragraphs += [*pending, text]
            pending = []
            if text.startswith(_BULLET) or text.endswith((".", "。")) or is_text(stripped):
                end = len(paragraphs)
    return paragraphs[:end]  # labels after the last prose belong to the site


def _is_content(line: Line, has_started: bool) -> bool:
    text = line.text
    if line.marks & (CAPTION | BYLINE) or conventions.is_notice(text) or is_dateline(text):
        return False
    if line.marks & LINK:  # an encyclopedia's sentence can be mostly links
        return len(text) > 60 and text.endswith((".", "。"))
    return (has_started or is_text(line)) and not conventions.starts_with_photo(text)
