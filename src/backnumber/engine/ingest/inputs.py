"""The `inputs` table, with a row for each file and each rejected row, and its summaries."""

from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

import pyarrow as pa

from backnumber.engine.printing import MAX_EXAMPLES
from backnumber.formats.urls import redact_urls
from backnumber.store import ManifestEntry, ObjectStore
from backnumber.store.publication import get_table_path

INPUTS = pa.schema(
    [("path", pa.string()), ("row", pa.int64()), ("status", pa.string()), ("reason", pa.string())]
)

Row = dict[str, Any]


class InputsSummary(TypedDict):
    lost: int  # the number of rows with the status "unreadable"
    examples: list[str]  # the first of those or, if there are none, of the skipped ones


class BatchSummary(InputsSummary):
    records: int


def report_inputs(
    name: str, rows: list[Row], objects: ObjectStore
) -> tuple[dict[str, str], InputsSummary]:
    """Write `rows` as the part `name` of `inputs`. Return its reference by path, and a summary."""
    rows = [row | {"reason": redact_urls(row["reason"])} for row in rows]
    unreadable = [row for row in rows if row["status"] == "unreadable"]
    skipped = [row for row in rows if row["status"] == "skipped"]
    examples = [
        row["path"] + (f", row {row['row']}" if row.get("row") else "") + f": {row['reason']}"
        for row in (unreadable or skipped)[:MAX_EXAMPLES]
    ]
    table = pa.Table.from_pylist(rows, INPUTS)
    written = {get_table_path("inputs", name): objects.put_table(table)} if rows else {}
    return written, {"lost": len(unreadable), "examples": examples}


def count_unreadable(entries: Iterable[ManifestEntry]) -> tuple[int, list[str]]:
    """Return the number of files and rows that could not be read, and examples of them."""
    summaries = [entry.summary for entry in entries if entry.summary.get("lost")]
    examples = [example for summary in summaries for example in summary["examples"]]
    return sum(summary["lost"] for summary in summaries), examples


def list_unreadable_parts(entries: Iterable[ManifestEntry]) -> Iterator[str]:
    """Yield the references of the published parts of `inputs` that have unreadable rows."""
    for entry in entries:
        for path, reference in entry.objects.items() if entry.summary.get("lost") else ():
            if path.startswith("tables/inputs/"):
                yield reference
