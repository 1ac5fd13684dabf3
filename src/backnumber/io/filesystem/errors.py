"""Storage errors that name the location, the cause and the fix."""

from collections.abc import Iterator
from contextlib import contextmanager

from backnumber.errors import ArchivedObjectError, StorageError
from backnumber.io.filesystem import s3
from backnumber.io.filesystem.locations import is_local


def is_request_error(error: BaseException) -> bool:
    """Return whether the network, the server or the client's configuration can cause `error`."""
    from aiohttp import ClientError as HttpError
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.parsers import ResponseParserError

    error_types = OSError, HttpError, BotoCoreError, ClientError, ResponseParserError
    return isinstance(error, error_types)


@contextmanager
def translate_os_errors(location: str) -> Iterator[None]:
    """Raise any OSError of the block as a StorageError for `location`."""
    try:
        yield
    except OSError as error:
        raise build_storage_error(location, error) from error


def build_storage_error(location: str, error: BaseException) -> StorageError:
    cause = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")
    hint = _get_hint(location, error)
    return StorageError(f"{location}: {cause}. {hint}, then run the same command again.")


def _get_hint(location: str, error: BaseException) -> str:
    if is_local(location):
        return "Check the disk, its free space and its permissions"
    if isinstance(error, ArchivedObjectError):
        return "Restore it (aws s3api restore-object)"
    if isinstance(error, PermissionError) and s3.is_s3(location) and s3.is_unsigned():
        return (
            "No AWS credentials were found, and the bucket refuses this request without them. "
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
        )
    return "Check the bucket, the endpoint (AWS_ENDPOINT_URL) and the credentials"
