"""Reads a text or Markdown file as a source, with its text unchanged."""

import re

from backnumber.formats.decoding import decode_text
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.records import Source

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*\n", re.S)
_METADATA_FIELD = re.compile(r"^(title|url): *[\"']?(.*?)[\"']? *$", re.M | re.I)
_TITLE_MARKUP = re.compile(r"#{1,6} +(.+?)[ #]*$|(?i:title): *(.+)|\*\*(.+)\*\*$")
_LIKE_PROSE = re.compile(r"[.,;:。、][\"'”’)」]?$|。|^[-*•・<|]|https?://")
_MAX_TITLE_LENGTH = 120


def read_plain_text(data: bytes) -> Source | RejectedRecord:
    try:
        text = decode_text(data)
    except UnicodeError:
        return RejectedRecord("it is not text in a known encoding; save it as UTF-8")
    if not text.strip():
        return RejectedRecord("it is empty; fill it in or remove it", status="skipped")
    head = re.sub(r"\r\n?", "\n", text[:4000])
    metadata: dict[str, str] = {}
    if front_matter := _FRONT_MATTER.match(head):
        metadata = {key.lower(): value for key, value in _METADATA_FIELD.findall(front_matter[1])}
        head = head[front_matter.end() :]
    return Source("", metadata.get("title") or extract_title(head), metadata.get("url", ""), text)


def extract_title(text: str) -> str:
    """The first line, if it is marked as a title or is short and no part of a sentence."""
    first, _, rest = text.strip().partition("\n")
    first = first.strip()
    if match := _TITLE_MARKUP.match(first):
        return "".join(match.groups(""))
    is_separated = not rest.partition("\n")[0].strip(" \t=-")
    wraps = not is_separated and (len(first.encode()) > 60 or rest.lstrip()[:1].islower())
    if not rest or wraps or len(first) > _MAX_TITLE_LENGTH or _LIKE_PROSE.search(first):
        return ""
    return first if any(map(str.isalpha, first)) else ""
