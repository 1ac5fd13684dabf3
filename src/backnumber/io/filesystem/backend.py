"""Access to fsspec file systems, with retries and error translation."""

import errno
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from backnumber.errors import ArchivedObjectError, InputError
from backnumber.io.filesystem import s3
from backnumber.io.filesystem.errors import build_storage_error, is_request_error
from backnumber.io.filesystem.locations import is_local
from backnumber.io.retry import retry_storage_request

_RETRY_TIMEOUT_SECONDS = 120.0
_PROPAGATED_ERRORS = (FileNotFoundError, PermissionError, IsADirectoryError)


def open_filesystem(location: str) -> tuple[Any, str]:
    """Return the fsspec file system of the URL `location`, and the path within it."""
    import fsspec

    logging.getLogger("asyncio").addFilter(_filter_log_record)
    if s3.is_s3(location):
        return s3.open_filesystem(location)
    try:
        filesystem, path = fsspec.url_to_fs(location)
    except (ValueError, ImportError) as error:
        raise InputError(f"{location}: {error}. Use a path or an s3:// URL.") from error
    return filesystem, path


def _filter_log_record(record: logging.LogRecord) -> bool:
    """Filter out the traceback that aiohttp logs for a lost connection, which is retried."""
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, OSError) and type(error).__module__.startswith("aiohttp"))


def call_storage[Result](
    location: str, request: Callable[[], Result], timeout: float | None = None
) -> Result:
    """Call `request`, retrying transient remote failures for `timeout` seconds (default 120).

    FileNotFoundError, PermissionError (with ArchivedObjectError) and IsADirectoryError propagate.
    Other failures of the disk, network or server become a StorageError. Any other exception is a
    bug, and propagates unchanged.
    """
    if is_local(location):
        try:
            return request()
        except _PROPAGATED_ERRORS:
            raise
        except OSError as error:
            raise build_storage_error(location, error) from error
    try:
        timeout = _RETRY_TIMEOUT_SECONDS if timeout is None else timeout
        return retry_storage_request(location, request, timeout)
    except Exception as error:
        if s3.get_error_response(error)[1] == "InvalidObjectState":
            message = "The object is archived (S3 Glacier)"
            raise ArchivedObjectError(errno.EACCES, message, location) from error
        if isinstance(error, _PROPAGATED_ERRORS) or not is_request_error(error):
            raise
        raise build_storage_error(location, error) from error


def call_remote(location: str, method: str, timeout: float | None = None, **options: Any) -> Any:
    """Call the fsspec `method` on the path of the URL `location`, through `call_storage`."""
    filesystem, path = open_filesystem(location)
    return call_storage(location, lambda: getattr(filesystem, method)(path, **options), timeout)


def require_bucket(location: str) -> None:
    """Raise StorageError for a missing bucket, which some servers create at the first write."""
    if s3.is_s3(location):
        filesystem, path = open_filesystem(location)
        bucket = path.partition("/")[0]
        try:
            # Credentials that are limited to one prefix may not permit HeadBucket.
            with suppress(PermissionError):
                call_storage(location, lambda: filesystem.call_s3("head_bucket", Bucket=bucket))
        except FileNotFoundError:
            raise build_storage_error(location, OSError("The bucket does not exist")) from None
