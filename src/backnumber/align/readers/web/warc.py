"""WARC files (ISO 28500) to articles.

The framing is read here because a file that is truncated must be reported, not silently ended.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.align.readers.web.page import read_page
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html.parsing import MAX_BYTES
from backnumber.formats.html.published import find_day_in_path, parse_timestamp
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import File
from backnumber.formats.urls import remove_credentials

_MAX_HEADER_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_STATUS_OK = re.compile(rb"HTTP/[\d.]+ +200\b")
_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})(?:;[^\n]*| *\r?)\n")
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|title|body)", re.I)


def read_warc(path: str, file: File, context: ReadContext) -> Iterator[Article | RejectedRecord]:
    """Read the HTML pages of a plain or gzipped WARC file, up to the first corrupt record."""
    raw_stream = io.BytesIO(file) if isinstance(file, bytes) else file
    is_gzip = raw_stream.read(2) == _GZIP
    raw_stream.seek(0)
    stream = gzip.GzipFile(fileobj=raw_stream) if is_gzip else raw_stream
    row = 1
    while True:
        try:
            record = _read_next_record(stream)
        except ValueError, EOFError, OSError, zlib.error:
            cause = "is cut short or damaged from this record on" if row > 1 else "has no record"
            yield RejectedRecord(f"the WARC file {cause}; copy or export it again", row)
            return
        if record is None:
            if row == 1:
                yield RejectedRecord("the WARC file is empty; copy or export it again")
            return
        if result := _parse_record(path, *record, context.zones):
            yield result._replace(row=row)
        row += 1


def _read_next_record(stream: BinaryIO | gzip.GzipFile) -> tuple[dict[str, str], bytes] | None:
    while (line := stream.readline(_MAX_HEADER_BYTES)).isspace():
        pass
    if not line:
        return None
    if not line.startswith(b"WARC/"):
        raise ValueError
    header = b""
    while not (line := stream.readline(_MAX_HEADER_BYTES)).isspace():
        header += line
        if not line or len(header) > _MAX_HEADER_BYTES:
            raise EOFError
    fields = _parse_headers(header)
    length = int(fields.get("content-length", ""))
    if length < 0:
        raise ValueError
    # Buffer only enough of a large record to show that it exceeds a page's size limit.
    block = stream.read(min(length, MAX_BYTES + _MAX_HEADER_BYTES))
    remaining_bytes = length - len(block)
    while remaining_bytes:
        if not (skipped_bytes := len(stream.read(min(remaining_bytes, 1 << 20)))):
            raise EOFError
        remaining_bytes -= skipped_bytes
    return fields, block


def _parse_record(
    path: str, fields: dict[str, str], block: bytes, zones: ZoneResolver
) -> Article | RejectedRecord | None:
    if fields.get("warc-type") == "response" and _STATUS_OK.match(block):
        header, *payload = _BLANK_LINE.split(block, maxsplit=1)
        http, block = _parse_headers(header), b"".join(payload)
    elif fields.get("warc-type") == "resource":
        http = fields
    else:
        return None
    content_type = http.get("content-type", "").lower()
    if not ("html" in content_type if content_type else _HTML_START.match(block)):
        return None
    url = remove_credentials(fields.get("warc-target-uri", "").strip("<>"))
    try:
        block = _decode_payload(block, http)
    except ValueError as error:
        return RejectedRecord(f"{url}: {error}")
    # The file's own name tells when the crawl ran, so it comes after the record's date.
    captured = parse_timestamp(fields.get("warc-date", "")) or find_day_in_path(path)
    result = read_page(url, block, zones, url, captured)
    if isinstance(result, RejectedRecord):
        return result._replace(reason=f"{url}: {result.reason}")
    return result._replace(url=url)


def _parse_headers(header: bytes) -> dict[str, str]:
    pairs = (line.partition(":") for line in header.decode(errors="replace").split("\n"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def _decode_payload(payload: bytes, http: dict[str, str]) -> bytes:
    """Undo HTTP's transfer and content encodings. Some crawlers do so but keep the headers."""
    if "chunked" in http.get("transfer-encoding", "").lower() and _CHUNK.match(payload):
        chunks, position = [], 0
        while (chunk := _CHUNK.match(payload, position)) and (size := int(chunk[1], 16)):
            position = chunk.end() + size
            chunks.append(payload[chunk.end() : position])
        payload = b"".join(chunks)
    encoding = http.get("content-encoding", "").lower()
    if encoding not in ("gzip", "x-gzip", "deflate", "br", "zstd") or _HTML_START.match(payload):
        return payload
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS) if encoding not in ("br", "zstd") else ():
        with suppress(zlib.error):
            return zlib.decompressobj(window).decompress(payload, MAX_BYTES + 1)
    if payload.lstrip().startswith(b"<"):
        return payload
    raise ValueError(f"its {encoding} compression cannot be read; capture it plain or with gzip")
