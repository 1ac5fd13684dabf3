"""Web search through the user's SearXNG: https://docs.searxng.org/dev/search_api.html"""

import os
import re
from typing import NamedTuple, Self

import httpx
from pydantic import BaseModel, ValidationError

from backnumber.errors import BacknumberError, InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.urls import remove_credentials
from backnumber.io.retry import retry_http_request
from backnumber.overview.web_pages import USER_AGENT, Page, PageFetcher

_MAX_DELAY_SECONDS = 60.0
_TIMEOUT_SECONDS = 30.0
_MAX_RESULT_PAGES = 5
# SearXNG reads "!bang", ":lang" and "<timeout"; its engines read "site:" and "-word".
_SEARCH_SYNTAX = re.compile(r"[!:<]|(?<![^\s!:<])[-?]+")
_COMMON_WORD = "water"


class SearchHit(NamedTuple):
    url: str
    title: str


class _SearchResult(BaseModel):
    url: str | None = None
    title: str | None = None


class _ResultPage(BaseModel):
    results: list[_SearchResult]
    unresponsive_engines: list[list[object]] = []  # pairs of a name and a cause


def parse_searxng_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InputError("the SearXNG address is not a URL; write it as http://localhost:8888")
    return url


class SearxngClient:
    def __init__(self, address: str):
        url = parse_searxng_url(address)
        path = url.path.rstrip("/").removesuffix("/search")
        self._endpoint = url.copy_with(path=f"{path}/search", query=None, fragment=None)
        self._name = f"SearXNG at {url.scheme}://{url.netloc.decode()}{path}"  # no password
        user, _, password = os.environ.get("SEARXNG_AUTH", "").partition(":")
        self._client = httpx.Client(
            auth=(user, password) if user else None,
            headers={"User-Agent": USER_AGENT},
            timeout=_TIMEOUT_SECONDS,
        )
        self._page_fetcher = PageFetcher(trusted_host=url.host)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()
        self._page_fetcher.close()

    def search(self, query: str, count: int = 10) -> list[SearchHit]:
        """Return the top `count` results for `query`. Raises BacknumberError."""
        hits: dict[str, SearchHit] = {}
        words = " ".join(_SEARCH_SYNTAX.sub(" ", query).split())
        for page_number in range(1, _MAX_RESULT_PAGES + 1 if words else 0):
            page, previous_count = self._fetch_results(words, page_number), len(hits)
            if page_number == 1 and not page.results:
                self._check_engines(page)
            for result in page.results:
                if (url := (result.url or "").partition("#")[0]).startswith(("http:", "https:")):
                    hits.setdefault(url, SearchHit(url, result.title or ""))
            if len(hits) >= count or len(hits) == previous_count:
                break
        return list(hits.values())[:count]

    def fetch(self, url: str) -> Page | RejectedRecord:
        return self._page_fetcher.fetch(url)

    def _check_engines(self, page: _ResultPage) -> None:
        # A response lists only the failed engines. A query for a common word tests the others.
        if page.unresponsive_engines and not self._fetch_results(_COMMON_WORD, 1).results:
            causes = "; ".join(": ".join(map(str, pair)) for pair in page.unresponsive_engines)
            raise BacknumberError(
                f"{self._name} gets no response from its engines ({causes[:300]}); "
                "try later, or enable others in its settings.yml"
            )

    def _fetch_results(self, words: str, page_number: int) -> _ResultPage:
        response = self._send_request({"q": words, "format": "json", "pageno": str(page_number)})
        if response.is_success:
            try:
                return _ResultPage.model_validate_json(response.content)
            except ValidationError:
                pass
        raise BacknumberError(f"{self._name} {_describe_failure(response)}")

    def _send_request(self, parameters: dict[str, str]) -> httpx.Response:
        try:
            return retry_http_request(
                self._name,
                lambda: self._client.get(self._endpoint, params=parameters),
                _MAX_DELAY_SECONDS,
                fatal_errors=(httpx.ConnectError, httpx.TimeoutException),
            )
        except httpx.HTTPError as error:
            raise BacknumberError(
                f"{self._name} cannot be reached ({error}); start it, or correct the URL"
            ) from error


def _describe_failure(response: httpx.Response) -> str:
    match status := response.status_code:
        case 401:
            return "requires a password; set SEARXNG_AUTH to USER:PASSWORD"
        case 403:
            return "refuses JSON (403); add json to search.formats in its settings.yml"
        case 429:
            return "limits requests (429); try later, or turn off server.limiter in settings.yml"
    if response.is_server_error:
        return f"keeps failing ({status}); see its log"
    if response.has_redirect_location:
        location = remove_credentials(response.headers["location"]).partition("?")[0]
        return f"redirects to {location}; use that URL"
    return f"does not answer as SearXNG does ({status}, no JSON results); correct the URL"
