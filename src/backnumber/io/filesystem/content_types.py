"""The Content-Type under which a bucket serves a file."""

import mimetypes
from functools import cache
from pathlib import PurePosixPath

_EXTRA_TYPES = {
    ".jsonl": "application/x-ndjson",
    ".parquet": "application/vnd.apache.parquet",
    ".wiki": "text/plain",
}
_TEXT_TYPES = ("text/", "application/json", "application/x-ndjson", "image/svg+xml")


def get_content_type(name: str) -> str:
    """Return the media type for the extension of `name`. All text that we write is UTF-8."""
    extension = PurePosixPath(name).suffix.lower()
    media_type = _load_media_types().get(extension, "application/octet-stream")
    return f"{media_type}; charset=utf-8" if media_type.startswith(_TEXT_TYPES) else media_type


@cache
def _load_media_types() -> dict[str, str]:
    # A new instance has only Python's built-in table, which is the same on every machine.
    return mimetypes.MimeTypes().types_map[True] | _EXTRA_TYPES
