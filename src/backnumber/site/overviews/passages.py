"""Splitting an article's sources into the excerpts that it quotes and the text between them."""

from collections import defaultdict
from typing import NamedTuple

from backnumber.site.schemas import Row

_MAX_CONTEXT_LENGTH = 12_000


class Segment(NamedTuple):
    text: str
    excerpt: Row | None = None


def segment_sources(excerpts: list[Row], sources: list[Row]) -> dict[int, list[Segment]]:
    """Return the segments of each cited source, by reference number."""
    texts, by_reference = defaultdict(list), defaultdict(list)
    for source in sources:
        texts[source["path"], source["id"]].append(source["text"])
    for excerpt in excerpts:
        by_reference[excerpt["reference"]].append(excerpt)
    return {
        number: _segment_source(rows, texts[rows[0]["path"], rows[0]["source_id"]])
        for number, rows in by_reference.items()
    }


def _segment_source(excerpts: list[Row], candidate_texts: list[str]) -> list[Segment]:
    """Ids are not unique, so use the first of `candidate_texts` that contains `excerpts`."""
    for text in candidate_texts:
        if all(text[row["start"] : row["end"]] == row["text"] for row in excerpts):
            segments, offset = [], 0
            for row in sorted(excerpts, key=lambda row: row["start"]):
                segments.append(_truncate_context(text[offset : row["start"]]))
                segments.append(Segment(text[max(offset, row["start"]) : row["end"]], row))
                offset = max(offset, row["end"])
            return [*segments, _truncate_context(text[offset:])]
    return [part for row in excerpts for part in (Segment(row["text"], row), Segment(" […] "))]


def _truncate_context(text: str) -> Segment:
    if len(text) <= _MAX_CONTEXT_LENGTH:
        return Segment(text)
    half_length = _MAX_CONTEXT_LENGTH // 2
    return Segment(f"{text[:half_length]}\n[…]\n{text[-half_length:]}")
