"""Rate-limited requests to IIIF servers. An outage fails the run and marks no page unreadable."""

import logging
import time
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple

import httpx

from backnumber.errors import StorageError
from backnumber.formats.urls import redact_urls, remove_credentials
from backnumber.io.http import client
from backnumber.io.http.client import GuardedClient, OpenResponse, RequestBlockedError, read_body
from backnumber.io.http.rate_limiter import RateLimiter
from backnumber.io.retry import is_retryable_status, retry_http_request

logger = logging.getLogger(__name__)

MAX_BYTES = 64 << 20
_TIMEOUT_SECONDS = 120.0
_MAX_DELAY_SECONDS = 600.0


class UnusableResourceError(Exception):
    """A permanent failure. The message is stored as the row's reason."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


class Validator(NamedTuple):
    """The header of a conditional request, and the URL, without credentials, that it holds for."""

    url: str
    header: str
    value: str


class FetchResult(NamedTuple):
    url: str  # after redirects
    data: bytes
    after_public: bool  # whether a public host served it or led to it
    validator: Validator | None = None
    is_modified: bool = True


class IiifClient:
    def __init__(self, requests_per_second: float) -> None:
        self._rate_limiter = RateLimiter(requests_per_second)

    @cached_property
    def _client(self) -> GuardedClient:
        user_agent = client.build_user_agent("studies newspaper layout from small front pages")
        return GuardedClient(user_agent, trusted_host=None)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()
            self._rate_limiter.finish()

    def get(
        self, url: str, after_public: bool, description: str, validator: Validator | None = None
    ) -> FetchResult:
        """A `validator` makes the GET conditional. Raises UnusableResourceError or StorageError."""
        headers = {validator.header: validator.value} if validator else {}
        fetched, host, deadline = FetchResult(url, b"", after_public), "", 0.0
        safe_url = remove_credentials(url)

        def acquire_slot(next_url: httpx.URL, _: bool) -> float:
            nonlocal host, deadline
            self._rate_limiter.acquire(host := next_url.netloc.decode())
            return (deadline := time.monotonic() + _TIMEOUT_SECONDS)

        def send() -> httpx.Response:
            nonlocal fetched
            with self._client.open(httpx.URL(url), acquire_slot, after_public, headers) as opened:
                data = read_body(opened.response, MAX_BYTES) if opened.response.is_success else b""
            if time.monotonic() >= deadline:  # the body may be truncated
                raise TimeoutError(f"no complete response in {_TIMEOUT_SECONDS:g} seconds")
            if len(data) > MAX_BYTES:
                raise RequestBlockedError(f"it is larger than {MAX_BYTES >> 20} MB")
            fetched = FetchResult(
                str(opened.url), data, opened.after_public, _read_validator(opened)
            )
            return opened.response

        def pause_host(seconds: float) -> None:
            self._rate_limiter.pause(host, seconds)
            time.sleep(seconds)

        try:
            response = retry_http_request(safe_url, send, _MAX_DELAY_SECONDS, sleep=pause_host)
        except RequestBlockedError as error:
            raise UnusableResourceError(f"{description} is not fetched: {error}") from None
        except httpx.InvalidURL, UnicodeError:
            raise UnusableResourceError(f"{description} has a malformed address") from None
        except (httpx.HTTPError, OSError) as error:
            cause = str(error) or "no response"
            raise _build_outage_error(safe_url, f"cannot be reached ({cause})") from None
        status = response.status_code
        logger.debug("GET %s: %d", safe_url, status)
        if validator and status == HTTPStatus.NOT_MODIFIED:
            if remove_credentials(fetched.url) != validator.url:  # a redirect has a new target
                return self.get(url, after_public, description)
            return fetched._replace(is_modified=False)
        if is_retryable_status(status):
            retry_after = response.headers.get("retry-after")
            detail = f", Retry-After {retry_after[:40]}" if retry_after else ""
            raise _build_outage_error(safe_url, f"answers {status}{detail}")
        if not response.is_success:
            raise UnusableResourceError(f"the server answered {status} for {description}", status)
        return fetched


def _read_validator(opened: OpenResponse) -> Validator | None:
    url, headers = remove_credentials(str(opened.url)), opened.response.headers
    etag, modified = headers.get("etag", ""), headers.get("last-modified", "")
    if etag and etag.isascii():
        return Validator(url, "If-None-Match", etag)
    # Last-Modified has a resolution of 1 s, so it can hide a change in the same second as Date.
    if modified and modified.isascii() and modified != headers.get("date"):
        return Validator(url, "If-Modified-Since", modified)
    return None


def _build_outage_error(url: str, cause: str) -> StorageError:
    return StorageError(
        f"{url}: the server {redact_urls(cause)}. Run the same command again "
        "later, perhaps with fewer --requests-per-second."
    )
