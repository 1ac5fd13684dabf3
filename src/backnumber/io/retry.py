"""The retry policy: which failures are transient, how long to wait, and what is logged."""

import logging
import math
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

import tenacity
from tenacity import RetryCallState, retry_if_exception, retry_if_result

from backnumber.io.filesystem import s3

if TYPE_CHECKING:
    from httpx import Response

logger = logging.getLogger(__name__)

HTTP_DELAY_SECONDS = (1.0, 4.0, 15.0)
# S3 sends these with status 400 or 409, although a second attempt can succeed.
_TRANSIENT_S3_CODES = {
    "BadDigest",
    "ConditionalRequestConflict",
    "IncompleteBody",
    "OperationAborted",
    "RequestTimeout",
    "SlowDown",
    "XAmzContentSHA256Mismatch",
}


def retry_storage_request[Result](name: str, call: Callable[[], Result], timeout: float) -> Result:
    """Retry `call` after a transient error, with exponential backoff, for `timeout` seconds."""
    return _call_with_retry(
        name,
        call,
        retry=retry_if_exception(_is_transient_storage_error),
        stop=tenacity.stop_after_delay(timeout),
        wait=tenacity.wait_random_exponential(0.2, max=5),
    )


def retry_http_request(
    name: str,
    call: Callable[[], Response],
    max_delay: float,
    fatal_errors: tuple[type[Exception], ...] = (),
    sleep: Callable[[float], None] = tenacity.sleep,
) -> Response:
    """Retry `call` after each of HTTP_DELAY_SECONDS, or after Retry-After if that is longer.

    A response whose Retry-After exceeds `max_delay` seconds is returned without a retry.
    """
    from httpx import HTTPError

    def get_delay(state: Any) -> float:
        delay = (*HTTP_DELAY_SECONDS, math.inf)[state.attempt_number - 1]
        return max(delay, 0 if state.outcome.failed else _parse_retry_after(state.outcome.result()))

    def is_transient(error: BaseException) -> bool:
        return isinstance(error, HTTPError | OSError) and not isinstance(error, fatal_errors)

    return _call_with_retry(
        name,
        call,
        retry=retry_if_exception(is_transient)
        | retry_if_result(lambda response: is_retryable_status(response.status_code)),
        stop=lambda state: state.upcoming_sleep > max_delay,
        wait=get_delay,
        sleep=sleep,
    )


def retry_directory_race[Result](name: str, call: Callable[[], Result]) -> Result:
    """Retry `call` at once for as long as another run removes an empty directory under it."""
    is_race = retry_if_exception(lambda error: isinstance(error.__cause__, FileNotFoundError))
    return _call_with_retry(name, call, retry=is_race)


def is_retryable_status(status: int) -> bool:
    return status in (408, 429) or (500 <= status < 600 and status != 501)  # 501: Not Implemented


def _call_with_retry[Result](name: str, call: Callable[[], Result], **policy: Any) -> Result:
    """Return or raise the outcome of the last attempt. `name` is logged, so it holds no secret."""

    def log_retry(state: RetryCallState) -> None:
        message = "%s: attempt %d failed with %s. Retrying in %.1f s."
        cause = _describe_failure(state.outcome)
        logger.info(message, name, state.attempt_number, cause, state.upcoming_sleep)

    def get_outcome(state: Any) -> Any:
        return state.outcome.result()

    retrying = tenacity.Retrying(before_sleep=log_retry, retry_error_callback=get_outcome, **policy)
    return retrying(call)


def _describe_failure(outcome: Any) -> str:
    """Return the status, S3 code or error type. An error's text can hold a signed URL."""
    if (error := outcome.exception()) is None:
        return f"status {outcome.result().status_code}"
    return s3.get_error_response(error)[1] or type(error).__name__


def _parse_retry_after(response: Response) -> float:
    value = response.headers.get("retry-after", "")
    if value.isdecimal():
        return float(value)
    return mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else 0


def _is_transient_storage_error(error: BaseException) -> bool:
    import aiohttp
    from botocore import exceptions, parsers

    status, code = s3.get_error_response(error)
    if isinstance(error, aiohttp.ClientResponseError):
        status = error.status
    if status:
        return is_retryable_status(status) or code in _TRANSIENT_S3_CODES
    return isinstance(
        error,
        ConnectionError
        | TimeoutError
        | aiohttp.ClientConnectionError
        | aiohttp.ClientPayloadError
        | exceptions.ConnectionError
        | exceptions.CredentialRetrievalError
        | exceptions.FlexibleChecksumError
        | exceptions.HTTPClientError
        | exceptions.IncompleteReadError
        | parsers.ResponseParserError,
    )
