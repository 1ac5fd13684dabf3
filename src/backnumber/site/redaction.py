"""Removing the sources' parent directories and URL secrets from text that will be published."""

import re
from collections.abc import Iterable

from backnumber.formats.urls import redact_urls
from backnumber.site.addresses import WEB_URL

_URL_QUERY = re.compile(r"(://[^?\s]*)\?\S*")


def redact_path(path: str, sources: Iterable[str] = ()) -> str:
    """Return `path` relative to the parent of its source or, failing that, its file name."""
    if WEB_URL.match(path):
        return redact_message(path, ())
    for parent in _list_parents(sources):
        if path.startswith(parent):
            return path.removeprefix(parent)
    return path.rpartition("/")[2]


def redact_message(message: str, sources: Iterable[str]) -> str:
    """Remove the parents of `sources` from paths, and credentials and queries from URLs."""
    for parent in _list_parents(sources):
        message = re.sub(rf"(?<!\S){re.escape(parent)}(?=\S)", "", message)
    return _URL_QUERY.sub(r"\1", redact_urls(message))


def _list_parents(sources: Iterable[str]) -> list[str]:
    """Return the longest first."""
    parents = {source.rpartition("/")[0] + "/" for source in sources if not WEB_URL.match(source)}
    return sorted(parents - {"/"}, key=lambda parent: (-len(parent), parent))
