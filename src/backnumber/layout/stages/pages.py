"""Gather each title's rows of the `pages` table."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.io.concurrency import map_concurrently
from backnumber.layout.schemas import COMPUTE_MEANS, GATHER_PAGES
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    for title, years in manifest.get_grouped(COMPUTE_MEANS).items():
        # A dry run's placeholder has no such object.
        parts = [entry.objects.get("pages") or entry.content_digest for entry in years.values()]
        yield Partition((title,), partial(_gather_pages, title, parts))


def _gather_pages(
    title: str, parts: list[str], objects: ObjectStore
) -> PartitionResult[EmptySummary]:
    table = pa.concat_tables(map_concurrently(objects.get_table, parts))
    return PartitionResult({get_table_path("pages", title): objects.put_table(table)}, {})


STAGE = Stage(GATHER_PAGES, _plan_partitions, upstream=(COMPUTE_MEANS,), unit="titles")
