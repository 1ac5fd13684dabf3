"""Detects the encoding of bytes, and decodes them."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import chardet

from backnumber.errors import InputError

# Restricted, because a few accented letters cannot identify one of all the code pages.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp932", "euc-jp"]
_SAMPLE_BYTES = 1 << 20
MAX_LINE_CHARACTERS = 256 << 20


def decode_text(data: bytes) -> str:
    """Raises UnicodeError."""
    detection = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(detection["encoding"] or "ascii").lstrip("\ufeff").rstrip("\x1a\0")


def decode_lines(stream: BinaryIO) -> Iterator[str]:
    """Yield lines with their terminators. An invalid byte becomes a lone surrogate."""
    sample = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    detection = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=[*_ENCODINGS, "ascii"]
    )
    # An ASCII sample may be followed by UTF-8.
    encoding = (detection["encoding"] or "utf-8").replace("ascii", "utf-8")
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    try:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"a line is longer than {len(line):,} characters; split it")
            yield line if line[-1] == "\n" else line.rstrip("\x1a\0")
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream
