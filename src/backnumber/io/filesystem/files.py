"""Atomic reads and writes of whole files."""

from http import HTTPStatus
from io import FileIO
from pathlib import Path

from backnumber.io.filesystem import disk, s3
from backnumber.io.filesystem.backend import call_remote, call_storage, open_filesystem
from backnumber.io.filesystem.errors import translate_os_errors
from backnumber.io.filesystem.locations import is_local


def read_file(location: str) -> bytes:
    if is_local(location):
        return call_storage(location, lambda: _read_local(location))
    return bytes(call_remote(location, "cat_file"))


def _read_local(path: str) -> bytes:
    with FileIO(path) as file:  # a Path and a buffer would double the time
        return file.readall()


def read_content_type(location: str) -> str:
    return str(call_remote(location, "info").get("ContentType"))


def write_file(
    location: str, data: bytes, scratch: str, durable: bool = True, content_type: str = ""
) -> str:
    """Replace `location` atomically, and return its fingerprint, or "" if that is unknown.

    A local file is first written in the directory `scratch`. `durable=False` skips fsync, for
    files that are verified and rewritten after a power failure. Only S3 stores `content_type`.
    """
    return _put(location, data, scratch, False, durable, content_type) or ""


def write_if_absent(
    location: str, data: bytes, scratch: str, durable: bool = True, content_type: str = ""
) -> str | None:
    """Like `write_file`, but return None and change nothing if `location` exists."""
    return _put(location, data, scratch, True, durable, content_type)


def create_file(location: str, data: bytes, scratch: str) -> bool:
    """Write `location` unless it exists, and return whether it now holds `data`."""
    write_if_absent(location, data, scratch)
    # Reading back also covers a request that succeeded but whose response was lost.
    with translate_os_errors(location):
        return read_file(location) == data


def delete_file(location: str) -> None:
    with translate_os_errors(location):
        if is_local(location):
            Path(location).unlink(missing_ok=True)
        else:
            call_remote(location, "rm_file")


def _put(
    location: str, data: bytes, scratch: str, exclusive: bool, durable: bool, content_type: str
) -> str | None:
    with translate_os_errors(location):
        if is_local(location):
            return disk.write_atomically(Path(location), data, Path(scratch), exclusive, durable)
        return call_storage(location, lambda: _put_remote(location, data, exclusive, content_type))


def _put_remote(location: str, data: bytes, exclusive: bool, content_type: str) -> str | None:
    filesystem, path = open_filesystem(location)
    headers = s3.build_headers(location, content_type)
    mode = "create" if exclusive else "overwrite"
    try:
        response = filesystem.pipe_file(path, data, mode=mode, **headers)
    except OSError as error:
        status, _ = s3.get_error_response(error)
        # Status 409 reports a concurrent write, which may itself have failed.
        if exclusive and (
            isinstance(error, FileExistsError)
            or status == HTTPStatus.PRECONDITION_FAILED
            or (status == HTTPStatus.CONFLICT and filesystem.exists(path))
        ):
            return None
        raise
    return f"{len(data)}:{response.get('ETag')}" if isinstance(response, dict) else ""
