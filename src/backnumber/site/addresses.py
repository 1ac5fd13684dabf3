"""The URLs of the site's files, relative to its root, and of external sources."""

import re
from datetime import date
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from backnumber.formats.urls import remove_credentials
from backnumber.io.filesystem.locations import is_local
from backnumber.store.publication import slugify

WEB_URL = re.compile(r"https?://", re.IGNORECASE)
_SAFE_CHARACTERS = "%/:?#&=+,;@!$()*~"


def get_title_directory(title: str) -> str:
    return f"layout/{slugify(title)}"


def get_day_url(day: date | str, suffix: str = ".html") -> str:
    return f"newscasts/{str(day)[:4]}/{day}{suffix}"


def get_papers_url(day: date | str, suffix: str = ".html") -> str:
    return get_day_url(day, f"-papers{suffix}")


@lru_cache(1024)
def get_anchor(id: str) -> str:
    return "id-" + quote(id, safe="")


def get_story_url(day: date | str, id: str) -> str:
    return f"{get_day_url(day)}#{get_anchor(id)}"


def get_article_url(day: date | str, id: str) -> str:
    return f"{get_papers_url(day)}#{get_anchor(id)}"


def get_overview_url(model: str, subject: str, suffix: str = ".html") -> str:
    return f"overviews/{slugify(model)}/{slugify(subject)}{suffix}"


def sanitize_web_url(url: str | None) -> str:
    """Return `url` quoted and without credentials, or "" unless its scheme is HTTP or HTTPS."""
    if not (url and WEB_URL.match(url)):
        return ""
    return quote(remove_credentials(url), safe=_SAFE_CHARACTERS)


def get_media_url(file_url: str, store_root: str) -> str:
    """Return `file_url` relative to an overview's page, or "" if it is outside the store's parent.

    The result therefore never names a directory that contains the store.
    """
    if not is_local(store_root):
        return ""
    parent_url = f"{Path(store_root).parent.as_uri().rstrip('/')}/"
    if parent_url == "file:///" or not file_url.startswith(parent_url):
        return ""
    return "../../../../" + quote(file_url.removeprefix(parent_url), safe=_SAFE_CHARACTERS)
