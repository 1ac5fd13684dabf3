"""Which files of a store garbage collection may delete once no manifest references them."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import disk, files
from backnumber.io.filesystem.listing import list_names, list_sizes_and_mtimes
from backnumber.io.filesystem.locations import is_local
from backnumber.store import inspection
from backnumber.store.commit_log import CommitLog
from backnumber.store.object_store import ObjectStore

logger = logging.getLogger(__name__)

# On another file system than scratch/, these hold their own temporary files.
_OUTPUT_DIRECTORIES = ("displaced", "manifests", "models", "objects", "runs", "site", "tables")
_SHARED_TEMPORARY_FILE_SECONDS = 24 * 3600


def list_deletion_candidates(objects: ObjectStore) -> dict[str, tuple[int, float]]:
    """Return the size and modification time of each file named as an object or temporary file."""
    listed = inspection.list_objects(objects)
    named_as_objects = {name: listed[name] for name in listed if ObjectStore.is_reference(name)}
    return named_as_objects | _list_temporary_files(objects)


def select_owned_files(objects: ObjectStore, names: Iterable[str]) -> set[str]:
    """Return those of `names`, from `list_deletion_candidates`, that this store wrote.

    The store owns an object if a commit names it, or if its content has the hash in its name.
    Behind a symbolic link the hash is not enough, as another store may share that directory.
    """
    names = {name for name in names if not _is_link(objects.root, name)}
    unverified = set(filter(ObjectStore.is_reference, names))
    log = CommitLog(objects)
    if unverified:
        for _, reference in log.read_objects(range(log.get_latest_version(), 0, -1)):
            unverified.discard(reference)
            if not unverified:
                break
    results = map_concurrently(lambda name: _is_orphan(objects, name), unverified, objects.root)
    foreign = {name for name, is_orphan in zip(unverified, results, strict=True) if not is_orphan}
    for name in sorted(foreign):
        logger.info("%s/%s is kept: nothing shows that this store wrote it.", objects.root, name)
    return names - foreign


def _is_orphan(objects: ObjectStore, reference: str) -> bool:
    """Return whether `reference` is an intact object that a run wrote here but never committed."""
    if _is_outside(objects.root, reference):
        return False
    try:
        return objects.matches(reference, files.read_file(f"{objects.root}/{reference}"))
    except OSError:
        return False


def _list_temporary_files(objects: ObjectStore) -> dict[str, tuple[int, float]]:
    root = objects.root
    if not is_local(root):
        listed = list_sizes_and_mtimes(objects.scratch)
        return {f"scratch/{name}": listed[name] for name in listed if disk.is_temporary_name(name)}
    names = [f"scratch/{name}" for name in list_names(objects.scratch)]
    for directory in _OUTPUT_DIRECTORIES:
        names += inspection.list_output(root, directory, disk.is_temporary_name)
    temporary_files = {}
    for name in names:
        if disk.is_temporary_name(name.rpartition("/")[2]):
            with suppress(FileNotFoundError):
                status = Path(root, name).lstat()
                # A run of another store that shares the directory may still be writing it.
                is_recent = time.time() - status.st_mtime < _SHARED_TEMPORARY_FILE_SECONDS
                if not (is_recent and _is_outside(root, name)):
                    temporary_files[name] = status.st_size, status.st_mtime
    return temporary_files


def _is_link(root: str, name: str) -> bool:
    return is_local(root) and Path(root, name).is_symlink()


def _is_outside(root: str, name: str) -> bool:
    return is_local(root) and not Path(root, name).resolve().is_relative_to(root)
