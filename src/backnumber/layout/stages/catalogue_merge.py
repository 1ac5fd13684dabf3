"""Merging a source's new catalogue rows into its stored ones, within a run's scope."""

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.ingest.removals import refuse_large_removal
from backnumber.errors import InputError
from backnumber.formats.urls import redact_urls
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.listing import ABSENT
from backnumber.layout.readers.catalogue import get_title_key
from backnumber.layout.schemas import CATALOGUE, CatalogueEntries
from backnumber.layout.scope import Scope
from backnumber.layout.stages.catalogue_years import read_rows, split_years
from backnumber.store import ObjectStore


def merge_rows(
    objects: ObjectStore,
    entries: CatalogueEntries,
    listed: pa.Table,
    selected: pa.Table,
    scope: Scope,
    allow_removals: bool,
) -> CatalogueEntries:
    """Replace the rows of `entries` in `scope` by `selected`, the rows of `listed` in `scope`.

    Only changed years are written.
    """
    unaffected: CatalogueEntries = {}
    if scope.is_whole_source:
        years = split_years(scope.source, selected)
        changed = (
            entry
            for id, entry in entries.items()
            if id not in years or years[id].entry.key != entry.key
        )
        replaced = read_rows(objects, changed)
        known_count = sum(entry.summary["files"] for entry in entries.values())
    else:
        stored, unaffected, samples = _read_affected_years(objects, entries, selected, scope)
        in_scope = scope.build_row_mask(stored)
        replaced = stored.filter(in_scope)
        known_count = len(replaced)
        is_moved = _build_moved_mask(stored, listed, selected)
        kept = stored.filter(pc.invert(pc.or_(in_scope, is_moved)))
        _refuse_split_title(scope.source, pa.concat_tables([kept, *samples]), listed)
        years = split_years(scope.source, pa.concat_tables([kept, selected]))
    if not allow_removals:
        refuse_large_removal(scope.source, _find_vanished_paths(replaced, listed), known_count)
    new_ids = [id for id in years if id not in entries or entries[id].key != years[id].entry.key]
    new_entries = map_concurrently(lambda id: years[id].write(objects), new_ids, objects.root)
    written = dict(zip(new_ids, new_entries, strict=True))
    return unaffected | {id: written.get(id) or entries[id] for id in years}


def _read_affected_years(
    objects: ObjectStore, entries: CatalogueEntries, selected: pa.Table, scope: Scope
) -> tuple[pa.Table, CatalogueEntries, list[pa.Table]]:
    """Return the rows of the years that may change, the other entries, and two rows of each."""
    paths = set(selected["path"].to_pylist())
    selected_years = (
        {id[1:] for id in split_years(scope.source, selected)} if scope.subdirectory else ()
    )
    references = [entry.objects["files"] for entry in entries.values()]
    tables = map_concurrently(objects.get_table, references, objects.root)
    affected, unaffected, samples = [CATALOGUE.empty_table()], {}, []
    for (id, entry), rows in zip(entries.items(), tables, strict=True):
        in_scope = scope.has_year(*id[1:]) and (
            id[1:] in selected_years or pc.any(scope.build_path_mask(rows)).as_py()
        )
        if in_scope or not paths.isdisjoint(rows["path"].to_pylist()):
            affected.append(rows)
        else:
            unaffected[id] = entry
            samples.append(rows.take([0, len(rows) - 1]) if len(rows) else rows)
    return pa.concat_tables(affected), unaffected, samples


def _build_moved_mask(stored: pa.Table, listed: pa.Table, selected: pa.Table) -> pa.ChunkedArray:
    """Mark the `stored` rows of files that now have a date or title in scope.

    A row stays if it is still listed outside the scope, as one file can have several rows.
    """
    same_files = listed.filter(pc.is_in(listed["path"], selected["path"]))
    is_selected = pc.is_in(_build_keys(same_files), _build_keys(selected))
    unselected = same_files.filter(pc.invert(is_selected))
    is_still_listed = pc.is_in(_build_keys(stored), _build_keys(unselected))
    return pc.and_not(pc.is_in(stored["path"], selected["path"]), is_still_listed)


def _find_vanished_paths(stored: pa.Table, listed: pa.Table) -> list[str]:
    exists = pc.field("fingerprint") != ABSENT
    present = listed.filter(pc.is_in(listed["path"], stored["path"])).filter(exists)
    vanished = stored.filter(exists & ~pc.field("path").isin(present["path"].combine_chunks()))
    # A stored URL with credentials has not vanished: it is now listed without them.
    return [path for path in vanished["path"].to_pylist() if redact_urls(path) == path]


def _refuse_split_title(source: str, kept: pa.Table, listed: pa.Table) -> None:
    """Renaming only some dates would split one publication into two titles."""
    listed = listed.filter(pc.is_in(listed["path"], kept["path"]))
    new_titles = listed["title"].take(pc.index_in(_build_keys(kept), _build_keys(listed)))
    pairs = pa.table({"old": kept["title"], "new": new_titles}).drop_null().group_by(["old", "new"])
    for pair in pairs.aggregate([]).to_pylist():
        if get_title_key(pair["old"]) != get_title_key(pair["new"]):
            raise InputError(
                f"{source} was read as '{pair['old']}', and this run would name only some of its "
                f"dates '{pair['new']}'. Give the same --title, or leave out --from and --to."
            )


def _build_keys(rows: pa.Table) -> pa.ChunkedArray:
    dates = pc.fill_null(rows["date"].cast(pa.string()), "")
    return pc.binary_join_element_wise(dates, rows["path"], " ")
