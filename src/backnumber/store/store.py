"""Opening a store, and committing to it without locks."""

import json
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import RLock

from backnumber.errors import InputError
from backnumber.io.filesystem import disk, files
from backnumber.io.filesystem.backend import require_bucket
from backnumber.io.filesystem.conditional_writes import require_conditional_writes
from backnumber.io.filesystem.directory_walk import STORE_MARKER_NAME
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.listing import list_names
from backnumber.io.filesystem.locations import is_local, make_absolute
from backnumber.store.commit_log import Commit, CommitLog, select_entries
from backnumber.store.manifest import Changes, Manifest, ManifestEntry
from backnumber.store.migrations import build_migration
from backnumber.store.object_store import InMemoryObjectStore, ObjectStore

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
_MARKER_DATA = json.dumps({"format": FORMAT_VERSION}).encode()
_RESERVED_DIRECTORIES = {"manifests", "objects", "runs", "site", "tables"}
_COMMITS_PER_SNAPSHOT = 50


class Store:
    """An earlier format is migrated in memory on opening, and on disk by the first commit."""

    def __init__(self, location: str, *, create: bool = False, dry_run: bool = False) -> None:
        """Open a store. With `create` it may be new, and `initialise` then creates it."""
        self.root = make_absolute(location)
        self.dry_run = dry_run
        self.objects = InMemoryObjectStore(self.root) if dry_run else ObjectStore(self.root)
        self.manifest = Manifest()
        self.format_version = FORMAT_VERSION
        # Guards `manifest` and its copies against the other threads of this process.
        self.lock = RLock()
        self._log = CommitLog(self.objects)
        self._commits_since_snapshot = 0
        self._previous_changes: Changes = {}
        self._pending_migration: Changes = {}
        self._marker, self._marker_data = f"{self.root}/{STORE_MARKER_NAME}", _MARKER_DATA
        self._is_server_checked = is_local(self.root)
        self.exists = self._check_location(create)
        self.refresh()

    def initialise(self) -> None:
        """Prepare to write: create the store if it is new, and check its server once."""
        if self.dry_run:
            return
        if not self._is_server_checked:
            require_conditional_writes(self._marker, self._marker_data, is_new=not self.exists)
            self._is_server_checked = True
        elif not self.exists:
            files.create_file(self._marker, self._marker_data, self.objects.scratch)
        self.exists = True

    def require_writable(self) -> None:
        """Raise StorageError unless a file can be written now."""
        scratch = self.objects.scratch
        list_names(scratch, timeout=0)
        probe = f"{scratch}/{disk.make_temporary_name()}"
        files.write_file(probe, b"probe", scratch)
        files.delete_file(probe)

    def refresh(self) -> None:
        """Apply what other runs have committed."""
        with self.lock:
            version, commits = self._log.read_since(self.manifest.version)
            # Replaying the log from its start would discard a dry run's own changes.
            if not commits or (self.dry_run and self._pending_migration):
                return
            if self._pending_migration:
                # The new commits apply to the stored manifest, not to the migrated one.
                version, commits = self._log.read_since(0)
                self.manifest.apply({}, is_snapshot=True)
            for commit in commits:
                self._apply_commit(commit)
            self.manifest.version = version
            self._pending_migration = build_migration(self.manifest)
            self.manifest.apply(self._pending_migration)

    def commit(self, build_changes: Callable[[Manifest], Changes]) -> None:
        """Make changes current. After a lost race, `build_changes` gets the new manifest."""
        with self.lock:
            while changes := self._remove_unchanged(build_changes(self.manifest)):
                if self.dry_run:
                    self.manifest.apply(changes)
                    return
                if self._pending_migration:
                    self._append_commit(self._pending_migration)
                elif self._append_commit(changes):
                    return

    def iterate_entries_since(self, version: int) -> Iterator[ManifestEntry]:
        """Yield every entry that has been current at or after `version`."""
        manifest, earlier_changes = Manifest(), []
        for commit_version, commit in self._log.read_backwards(self.manifest.version):
            if commit_version > version:
                yield from select_entries(commit.changes)
                continue
            earlier_changes += [commit.changes, commit.snapshot or {}]
            if commit.snapshot is not None:
                break
        for changes in reversed(earlier_changes):
            manifest.apply(changes)
        yield from manifest.get_entries().values()

    def _append_commit(self, changes: Changes) -> bool:
        """Return False, with the manifest refreshed, if another run committed first."""
        if not self._is_server_checked:
            self.initialise()
        if self.format_version < FORMAT_VERSION:
            # The marker comes first, so that an earlier release never reads a later commit.
            files.write_file(self._marker, _MARKER_DATA, self.objects.scratch)
            self.format_version, self._marker_data = FORMAT_VERSION, _MARKER_DATA
        needs_snapshot = self._commits_since_snapshot >= _COMMITS_PER_SNAPSHOT
        snapshot = self.manifest.get_snapshot() if needs_snapshot else None
        commit = Commit(changes, self._previous_changes, snapshot)
        version = self.manifest.version + 1
        if not self._log.append(version, commit):
            logger.debug("%s: another run committed version %d.", self.root, version)
            self.refresh()
            return False
        self.manifest.version, self._pending_migration = version, {}
        self._apply_commit(commit)
        return True

    def _remove_unchanged(self, changes: Changes) -> Changes:
        return {
            (section, id): value
            for (section, id), value in changes.items()
            if value != self.manifest.get(section, *id)
        }

    def _apply_commit(self, commit: Commit) -> None:
        self._previous_changes = commit.changes
        self._commits_since_snapshot += 1
        if commit.snapshot is not None:
            self.manifest.apply(commit.snapshot, is_snapshot=True)
            self._commits_since_snapshot = 0
        self.manifest.apply(commit.changes)

    def _check_location(self, create: bool) -> bool:
        """Return whether the location is a store. Raise InputError if it cannot be used as one."""
        if is_local(self.root) and Path(self.root).is_file():
            raise InputError(f"{self.root} is a file. A store is a directory: choose another name.")
        # No retries: at the start, no response is more often a wrong address than an outage.
        names = set(list_names(self.root, timeout=0))
        if STORE_MARKER_NAME in names:
            self._read_format()
            return True
        if not names:
            require_bucket(self.root)
        if not create:
            raise InputError(f"{self.root} is not a store. Name the location given to --out.")
        if conflicts := names & _RESERVED_DIRECTORIES:
            raise InputError(
                f"{self.root} is not a store, and its directory '{min(conflicts)}' would be "
                "overwritten. Give --out a new or empty directory."
            )
        return False

    def _read_format(self) -> None:
        try:
            self._marker_data = files.read_file(self._marker)
            self.format_version = int(json.loads(self._marker_data)["format"])
        except OSError as error:
            raise build_storage_error(self._marker, error) from error
        except (ValueError, KeyError, TypeError) as error:
            message = f"{self._marker} does not mark a store. Choose another directory."
            raise InputError(message) from error
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"{self.root} has format {self.format_version}, and this Backnumber reads up to "
                f"{FORMAT_VERSION}. Upgrade Backnumber."
            )
