"""Converts printed lines to running text, and to regions of their pages."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.printed.alto import Line, Word
from backnumber.align.readers.records import Region

_UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
_NEEDLESS_SPACE = re.compile(f"(?<={_UNSPACED}) | (?={_UNSPACED})")
_HYPHENS = "-‐¬⸗\xad"
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’»」』)）]*$")
# In fractions of a line's length.
_INDENT, _SHORTFALL = 0.025, 0.1
_OPENING_LETTERS = 40
_MAX_ADJACENT_GAP = 0.02  # of the page


def split_paragraphs(lines: Sequence[Line]) -> list[str]:
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or _begins_paragraph(runs[-1][-1], line):
            runs.append([])
        runs[-1].append(line)
    return list(filter(None, map(join_lines, runs)))


def join_lines(lines: Iterable[Line]) -> str:
    texts: list[str] = []
    previous = Word("", None)
    for line in lines:
        for index, word in enumerate(line.words):
            if not word.text:
                continue
            if previous.half == 1:
                full_word = word.half == 2 and (previous.full_word or word.full_word)
                texts[-1] = full_word or texts[-1].rstrip(_HYPHENS) + word.text
            elif not index and previous.text[-2:-1].isalpha() and previous.text[-1] in _HYPHENS:
                # "Anglo-" and "Saxon" keep their hyphen; "PAR-" and "LIAMENT" do not.
                is_one_word = word.text[0].islower() or (
                    previous.text.isupper() and word.text.isupper()
                )
                texts[-1] = texts[-1][:-1] + ("" if is_one_word else "-") + word.text
            else:
                texts.append(word.text)
            previous = word
    return _NEEDLESS_SPACE.sub("", " ".join(texts)).replace("\xad", "")


def ends_sentence(line: Line) -> bool:
    return line.words[-1].half != 1 and bool(_SENTENCE_END.search(line.text[-10:]))


def get_bounding_box(lines: Iterable[Line]) -> Box | None:
    return _merge_boxes([word.box for line in lines for word in line.words if word.box])


def build_regions(lines: Iterable[Line]) -> tuple[Region, ...]:
    """Return one region for each contiguous part of a column."""
    parts: list[tuple[tuple[int, str], Box, str]] = []
    for (page, _), group in groupby(lines, lambda line: ((line.page, line.image), line.block)):
        if box := get_bounding_box(block_lines := list(group)):
            text = "".join(line.text for line in block_lines[:3])
            if parts and parts[-1][0] == page and is_directly_below(box, parts[-1][1]):
                _, above, previous_text = parts.pop()
                box, text = _merge_boxes([above, box]) or box, previous_text + text
            parts.append((page, box, "".join(filter(str.isalnum, text))[:_OPENING_LETTERS]))
    return tuple(_build_region(*page, box)._replace(opening=text) for page, box, text in parts)


def is_directly_below(box: Box, above: Box) -> bool:
    overlap = min(box.right, above.right) - max(box.left, above.left)
    narrower = min(box.right - box.left, above.right - above.left)
    return overlap > narrower / 2 and abs(box.top - above.bottom) < _MAX_ADJACENT_GAP


def _build_region(page: int, image: str, box: Box) -> Region:
    left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 4) for edge in box)
    return Region(page, left, top, round(right - left, 4), round(bottom - top, 4), image)


def _merge_boxes(boxes: list[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _begins_paragraph(previous: Line, line: Line) -> bool:
    if not ends_sentence(previous) or line.text[:1].islower():
        return False
    if (previous.page, previous.block) != (line.page, line.block):
        return True
    if not ((first := get_bounding_box([previous])) and (second := get_bounding_box([line]))):
        return False
    # Only adjacent lines are compared, because a scanned column is skewed.
    start, end = first.edges(line.is_vertical)
    next_start, next_end = second.edges(line.is_vertical)
    length = max(end, next_end) - min(start, next_start)
    return next_start - start > _INDENT * length or next_end - end > _SHORTFALL * length
