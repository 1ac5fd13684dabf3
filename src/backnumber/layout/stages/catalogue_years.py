"""Reading and writing a source's catalogue rows, partitioned by title and year."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from backnumber.io.concurrency import map_concurrently
from backnumber.layout.schemas import BUILD_CATALOGUE, CATALOGUE, CatalogueEntries, CatalogueSummary
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId, compute_digest

_SORT_COLUMNS = ("title", "date", "path", "edition", "page", "reel", "status", "reason")


class CatalogueYear(NamedTuple):
    # Lazy, as a sorted copy of all years would double the memory.
    take_rows: Callable[[], pa.Table]
    entry: ManifestEntry[CatalogueSummary]

    def write(self, objects: ObjectStore) -> ManifestEntry[CatalogueSummary]:
        return replace(self.entry, objects={"files": objects.put_table(self.take_rows())})


def get_source_entries(manifest: Manifest, *sources: str) -> CatalogueEntries:
    return {
        id: entry for id, entry in manifest.get_all(BUILD_CATALOGUE).items() if id[0] in sources
    }


def read_rows(objects: ObjectStore, entries: Iterable[ManifestEntry[CatalogueSummary]]) -> pa.Table:
    references = [entry.objects["files"] for entry in entries]
    parts = map_concurrently(objects.get_table, references, objects.root)
    return pa.concat_tables([CATALOGUE.empty_table(), *parts])


def filter_months(rows: pa.Table, months: Iterable[str]) -> pa.Table:
    """The month "" selects undated rows."""
    row_months = rows["date"].to_numpy().astype("datetime64[M]").astype(str)
    return rows.filter(np.isin(row_months, [month or "NaT" for month in months]))


def rebuild_year(
    objects: ObjectStore, id: PartitionId, entry: ManifestEntry[CatalogueSummary], rows: pa.Table
) -> ManifestEntry[CatalogueSummary]:
    """Replace the corrupt `entry` with the newly listed `rows` of its months."""
    empty_year = CatalogueYear(rows.schema.empty_table, replace(entry, key=""))
    years = split_years(id[0], filter_months(rows, entry.summary["months"]))
    return years.get(id, empty_year).write(objects)


def split_years(source: str, rows: pa.Table) -> dict[PartitionId, CatalogueYear]:
    """Each summary has a digest of each month, so that planning reads no object."""
    if not len(rows):
        return {}
    rows = rows.combine_chunks()
    order = pc.sort_indices(rows, [(name, "ascending") for name in _SORT_COLUMNS]).to_numpy()
    titles = pc.fill_null(rows["title"], "").combine_chunks().dictionary_encode().take(order)
    months = rows["date"].to_numpy().astype("datetime64[M]")[order]
    codes = np.column_stack([titles.indices.to_numpy(), months.view(np.int64)])
    edges = [0, *np.flatnonzero(np.diff(codes, axis=0).any(axis=1)) + 1, len(rows)]
    spans = [
        (titles[start].as_py(), str(months[start]).replace("NaT", ""), start, stop)
        for start, stop in pairwise(edges)
    ]
    years: dict[PartitionId, CatalogueYear] = {}
    for (title, year), group in groupby(spans, key=lambda span: (span[0], span[1][:4])):
        year_spans = list(group)
        offset, year_stop = year_spans[0][2], year_spans[-1][3]
        take_rows = partial(rows.take, order[offset:year_stop])
        texts = [pc.fill_null(column.cast(pa.string()), "") for column in take_rows().columns]
        lines = pc.binary_join_element_wise(*texts, "\t").to_pylist()
        digests = {
            month: [compute_digest(lines[start - offset : stop - offset]), int(stop - start)]
            for _, month, start, stop in year_spans
        }
        summary = CatalogueSummary(months=digests, files=len(lines))
        entry = ManifestEntry(compute_digest(digests), {}, summary)
        years[source, title, year] = CatalogueYear(take_rows, entry)
    return years
