"""Dividing a source's files into batches, each of which is one partition."""

import zlib
from collections.abc import Callable, Iterator

_FILES_PER_BATCH = 200
# A larger file is a batch of its own.
_MAX_SHARED_FILE_BYTES = 2 << 20
_DENSE_BYTES_PER_BATCH = 256 << 10

# Fingerprints by path.
Listing = dict[str, str]


def parse_size(fingerprint: str) -> int:
    return int(fingerprint.partition(":")[0] or 0)


def split_into_batches(
    listing: Listing, get_group: Callable[[str], str], dense_extensions: tuple[str, ...]
) -> Iterator[Listing]:
    """Split at hashes of the paths, so that a new file changes only the batch that it falls in.

    A file with one of `dense_extensions` is more likely to start a batch the larger it is.
    """
    batch: Listing = {}
    follows_large_file = False
    groups: dict[str, Listing] = {}
    for path, fingerprint in listing.items():
        if group := get_group(path):
            groups.setdefault(group, {})[path] = fingerprint
            continue
        size, path_hash = parse_size(fingerprint), zlib.crc32(path.encode())
        is_large = size > _MAX_SHARED_FILE_BYTES
        is_boundary = path_hash % _FILES_PER_BATCH == 0 or (
            path.lower().endswith(dense_extensions) and path_hash % _DENSE_BYTES_PER_BATCH < size
        )
        if batch and (is_large or follows_large_file or is_boundary):
            yield batch
            batch = {}
        batch[path], follows_large_file = fingerprint, is_large
    yield from filter(None, [batch, *groups.values()])
