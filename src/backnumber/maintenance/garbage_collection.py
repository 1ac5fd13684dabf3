"""Deleting the objects that a store no longer references."""

import os
from dataclasses import dataclass
from typing import Any

from backnumber.engine.progress import Progress, no_progress
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.files import delete_file
from backnumber.io.filesystem.listing import list_sizes_and_mtimes
from backnumber.io.filesystem.locations import PathOrUrl
from backnumber.maintenance.rebuild import build_repair_step, rebuild_store
from backnumber.store import Store, garbage
from backnumber.store.inspection import collect_references
from backnumber.store.run_records import list_recent_runs


@dataclass
class GarbageCollection:
    deleted: int
    bytes_freed: int
    # The number of superseded objects that a run which has not ended may need.
    kept: int


def collect_garbage(
    store: PathOrUrl, *, dry_run: bool = False, progress: Progress = no_progress, **settings: Any
) -> GarbageCollection:
    """Delete the objects that neither the store nor a running job references."""
    opened = Store(os.fspath(store))
    # In this order, every listed object was written by a run whose record is then listed too.
    candidates = garbage.list_deletion_candidates(opened.objects)
    running = [record for record in list_recent_runs(opened) if record.is_possibly_running()]
    record_files = list_sizes_and_mtimes(f"{opened.root}/runs")
    opened.refresh()
    unreferenced = candidates.keys() - collect_references(opened.manifest.get_entries().values())
    superseded = garbage.select_owned_files(opened.objects, unreferenced)
    paths_to_delete = set(superseded)
    if running:
        # By the storage's clock, which may differ from this machine's.
        start_time = min(record_files[f"{record.id}.json"][1] for record in running)
        start_version = min(record.manifest_version for record in running)
        paths_to_delete -= collect_references(opened.iterate_entries_since(start_version))
        paths_to_delete = {path for path in paths_to_delete if candidates[path][1] < start_time}
    if paths_to_delete and not dry_run:
        opened.initialise()
        locations = [f"{opened.root}/{path}" for path in paths_to_delete]
        with progress("gc", len(locations), "objects") as advance:
            for _ in map_concurrently(delete_file, locations):
                advance(1)
        # A run may have just written one of them again. This restores it, or makes that run do so.
        rebuild_store("gc", store, build_repair_step(), progress, settings)
    bytes_freed = sum(candidates[path][0] for path in paths_to_delete)
    kept_count = len(superseded) - len(paths_to_delete)
    return GarbageCollection(len(paths_to_delete), bytes_freed, kept_count)
