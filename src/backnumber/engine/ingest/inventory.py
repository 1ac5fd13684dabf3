"""An inventory: the files of a job's sources, in batches, and the results of reading them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby, zip_longest
from typing import Any, TypedDict

import pyarrow as pa

from backnumber.engine.ingest.batching import Listing, split_into_batches
from backnumber.engine.ingest.inputs import BatchSummary
from backnumber.engine.ingest.nesting import find_innermost, refuse_store_overlap
from backnumber.engine.ingest.reconciler import SourceReconciler
from backnumber.engine.run import Run
from backnumber.engine.stage import Partition, PartitionResult
from backnumber.errors import InputError
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.listing import ABSENT, get_fingerprints, list_tree
from backnumber.io.filesystem.locations import is_local, is_within
from backnumber.store import (
    Changes,
    Manifest,
    ManifestEntry,
    ObjectStore,
    PartitionId,
    Section,
    Setting,
    StageRef,
    compute_digest,
)

_HIDDEN_NAME = re.compile(r"\.|~\$")  # including Excel's lock files
_PAGE_ASSET = re.compile(r"\.(?:css|js|jpe?g|png|gif|webp|avif|svg|ico|woff2?|ttf)$", re.I)
_COMPRESSION_EXTENSIONS = (".gz", ".bz2", ".xz")
# Replaces the fingerprint of an image that only gets a row in `inputs`.
IGNORED_FINGERPRINT = "0:passed over"

# A kind of source, which is the name of its flag, and a location.
SourceRef = tuple[str, str]


class ListingSummary(TypedDict):
    """A job extends this with the `read_options` that it passes to `reconcile`."""

    files: int


@dataclass(frozen=True)
class Inventory[Summary: BatchSummary]:
    # Both by kind, source and the batch's first path.
    batches: StageRef[Any]
    results: StageRef[Summary]
    # By kind and source: a digest of the state in which it was found not to be a moved source.
    comparisons: Setting[str]
    extensions: Mapping[str, tuple[str, ...]]
    # For a kind and a path: a key for the files that are read with it and with no others, or "".
    get_group: Callable[[str, str], str] = lambda kind, path: ""
    # Of files, such as tables, of which a few hundred kilobytes fill a batch.
    dense_extensions: tuple[str, ...] = ()

    def list_source_refs(self, manifest: Manifest) -> set[SourceRef]:
        return {(kind, source) for kind, source, _ in manifest.get_all(self.batches)}

    def list_sources(self, manifest: Manifest, kind: str) -> set[str]:
        return {ref[1] for ref in self.list_source_refs(manifest) if ref[0] == kind}

    def build_reconciler(self, manifest: Manifest, source_ref: SourceRef) -> SourceReconciler:
        return SourceReconciler(source_ref[1], self.list_sources(manifest, source_ref[0]))

    def count_files(self, manifest: Manifest, source_ref: SourceRef) -> int:
        batches = manifest.get_all(self.batches).items()
        return sum(entry.summary["files"] for id, entry in batches if id[:2] == source_ref)

    def is_readable(self, kind: str, path: str) -> bool:
        return path.lower().endswith(self.extensions[kind])

    def format_extensions(self, kind: str) -> str:
        names = self.extensions[kind]
        return " ".join(name for name in names if not name.endswith(_COMPRESSION_EXTENSIONS))

    def list_files(self, kind: str, source: str, ctime_cutoff: int | None = None) -> Listing:
        single = get_fingerprints([source], ctime_cutoff) if self.is_readable(kind, source) else {}
        if single.get(source, ABSENT) != ABSENT:
            return single
        listing = list_tree(source, lambda name: not _HIDDEN_NAME.match(name), ctime_cutoff)
        # Images are a delivery only in a directory of their own, as a recording's frames are.
        documents = [path for path in listing if not _PAGE_ASSET.search(path)]
        directories = {
            path.rpartition("/")[0] for path in documents if self.is_readable(kind, path)
        }
        for path in listing.keys() - documents:
            if not self.is_readable(kind, path):
                del listing[path]
            elif path.rpartition("/")[0] in directories:
                listing[path] = IGNORED_FINGERPRINT
        if not any(self.is_readable(kind, path) and listing[path] != ABSENT for path in listing):
            raise InputError(
                f"{source}: nothing to read there, or no such file or directory. Give --{kind} a "
                f"file or a directory of files ending in: {self.format_extensions(kind)}"
            )
        return {
            f"{source}/{path}".encode(errors="backslashreplace").decode(): listing[path]
            for path in sorted(listing)
        }

    def reconcile(
        self,
        run: Run,
        source_refs: Collection[SourceRef],
        read_options: dict[str, Any],
        allow_removals: bool,
        extra_changes: Changes,
        subdirectories: Collection[SourceRef] = (),
    ) -> None:
        """List `source_refs`, and commit their batches together with `extra_changes`.

        No batch crosses the boundary of one of `subdirectories`.
        """
        for kind, source in source_refs:
            refuse_store_overlap(source, run.store, partial(self.is_readable, kind))
        objects = run.store.objects
        listings = {ref: self.list_files(*ref, run.ctime_cutoff) for ref in sorted(source_refs)}
        batches: dict[PartitionId, Listing] = {
            (*ref, next(iter(batch))): batch
            for ref, listing in listings.items()
            for part in _split_listing(listing, ref, subdirectories)
            for batch in split_into_batches(
                part, partial(self.get_group, ref[0]), self.dense_extensions
            )
        }
        keys = {id: compute_digest(batch, read_options) for id, batch in batches.items()}
        # A corrupt listing is written again, and cannot show what has vanished.
        all_entries = run.view.get_all(self.batches)
        stored = {id: entry for id, entry in all_entries.items() if not run.is_corrupt(entry)}
        unchanged = {id: entry for id, entry in stored.items() if keys.get(id) == entry.key}
        replaced_refs: set[SourceRef] = set()
        for ref, listing in listings.items():
            reconciler = self.build_reconciler(run.view, ref)
            refs = {ref, *((ref[0], source) for source in reconciler.nested_sources)}
            replaced_refs |= refs
            entries = {id: entry for id, entry in stored.items() if id[:2] in refs}
            changed_ids = [] if allow_removals else sorted(entries.keys() - unchanged.keys())
            references = [entries[id].objects["files"] for id in changed_ids]
            tables = zip(changed_ids, map_concurrently(objects.get_table, references), strict=True)
            files = ((id[1], path) for id, table in tables for path in table["path"].to_pylist())
            known_count = sum(entry.summary["files"] for entry in entries.values())
            reconciler.refuse_removals(files, listing, known_count)
        run.begin_writing()

        def store_batch(id: PartitionId) -> tuple[PartitionId, ManifestEntry]:
            table = pa.table({"path": list(batches[id]), "fingerprint": list(batches[id].values())})
            summary = read_options | {"files": len(table)}
            return id, ManifestEntry(keys[id], {"files": objects.put_table(table)}, summary)

        current = unchanged | dict(map_concurrently(store_batch, batches.keys() - unchanged.keys()))
        run.store.commit(
            lambda manifest: {
                **self.remove_sources(manifest, replaced_refs, [self.batches]),
                **{(self.batches, id): entry for id, entry in current.items()},
                **extra_changes,
            }
        )

    def repair_listings(self, run: Run, subdirectories: Collection[SourceRef] = ()) -> None:
        """List again the sources with a corrupt listing, which no stage can recompute."""
        entries = run.view.get_all(self.batches).items()
        summaries = {(id[0], id[1]): e.summary for id, e in entries if run.is_corrupt(e)}
        for ref, summary in summaries.items():
            read_options = {name: value for name, value in summary.items() if name != "files"}
            self.reconcile(run, [ref], read_options, False, {}, subdirectories)

    def remove_sources(
        self,
        manifest: Manifest,
        source_refs: Collection[SourceRef],
        sections: Collection[Section[Any]] = (),
    ) -> Changes:
        """Remove the sources from `sections`, by default from `batches` and `comparisons`."""
        return {
            (section, id): None
            for section in sections or (self.batches, self.comparisons)
            for id in manifest.get_all(section)
            if id[:2] in source_refs
        }

    def plan_reading(
        self,
        source_refs: Collection[SourceRef],
        read_batch: Callable[..., PartitionResult[Summary]],
        manifest: Manifest,
    ) -> Iterator[Partition[Summary]]:
        """`read_batch` takes a batch's id, its entry, `objects`, and the hint `earlier_results`."""
        batches = manifest.get_all(self.batches)
        earlier_results = self._find_earlier_results(manifest)
        # The largest first, so that the workers finish together.
        for id, batch in sorted(batches.items(), key=lambda item: -item[1].summary["files"]):
            file_count, result = batch.summary["files"], manifest.get(self.results, *id)
            yield Partition(
                id,
                partial(read_batch, id, batch),
                {"earlier_results": earlier_results.get(id, [])},
                weight=file_count,
                in_scope=id[:2] in source_refs,
                preview=partial(_preview_counts, file_count),
                retry_hints={} if result and result.summary.get("lost") else None,
            )

    def require_records(self, run: Run, source_ref: SourceRef, may_be_empty: bool = False) -> None:
        """Refuse a source that gave no record, and restore what the store held of it before."""
        results = run.view.get_all(self.results).items()
        summaries = [entry.summary for id, entry in results if id[:2] == source_ref]
        if run.store.dry_run or not summaries or any(summary["records"] for summary in summaries):
            return
        if may_be_empty and not any(summary["lost"] for summary in summaries):
            return
        (kind, source), initial = source_ref, run.initial_manifest
        sources = {source, *self.build_reconciler(initial, source_ref).nested_sources}
        run.commit(
            {
                (stage, id): initial.get(stage, *id)
                for stage in (self.batches, self.results)
                for id in run.view.get_all(stage) | initial.get_all(stage)
                if id[0] == kind and id[1] in sources
            }
        )
        examples = (example for summary in summaries for example in summary["examples"])
        raise InputError(f"Nothing in {source} can be used. {next(examples, '')}")

    def _find_earlier_results(self, manifest: Manifest) -> dict[PartitionId, list[ManifestEntry]]:
        """For each batch in a bucket, the stored results whose range of paths overlaps its own."""
        batch_ids = [id for id in manifest.get_all(self.batches) if not is_local(id[1])]
        results = manifest.get_all(self.results)
        overlapping = {id: [results[id]] for id in batch_ids if id in results}
        range_ids, result_ids = (
            [id for id in ids if not self.get_group(id[0], id[2])] for ids in (batch_ids, results)
        )
        for id, next_id in zip_longest(range_ids, range_ids[1:]):
            start = max(bisect_right(result_ids, id) - 1, 0)
            stop = bisect_left(result_ids, next_id) if next_id else len(result_ids)
            overlapping[id] = [results[key] for key in result_ids[start:stop] if key[:2] == id[:2]]
        return overlapping


def _split_listing(
    listing: Listing, source_ref: SourceRef, subdirectories: Collection[SourceRef]
) -> Iterator[Listing]:
    kind, source = source_ref
    locations = [ref[1] for ref in subdirectories if ref[0] == kind]
    if not any(location != source and is_within(location, source) for location in locations):
        return iter([listing])
    parts = groupby(listing.items(), lambda item: find_innermost(item[0], locations))
    return (dict(items) for _, items in parts)


def _preview_counts(file_count: int, objects: ObjectStore) -> dict[str, int]:
    return {"read": file_count}
