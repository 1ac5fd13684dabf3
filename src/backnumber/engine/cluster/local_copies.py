"""Objects as files on a worker's own disk, for libraries that need one."""

import os
import time
from contextlib import suppress
from pathlib import Path

from backnumber.io.filesystem import files
from backnumber.io.filesystem.locations import is_local
from backnumber.store import ObjectStore

_MAX_UNUSED_SECONDS = 24 * 3600


def get_local_copy(objects: ObjectStore, reference: str) -> Path:
    """Return a local path for `reference`. A remote object is cached until the worker exits."""
    if is_local(objects.root):
        return Path(objects.root, reference)
    from distributed import get_worker

    directory = Path(get_worker().local_directory, "backnumber")
    copy = directory / reference.rpartition("/")[2]
    if not copy.exists():
        for cached in directory.glob("*.*"):
            with suppress(OSError):
                is_object = ObjectStore.is_reference(f"objects/{cached.name[:2]}/{cached.name}")
                if is_object and cached.stat().st_mtime < time.time() - _MAX_UNUSED_SECONDS:
                    cached.unlink()
        files.write_file(str(copy), objects.get(reference), scratch=str(directory))
    os.utime(copy)
    return copy
