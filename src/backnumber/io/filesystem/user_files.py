"""Reading and writing files that the user named, outside any store."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import gettempdir
from typing import IO

from backnumber.errors import InputError
from backnumber.io.filesystem import disk, files, s3
from backnumber.io.filesystem.backend import call_storage, open_filesystem
from backnumber.io.filesystem.content_types import get_content_type
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.locations import is_local, make_absolute


def read_user_file(location: str, hint: str) -> bytes:
    """Return the content of `location`, or raise an InputError that ends with `hint`."""
    try:
        return files.read_file(make_absolute(location))
    except OSError as error:
        if isinstance(error, PermissionError) and not is_local(location):
            raise InputError(str(build_storage_error(location, error))) from error
        raise InputError(f"{location}: {error.strerror or 'No such file'}. {hint}.") from error


def write_user_file(
    location: str, write_content: Callable[[IO[bytes]], object], content_type: str = ""
) -> None:
    """Replace `location` atomically with what `write_content` writes to a temporary file.

    On S3, `content_type` defaults to that of the file's extension.
    """
    target = Path(location)
    # A pipe or a device is written directly, as a rename would replace it.
    if is_local(location) and (target.is_fifo() or target.is_char_device()):
        with target.open("wb") as stream:
            write_content(stream)
        return
    location = make_absolute(location)
    directory = Path(location).parent if is_local(location) else Path(gettempdir())
    temporary = directory / disk.make_temporary_name()
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            write_content(file)
            file.flush()
            os.fsync(file.fileno())
        if is_local(location):
            temporary.replace(location)
        else:
            filesystem, path = open_filesystem(location)
            headers = s3.build_headers(location, content_type or get_content_type(location))
            call_storage(location, partial(filesystem.put_file, str(temporary), path, **headers))
    except OSError as error:
        raise build_storage_error(location, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
