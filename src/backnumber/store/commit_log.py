"""The manifest on disk: numbered commits, each a list of changes.

Each commit also repeats the previous one's changes, so that any one file can be lost. Some hold a
snapshot of the whole manifest, so that opening a store need not read them all.
"""

import gzip
import json
import logging
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any, NamedTuple

from backnumber.errors import StorageError
from backnumber.io.concurrency import MAX_CONCURRENT_REQUESTS, map_concurrently
from backnumber.io.filesystem import files
from backnumber.io.filesystem.errors import build_storage_error
from backnumber.io.filesystem.listing import list_names
from backnumber.store.manifest import Changes, ManifestEntry, Section, Setting, StageRef
from backnumber.store.object_store import ObjectStore

logger = logging.getLogger(__name__)

_SUFFIX = ".json.gz"
_ENTRY_FIELDS = ("key", "objects", "summary", "run")
_COMMIT_NAME = re.compile(r"([0-9]{10})\.json\.gz")


class Commit(NamedTuple):
    changes: Changes
    previous: Changes
    # The whole manifest before these changes.
    snapshot: Changes | None = None


class CommitLog:
    def __init__(self, objects: ObjectStore) -> None:
        self._directory = f"{objects.root}/manifests"
        self._scratch = objects.scratch

    def read_since(self, version: int) -> tuple[int, list[Commit]]:
        """Return the latest version, and the commits that lead there from `version`."""
        latest_version = self.get_latest_version()
        commits: list[Commit] = []
        for _, commit in self.read_backwards(latest_version, version):
            commits.append(commit)
            if commit.snapshot is not None:
                break
        return max(latest_version, version), commits[::-1]

    def get_latest_version(self) -> int:
        matches = map(_COMMIT_NAME.fullmatch, list_names(self._directory))
        return max((int(match[1]) for match in matches if match), default=0)

    def read_objects(self, versions: Iterable[int]) -> Iterator[tuple[str, str]]:
        """Yield the name and reference of each object in these commits, skipping corrupt ones."""
        # In batches, because a commit with a snapshot is large.
        for batch in batched(versions, MAX_CONCURRENT_REQUESTS, strict=False):
            for commit in filter(None, map_concurrently(self._read_commit, batch, self._directory)):
                for changes in filter(None, commit):
                    for entry in select_entries(changes):
                        yield from entry.objects.items()

    def read_backwards(self, start: int, stop: int = 0) -> Iterator[tuple[int, Commit]]:
        """Yield the commits from version `start` down to, but excluding, version `stop`."""
        # Losing the latest commit equals a crash just before it.
        repeated_changes: Changes | None = {}
        for version in range(start, stop, -1):
            if commit := self._read_commit(version):
                repeated_changes = commit.previous
            elif repeated_changes is None:
                raise StorageError(
                    f"{self._get_location(version)} and the next are both corrupt or missing. "
                    "Restore one from a backup, or run into a new store."
                )
            else:
                commit, repeated_changes = Commit(repeated_changes, {}), None
            yield version, commit

    def append(self, version: int, commit: Commit) -> bool:
        """Write `version`. Return False if another run wrote it first."""
        record: dict[str, Any] = {"id": uuid.uuid4().hex, "settings": {}}
        for name, changes in commit._asdict().items():
            if changes is not None:
                record[name], record["settings"][name] = _encode_changes(changes)
        data = gzip.compress(json.dumps(record).encode(), 3)
        return files.create_file(self._get_location(version), data, self._scratch)

    def _get_location(self, version: int) -> str:
        return f"{self._directory}/{version:010}{_SUFFIX}"

    def _read_commit(self, version: int) -> Commit | None:
        location = self._get_location(version)
        try:
            record = json.loads(gzip.decompress(files.read_file(location)))
        except FileNotFoundError, gzip.BadGzipFile, EOFError, ValueError, zlib.error:
            logger.info("%s is corrupt or missing.", location)
            return None
        except OSError as error:
            raise build_storage_error(location, error) from error
        names, settings = filter(record.__contains__, Commit._fields), record.get("settings", {})
        return Commit(*(_decode_changes(record[name], settings.get(name, ())) for name in names))


def select_entries(changes: Changes) -> Iterator[ManifestEntry]:
    return (value for value in changes.values() if isinstance(value, ManifestEntry))


def _encode_changes(changes: Changes) -> tuple[list[Any], list[Any]]:
    """Return the rows of the stages' entries, and the rows of the settings."""
    entries, settings = [], []
    for (section, id), value in changes.items():
        if isinstance(section, Setting):
            settings.append([section.name, id, value])
        else:
            fields = value and {name: getattr(value, name) for name in _ENTRY_FIELDS}
            entries.append([section.name, id, fields])
    return entries, settings


def _decode_changes(entries: Iterable[Any], settings: Iterable[Any]) -> Changes:
    changes: dict[tuple[Section[Any], tuple[str, ...]], Any] = {
        (StageRef(name), tuple(id)): fields and ManifestEntry(**fields)
        for name, id, fields in entries
    }
    changes.update(((Setting(name), tuple(id)), value) for name, id, value in settings)
    return changes
