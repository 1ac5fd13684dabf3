"""Boilerplate: sentences that begin or end alike in sources on different subjects."""

import zlib

from backnumber.text.sentences import split_sentences

_CHARACTERS = 56


def marks(sentence: str) -> tuple[int, int]:
    """Both ends, so that a sentence is known also where a name was filled into it."""
    data = sentence.encode()
    return _mark(data[:_CHARACTERS]), _mark(data[-_CHARACTERS:])


def marks_in(text: str) -> set[int]:
    return {mark for each in split_sentences(text) for mark in marks(text[each.start : each.end])}


def _mark(data: bytes) -> int:
    return zlib.crc32(data) << 16 | zlib.adler32(data) & 0xFFFF
