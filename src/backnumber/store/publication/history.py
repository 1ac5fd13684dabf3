"""What a store has ever published under a name, according to its commit log."""

from collections import defaultdict
from collections.abc import Callable, Collection
from threading import Lock

from backnumber.io.concurrency import MAX_CONCURRENT_REQUESTS
from backnumber.store.commit_log import CommitLog
from backnumber.store.object_store import ObjectStore


class PublicationHistory:
    """Answers queries about `names`, reading commits newest first and only as far as needed.

    A file is committed before it is published. Create this after listing the files in question.
    """

    def __init__(self, objects: ObjectStore, names: Collection[str]) -> None:
        self._log, self._names = CommitLog(objects), names
        self._references: defaultdict[str, set[str]] = defaultdict(set)
        self._latest_version: int | None = None
        self._unread_versions: list[int] = []
        self._lock = Lock()

    def has_name(self, name: str) -> bool:
        with self._lock:
            if self._latest_version is None:
                self._list_new_versions()
            return self._search(name, lambda reference: True)

    def has_content(self, name: str, data: bytes) -> bool:
        def is_match(reference: str) -> bool:
            has_same_size = ObjectStore.get_size(reference) == len(data)
            return has_same_size and ObjectStore.matches(reference, data)

        with self._lock:
            if any(map(is_match, self._references[name])):
                return True
            # An overlapping run may have committed and published `data` just now.
            self._list_new_versions()
            return self._search(name, is_match)

    def _list_new_versions(self) -> None:
        previous_version = self._latest_version or 0
        self._latest_version = max(previous_version, self._log.get_latest_version())
        self._unread_versions += range(previous_version + 1, self._latest_version + 1)

    def _search(self, name: str, is_match: Callable[[str], bool]) -> bool:
        while not any(map(is_match, self._references[name])):
            if not self._unread_versions:
                return False
            versions = self._unread_versions[-MAX_CONCURRENT_REQUESTS:]
            for published_name, reference in self._log.read_objects(versions):
                if published_name in self._names:
                    self._references[published_name].add(reference)
            del self._unread_versions[-MAX_CONCURRENT_REQUESTS:]
        return True
