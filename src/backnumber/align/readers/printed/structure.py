"""Extracts the articles that a METS file defines, by its areas or through its structLink."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lxml import etree

from backnumber.align.readers.printed.alto import Alto, Line
from backnumber.align.readers.printed.segmentation import Segment
from backnumber.formats.mets import get_division_type, get_file_names

_XLINK = "{http://www.w3.org/1999/xlink}"
_ARTICLES = {"article", "advert", "advertisement", "obituary", "death_notice", "letter"}
_HEADINGS = {"title", "headline", "heading", "subtitle", "subheadline"}


def find_article_divisions(root: etree._Element) -> list[etree._Element]:
    return [element for element in root.iterfind("{*}structMap//{*}div") if _is_article(element)]


def extract_mets_segments(root: etree._Element, altos: Mapping[str, Alto]) -> Iterator[Segment]:
    """`altos` is keyed by lower-case file name."""
    altos_by_id = {
        id: altos[name.lower()]
        for id, names in get_file_names(root).items()
        for name in names
        if name.lower() in altos
    }
    links = _map_links(root)
    titles = {element.get("ID"): get_title(element) for element in root.iterfind("{*}dmdSec")}
    for number, article in enumerate(find_article_divisions(root), 1):
        heading, body, captions = list[Line](), list[Line](), list[Line]()
        seen_areas = set()
        for area, roles in _iter_areas(article, links, frozenset()):
            area_key = area.get("FILEID", ""), area.get("BEGIN", ""), area.get("END", "")
            if area_key[0] in altos_by_id and area_key not in seen_areas:
                seen_areas.add(area_key)
                # A heading further down is a crosshead, and stays in the text.
                is_heading = roles & _HEADINGS and not body
                part = captions if "caption" in roles else heading if is_heading else body
                part += _slice_lines(altos_by_id[area_key[0]], *area_key[1:])
        title = next(filter(None, map(titles.get, article.get("DMDID", "").split())), "")
        title = title or " ".join(article.get("LABEL", "").split())
        if heading or body or captions:
            yield Segment(article.get("ID") or f"a{number}", heading, body, captions, title)


def get_title(section: etree._Element) -> str:
    parts = (section.findtext(f".//{{*}}titleInfo/{{*}}{name}") for name in ("nonSort", "title"))
    return " ".join(" ".join(filter(None, parts)).split())


def _is_article(division: etree._Element) -> bool:
    """The same types recur on the areas of a page, which are only parts of articles."""
    return get_division_type(division) in _ARTICLES and not any(
        get_division_type(ancestor).endswith("page") for ancestor in division.iterancestors()
    )


def _iter_areas(
    division: etree._Element, links: Mapping[str, list[etree._Element]], roles: frozenset[str]
) -> Iterator[tuple[etree._Element, frozenset[str]]]:
    """Yield each area with the types and labels of its ancestor divisions."""
    for area in division.iterfind("{*}fptr//{*}area"):
        yield area, roles
    linked = links.get(division.get("ID", ""), [])
    for child in [*division.iterfind("{*}div"), *linked]:
        # A link to a whole page says only where the article is.
        if child in linked and get_division_type(child).endswith("page"):
            continue
        if not _is_article(child):
            child_roles = {get_division_type(child), child.get("LABEL", "").lower()}
            yield from _iter_areas(child, {} if child in linked else links, roles | child_roles)


def _map_links(root: etree._Element) -> dict[str, list[etree._Element]]:
    divisions = {element.get("ID"): element for element in root.iterfind("{*}structMap//{*}div")}
    pairs = [
        (link.get(f"{_XLINK}from", ""), link.get(f"{_XLINK}to", ""))
        for link in root.iterfind("{*}structLink/{*}smLink")
    ]
    for group in root.iterfind("{*}structLink/{*}smLinkGrp"):
        ids = [element.get(f"{_XLINK}href", "") for element in group.iterfind("{*}smLocatorLink")]
        pairs += [(ids[0], id) for id in ids[1:]]
    links = defaultdict(list)
    for start, end in pairs:
        if (target := divisions.get(end.lstrip("#"))) is not None:
            links[start.lstrip("#")].append(target)
    return links


def _slice_lines(alto: Alto, begin: str, end: str) -> Iterator[Line]:
    if begin and begin in alto.spans:
        first, start = alto.spans[begin][0]
        last, stop = alto.spans[end if end and end in alto.spans else begin][1]
        for index, line in enumerate(alto.lines[first : last + 1], first):
            word_slice = slice(start if index == first else 0, stop if index == last else None)
            if words := line.words[word_slice]:
                yield replace(line, words=words)
