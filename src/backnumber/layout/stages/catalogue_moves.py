"""Transferring the catalogue rows of a nested or moved source to the source that replaces it."""

from collections.abc import Iterator, Mapping
from posixpath import basename

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.ingest.moves import Move, RecordKeys, detect_move, sample_evenly
from backnumber.io.filesystem.listing import ABSENT, strip_ctime
from backnumber.layout.schemas import CatalogueEntries
from backnumber.layout.stages.catalogue_years import get_source_entries, read_rows, split_years
from backnumber.store import ObjectStore, Store

_MAX_SAMPLED_YEARS = 10
_MAX_SAMPLED_FILES_PER_YEAR = 100


def detect_source_move(store: Store, source: str, rows: pa.Table, old_source: str) -> Move | None:
    """Compare a sample of the vanished `old_source` with `rows`, the new listing of `source`."""
    entries = list(get_source_entries(store.manifest, old_source).values())
    if not entries:  # a concurrent run has removed it
        return None
    samples = []
    for entry in sample_evenly(entries, _MAX_SAMPLED_YEARS):
        year = store.objects.get_table(entry.objects["files"])
        samples.append(year.take(sample_evenly(range(len(year)), _MAX_SAMPLED_FILES_PER_YEAR)))
    old_rows = pa.concat_tables(samples)
    new_rows = rows.filter(pc.is_in(rows["date"], old_rows["date"].combine_chunks()))
    return detect_move(old_source, source, list(_get_keys(old_rows)), _get_keys(new_rows))


def adopt_sources(
    objects: ObjectStore, entries: CatalogueEntries, source: str, moves: Mapping[str, Move]
) -> CatalogueEntries:
    """Return the entries of `source` with the rows of the sources in `moves`, which override."""

    def read_source(location: str) -> pa.Table:
        return read_rows(objects, (entry for id, entry in entries.items() if id[0] == location))

    rows = read_source(source)
    for old_source, move in sorted(moves.items()):
        adopted_rows = relocate_rows(read_source(old_source), source, move)
        is_overridden = pc.field("path").isin(adopted_rows["path"].combine_chunks())
        rows = pa.concat_tables([rows.filter(~is_overridden), adopted_rows])
    return {id: year.write(objects) for id, year in split_years(source, rows).items()}


def relocate_rows(rows: pa.Table, source: str, move: Move) -> pa.Table:
    paths = pa.array(map(move.relocate, rows["path"].to_pylist()), pa.string())
    for name, column in (("path", paths), ("source", pa.repeat(source, len(rows)))):
        rows = rows.set_column(rows.schema.get_field_index(name), name, column)
    return rows


def _get_keys(rows: pa.Table) -> Iterator[RecordKeys]:
    """Uncompressed scans of two titles can share a name and a size, but not also an mtime."""
    for row in rows.filter(pc.field("fingerprint") != ABSENT).to_pylist():
        identity, version = (basename(row["path"]), row["date"]), strip_ctime(row["fingerprint"])
        size = version.partition(":")[0]
        contents = ((row["date"], version), (identity, size, row["title"]))
        yield RecordKeys(row["path"], identity, contents)
