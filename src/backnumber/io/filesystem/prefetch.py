"""Read-ahead for files that are read in a known order."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import FileIO

from backnumber.io.filesystem import files
from backnumber.io.filesystem.locations import is_local

_MAX_FILES, _MAX_BYTES = 8, 16 << 20


@contextmanager
def prefetch_files(locations: Sequence[str]) -> Iterator[Callable[[str], bytes]]:
    """Yield a function like `read_file` that also starts to fetch the next of `locations`."""
    indices = {location: index for index, location in enumerate(locations)}
    futures: dict[str, Future[bytes]] = {}
    pool = ThreadPoolExecutor(_MAX_FILES)

    def read_next(location: str) -> bytes:
        data = futures.pop(location).result() if location in futures else files.read_file(location)
        start = indices.pop(location, len(locations)) + 1
        remote_count = min(_MAX_FILES, 1 + _MAX_BYTES // (len(data) + 1))
        count = 1 if is_local(location) else remote_count
        for upcoming in locations[start : start + count]:
            if is_local(upcoming):
                _request_read_ahead(upcoming)
            elif upcoming in indices and upcoming not in futures:
                futures[upcoming] = pool.submit(files.read_file, upcoming)
        return data

    try:
        yield read_next
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _request_read_ahead(path: str) -> None:
    """Request kernel read-ahead, which costs less than passing the data between threads."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError), FileIO(path) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_WILLNEED)
