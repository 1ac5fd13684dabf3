"""Checking that a server honours `If-None-Match`, on which commits depend."""

import logging
from http import HTTPStatus

from backnumber.errors import StorageError
from backnumber.io.filesystem import files, s3
from backnumber.io.filesystem.locations import get_parent

logger = logging.getLogger(__name__)


def require_conditional_writes(marker: str, data: bytes, is_new: bool) -> None:
    """Create the store's `marker` if it is absent, and require that a second create is refused.

    `data` is the marker's current content, so a server that ignores the condition changes nothing.
    For an existing store on a conforming server this is one request, which writes nothing. If the
    check fails and the store `is_new`, the marker is removed again.
    """
    message = (
        f"{get_parent(marker)}: the server does not honour conditional writes (If-None-Match), so "
        "overlapping runs would lose commits. Upgrade the server or the proxy in front of it, or "
        "put the store on another server or on a disk."
    )
    try:
        # The first attempt creates the marker if it is absent.
        for _ in range(2):
            if files.write_if_absent(marker, data, scratch="") is None:
                logger.debug("%s: the server honours conditional writes.", get_parent(marker))
                return
    except StorageError as error:
        if s3.get_error_response(error.__cause__ or error)[0] == HTTPStatus.NOT_IMPLEMENTED:
            raise StorageError(message) from error
        raise
    if is_new:
        files.delete_file(marker)
    raise StorageError(message)
