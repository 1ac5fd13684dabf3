"""Groups more rows than fit in memory, such as twenty years in one table."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any

from backnumber.errors import BacknumberError

_MAX_BUFFERED_ROWS = 5000


def group_rows[Item](
    items: Iterable[Item], key: Callable[[Item], str]
) -> Iterator[tuple[str, Iterator[Item]]]:
    """Yield each key with its items in their original order, spilling to a temporary file.

    `items` is exhausted before the first key is yielded. Consume each group before the next.
    """
    buffers: defaultdict[str, list[Item]] = defaultdict(list)
    offsets: defaultdict[str, list[int]] = defaultdict(list)
    with tempfile.SpooledTemporaryFile(max_size=1) as file:  # created on the first write
        for count, item in enumerate(items, 1):
            buffers[key(item)].append(item)
            if count % _MAX_BUFFERED_ROWS == 0:
                for name, buffered_items in buffers.items():
                    offsets[name].append(file.tell())
                    _spill_items(buffered_items, file)
                buffers.clear()
        for name in dict.fromkeys([*offsets, *buffers]):
            yield name, chain(_load_items(offsets[name], file), buffers[name])


def _load_items(offsets: list[int], file: IO[bytes]) -> Iterator[Any]:
    for offset in offsets:
        file.seek(offset)
        yield from pickle.load(file)


def _spill_items(value: object, file: IO[bytes]) -> None:
    try:
        pickle.dump(value, file)
        file.flush()
    except OSError as error:
        raise BacknumberError(
            f"A large table does not fit in the temporary directory ({error}). "
            "Free some space there, or name another in TMPDIR."
        ) from error
