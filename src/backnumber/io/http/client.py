"""GET requests with a deadline, a size limit, and a host check before every redirect."""

import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.metadata import version
from typing import Any, NamedTuple

import httpx

from backnumber.io.http.guard import are_public, is_host_allowed

MAX_REDIRECTS = 5
_CONNECT_TIMEOUT_SECONDS = 8.0

# Called before each request with its URL and `after_public`. Returns a time.monotonic() deadline.
RequestHook = Callable[[httpx.URL, bool], float]


class RequestBlockedError(Exception):
    """A rule forbids the request, so a retry would fail too. The message is stored as a reason."""


class OpenResponse(NamedTuple):
    url: httpx.URL  # after redirects
    response: httpx.Response
    after_public: bool


def build_user_agent(purpose: str) -> str:
    return f"backnumber/{version('backnumber')} ({purpose})"


class GuardedClient:
    def __init__(self, user_agent: str, trusted_host: str | None):
        self._trusted_host = trusted_host
        self._headers = {"User-Agent": user_agent, "Accept-Encoding": "gzip"}
        # A proxy would resolve the host again, and a kept-alive connection could serve two hosts.
        self._transport = httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    def close(self) -> None:
        self._transport.close()

    @contextmanager
    def open(
        self,
        url: httpx.URL,
        before_request: RequestHook,
        after_public: bool = False,
        headers: Mapping[str, str] = {},
    ) -> Iterator[OpenResponse]:
        for _ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
                raise RequestBlockedError("it leads to an address that is not http or https")
            addresses = _resolve_host(url)
            if not is_host_allowed(url.host, addresses, self._trusted_host, after_public):
                raise RequestBlockedError(f"it leads to {url.host}, which is not a public address")
            after_public = after_public or are_public(addresses)
            deadline = before_request(url, after_public)
            with self._send_request(url, addresses, deadline, headers) as response:
                if not response.has_redirect_location:
                    yield OpenResponse(url, response, after_public)
                    return
                url = url.join(response.headers["location"])
        raise RequestBlockedError(f"it redirects more than {MAX_REDIRECTS} times")

    @contextmanager
    def _send_request(
        self, url: httpx.URL, addresses: list[str], deadline: float, headers: Mapping[str, str]
    ) -> Iterator[httpx.Response]:
        """Connect only to the checked IP `addresses`, which prevents DNS rebinding."""
        with ExitStack() as stack:

            def enforce_deadline(event: str, details: dict[str, Any]) -> None:
                # httpx has only a per-read timeout, which a slow stream of bytes never exceeds.
                if event == "connection.connect_tcp.complete":
                    original = details["return_value"].get_extra_info("socket")
                    connection = stack.enter_context(original.dup())
                    timer = threading.Timer(deadline - time.monotonic(), _shut_down, [connection])
                    stack.callback(timer.cancel)
                    timer.start()

            for address in addresses:
                remaining = max(deadline - time.monotonic(), 0.001)
                timeout = httpx.Timeout(remaining, connect=min(remaining, _CONNECT_TIMEOUT_SECONDS))
                request = httpx.Request(
                    "GET",
                    url.copy_with(host=address, userinfo=b""),
                    headers={**self._headers, **headers, "Host": url.netloc.decode()},
                    extensions={
                        "sni_hostname": url.raw_host.decode(),
                        "timeout": timeout.as_dict(),
                        "trace": enforce_deadline,
                    },
                )
                try:
                    response = self._transport.handle_request(request)
                    break
                except httpx.ConnectError, httpx.ConnectTimeout:
                    if address == addresses[-1]:
                        raise
            yield stack.enter_context(closing(response))


def _resolve_host(url: httpx.URL) -> list[str]:
    records = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(socket_address[0]) for *_, socket_address in records))


def _shut_down(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def read_body(response: httpx.Response, max_bytes: int) -> bytes:
    """Return the decoded body, truncated after the first chunk that exceeds `max_bytes`."""
    # With nested or stronger compression, a single decoded chunk could exhaust the memory.
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip"):
        raise RequestBlockedError("it is compressed in a way that was not asked for")
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > max_bytes:
            break
    return bytes(data)
