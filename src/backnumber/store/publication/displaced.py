"""Preserving a user's file that occupies a name which Backnumber must write or remove."""

import hashlib
import logging
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from backnumber.io.filesystem import files
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.store.object_store import ObjectStore

logger = logging.getLogger(__name__)

_MAX_WARNINGS = 10


def save_copy(objects: ObjectStore, name: str, data: bytes) -> str:
    """Save `data`, the content of the store's file `name`, in `displaced/`. Return its location.

    The location depends on the content, so overlapping or repeated runs save it only once.
    """
    location = _build_location(objects, name, hashlib.sha256(data).hexdigest())
    while not files.create_file(location, data, objects.scratch):
        location = _build_location(objects, name, uuid.uuid4().hex)
    return location


def move_entry(objects: ObjectStore, name: str) -> str:
    """Move the local file, directory or link `name` to `displaced/`. Return its new location."""
    source = Path(objects.root, name)
    destination = Path(_build_location(objects, name, uuid.uuid4().hex))
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            # A relative link must still lead to the same target.
            destination.symlink_to(source.parent.resolve() / source.readlink())
            source.unlink()
        else:
            shutil.move(source, destination)
    except FileNotFoundError:
        logger.debug("%s: another run has moved it.", source)
    except OSError as error:
        raise build_storage_error(str(source), error) from error
    return str(destination)


def warn_displaced(root: str, locations: Mapping[str, str]) -> None:
    """Log a warning for each displaced file. `locations` maps each name to its new location."""
    for index, (name, location) in enumerate(sorted(locations.items())):
        logger.log(
            logging.WARNING if index < _MAX_WARNINGS else logging.INFO,
            "%s/%s was not as Backnumber wrote it (edited, corrupt or your own). It is now %s.",
            root,
            name,
            location,
        )
    if len(locations) > _MAX_WARNINGS:
        logger.warning(
            "%d more files were moved to %s/displaced.", len(locations) - _MAX_WARNINGS, root
        )


def _build_location(objects: ObjectStore, name: str, identifier: str) -> str:
    path = PurePosixPath(name)
    return f"{objects.root}/displaced/{path.with_stem(f'{path.stem}.{identifier[:12]}')}"
