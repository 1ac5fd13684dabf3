"""Segments a page that has no article structure, from each heading to the next."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from backnumber.align.readers.printed import prose
from backnumber.align.readers.printed.alto import Line

_MIN_HEADING_SIZE = 1.5  # times the page's median type size
_MIN_HEADING_SPACING = 1.35  # times the page's median line spacing
_HEADING_LETTERS, _HEADING_LINES = range(3, 81), 4
_NOISE_CHARACTER = re.compile(r"[^\w\s.,:;!'\"’“”&()—、。「」・-]")


class Segment(NamedTuple):
    id: str
    heading: list[Line]
    body: list[Line]
    captions: Sequence[Line] = ()
    title: str = ""  # as catalogued, which may be corrected


def segment_page(lines: Sequence[Line]) -> Iterator[Segment]:
    """Classifies lines, not blocks, since a block may be a paragraph or a whole column."""
    lines = [line for line in lines if not line.in_margin] or lines
    if not lines:
        return
    median_size = median([line.size for line in lines for _ in line.text] or [0])
    spacings = [_measure_spacing(*pair) for pair in pairwise(lines)]
    median_spacing = median([spacing for spacing in spacings if spacing] or [0])
    segment = _start_segment(lines, 0)
    for index, line in enumerate(lines):
        spacing = spacings[index - 1] if index else None
        is_separated = spacing is None or spacing > _MIN_HEADING_SPACING * median_spacing
        is_heading = _looks_like_heading(line, median_size)
        if segment.body and (
            (is_heading and is_separated)
            or (spacing is None and _starts_new_segment(segment.body[-1], line))
        ):
            yield segment
            segment = _start_segment(lines, index)
        in_heading = is_heading and not segment.body and len(segment.heading) < _HEADING_LINES
        (segment.heading if in_heading else segment.body).append(line)
    yield segment


def _start_segment(lines: Sequence[Line], index: int) -> Segment:
    """The id is that of the first line, so that other boundaries do not affect it."""
    return Segment(f"p{lines[index].page}l{index + 1}", [], [])


def _looks_like_heading(line: Line, median_size: float) -> bool:
    text = line.text
    letters = sum(map(str.isalpha, text))
    # Smudges are read as large type too, but not as clean words.
    is_clean = (
        letters >= 0.6 * len(text.replace(" ", "")) and len(_NOISE_CHARACTER.findall(text)) < 2
    )
    in_capitals = sum(map(str.isupper, text)) >= 0.75 * letters > 3
    is_large = line.size > _MIN_HEADING_SIZE * median_size and not text[:1].islower()
    return letters in _HEADING_LETTERS and is_clean and (in_capitals or is_large)


def _measure_spacing(previous: Line, line: Line) -> float | None:
    """Return the distance between the centres of two lines, or None across blocks."""
    if previous.block != line.block:
        return None
    across = not line.is_vertical
    first, second = (
        median([sum(word.box.edges(across)) / 2 for word in item.words if word.box] or [0])
        for item in (previous, line)
    )
    return abs(second - first)


def _starts_new_segment(previous: Line, line: Line) -> bool:
    """Return whether a block without a heading starts a new segment."""
    if (
        previous.page != line.page or previous.size > 2 * _MIN_HEADING_SIZE * line.size
    ):  # after a masthead
        return True
    first, second = prose.get_bounding_box([previous]), prose.get_bounding_box([line])
    if line.is_vertical or not (first and second) or prose.is_directly_below(second, first):
        return False
    return prose.ends_sentence(previous) and not line.text[:1].islower()
