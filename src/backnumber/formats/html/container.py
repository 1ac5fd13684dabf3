"""Finds the element that contains the article: the one with most prose soon after the headline."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Text

from backnumber.formats.html import conventions
from backnumber.formats.html.lines import BLOCKS, iter_ancestors

_TEXT_TAGS = (
    *("p", "div", "td", "font", "span", "section", "article", "main", "center", "pre", "dd"),
    *("blockquote", "body", "h1", "h2", "h3"),
)
_HALF_WEIGHT_DISTANCE = 100  # in such elements after the headline
_STRAY_WEIGHT = 15  # text below this weight, far from the headline, is ignored


def find_container(body: Element, heading: Element | None) -> tuple[Element, set[Element]]:
    """Return the container, and the elements that must never be treated as boilerplate."""
    heading_path = set(iter_ancestors(heading))
    elements = list(body.iter_elements(_TEXT_TAGS, include_self=True))
    start = elements.index(heading) if heading else 0
    confidences = dict.fromkeys(heading_path, 1.0)
    votes: dict[Element, float] = {}
    for position, node, text in _iter_direct_prose(elements):
        if node.tag in ("h1", "h2", "h3"):
            continue
        weight = len(text) * _get_confidence(node, confidences)
        if position >= start:
            weight /= 1 + (position - start) / _HALF_WEIGHT_DISTANCE if heading else 1
        elif node not in heading_path:
            weight /= 10
        is_stray = heading and weight < _STRAY_WEIGHT and abs(position - start) > 20
        if weight and not is_stray and not conventions.is_notice(text):
            parent = _get_paragraph_parent(node)
            votes[parent] = votes.get(parent, 0) + weight
    if not votes:
        return _get_parent(heading) if heading else body, heading_path
    best = max(votes, key=votes.__getitem__)
    protected = heading_path.union(iter_ancestors(best))
    return _expand_container(best, votes, heading_path), protected


def _iter_direct_prose(elements: list[Element]) -> Iterator[tuple[int, Element, str]]:
    """Use only an element's direct text nodes: a full traversal takes three times as long."""
    for position, node in enumerate(elements):
        text = ""
        for child in node:
            if type(child) is Text:
                text += child.data.strip()
        if len(text) >= conventions.MIN_PROSE_LENGTH and conventions.is_prose(text):
            yield position, node, text


def _get_confidence(node: Element, cache: dict[Element, float]) -> float:
    """Return 1 by default, less inside suspected boilerplate, and 0 in a link or an aside."""
    uncached: list[Element] = []
    confidence = 1.0
    for ancestor in iter_ancestors(node):
        if ancestor in cache:
            confidence = cache[ancestor]
            break
        uncached.append(ancestor)
    for ancestor in reversed(uncached):
        tag = ancestor.tag
        if tag in ("nav", "aside", "footer") or (tag == "a" and "href" in ancestor.attrs):
            confidence = 0
        elif confidence and (
            tag in ("li", "figure") or (tag != "body" and conventions.classify_element(ancestor))
        ):
            confidence /= 20
        cache[ancestor] = confidence
    return confidence


def _get_parent(node: Element) -> Element:
    return parent if isinstance(parent := node.parent, Element) else node


def _get_paragraph_parent(node: Element) -> Element:
    block = node
    while block.tag not in BLOCKS:  # <body> is one
        block = _get_parent(block)
    return _get_parent(block) if block.tag in ("p", "blockquote", "pre", "dd") else block


def _expand_container(
    best: Element, votes: dict[Element, float], heading_path: set[Element]
) -> Element:
    """Ascend to include the rest of a text that images or adverts split into several elements."""
    signature = best.tag, best.attr("class")
    weights: defaultdict[Element, float] = defaultdict(float)
    peer_counts: defaultdict[Element, int] = defaultdict(int)
    for parent, vote in votes.items():
        is_peer = vote > votes[best] / 20 and (parent.tag, parent.attr("class")) == signature
        for ancestor in islice(iter_ancestors(parent), 4):
            weights[ancestor] += vote
            peer_counts[ancestor] += is_peer
    container = best
    for ancestor in islice(iter_ancestors(best), 4):
        if (
            peer_counts[ancestor] > peer_counts[container]
            or weights[ancestor] > 1.5 * weights[container]
        ):
            container = ancestor
        if ancestor in heading_path:
            break
    return container
