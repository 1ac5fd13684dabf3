"""Sentence segmentation, as spans of the original text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

from backnumber.text.words import UNSPACED

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BULLET = re.compile(r"[-–*•●▪◦]\s+|・|\d{1,2}[.)]\s+")
# Text without its line breaks has its bullets after the preceding sentence.
_INLINE_ITEM = re.compile(r"[.:?]\s+[-•]\s+(?=\w)")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]」』）]*(?:\[\d+\])*$")
_LABEL = re.compile(r"[A-Z][\w -]{1,30}: ")
_MIN_WRAPPED_LENGTH = 45
_MIN_WRAPPED_UNSPACED_LENGTH = 25


class Sentence(NamedTuple):
    start: int
    end: int
    paragraph: int
    is_item: bool  # a list item; the span excludes its bullet


def split_sentences(text: str) -> list[Sentence]:
    """Headings and list items are returned too. They lack terminal punctuation."""
    sentences: list[Sentence] = []
    for paragraph, (start, end, is_item) in enumerate(_split_blocks(text)):
        previous_end = 0
        for segment in sentencex.segment("en", text[start:end]):
            if not (segment := segment.strip()):
                continue
            start = text.index(segment, start)
            sentence_start, start = start, start + len(segment)
            if previous_end and _is_continuation(text[previous_end - 1], segment):
                sentence_start = sentences.pop().start
            sentences.append(Sentence(sentence_start, start, paragraph, is_item))
            previous_end = start
    return sentences


def is_complete_sentence(sentence: str) -> bool:
    return bool(_SENTENCE_END.search(sentence[-24:]))


def _is_continuation(last_character: str, segment: str) -> bool:
    """True after an unknown abbreviation, or a Japanese quotation that a particle follows."""
    if last_character in "」』）":
        return segment[0] in "となをがはのにも、"
    return segment[:3].isalpha() and segment[:3].islower()


def _split_blocks(text: str) -> Iterator[tuple[int, int, bool]]:
    for start, end in _split_paragraphs(text):
        if bullet := _BULLET.match(text, start, end):
            start = bullet.end()
        is_item = bool(bullet)
        for inline in _INLINE_ITEM.finditer(text, start, end):
            yield start, inline.start() + 1, is_item
            start, is_item = inline.end(), True
        yield start, end, is_item


def _split_paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of lines, joining those that are hard-wrapped."""
    start, previous = 0, None
    for line in _LINE.finditer(text):
        if previous is None:
            start = line.start()
        elif not _is_wrapped(previous, line):
            yield start, previous.end()
            start = line.start()
        previous = line
    if previous:
        yield start, previous.end()


def _is_wrapped(first: re.Match[str], second: re.Match[str]) -> bool:
    line, next_line = first[0], second[0]
    has_blank_line = first.string.count("\n", first.end(), second.start()) > 1
    if has_blank_line or _BULLET.match(next_line) or _LABEL.match(next_line):
        return False
    min_length = _MIN_WRAPPED_UNSPACED_LENGTH if UNSPACED.match(line[-1]) else _MIN_WRAPPED_LENGTH
    return next_line[0].islower() or (len(line) >= min_length and not is_complete_sentence(line))
