"""Listings of directories and bucket prefixes, with fingerprints that detect changed files."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import directory_walk, disk
from backnumber.io.filesystem.backend import call_remote, call_storage, open_filesystem
from backnumber.io.filesystem.errors import build_storage_error, translate_os_errors
from backnumber.io.filesystem.locations import get_parent, is_local

ABSENT = ""
_ABSENT_ERRNOS = {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG}


def list_tree(
    directory: str,
    is_included: Callable[[str], bool] = lambda name: True,
    ctime_cutoff: int | None = None,
) -> dict[str, str]:
    """Return fingerprints by relative path, excluding hidden directories and nested stores.

    A local file's fingerprint includes its ctime if that is after `ctime_cutoff` (nanoseconds).
    """
    try:
        if not is_local(directory):
            return _list_remote_tree(directory, is_included)
        directories = directory_walk.walk_directories(directory) if Path(directory).is_dir() else ()
        return {
            prefix + entry.name: _get_local_fingerprint(entry.path, ctime_cutoff)
            for prefix, _, entries in directories
            for entry in entries
            if is_included(entry.name)
        }
    except OSError as error:
        raise build_storage_error(error.filename or directory, error) from error


def has_files(location: str) -> bool:
    """Return whether `location` is a file, or a directory with a file that is not hidden.

    Raises StorageError, without retries, if that cannot be determined.
    """
    try:
        if not is_local(location):
            return bool(call_remote(location, "info", timeout=0))
        if not Path(location).is_dir():
            return _get_local_fingerprint(location) != ABSENT
        directories = directory_walk.walk_directories(location)
        return any(entry.name[0] != "." for _, _, entries in directories for entry in entries)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise build_storage_error(location, error) from error


def strip_ctime(fingerprint: str) -> str:
    """Return the size and the mtime or ETag, which a move or a change of permissions keeps."""
    return ":".join(fingerprint.split(":")[:2])


def list_names(directory: str, timeout: float | None = None) -> list[str]:
    """Return the names directly inside `directory`, or [] if it does not exist."""
    return sorted(_list_directory(directory, timeout))


def list_sizes_and_mtimes(directory: str) -> dict[str, tuple[int, float]]:
    """Return each file's size and modification time, by path relative to `directory`."""
    if is_local(directory):
        fields = ((name, value.split(":")) for name, value in list_tree(directory).items() if value)
        return {name: (int(size), int(mtime) / 1e9) for name, (size, mtime) in fields}
    with translate_os_errors(directory):
        infos = _list_remote_files(directory)
    return {name: (info["size"], _get_mtime(info)) for name, info in infos.items()}


def get_fingerprints(locations: Iterable[str], ctime_cutoff: int | None = None) -> dict[str, str]:
    """Return each location's fingerprint, or ABSENT, with one request per remote directory."""
    by_directory = defaultdict(list)
    for location in locations:
        by_directory[get_parent(location)].append(location)

    def list_fingerprints(directory: str) -> dict[str, str]:
        group = by_directory[directory]
        if is_local(directory):
            return {path: _get_local_fingerprint(path, ctime_cutoff) for path in group}
        by_name = _list_directory(directory)
        return {url: by_name.get(url.rpartition("/")[2], ABSENT) for url in group}

    groups = map_concurrently(list_fingerprints, by_directory)
    return {location: fingerprint for group in groups for location, fingerprint in group.items()}


def _list_directory(directory: str, timeout: float | None = None) -> dict[str, str]:
    try:
        if is_local(directory):
            return dict.fromkeys((path.name for path in Path(directory).iterdir()), ABSENT)
        filesystem, path = open_filesystem(directory)
        infos = call_storage(directory, lambda: filesystem.ls(path, detail=True), timeout)
    except FileNotFoundError, NotADirectoryError:
        return {}
    except OSError as error:
        raise build_storage_error(directory, error) from error
    by_path = {info["name"].rstrip("/"): _get_remote_fingerprint(info) for info in infos}
    return {name.rpartition("/")[2]: value for name, value in by_path.items() if name != path}


def _get_local_fingerprint(path: str, ctime_cutoff: int | None = None) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of a million files is slow
    except ValueError:
        return ABSENT
    except OSError as error:
        if error.errno in _ABSENT_ERRNOS:
            return ABSENT
        raise build_storage_error(path, error) from error
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    # No program can set the ctime, so it reveals an edit that restores the size and the mtime.
    if ctime_cutoff is not None and status.st_ctime_ns > ctime_cutoff:
        return f"{disk.get_fingerprint(status)}:{status.st_ctime_ns}"
    return disk.get_fingerprint(status)


def _list_remote_files(directory: str) -> dict[str, dict[str, Any]]:
    filesystem, root = open_filesystem(directory)
    try:
        infos = call_storage(directory, lambda: filesystem.find(root, detail=True))
    except FileNotFoundError:
        return {}
    return {path[len(root) + 1 :]: info for path, info in infos.items()}


def _get_mtime(info: dict[str, Any]) -> float:
    mtime = info.get("LastModified") or info.get("mtime") or info.get("created") or 0
    return mtime.timestamp() if isinstance(mtime, datetime) else float(mtime)


def _list_remote_tree(directory: str, is_included: Callable[[str], bool]) -> dict[str, str]:
    infos = _list_remote_files(directory)
    marker_paths = [path for path in infos if path.endswith("/" + directory_walk.STORE_MARKER_NAME)]
    stores = tuple(path.removesuffix(directory_walk.STORE_MARKER_NAME) for path in marker_paths)
    if directory_walk.STORE_MARKER_NAME in infos:
        stores += tuple(f"{name}/" for name in directory_walk.OUTPUT_DIRECTORIES)
    return {
        path: _get_remote_fingerprint(info)
        for path, info in infos.items()
        if (parts := path.split("/"))[-1]
        and is_included(parts[-1])
        and not path.startswith(stores)
        and not any(map(directory_walk.is_hidden, parts[:-1]))
    }


def _get_remote_fingerprint(info: dict[str, Any]) -> str:
    version = info.get("ETag") or info.get("etag") or info.get("mtime") or info.get("created")
    return f"{info['size']}:{version}"
