"""Fetching untrusted web pages, subject to robots.txt, the host policy and size and time limits."""

import time
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import httpx

from backnumber.formats.rejections import RejectedRecord
from backnumber.io.http import client
from backnumber.io.http.client import GuardedClient, RequestBlockedError, read_body
from backnumber.io.retry import is_retryable_status

if TYPE_CHECKING:
    from protego import Protego

USER_AGENT = client.build_user_agent("collects sources for cited overviews")
PAGE_TIMEOUT_SECONDS = 30.0
MAX_PAGE_BYTES = 16 << 20
_MAX_ROBOTS_BYTES = 512 << 10
_EXTENSIONS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/plain": ".txt",
    "text/markdown": ".md",
}


class Page(NamedTuple):
    url: str  # after redirects
    extension: str
    data: bytes


class _TransientError(Exception):
    """A failure that a later run may not have. The message is part of a stored reason."""


class PageFetcher:
    def __init__(self, trusted_host: str):
        self._robots: dict[httpx.URL, Protego] = {}
        self._client = GuardedClient(USER_AGENT, trusted_host)

    def close(self) -> None:
        self._client.close()

    def fetch(self, url: str) -> Page | RejectedRecord:
        """Return the page, or a rejection: "skipped" if it is permanent, otherwise "unreadable"."""
        deadline = time.monotonic() + PAGE_TIMEOUT_SECONDS
        try:
            with self._client.open(httpx.URL(url), partial(self._check_robots, deadline)) as opened:
                page = _read_page(opened.url, opened.response)
            if time.monotonic() < deadline:  # otherwise the body may be truncated
                return page
        except RequestBlockedError as error:
            return RejectedRecord(str(error), status="skipped")
        except httpx.InvalidURL, UnicodeError:
            return RejectedRecord("its address is malformed", status="skipped")
        except (_TransientError, httpx.HTTPError, OSError) as error:
            if time.monotonic() < deadline:
                cause = str(error) or "no answer"
                return RejectedRecord(f"it could not be fetched ({cause}); try later")
        return RejectedRecord(f"it took more than {PAGE_TIMEOUT_SECONDS:g} seconds; try later")

    def _check_robots(self, deadline: float, url: httpx.URL, after_public: bool) -> float:
        robots = self._fetch_robots(url, deadline, after_public)
        if not robots.can_fetch(str(url), USER_AGENT.split()[0]):
            raise RequestBlockedError("the site's robots.txt forbids fetching it")
        return deadline

    def _fetch_robots(self, page: httpx.URL, deadline: float, after_public: bool) -> Protego:
        if (url := page.join("/robots.txt")) not in self._robots:
            with self._client.open(url, lambda *_: deadline, after_public) as (_, response, _):
                if response.is_server_error or response.status_code == 429:
                    raise _TransientError(f"its robots.txt answered {response.status_code}")
                data = read_body(response, _MAX_ROBOTS_BYTES) if response.is_success else b""
            if time.monotonic() >= deadline:
                raise _TransientError
            self._robots[url] = parse_robots(data)
        return self._robots[url]


def parse_robots(data: bytes) -> Protego:
    # urllib.robotparser ranks rules by the length of the match; RFC 9309 by that of the pattern.
    from protego import Protego

    return Protego.parse(data.decode("utf-8-sig", errors="replace"))


def _read_page(url: httpx.URL, response: httpx.Response) -> Page:
    if not response.is_success:
        status = response.status_code
        error_type = _TransientError if is_retryable_status(status) else RequestBlockedError
        raise error_type(f"the site answered {status}")
    media_type = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    if media_type == "application/octet-stream" and url.path.lower().endswith(".pdf"):
        media_type = "application/pdf"
    if media_type not in _EXTENSIONS:
        raise RequestBlockedError(f"it is {media_type[:60]}, not HTML, PDF or text")
    if len(data := read_body(response, MAX_PAGE_BYTES)) > MAX_PAGE_BYTES:
        raise RequestBlockedError(f"it is larger than {MAX_PAGE_BYTES >> 20} MiB; add it as a file")
    return Page(str(url.copy_with(fragment=None)), _EXTENSIONS[media_type], data)
