"""The unreadable files and rows of all jobs: a CSV file, and a summary for the home page."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from backnumber import registry
from backnumber.engine.ingest.inputs import INPUTS
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.site.downloads import encode_csv
from backnumber.site.redaction import redact_message, redact_path
from backnumber.site.schemas import LIST_UNREADABLE, UnreadableSummary
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ObjectStore, Setting, StageRef

_MAX_SUMMARY_ROWS = 20


def build_stage() -> Stage[UnreadableSummary]:
    sections = [section for job in registry.list_jobs() for section in job.source_sections]
    upstream = tuple(section for section in sections if isinstance(section, StageRef))
    settings = tuple(section for section in sections if isinstance(section, Setting))
    return build_site_stage(LIST_UNREADABLE, _plan, upstream, "lists", settings)


def _plan(manifest: Manifest) -> Iterator[Partition[UnreadableSummary]]:
    jobs = registry.list_jobs()
    references = [reference for job in jobs for reference in job.list_unreadable_tables(manifest)]
    sources = {source for job in jobs for source in job.list_sources(manifest)}
    yield Partition(("all",), partial(_list_rows, references, sources if references else set()))


def _list_rows(
    references: list[str], sources: set[str], objects: ObjectStore
) -> PartitionResult[UnreadableSummary]:
    rows = [
        {
            "path": redact_path(row["path"], sources),
            "row": row.get("row"),
            "reason": redact_message(row["reason"], sources),
        }
        for table in map(objects.get_table, references)
        for row in table.filter(pc.field("status") == "unreadable").to_pylist()
    ]
    table = pa.Table.from_pylist(rows, INPUTS).drop_columns("status")
    summary = UnreadableSummary(count=len(rows), first=rows[:_MAX_SUMMARY_ROWS])
    return store_files(objects, {"assets/unreadable.csv": encode_csv(table)}, summary)
