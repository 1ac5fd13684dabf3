"""Concurrent I/O requests."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from backnumber.io.filesystem.locations import is_local

MAX_CONCURRENT_REQUESTS = 16
_MAX_DISK_REQUESTS = 3


def map_concurrently[Item, Result](
    request: Callable[[Item], Result], items: Iterable[Item], location: str = ""
) -> Iterator[Result]:
    """Yield `request(item)` for each of `items`, in order, from a thread pool.

    A local `location` gets few threads: disk requests hardly block, and contend for the GIL.
    """
    is_disk = location and is_local(location)
    pool = ThreadPoolExecutor(_MAX_DISK_REQUESTS if is_disk else MAX_CONCURRENT_REQUESTS)
    try:
        yield from pool.map(request, items, buffersize=4 * MAX_CONCURRENT_REQUESTS)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
