"""Gather each day's stories, articles and corrections from all sources, without duplicates."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from backnumber.align.date_options import load_pending_sources
from backnumber.align.readers.rows import SCHEMAS, Row
from backnumber.align.schemas import (
    GATHER_DAYS,
    LIST_FILES,
    PENDING_SOURCES,
    READ_FILES,
    DaySummary,
)
from backnumber.align.scope import Scope
from backnumber.align.stages.list_files import INVENTORY
from backnumber.engine.ingest.inputs import report_inputs
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.locations import is_local
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId
from backnumber.store.publication import get_table_path

_TABLE_NAMES = {"newscasts": "stories", "papers": "articles"}


def build_stage(scope: Scope) -> Stage[DaySummary]:
    plan, upstream = partial(_plan_partitions, scope), (LIST_FILES, READ_FILES)
    return Stage(GATHER_DAYS, plan, upstream, "days", settings=(PENDING_SOURCES,), slice_by="date")


def read_day_rows(objects: ObjectStore, entry: ManifestEntry[DaySummary] | None) -> list[Row]:
    return list(objects.get_table(entry.objects["rows"]).to_pylist()) if entry else []


def list_waiting_days(manifest: Manifest) -> dict[SourceRef, list[str]]:
    """Return, by source, the days whose rows were read but are missing or stale in the tables."""
    stale_ids = {partition.id for partition in build_stage(Scope()).list_stale_partitions(manifest)}
    waiting_days: dict[SourceRef, set[str]] = defaultdict(set)
    for (kind, source, _), entry in manifest.get_all(READ_FILES).items():
        for day in entry.summary.get("days", ()):
            if day and (kind, day) in stale_ids:
                waiting_days[kind, source].add(day)
    return {ref: sorted(days) for ref, days in waiting_days.items()}


def _plan_partitions(scope: Scope, manifest: Manifest) -> Iterator[Partition[DaySummary]]:
    listed_refs = INVENTORY.list_source_refs(manifest)
    pending_refs = load_pending_sources(scope, manifest)
    day_parts: dict[PartitionId, list[tuple[str, str]]] = defaultdict(list)
    for (kind, source, _), entry in manifest.get_all(READ_FILES).items():
        for day in entry.summary.get("days", ()):
            reference = entry.objects.get(f"day {day}") or entry.content_digest  # in a dry run
            day_parts[kind, day].append((source, reference))
    for (kind, day), parts in sorted(day_parts.items()):
        previous = manifest.get(GATHER_DAYS, kind, day)
        previous_sources = previous.summary.get("sources", []) if previous else []
        previous_refs = {(kind, source) for source in previous_sources}
        refs = previous_refs | {(kind, source) for source, _ in parts}
        is_named = bool(refs & (scope.sources | pending_refs)) and scope.has_day(kind, day)
        # Outside --from and --to too: rows that were re-dated or removed must leave this day.
        has_stale_rows = bool(previous_refs & pending_refs or previous_refs - listed_refs)
        compute = partial(_gather_day, kind, day, parts)
        yield Partition((kind, day), compute, in_scope=is_named or has_stale_rows)


def _gather_day(
    kind: str, day: str, parts: list[tuple[str, str]], objects: ObjectStore
) -> PartitionResult[DaySummary]:
    """Each of `parts` is a source and the reference of a table of its rows."""
    references = [reference for _, reference in parts]
    # From a disk, starting threads would cost more than reading the few parts.
    map_parts = map_concurrently if len(parts) > 1 and not is_local(objects.root) else map
    table = concatenated = pa.concat_tables(map_parts(objects.get_table, references))
    input_rows: list[Row] = []
    if kind in _TABLE_NAMES and not _is_sorted_and_unique(table):
        rows, input_rows = _deduplicate_rows(table.to_pylist())
        table = pa.Table.from_pylist(rows, SCHEMAS[kind])
    written, inputs = report_inputs(f"{kind} {day}", input_rows, objects)
    is_stored = len(parts) == 1 and table is concatenated
    written["rows"] = references[0] if is_stored else objects.put_table(table.combine_chunks())
    if kind in _TABLE_NAMES:
        written[get_table_path(_TABLE_NAMES[kind], day)] = written["rows"]
    summary = DaySummary(
        lost=inputs["lost"],
        examples=inputs["examples"],
        rows=len(table),
        sources=sorted(dict(parts)),
    )
    if kind == "newscasts":
        summary["minutes"] = table["minutes"].unique().to_pylist()
    if kind == "corrections":
        summary["article_days"] = sorted(map(str, table["article_date"].drop_null().unique()))
    return PartitionResult(written, summary)


def _is_sorted_and_unique(table: pa.Table) -> bool:
    origins = list(map(_get_origin, table.select(["source", "row"]).to_pylist()))
    return origins == sorted(origins) and len(set(table["id"].to_pylist())) == len(table)


def _get_origin(row: Row) -> tuple[str, int]:
    return row["source"], row["row"] or 0


def _deduplicate_rows(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Keep the last row of each id, as it may be a redelivery. The others get `inputs` rows."""
    rows_by_id: dict[str, Row] = {}
    input_rows = []
    for row in sorted(rows, key=_get_origin)[::-1]:
        kept = rows_by_id.setdefault(row["id"], row)
        if kept is not row and (suffix := _find_distinguishing_value(row, kept)):
            row["id"] += f"@{suffix}"
            kept = rows_by_id.setdefault(row["id"], row)
        if kept is row:
            continue
        origin = kept["source"] + (f", row {kept['row']}" if kept["row"] else "")
        if row | {"source": kept["source"], "row": kept["row"]} == kept:
            status, reason = "skipped", f"a duplicate of {origin}"
        else:
            status = "unreadable"
            reason = (
                f"{origin} has the same date and id ({row['id']}) but differs, and is used "
                "instead; give them different ids, or remove one"
            )
        input_rows.append(
            {"path": row["source"], "row": row["row"], "status": status, "reason": reason}
        )
    return list(rows_by_id.values())[::-1], input_rows[::-1]


def _find_distinguishing_value(row: Row, other: Row) -> object:
    """Return a value that shows two rows of one id to be two items, such as their outlet."""
    if all(row.get(name) == other.get(name) for name in ("title", "headline")):
        return None
    columns = ("outlet", "edition", "minutes", "url", *(["source"] if row["row"] is None else []))
    return next(
        (row[name] for name in columns if row.get(name) not in (None, "", other.get(name))), None
    )
