"""Parses a JSON array or JSON Lines into numbered values."""

import json
import re
import sys
from collections.abc import Iterable, Iterator

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.grids import check_uncompressed_size

# Numbers stay as written, since they may be ids.
_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=lambda number: number.removesuffix(".0"),
    parse_constant=lambda _: None,
    strict=False,
)
_SPACE = re.compile(r"[\s,\ufeff\x1e]*(?:(?:#|//)[^\n]*[\s,]*)*")
_WRAPPER_KEYS = (
    *("articles", "stories", "links", "sources", "documents"),
    *("data", "items", "records", "rows", "results"),
)
_ROW_KEYS = ("id", "text", "body", "content", "本文")
_NEXT_OBJECT = re.compile(r"\n(?=[^\s}\]])|\n[ \t]*(?=\{)|\Z")


def stream_json_rows(lines: Iterable[str]) -> Iterator[tuple[int, object] | RejectedRecord]:
    """Like `parse_json_rows`, but buffers one row of JSON Lines at a time, or a whole array."""
    first_line, size, is_whole = 1, 0, False
    block: list[str] = []
    for line in lines:
        if block and line.startswith("{") and not is_whole:
            text = "".join(block)
            is_whole = first_line == 1 and _opens_array(text)
            if not is_whole and (first_line > 1 or _has_rows_before(text, len(text))):
                yield from _parse_block(text, first_line)
                first_line, size, block = first_line + len(block), 0, []
        block.append(line)
        check_uncompressed_size(size := size + len(line))
    text = "".join(block)
    if first_line == 1 and not _has_rows_before(text, len(text)):
        raise InputError("it is empty; write one JSON object on each line")
    yield from parse_json_rows(text) if first_line == 1 else _parse_block(text, first_line)


def _opens_array(text: str) -> bool:
    return text.startswith("[", _skip_space(text, 0)) or text.rstrip().endswith("[")


def _parse_block(text: str, line: int) -> Iterable[tuple[int, object] | RejectedRecord]:
    try:
        value, end = _DECODER.raw_decode(text)
        if not text[end:].strip() and _unwrap_rows(value) is None:
            return [(line, value)]
    except json.JSONDecodeError, RecursionError:
        pass  # parse_json_rows reports the cause
    return parse_json_rows(text, line)


def parse_json_rows(text: str, from_line: int = 0) -> Iterator[tuple[int, object] | RejectedRecord]:
    """A file that is one array is numbered by item; any other, or a part of one, by line."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    offset = _skip_space(text, 0)
    is_array = not from_line and text.startswith("[", offset)
    line, counted_until = from_line or 1, 0
    while offset < len(text):
        line, counted_until = line + text.count("\n", counted_until, offset), offset
        try:
            value, end = _decode_value(text, offset)
        except (json.JSONDecodeError, RecursionError) as error:
            if is_array:
                error_line = line - 1 + getattr(error, "lineno", 1)
                raise InputError(f"at line {error_line} {_describe_error(error)}") from None
            yield RejectedRecord(_describe_error(error), line)
            next_object = _NEXT_OBJECT.search(text, offset)
            end = next_object.end() if next_object else len(text)
        else:
            if (items := _unwrap_rows(value)) is None:
                yield line, value
            elif from_line or _skip_space(text, end) < len(text) or _has_rows_before(text, offset):
                yield from ((line, item) for item in items)
            else:
                yield from enumerate(items, 1)
        offset, is_array = _skip_space(text, end), False


def _decode_value(text: str, offset: int) -> tuple[object, int]:
    # An error counts the lines before it, so each try sees no more text than it needs.
    line = text[offset : text.find("\n", offset) + 1 or None]
    try:
        value, length = _DECODER.raw_decode(line)
    except json.JSONDecodeError as error:
        if error.pos < len(line.rstrip()):
            raise
        # It is spread over several lines. Only the first value can wrap all the others.
        end = text.find("\n{", offset) + 1 if _has_rows_before(text, offset) else 0
        value, length = _DECODER.raw_decode(text[offset : end or None])
    return value, offset + length


def _skip_space(text: str, offset: int) -> int:
    return space.end() if (space := _SPACE.match(text, offset)) else offset


def _has_rows_before(text: str, offset: int) -> bool:
    return _skip_space(text, 0) < offset


def _unwrap_rows(value: object) -> list[object] | None:
    """The rows of an array, bare or wrapped as in {"articles": [...]}."""
    if isinstance(value, dict) and value.keys().isdisjoint(_ROW_KEYS):
        for key in _WRAPPER_KEYS:
            if isinstance(rows := value.get(key), list):
                return rows
    return value if isinstance(value, list) else None


def _describe_error(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"it is not valid JSON ({cause} at column {error.colno}); correct it"
    return f"it is nested about {sys.getrecursionlimit():,} levels deep or more; write flat rows"
