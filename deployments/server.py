"""Prefect's server, for one machine: python -m deployments.server PORT"""

import asyncio
import sys
from http import HTTPStatus

import uvicorn
from prefect.server.api import collections
from prefect.server.api.server import create_app
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_RETRY_DELAYS = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 4.0)


def retry_when_busy(app: ASGIApp) -> ASGIApp:
    """Retry a request to `app` that gets status 503, which means that SQLite is locked.

    Prefect's Python client retries by itself. The UI and plain HTTP clients do not.
    """

    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"] == "GET" and "/api/" not in scope["path"]):
            return await app(scope, receive, send)
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return None
        for delay in (0, *_RETRY_DELAYS):
            await asyncio.sleep(delay)
            response = await _buffer_response(app, scope, body, receive)
            if not _is_busy(response):
                break
        for message in response:
            await send(message)
        return None

    return handle_request


def _is_busy(response: list[Message]) -> bool:
    return bool(response) and response[0]["status"] == HTTPStatus.SERVICE_UNAVAILABLE


async def _buffer_response(
    app: ASGIApp, scope: Scope, body: bytes, receive: Receive
) -> list[Message]:
    pending: list[Message] = [{"type": "http.request", "body": body}]
    response: list[Message] = []

    async def replay_body() -> Message:
        return pending.pop() if pending else await receive()

    async def append_message(message: Message) -> None:
        response.append(message)

    try:
        await app(dict(scope), replay_body, append_message)
    except Exception:
        # Starlette sends the response, and then raises the error again for the log.
        if not _is_busy(response):
            raise
    return response


if __name__ == "__main__":
    # No setting stops it from fetching these from GitHub. Without URLs it uses its own copies.
    collections.KNOWN_VIEWS.update(dict.fromkeys(collections.KNOWN_VIEWS, ""))
    uvicorn.run(
        retry_when_busy(create_app(final=True)),
        host="127.0.0.1",
        port=int(sys.argv[1]),
        log_level="warning",
        # An open browser tab would block the shutdown.
        timeout_graceful_shutdown=2,
    )
