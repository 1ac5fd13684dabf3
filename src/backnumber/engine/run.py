"""The state that the steps of one run share: its store, cluster, counters and run record."""

import logging
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from threading import Event, Thread
from typing import Any

from backnumber.engine.cluster.lifecycle import Cluster, redact_address
from backnumber.engine.cluster.worker_checks import require_visible
from backnumber.engine.progress import Progress, no_progress
from backnumber.engine.settings import BackfillOptions, RunSettings
from backnumber.errors import BacknumberError
from backnumber.io.filesystem.locations import make_absolute
from backnumber.store import Changes, Manifest, ManifestEntry, PartitionId, Section, Store
from backnumber.store.ctime_cutoff import find_ctime_cutoff, save_ctime_cutoff
from backnumber.store.run_records import RunRecord, format_current_time

logger = logging.getLogger(__name__)


class Run:
    def __init__(
        self,
        name: str,
        settings: RunSettings,
        store: Store,
        progress: Progress = no_progress,
        backfill: BackfillOptions | None = None,
        slow_imports: Sequence[str] = (),
        stop_event: Event | None = None,
    ) -> None:
        """`slow_imports` are modules that the driver needs late and that take seconds to import."""
        self.store, self.progress, self.backfill = store, progress, backfill
        # What stages plan on: the manifest as the pass began, plus this run's own commits.
        self.view = store.manifest
        self.initial_manifest = store.manifest.copy()
        self.cluster = Cluster(settings.workers, settings.scheduler)
        values = settings.model_dump(mode="json")
        locations = filter(values.get, settings.list_location_fields())
        values |= {field: make_absolute(values[field]) for field in locations}
        if settings.scheduler:
            values["scheduler"] = redact_address(settings.scheduler)
        self.record = RunRecord(name, values)
        self.counts: Counter[str] = Counter()
        # The number of partitions computed, by stage name.
        self.computed: Counter[str] = Counter()
        # References of missing or corrupt objects. Their partitions are computed again.
        self.corrupt_objects: set[str] = set()
        # A stage retries unreadable files only the first time that the run materializes it.
        self.materialized_stages: set[str] = set()
        self.retries_unreadable = bool(values.get("retry_unreadable"))
        self.failed_slices: dict[str, Exception] = {}
        # Computed partitions, of any stage or slice, that are not yet committed.
        self.uncommitted: dict[tuple[Section[Any], PartitionId], ManifestEntry] = {}
        self.stop_event = stop_event or Event()
        self._sources = list(filter(None, map(values.get, settings.source_fields)))
        self._slow_imports = slow_imports
        self._has_remote_workers = bool(settings.scheduler) and not settings.dry_run
        self._is_writing = False

    @cached_property
    def ctime_cutoff(self) -> int:
        return find_ctime_cutoff(self.store)

    def require_visible_sources(self) -> None:
        if self._has_remote_workers:
            require_visible(self.cluster.client, self._sources)

    def require_running(self) -> None:
        if self.stop_event.is_set():
            raise BacknumberError("The run was stopped.")

    def begin_writing(self) -> None:
        """Call this once the input has proved usable, so that a refused run writes nothing."""
        with self.store.lock:
            if self._is_writing:
                return
            self.store.initialise()
            ctime_cutoff = self.ctime_cutoff
            self._save_record()
            if self._has_remote_workers:
                record_file = f"{self.store.root}/runs/{self.record.id}.json"
                require_visible(self.cluster.client, [record_file], f"the store {self.store.root}")
            save_ctime_cutoff(self.store, ctime_cutoff)
            self._is_writing = True

    def start_cluster(self) -> None:
        """Start the cluster, and do the slow imports while the workers are busy."""
        self.begin_writing()
        self.cluster.client  # noqa: B018
        for module in self._slow_imports:
            if module.partition(".")[0] not in sys.modules:
                Thread(target=import_module, args=[module], daemon=True).start()

    def commit(self, changes: Changes, if_unchanged: Manifest | None = None) -> None:
        """Apply `changes` to the store and to `view`.

        With `if_unchanged`, the store keeps any value that another run has changed since that copy.
        """

        def select_changes(manifest: Manifest) -> Changes:
            return {
                (section, id): value
                for (section, id), value in changes.items()
                if not if_unchanged or manifest.get(section, *id) == if_unchanged.get(section, *id)
            }

        with self.store.lock:
            self.store.commit(select_changes)
            self.view.apply(changes)

    def commit_partitions(self) -> None:
        with self.store.lock:
            self.commit(self.uncommitted)
            self.uncommitted.clear()

    def is_corrupt(self, entry: ManifestEntry) -> bool:
        return not self.corrupt_objects.isdisjoint(entry.objects.values())

    def finish_record(self, state: str) -> None:
        self.record.state, self.record.ended = state, format_current_time()
        self.record.counts = dict(self.counts)
        logger.info("Run %s ended: state=%s, counts=%s", self.record.id, state, self.record.counts)
        self._save_record()

    def _save_record(self) -> None:
        if self.store.exists and not self.store.dry_run:
            self.record.save(self.store)
