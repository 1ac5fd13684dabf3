"""Converts markup to visible lines, each with flags from its enclosing elements."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from backnumber.formats.html.conventions import classify_element
from backnumber.formats.html.parsing import get_body, parse_markup

# Flags for the elements that enclose a run of text.
LINK, CAPTION, BYLINE, BOLD, HEADING, TOP_HEADING, PREFORMATTED = (1 << bit for bit in range(7))

INVISIBLE_TAGS = "script,style,rt,rp,svg,noscript,template"
_SKIPPED = {
    *INVISIBLE_TAGS.split(","),
    *("aside", "button", "select", "textarea", "iframe", "video", "audio", "label"),
    *("nav", "dialog", "object", "title", "img"),
}
_MARKS = {
    **dict.fromkeys(("b", "strong", "big", "th"), BOLD),
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), HEADING),
    **dict.fromkeys(("figcaption", "figure", "caption"), CAPTION),
    **dict.fromkeys(("footer", "address"), BYLINE),
    "h1": TOP_HEADING,
    "pre": PREFORMATTED,
}
BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "body", "center", "form"),
    *("table", "tr", "td", "th", "caption", "ul", "ol", "li", "dl", "dt", "dd", "hr", "br"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "figure", "figcaption", "blockquote", "pre", "address"),
}
# A line break in Japanese source is no space.
_WRAP = re.compile(r"(?<=[⺀-￯])[ \t\r]*\n\s*(?=[⺀-￯])")
_SPACE = re.compile(r"[ \t\r\n\f\xa0][ \t\r\n\f\xa0]*")  # `+` would not skip ahead
_PREFORMATTED_BREAK = re.compile(r"\n\s*\n|\n(?=　)")
_NOT_LETTERS = re.compile(r"\W+")
_MENU_LINKS = 12
_LARGE = re.compile(r"\+[1-6]|[4-7]")


class Line(NamedTuple):
    text: str
    marks: int = 0  # those that hold for most of its text
    timestamp: str = ""  # the datetime of its first <time>


def collapse_whitespace(text: str) -> str:
    text = text.replace("\ufeff", "").strip()
    if "\n" in text:
        text = _WRAP.sub("", text)
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


def extract_lines_before(container: Element, protected: set[Element], min_count: int) -> list[Line]:
    """The nearest lines in reading order, reaching back past any element in `protected`."""
    lines: list[Line] = []
    for node in _iter_neighbours(container, forward=False):
        if node in protected or not (len(lines) >= min_count or _is_menu(node)):
            lines[:0] = extract_lines(node, protected)
    return lines


def _is_menu(node: Node) -> bool:
    """Detect many links with almost no other text, which is much faster than extracting lines."""
    if not isinstance(node, Element):
        return False
    if _get_marks(node, node.tag, set()) is None:  # boilerplate by its name
        return True
    if len(links := node.select("a[href]")) < _MENU_LINKS:
        return False
    linked = "".join([link.text for link in links])
    return len(_NOT_LETTERS.sub("", node.text)) - len(_NOT_LETTERS.sub("", linked)) < 10


def extract_lines_after(container: Element, max_count: int) -> list[Line]:
    neighbours = islice(_iter_neighbours(container, forward=True), 8)
    lines = (line for node in neighbours for line in extract_lines(node, set()))
    return list(islice(lines, max_count))


def parse_declared_body(text: str) -> list[Line]:
    """The lines of a body that the page's metadata gives, as plain text or HTML."""
    body = get_body(parse_markup(text if "</" in text else text.replace("\n", "<br>")))
    return list(extract_lines(body, set())) if body else []


def iter_ancestors(node: Node | None) -> Iterator[Element]:
    """The element, its parent and so on, as far as <body>."""
    while isinstance(node, Element) and node.tag != "html":
        yield node
        node = node.parent


def is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.data.strip(" \t\n\f\r")


def _iter_neighbours(node: Element, forward: bool) -> Iterator[Node]:
    for ancestor in iter_ancestors(node):
        if ancestor.tag != "body":
            siblings = ancestor.next_siblings if forward else ancestor.previous_siblings
            yield from filterfalse(is_blank, siblings)


def extract_lines(root: Node, protected: set[Element]) -> Iterator[Line]:
    """Yield the lines of `root`, without boilerplate other than the elements in `protected`."""
    # A loop, not recursion: unclosed <font> tags nest about as deep as Python's stack.
    stack: list[tuple[Iterator[Node], int, bool]] = [(iter([root]), 0, True)]
    fragments: list[tuple[str, int]] = []
    timestamp = ""
    while stack:
        children, marks, ends_line = stack[-1]
        for node in children:
            if type(node) is Text:
                if fragments or not node.data.isspace():
                    fragments.append((node.data, marks))
            elif type(node) is Element:
                inner = _get_marks(node, tag := node.tag, protected)
                breaks = tag in BLOCKS or bool(inner and inner & CAPTION & ~marks)
                if breaks and fragments:
                    yield from _join_fragments(fragments, timestamp)
                    fragments, timestamp = [], ""
                if inner is not None:
                    if tag == "time":
                        timestamp = timestamp or _get_timestamp(node)
                    stack.append((iter(node), marks | inner, breaks))
                    break
        else:
            stack.pop()
            if ends_line and fragments:
                yield from _join_fragments(fragments, timestamp)
                fragments, timestamp = [], ""


def _get_marks(node: Element, tag: str, protected: set[Element]) -> int | None:
    """Return None for boilerplate."""
    if tag in _SKIPPED and node not in protected:
        return None
    marks = _MARKS.get(tag, 0)
    if tag == "a":
        marks = LINK if node.attr("href") is not None else 0
    elif tag == "font":
        marks = BOLD if _LARGE.fullmatch(node.attr("size") or "") else 0
    elif tag == "small" and _follows_image(node):
        marks = CAPTION
    role = classify_element(node)
    if node in protected:
        return marks & ~(BYLINE | CAPTION)
    if role == "boilerplate":
        return None
    if tag == "header" and isinstance(parent := node.parent, Element) and parent.tag == "body":
        return None
    return marks | (CAPTION if role == "caption" else BYLINE if role == "byline" else 0)


def _follows_image(node: Element) -> bool:
    for sibling in filterfalse(is_blank, node.previous_siblings):
        if not isinstance(sibling, Element):
            return False
        if sibling.tag != "br":
            return any(sibling.iter_elements("img", include_self=True))
    return False


def _get_timestamp(time: Element) -> str:
    names = f"{time.attr('class')} {time.attr('itemprop')}".lower()
    label = "updated " if "modif" in names or ("update" in names and "publ" not in names) else ""
    return label + timestamp if (timestamp := time.attr("datetime")) else ""


def _join_fragments(fragments: list[tuple[str, int]], timestamp: str) -> Iterable[Line]:
    text, marks = fragments[0]
    if len(fragments) > 1:
        text = "".join([fragment for fragment, _ in fragments])
    if len(fragments) > 1 and any(mark for _, mark in fragments):
        sizes = [(size, mark) for fragment, mark in fragments if (size := len(fragment.strip()))]
        total = sum(size for size, _ in sizes)
        marks = max(sizes, default=(0, 0))[1] & ~(LINK | BOLD)
        for flag in (LINK, BOLD):
            if sum(size for size, mark in sizes if mark & flag) > 0.7 * total:
                marks |= flag
    parts = _PREFORMATTED_BREAK.split(text) if marks & PREFORMATTED else (text,)
    return [Line(line, marks, timestamp) for part in parts if (line := collapse_whitespace(part))]
