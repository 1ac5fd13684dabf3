"""The S3 client: its credentials, and the meaning of the server's error responses."""

import logging
import os
from functools import cache
from typing import Any

from backnumber.errors import InputError, StorageError

logger = logging.getLogger(__name__)

# With any of these in fsspec's own configuration, the user has chosen how to authenticate.
_FSSPEC_AUTH_OPTIONS = {"anon", "key", "username", "profile", "session", "aws_access_key_id"}


def is_s3(location: str) -> bool:
    return location.startswith("s3://")


def open_filesystem(location: str) -> tuple[Any, str]:
    """Return the s3fs file system for an `s3://` URL, and the path within it."""
    import fsspec
    from botocore.exceptions import BotoCoreError, ParamValidationError
    from botocore.handlers import validate_bucket_name

    try:
        options = {"anon": True} if is_unsigned() else {}
        filesystem, path = fsspec.url_to_fs(
            location, use_listings_cache=False, max_concurrency=1, **options
        )
        validate_bucket_name({"Bucket": filesystem.split_path(path)[0]})
        filesystem.s3  # noqa: B018 - creates the client, which validates the endpoint and the region
    except ParamValidationError as error:
        raise InputError(f"{location}: the bucket name is invalid. Correct the URL.") from error
    except (BotoCoreError, ValueError) as error:
        raise StorageError(
            f"{location}: {str(error).rstrip('.')}. Correct the AWS configuration "
            "(AWS_ENDPOINT_URL, AWS_PROFILE, the credentials), then run the same command again."
        ) from error
    return filesystem, path


def build_headers(location: str, content_type: str) -> dict[str, str]:
    return {"ContentType": content_type} if content_type and is_s3(location) else {}


def get_endpoint_url(location: str) -> str:
    return str(open_filesystem(location)[0].s3.meta.endpoint_url)


def is_unsigned() -> bool:
    """Return whether this process has no credentials, and so sends unsigned requests."""
    from fsspec.config import conf

    options = conf.get("s3", {})
    if not _FSSPEC_AUTH_OPTIONS.isdisjoint([*options, *options.get("client_kwargs", {})]):
        return False
    return not _has_credentials(
        frozenset((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    )


def get_error_response(error: BaseException) -> tuple[int, str]:
    """Return the HTTP status and S3 error code behind `error`, or `(0, "")` if it has none.

    s3fs translates botocore's ClientError to an OSError, with the original as its cause.
    """
    from botocore.exceptions import ClientError

    cause = error if isinstance(error, ClientError) else error.__cause__
    if not isinstance(cause, ClientError):
        return 0, ""
    status = cause.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    return status, cause.response.get("Error", {}).get("Code", "")


@cache
def _has_credentials(environment: frozenset[tuple[str, str]]) -> bool:
    """Search the standard chain, which can be slow. `environment` is only the cache key."""
    from botocore.session import Session

    has_credentials = Session().get_credentials() is not None
    if not has_credentials:
        logger.info("No AWS credentials were found. S3 requests are unsigned.")
    return has_credentials
