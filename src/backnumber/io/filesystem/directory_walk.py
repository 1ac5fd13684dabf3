"""Traversal of a source directory on a local disk."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

STORE_MARKER_NAME = "backnumber.json"
# The directories of a store that Backnumber writes to.
OUTPUT_DIRECTORIES = ("manifests", "models", "objects", "runs", "scratch", "site", "tables")
_SYSTEM_DIRECTORIES = {
    "lost+found",
    "$RECYCLE.BIN",
    "System Volume Information",
    "@eaDir",
    "#recycle",
}


def is_hidden(directory_name: str) -> bool:
    return directory_name.startswith(".") or directory_name in _SYSTEM_DIRECTORIES


def walk_directories(root: str) -> Iterator[tuple[str, bool, list[os.DirEntry[str]]]]:
    """Yield each directory's prefix relative to `root`, whether it is a link, and its files.

    Links are followed last, so a directory that several paths reach is listed once, under its
    own name. Hidden directories, stores below `root` and the output of any store are excluded.
    """
    visited: set[str] = set()
    pending = deque([(root, os.path.realpath(root), "", False)])
    while pending:
        directory, real_path, prefix, is_link = pending.popleft()
        if real_path in visited or (is_link and _is_store_output(Path(real_path))):
            continue
        visited.add(real_path)
        with os.scandir(directory) as iterator:
            entries = list(iterator)
        is_store = any(entry.name == STORE_MARKER_NAME for entry in entries)
        if is_store and prefix:
            continue
        file_entries: list[os.DirEntry[str]] = []
        subdirectories: list[os.DirEntry[str]] = []
        for entry in entries:
            (subdirectories if entry.is_dir() else file_entries).append(entry)
        for entry in sorted(subdirectories, key=lambda entry: entry.name):
            if is_hidden(entry.name) or (is_store and entry.name in OUTPUT_DIRECTORIES):
                continue
            inner_prefix = f"{prefix}{entry.name}/"
            if entry.is_symlink():
                pending.append((entry.path, os.path.realpath(entry), inner_prefix, True))
            else:
                pending.appendleft((entry.path, f"{real_path}/{entry.name}", inner_prefix, False))
        yield prefix, is_link, file_entries


def _is_store_output(target: Path) -> bool:
    return any(
        directory.name in OUTPUT_DIRECTORIES and (directory.parent / STORE_MARKER_NAME).exists()
        for directory in (target, *target.parents)
    )
