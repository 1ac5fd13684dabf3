"""Parse each batch of files into stories, articles or corrections, one object for each day."""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, starmap
from typing import BinaryIO

import pyarrow as pa

from backnumber.align import date_options
from backnumber.align.algorithms.zone_inference import summarize_evidence
from backnumber.align.readers.grouping import group_rows
from backnumber.align.readers.interface import FileGroup, ReadContext
from backnumber.align.readers.recordings import CHECKPOINT_PREFIX, get_checkpoint_name
from backnumber.align.readers.registry import find_group_format
from backnumber.align.readers.rows import SCHEMAS, Row, build_row, read_rows
from backnumber.align.schemas import (
    DATE_OPTIONS,
    LIST_FILES,
    PENDING_SOURCES,
    READ_FILES,
    DatedListingSummary,
    ReadSummary,
)
from backnumber.align.scope import Scope
from backnumber.align.stages.list_files import INVENTORY
from backnumber.engine.ingest.batch_reader import BatchReader
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.run import Run
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.errors import InputError
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId, compute_digest
from backnumber.store.publication import slugify


def build_stage(scope: Scope) -> Stage[ReadSummary]:
    plan = partial(_plan_partitions, scope)
    return Stage(READ_FILES, plan, (LIST_FILES,), "files", settings=(PENDING_SOURCES,), version=3)


def check_sources(scope: Scope, run: Run) -> None:
    try:
        for ref in sorted(scope.sources):
            INVENTORY.require_records(run, ref, may_be_empty=ref[0] == "corrections")
    except InputError:
        # The refused run's time_zone or date_order may be the cause.
        run.commit(DATE_OPTIONS.assign(date_options.load_store_options(run.initial_manifest)))
        raise


def plan_batches(
    source_refs: Collection[SourceRef],
    zones: Mapping[PartitionId, dict[str, str]],
    manifest: Manifest,
) -> Iterator[Partition[ReadSummary]]:
    """`zones` has, by batch and publisher, the inferred zones for UTC timestamps."""
    # By path, so that a recording is not read again when a directory replaces its source.
    stored_objects = {id[2]: entry.objects for id, entry in manifest.get_all(READ_FILES).items()}
    for partition in INVENTORY.plan_reading(source_refs, _read_batch, manifest):
        references = stored_objects.get(partition.id[2], {}).items()
        checkpoints = {name: ref for name, ref in references if name.startswith(CHECKPOINT_PREFIX)}
        yield replace(
            partition,
            compute=partial(partition.compute, zones.get(partition.id, {})),
            hints={**partition.hints, "checkpoints": checkpoints},
        )


def _plan_partitions(scope: Scope, manifest: Manifest) -> Iterator[Partition[ReadSummary]]:
    """A batch keeps its last inferred zones here. `infer_time_zones` corrects them."""
    zones = {
        id: entry.summary.get("zones", {}) for id, entry in manifest.get_all(READ_FILES).items()
    }
    pending = date_options.load_pending_sources(scope, manifest)
    return plan_batches(scope.sources | pending, zones, manifest)


def _read_batch(
    id: PartitionId,
    listing: ManifestEntry[DatedListingSummary],
    inferred_zones: dict[str, str],
    objects: ObjectStore,
    checkpoints: Mapping[str, str],
    earlier_results: Sequence[ManifestEntry[ReadSummary]],
    is_counted: bool = False,
) -> PartitionResult[ReadSummary]:
    """`is_counted` is True if this run has already read the batch and counted its files."""
    batch = BatchReader(INVENTORY, id, listing, objects)
    zones = ZoneResolver(listing.summary["time_zone"], inferred_zones)
    name = get_checkpoint_name(batch.files)
    written = {name: checkpoints[name]} if name in checkpoints else {}

    def store_key_frame(row: Row) -> Row:
        if image := row.get("key_frame"):
            row["key_frame"] = f"site/align/{slugify('frames')}/{compute_digest(image.hex())}.jpg"
            written[row["key_frame"]] = objects.put(image, "jpg")
        return row

    context = ReadContext(zones, listing.summary["date_order"])
    parsed_rows = _parse_batch(batch, context, written, objects)
    earlier_tables = (
        [result.objects[f"day {day}"] for day in result.summary["days"]]
        for result in earlier_results
    )
    restored_rows = batch.restore_archived_rows(earlier_tables, "source")
    rows = chain(map(store_key_frame, parsed_rows), restored_rows)
    row_counts = {}
    for day, day_rows in group_rows(rows, lambda row: str(row["date"] or "")):
        table = pa.Table.from_pylist(list(day_rows), SCHEMAS[batch.kind])
        written[f"day {day}"], row_counts[day] = objects.put_table(table), len(table)
    evidence = summarize_evidence(zones)
    result: PartitionResult[ReadSummary] = batch.build_result(
        written,
        lambda summary: {
            **summary,
            "days": row_counts,
            "zones": inferred_zones,
            "has_timestamps": evidence["has_timestamps"],
            "offsets": evidence["offsets"],
            "utc_days": evidence["utc_days"],
        },
    )
    return replace(result, counts={}) if is_counted else result


def _parse_batch(
    batch: BatchReader, context: ReadContext, checkpoints: dict[str, str], objects: ObjectStore
) -> Iterator[Row]:
    def parse_file(path: str, stream: BinaryIO) -> Iterator[Row | RejectedRecord]:
        # A small table's encoding is detected from all of its bytes.
        file = stream.read() if isinstance(stream, io.BytesIO) else stream
        file_context = context._replace(file_id=batch.get_relative_stem(path))
        return read_rows(batch.kind, path, file, file_context)

    if not (format := find_group_format(batch.kind, next(iter(batch.files)))):
        return batch.read_records(parse_file)
    group = FileGroup(batch.files, checkpoints, objects)
    return starmap(build_row, batch.read_group(format.read(group, context)))
