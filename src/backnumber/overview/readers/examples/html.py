"""Parses an example saved as a web page: from Wikipedia in any skin, or plain HTML."""

import re
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from backnumber.overview.readers.examples import limits, outline
from backnumber.overview.readers.records import Example

if TYPE_CHECKING:
    from bs4 import Tag

_IGNORED_TAG_NAMES = """
    head script style noscript template nav aside footer form button table figure figcaption svg
    math audio video iframe pre rt rp
"""
_IGNORED_CLASS_NAMES = """
    reference references reflist refbegin mw-ref mw-references-wrap mw-editsection editsection toc
    navbox navbar vertical-navbox sidebar side-box infobox thumb thumbcaption gallery hatnote
    dablink rellink mainarticle noprint metadata ambox sistersitebox portal portalbox catlinks
    printfooter shortdescription mw-empty-elt mw-jump-link mw-cite-backlink mwe-math-element
    quotebox Inline-Template mw-indicators authority-control NavFrame breadcrumb breadcrumbs
"""
_IGNORED_IDS = {"toc", "coordinates", "siteSub", "contentSub", "jump-to-nav", "catlinks"}
_BLOCK_TAGS = "p div section article main header blockquote ul ol dl li dd dt center hr"
_IGNORED_TAGS, _BLOCKS = frozenset(_IGNORED_TAG_NAMES.split()), frozenset(_BLOCK_TAGS.split())
_IGNORED_CLASSES = frozenset(_IGNORED_CLASS_NAMES.split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDDEN = re.compile(r"display: ?none")
_SITE_NAME = re.compile(r" [-–—|] Wikipedia.*", re.DOTALL)


def parse_html_example(title: str, text: str) -> Example:
    from bs4 import BeautifulSoup

    limits.check_marks(text, "<")
    with warnings.catch_warnings(action="ignore"):  # that the markup resembles XML or a URL
        page = BeautifulSoup(text, "lxml")
    content = page.find(id="mw-content-text") or page.find(id="bodyContent")
    content = content or page.find("main") or page.find("article") or page
    if content.find(class_="redirectMsg"):
        raise outline.SkippedPage(outline.REDIRECT)
    if content.find(id=["disambigbox", "disambig", "setindexbox"]):
        raise outline.SkippedPage(outline.DISAMBIGUATION)
    blocks = list(_iter_blocks(content))
    top_headings = [block for block in blocks if block.level == 1]
    title_element = page.find(id="firstHeading")
    if len(top_headings) == 1:
        blocks.remove(top_headings[0])
    if title_element:
        title = " ".join(block.text for block in _iter_blocks(title_element))
    elif len(top_headings) == 1:
        title = top_headings[0].text
    elif page.title:
        title = _SITE_NAME.sub("", page.title.get_text()).strip() or title
    return outline.fold_blocks(outline.clean_paragraph(title), blocks)


def _iter_blocks(root: Tag) -> Iterator[outline.Block]:
    fragments: list[str] = []
    for fragment in [*_iter_fragments(root, 0), outline.Block("")]:
        if isinstance(fragment, str):
            fragments.append(fragment)
        elif (text := "".join(fragments)).strip() != "-":  # a bullet joins the next paragraph
            yield from (block for block in (outline.Block(text), fragment) if block.text.strip())
            fragments = []


def _iter_fragments(tag: Tag, depth: int) -> Iterator[str | outline.Block]:
    """Yield text, a Block for each heading, and an empty Block at each paragraph boundary."""
    from bs4.element import NavigableString, Tag

    limits.check_nesting(depth)
    for child in tag.children:
        if type(child) is NavigableString:  # comments are of a subclass
            yield str(child)
        elif not isinstance(child, Tag) or _is_ignored(child):
            continue
        elif child.name == "br":
            yield " "
        elif level := _HEADINGS.get(child.name):
            words = (item for item in _iter_fragments(child, depth + 1) if isinstance(item, str))
            yield outline.Block("".join(words), level)
        elif child.name in _BLOCKS:
            children = list(_iter_fragments(child, depth + 1))
            is_item = child.name == "li" and any(
                isinstance(item, str) and item.strip() for item in children
            )
            yield from (outline.Block(""), "- " if is_item else "", *children, outline.Block(""))
        else:
            yield from _iter_fragments(child, depth + 1)


def _is_ignored(tag: Tag) -> bool:
    return (
        tag.name in _IGNORED_TAGS
        or tag.name == "dt"  # stands for a subheading
        or not _IGNORED_CLASSES.isdisjoint(tag.get_attribute_list("class"))
        or tag.get("id") in _IGNORED_IDS
        or tag.get("role") in ("navigation", "note")
        or bool(_HIDDEN.search(str(tag.get("style", ""))))
    )
