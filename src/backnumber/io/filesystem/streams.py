"""Buffered streams over files that are too large for memory."""

import io
from pathlib import Path
from typing import Any, BinaryIO

from backnumber.io.filesystem.backend import call_remote, call_storage
from backnumber.io.filesystem.errors import translate_os_errors
from backnumber.io.filesystem.locations import is_local

_BUFFER_BYTES = 8 << 20


def open_stream(location: str) -> BinaryIO:
    """Open `location`. A failed read raises StorageError, so no parser reports a corrupt file."""
    if is_local(location):
        file = Path(location).open("rb", buffering=0)  # noqa: SIM115 - the stream closes it
    else:
        # Opening sends only HEAD, which succeeds for an archived object.
        call_remote(location, "cat_file", start=0, end=1)
        file = call_remote(location, "open", mode="rb", cache_type="none")
    return io.BufferedReader(_RetryingStream(location, file), _BUFFER_BYTES)


class _RetryingStream(io.RawIOBase):
    def __init__(self, location: str, file: Any) -> None:
        self._location, self._file = location, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        with translate_os_errors(self._location):
            return int(call_storage(self._location, lambda: self._file.readinto(buffer)))

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_BUFFER_BYTES), b""))

    def close(self) -> None:
        self._file.close()
        super().close()
