"""Making `tables/` and `site/` match the manifest, without losing a file of the user's.

A file is Backnumber's only if the store has published that content under that name. Any other
file stays where it is or, if its name must be written or removed, moves to `displaced/`.
"""

import logging
import stat
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import disk, files, s3
from backnumber.io.filesystem.content_types import get_content_type
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.locations import is_local
from backnumber.store.inspection import list_output
from backnumber.store.object_store import ObjectStore
from backnumber.store.publication import displaced
from backnumber.store.publication.cache import FileState, read_states, write_states
from backnumber.store.publication.history import PublicationHistory

logger = logging.getLogger(__name__)

_NO_STATE = FileState("", "")


class Publisher:
    """One pass over the published files. `expected` maps each name to its object's reference.

    Files whose names are in `suspect_names` are read even if their fingerprints are unchanged.
    """

    def __init__(
        self, objects: ObjectStore, expected: Mapping[str, str], suspect_names: Collection[str]
    ) -> None:
        self._objects, self._root, self._expected = objects, objects.root, expected
        self._listed = list_output(self._root, "tables") | list_output(self._root, "site")
        cached = read_states(objects)
        self._has_cache, self._cached = cached is not None, cached or {}
        self._states = {
            name: FileState(expected.get(name, ""), self._listed.get(name, ""))
            for name in [*expected, *self._listed]
        }
        self._changed_names = [
            name
            for name, state in self._states.items()
            if self._cached.get(name) != state
            or name in suspect_names
            or (state.reference and not state.fingerprint)
        ]
        self._history = PublicationHistory(objects, set(self._changed_names))
        self._displaced: dict[str, str] = {}

    def publish(self) -> None:
        current_names = [name for name in self._changed_names if name in self._expected]
        other_names = [name for name in self._changed_names if name not in self._expected]
        try:
            if other_names and is_local(self._root):
                other_names = self._clear_directory_names(current_names, other_names)
            self._update_files(current_names)
            self._remove_stale_files(other_names)
        finally:
            displaced.warn_displaced(self._root, self._displaced)
        if self._states != self._cached:
            write_states(self._objects, self._states)

    def _clear_directory_names(self, current_names: list[str], other_names: list[str]) -> list[str]:
        """Displace files whose names are needed for directories. Return the other names."""
        directories = {str(path) for name in current_names for path in PurePosixPath(name).parents}
        for name in directories.intersection(other_names):
            # A dangling link can lead to a disk that is not mounted: writing will report it.
            if Path(self._root, name).is_file():
                self._displaced[name] = displaced.move_entry(self._objects, name)
                del self._states[name]
        return [name for name in other_names if name not in directories]

    def _update_files(self, names: list[str]) -> None:
        fingerprints = map_concurrently(self._update_file, names, self._root)
        for name, fingerprint in zip(names, fingerprints, strict=True):
            self._states[name] = FileState(self._expected[name], fingerprint)

    def _update_file(self, name: str) -> str:
        """Make `name` a copy of its object, and return the file's fingerprint."""
        location, reference = f"{self._root}/{name}", self._expected[name]
        options = self._objects.scratch, name.startswith("tables/"), get_content_type(name)
        if name not in self._listed:
            fingerprint = files.write_if_absent(location, self._objects.get(reference), *options)
            if fingerprint is not None:
                return fingerprint
        try:
            existing = self._read_file(name)
        except FileNotFoundError:
            return files.write_file(location, self._objects.get(reference), *options)
        if existing is not None and ObjectStore.matches(reference, existing):
            if self._has_content_type(name):
                return self._listed.get(name, "")
            return files.write_file(location, existing, *options)
        data = self._objects.get(reference)
        if not self._is_own_file(name, existing):
            self._displace_file(name, existing)
        return files.write_file(location, data, *options)

    def _remove_stale_files(self, names: list[str]) -> None:
        results = map_concurrently(self._remove_if_stale, names, self._root)
        removed = [name for name, is_removed in zip(names, results, strict=True) if is_removed]
        for name in removed:
            del self._states[name]
        if is_local(self._root):
            pages = (name.removeprefix("site/") for name in removed if name.startswith("site/"))
            disk.remove_empty_directories(Path(self._root, "site"), pages)

    def _remove_if_stale(self, name: str) -> bool:
        """Remove `name` if the store once published it, and return whether it is gone."""
        was_published = bool(self._cached.get(name, _NO_STATE).reference)
        if not (was_published or self._history.has_name(name)) or self._is_alias(name):
            return False
        try:
            existing = self._read_file(name)
        except FileNotFoundError:
            return True
        if not self._is_own_file(name, existing):
            if self._has_cache and not was_published:
                # It has appeared since our own file of this name was removed.
                return False
            self._displace_file(name, existing)
        files.delete_file(f"{self._root}/{name}")
        logger.debug("Removed %s/%s.", self._root, name)
        return True

    def _read_file(self, name: str) -> bytes | None:
        """Return the content of `name`, or None for a local entry that is no readable file.

        Raises FileNotFoundError if an overlapping run has removed it.
        """
        location = f"{self._root}/{name}"
        try:
            if is_local(location):
                mode = Path(location).lstat().st_mode
                if not (stat.S_ISREG(mode) or Path(location).is_file()):
                    return None
            return files.read_file(location)
        except FileNotFoundError:
            raise
        except OSError as error:
            if is_local(location):
                return None
            raise build_storage_error(location, error) from error

    def _is_own_file(self, name: str, data: bytes | None) -> bool:
        if data is None or self._is_link(name):
            return False
        last_reference = self._cached.get(name, _NO_STATE).reference
        references = list(filter(None, [last_reference, self._expected.get(name)]))
        # A power failure can leave a published file empty, or filled with zeros.
        sizes = [ObjectStore.get_size(reference) for reference in references]
        if sizes and not any(data) and len(data) in (0, *sizes):
            return True
        if last_reference and ObjectStore.matches(last_reference, data):
            return True
        return self._history.has_content(name, data)

    def _displace_file(self, name: str, data: bytes | None) -> None:
        if data is not None and not self._is_link(name):
            self._displaced[name] = displaced.save_copy(self._objects, name, data)
        else:
            self._displaced[name] = displaced.move_entry(self._objects, name)

    def _has_content_type(self, name: str) -> bool:
        location = f"{self._root}/{name}"
        if not s3.is_s3(location):
            return True
        try:
            return files.read_content_type(location) == get_content_type(name)
        except FileNotFoundError:
            return False
        except OSError as error:
            raise build_storage_error(location, error) from error

    def _is_link(self, name: str) -> bool:
        return is_local(self._root) and Path(self._root, name).is_symlink()

    def _is_alias(self, name: str) -> bool:
        """Return whether `name` leads through a link to a current file, as a redirect does."""
        if not is_local(self._root):
            return False
        prefix = name.partition("/")[0]
        directory, path = Path(self._root, prefix).resolve(), Path(self._root, name).resolve()
        if not path.is_relative_to(directory):
            return False
        return f"{prefix}/{path.relative_to(directory).as_posix()}" in self._expected
