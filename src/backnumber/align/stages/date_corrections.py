"""Find the broadcast day of each correction that gives none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

import pyarrow as pa

from backnumber.align import schemas
from backnumber.align.readers.rows import Row
from backnumber.align.stages.gather_days import read_day_rows
from backnumber.engine.ingest.inputs import report_inputs
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.store import Manifest, ManifestEntry, ObjectStore

type _EntriesByDay = Mapping[str, ManifestEntry[schemas.DaySummary]]


def assign_days(
    corrections: list[Row], newscasts: _EntriesByDay, objects: ObjectStore
) -> tuple[dict[str, list[Row]], list[Row]]:
    """Return `corrections` by day, and `inputs` rows for those whose story has no unique day."""
    undated_ids = {row["story_id"] for row in corrections if not row["date"]}
    days_by_id: dict[str, list[str]] = defaultdict(list)
    for day, entry in newscasts.items() if undated_ids else ():
        ids = objects.get_table(entry.objects["rows"], ["id"])["id"].to_pylist()
        for id in undated_ids.intersection(ids):
            days_by_id[id].append(day)
    rows_by_day: dict[str, list[Row]] = defaultdict(list)
    input_rows = []
    for row in corrections:
        id = row["story_id"]
        days = [str(row["date"])] if row["date"] else days_by_id[id]
        if len(days) == 1:
            rows_by_day[days[0]].append(row | {"date": date.fromisoformat(days[0])})
            continue
        status, reason = "skipped", f"the store has no story '{id}'"
        if days:
            status = "unreadable"
            reason = f"story '{id}' is on {days[0]} and on {days[1]}; add a date column"
        input_rows.append(
            {"path": row["source"], "row": row["row"], "status": status, "reason": reason}
        )
    return rows_by_day, input_rows


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[schemas.DatedCorrectionsSummary]]:
    if undated := manifest.get(schemas.GATHER_DAYS, "corrections", ""):
        newscasts = manifest.get_grouped(schemas.GATHER_DAYS).get("newscasts", {})
        yield Partition(("corrections",), partial(_date_corrections, undated, newscasts))


def _date_corrections(
    undated: ManifestEntry[schemas.DaySummary], newscasts: _EntriesByDay, objects: ObjectStore
) -> PartitionResult[schemas.DatedCorrectionsSummary]:
    rows_by_day, input_rows = assign_days(read_day_rows(objects, undated), newscasts, objects)
    input_rows = [row | {"status": "unreadable"} for row in input_rows]
    written, inputs = report_inputs("undated corrections", input_rows, objects)
    article_days = {}
    for day, rows in rows_by_day.items():
        written[day] = objects.put_table(pa.Table.from_pylist(rows, schemas.CORRECTIONS))
        article_days[day] = sorted(
            {str(row["article_date"]) for row in rows if row["article_date"]}
        )
    return PartitionResult(written, {**inputs, "article_days": article_days})


STAGE = Stage(schemas.DATE_CORRECTIONS, _plan_partitions, (schemas.GATHER_DAYS,), "files")
