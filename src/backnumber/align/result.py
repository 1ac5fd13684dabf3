"""The result of an align run, and queries on the job's entries in a manifest."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

import pyarrow as pa

from backnumber.align.notices import describe_time_zones, describe_waiting_days
from backnumber.align.schemas import DATE_CORRECTIONS, GATHER_DAYS, LINK_STORIES, READ_FILES, TABLES
from backnumber.align.scope import Scope
from backnumber.align.stages.gather_days import list_waiting_days, read_day_rows
from backnumber.align.stages.list_files import INVENTORY, load_link_options
from backnumber.engine.ingest.inputs import count_unreadable
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.result import Result
from backnumber.engine.run import Run
from backnumber.store import Manifest, ManifestEntry, StageRef

__all__ = [
    "AlignResult",
    "describe_time_zones",
    "describe_waiting_days",
    "load_link_options",
    "read_day_rows",
]

# The stages whose unreadable rows are corrections that cannot be applied.
_CORRECTION_STAGES: tuple[StageRef[Any], ...] = (DATE_CORRECTIONS, LINK_STORIES)


class AlignResult(Result):
    def __init__(self, scope: Scope, run: Run) -> None:
        super().__init__(run, TABLES)
        self.scope = scope
        # By kind and location of source: the days that --from or --to left out of the tables.
        self.waiting_days = list_waiting_days(run.view)
        self.files_read = run.counts["read"]
        entries = list_source_entries(run.view, scope.sources)
        if all(kind != "corrections" for kind, _ in scope.sources):
            entries += _list_newly_rejecting_entries(run)
        self.unreadable, self.unreadable_examples = count_unreadable(entries)

    @cached_property
    def links(self) -> pa.Table:
        return self.table("links")

    @cached_property
    def stories(self) -> pa.Table:
        return self.table("stories")

    @cached_property
    def articles(self) -> pa.Table:
        return self.table("articles")

    @cached_property
    def inputs(self) -> pa.Table:
        return self.table("inputs")


def list_source_refs(manifest: Manifest) -> set[SourceRef]:
    """Include the sources that an interrupted `forget` has left in the tables."""
    days = manifest.get_all(GATHER_DAYS).items()
    gathered = {
        (id[0], source) for id, entry in days for source in entry.summary.get("sources", ())
    }
    return gathered | INVENTORY.list_source_refs(manifest)


def list_source_entries(
    manifest: Manifest, source_refs: Collection[SourceRef]
) -> list[ManifestEntry]:
    """Return the entries that report on the files and rows of `source_refs`."""
    batches = manifest.get_all(READ_FILES).items()
    entries: list[ManifestEntry] = [entry for id, entry in batches if id[:2] in source_refs]
    for (kind, _), entry in manifest.get_all(GATHER_DAYS).items():
        if any((kind, source) in source_refs for source in entry.summary.get("sources", ())):
            entries.append(entry)
    if any(kind == "corrections" for kind, _ in source_refs):
        for stage in _CORRECTION_STAGES:
            entries += manifest.get_all(stage).values()
    return entries


def _list_newly_rejecting_entries(run: Run) -> Iterator[ManifestEntry]:
    """Yield the entries that reject more corrections than they did before `run`."""
    for stage in _CORRECTION_STAGES:
        for id, entry in run.view.get_all(stage).items():
            earlier = run.initial_manifest.get(stage, *id)
            if entry.summary.get("lost", 0) > (earlier.summary.get("lost", 0) if earlier else 0):
                yield entry
