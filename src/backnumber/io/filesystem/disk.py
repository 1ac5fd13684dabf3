"""Atomic writes and directory cleanup on a local disk."""

import errno
import os
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_MAX_MOVE_ATTEMPTS = 5
_TEMPORARY_NAME = re.compile(r"\.backnumber-[0-9a-f]{32}\.tmp")


def get_fingerprint(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def make_temporary_name() -> str:
    return f".backnumber-{uuid.uuid4().hex}.tmp"


def is_temporary_name(name: str) -> bool:
    return _TEMPORARY_NAME.fullmatch(name) is not None


def write_atomically(
    target: Path, data: bytes, scratch: Path, exclusive: bool, durable: bool
) -> str | None:
    """Write a temporary file in `scratch`, move it to `target`, and return its fingerprint.

    With `exclusive`, return None and change nothing if `target` exists.
    """
    try:
        return _write_and_move(target, data, scratch, exclusive, durable)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    # A symbolic link or a mount puts `target` on another file system than `scratch`.
    return _write_and_move(target, data, target.parent, exclusive, durable)


def _write_and_move(
    target: Path, data: bytes, scratch: Path, exclusive: bool, durable: bool
) -> str | None:
    if not scratch.is_dir():
        scratch.mkdir(parents=True, exist_ok=True)
    temporary_file = scratch / make_temporary_name()
    try:
        with temporary_file.open("wb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
            fingerprint = get_fingerprint(os.fstat(file.fileno()))
        for _ in range(_MAX_MOVE_ATTEMPTS - 1):
            # Another run may remove the directory while it is still empty.
            with suppress(FileNotFoundError):
                return fingerprint if _move_file(temporary_file, target, exclusive) else None
        return fingerprint if _move_file(temporary_file, target, exclusive) else None
    finally:
        temporary_file.unlink(missing_ok=True)


def remove_empty_directories(root: Path, deleted: Iterable[str]) -> None:
    """Remove the directories that the `deleted` files, relative to `root`, have left empty."""
    directories = {directory for name in deleted for directory in Path(name).parents[:-1]}
    for directory in sorted(directories, reverse=True):
        with suppress(OSError):
            (root / directory).rmdir()


def _move_file(temporary_file: Path, target: Path, exclusive: bool) -> bool:
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
    if not exclusive:
        temporary_file.replace(target)
        return True
    try:
        target.hardlink_to(temporary_file)
    except OSError:
        # exFAT drives have no hard links; there the check and the rename are two steps.
        if target.exists(follow_symlinks=False):
            return False
        temporary_file.rename(target)
    return True
