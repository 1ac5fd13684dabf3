"""Text as escaped HTML, with terms in <mark> elements."""

import re
from collections.abc import Collection
from itertools import pairwise

from markupsafe import Markup, escape

from backnumber.text.searchable import LETTER

_WITHIN_WORD = re.compile(rf"(?<=[{LETTER}])[{LETTER}]|(?<=\d)\d", re.IGNORECASE)


def highlight_terms(text: str, terms: Collection[str]) -> Markup:
    text = text.replace("\0", "")
    spans = sorted(span for term in terms if term in text for span in _find_spans(text, term))
    offsets = [0]
    for start, end in spans:
        if len(offsets) > 1 and start <= offsets[-1]:
            offsets[-1] = max(end, offsets[-1])
        else:
            offsets += [start, end]
    # Calls to `escape` dominate the cost, so all segments share one.
    joined = "\0".join([text[start:end] for start, end in pairwise([*offsets, None])])
    first, *segments = str(escape(joined)).split("\0")
    pairs = zip(segments[::2], segments[1::2], strict=True)
    return Markup(first + "".join([f"<mark>{term}</mark>{after}" for term, after in pairs]))


def _find_spans(text: str, term: str) -> list[tuple[int, int]]:
    spans, start = [], text.find(term) if term else -1
    while start >= 0:
        end = start + len(term)
        if not (_WITHIN_WORD.match(text, start) or _WITHIN_WORD.match(text, end)):
            spans.append((start, end))
        start = text.find(term, end)
    return spans
