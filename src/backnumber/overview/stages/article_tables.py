"""GATHER_ARTICLES: write the tables `subjects` and `excerpts`, in a part for each group."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.io.concurrency import map_concurrently
from backnumber.overview.requests import (
    REQUEST_SETTINGS,
    REQUEST_STAGES,
    group_requests,
    list_article_requests,
)
from backnumber.overview.schemas import (
    EXCERPTS,
    GATHER_ARTICLES,
    SUBJECTS,
    WRITE_ARTICLES,
    ArticleSummary,
)
from backnumber.overview.stages.articles import get_article_entries
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId
from backnumber.store.publication import get_table_path

_SUBJECTS_PER_PART = 500


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    for id, group in group_requests(list_article_requests(manifest), _SUBJECTS_PER_PART):
        entries = get_article_entries(manifest, group)
        yield Partition(id, partial(_gather_articles, id, entries), weight=len(entries))


def _gather_articles(
    id: PartitionId, entries: dict[str, ManifestEntry[ArticleSummary]], objects: ObjectStore
) -> PartitionResult[EmptySummary]:
    rows = [{"subject": name, "model": id[0], **entry.summary} for name, entry in entries.items()]
    references = [entry.objects["excerpts"] for entry in entries.values() if entry.objects]
    excerpts = [EXCERPTS.empty_table(), *map_concurrently(objects.get_table, references)]
    tables = {
        "subjects": pa.Table.from_pylist(rows, SUBJECTS),
        "excerpts": pa.concat_tables(excerpts),
    }
    written = {
        get_table_path(name, " ".join(id)): objects.put_table(table)
        for name, table in tables.items()
    }
    return PartitionResult(written, {})


STAGE = Stage(
    GATHER_ARTICLES, _plan, (WRITE_ARTICLES, *REQUEST_STAGES), "subjects", REQUEST_SETTINGS
)
