"""The artifacts of an align run."""

from datetime import date

import pyarrow as pa
from prefect import get_run_logger

from backnumber.align.result import AlignResult, describe_time_zones, describe_waiting_days
from backnumber.align.schemas import LINK_STORIES
from tasks.artifacts.tables import show_table, show_unreadable


def show_results(result: AlignResult, since: date = date.min) -> None:
    """List the days that the run linked, and then the others in its scope from `since` on."""
    manifest, logger = result.store.manifest, get_run_logger()
    linked_days, recent_days = [], []
    for (day,), entry in reversed(manifest.get_all(LINK_STORIES).items()):
        row = {"day": day} | {
            name: entry.summary[name] for name in ("stories", "linked", "articles")
        }
        if entry.run == result.run_id:
            linked_days.append(row | {"updated": "yes"})
        elif day >= str(since) and result.scope.has_day("newscasts", day):
            recent_days.append(row | {"updated": ""})
    table = pa.Table.from_pylist(linked_days + recent_days)
    show_table(table, "align-days", "Broadcast days, those that this run updated first")
    show_unreadable(result, "align-unreadable")
    for line in describe_time_zones(manifest):
        logger.info("%s", line)
    for line in describe_waiting_days(manifest):
        logger.warning("%s", line)
