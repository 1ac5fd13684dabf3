"""List a source's files and merge them into the catalogue, one object for each title and year."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.ingest.moves import Move
from backnumber.engine.ingest.nesting import refuse_store_overlap, resolve_source
from backnumber.engine.ingest.reconciler import SourceReconciler
from backnumber.engine.run import Run
from backnumber.engine.stage import EmptySummary
from backnumber.errors import InputError
from backnumber.io.filesystem.locations import make_absolute
from backnumber.layout.readers.catalogue import get_title_key
from backnumber.layout.readers.catalogue.labels import LabelledIssue, catalogue_labelled_issues
from backnumber.layout.readers.iiif.walk import CollectionWalker
from backnumber.layout.readers.scan_formats import is_scan
from backnumber.layout.readers.source_listing import (
    SourceListing,
    is_directory_source,
    is_iiif,
    list_iiif_source,
    list_source,
)
from backnumber.layout.saved_settings import (
    build_naming,
    load_naming,
    save_analysis_options,
    save_naming,
    transfer_analysis_options,
)
from backnumber.layout.schemas import (
    ANALYSIS_OPTIONS,
    BUILD_CATALOGUE,
    LISTING_STATES,
    METS,
    NAMING,
    READ_METS,
    CatalogueEntries,
    ListingState,
)
from backnumber.layout.scope import Scope
from backnumber.layout.settings import LayoutSettings
from backnumber.layout.stages import catalogue_moves
from backnumber.layout.stages.catalogue_merge import merge_rows
from backnumber.layout.stages.catalogue_years import get_source_entries, rebuild_year
from backnumber.store import Changes, Manifest, ManifestEntry, compute_digest
from backnumber.store.run_records import describe_installation, list_recent_runs

# Increment it when METS files or IIIF manifests would be parsed differently.
_METS_VERSION = "3"
_MAX_SUGGESTED_TITLES = 20


def resolve_scope(settings: LayoutSettings, manifest: Manifest) -> Scope:
    """A directory inside a known source is read as part of that source."""
    directories = _list_nestable_sources(make_absolute(settings.scans), manifest)
    return Scope.from_settings(settings, resolve_source(settings.scans, directories))


def build_catalogue(settings: LayoutSettings, scope: Scope, run: Run) -> None:
    _CatalogueUpdate(settings, scope, run).execute()
    pa.default_memory_pool().release_unused()  # Arrow would retain it until the driver exits


def repair_listings(run: Run) -> None:
    """List each source that has a corrupt entry again, with the settings of its last run."""
    sources = {
        id[0]
        for (ref, id), entry in run.view.get_entries().items()
        if ref in (BUILD_CATALOGUE, READ_METS) and run.is_corrupt(entry)
    }
    records = list_recent_runs(run.store) if sources else ()
    last_settings = {record.settings.get("scans"): record.settings for record in records}
    for source in sources & last_settings.keys():
        settings = LayoutSettings.parse(last_settings[source] | {"allow_removals": False})
        build_catalogue(settings, resolve_scope(settings, run.view), run)


def remove_source(source: str, run: Run) -> None:
    run.begin_writing()
    run.store.commit(lambda manifest: _build_removals(manifest, [source]))


def list_catalogued_sources(manifest: Manifest) -> set[str]:
    return {source for source, _, _ in manifest.get_all(BUILD_CATALOGUE)}


class _CatalogueUpdate:
    def __init__(self, settings: LayoutSettings, scope: Scope, run: Run) -> None:
        self.settings, self.scope, self.source, self.run = settings, scope, scope.source, run
        if is_directory_source(self.source):
            refuse_store_overlap(self.source, run.store, is_scan)
        known_sources = list_catalogued_sources(run.store.manifest)
        directories = _list_nestable_sources(self.source, run.store.manifest)
        self.nested_sources = SourceReconciler(self.source, directories).nested_sources
        self.reconciler = SourceReconciler(self.source, known_sources)
        self.saved_naming = load_naming(run.store, self.source, self.source in known_sources)
        self.naming = build_naming(settings, self.saved_naming)

    def execute(self) -> None:
        store = self.run.store
        mets_entry = store.manifest.get(READ_METS, self.source)
        cached_mets, is_cache_stale = METS.empty_table(), mets_entry is not None
        if mets_entry and mets_entry.key == _METS_VERSION and not self.run.is_corrupt(mets_entry):
            cached_mets = store.objects.get_table(mets_entry.objects["issues"])
            is_cache_stale = False
        listing = self._list_files(cached_mets)
        if listing is None:
            self.run.begin_writing()
            store.commit(self._save_options_for_all_titles)
            return
        rows = self._filter_only_title(listing.rows)
        self.run.begin_writing()
        if is_cache_stale or not listing.mets.equals(cached_mets):
            self._save_mets(listing.mets)
        moves = self.nested_sources | self.reconciler.find_moved_sources(
            partial(catalogue_moves.detect_source_move, store, self.source, rows)
        )
        store.commit(partial(self._build_changes, rows, listing.state, moves))

    def _list_files(self, cached_mets: pa.Table) -> SourceListing | None:
        """Return None if the stored catalogue is up to date."""
        if is_iiif(self.source):
            rate = self.settings.requests_per_second
            walk = CollectionWalker(rate, cached_mets, self._save_mets, self._select_iiif_issues)
            return list_iiif_source(self.source, self.naming, walk)
        if self.scope.subdirectory:
            return self._list_subdirectory(cached_mets)
        state = self._get_catalogued_state()
        return list_source(self.source, self.naming, cached_mets, state, self.run.ctime_cutoff)

    def _list_subdirectory(self, cached_mets: pa.Table) -> SourceListing | None:
        """The run's title or pattern applies to the subdirectory. By default, the source's do."""
        naming, cutoff = self.naming, self.run.ctime_cutoff
        if not (naming.title or naming.pattern):
            naming = replace(self.saved_naming, date_order=naming.date_order)
            listing = list_source(self.source, naming, cached_mets, "", cutoff)
            if listing and pc.any(self.scope.build_path_mask(listing.rows)).as_py():
                return listing
        listing = list_source(self.scope.subdirectory, naming, METS.empty_table(), "", cutoff)
        no_move = Move(self.source, self.source)
        return listing and SourceListing(
            catalogue_moves.relocate_rows(listing.rows, self.source, no_move), cached_mets
        )

    def _select_iiif_issues(self, issues: Sequence[LabelledIssue]) -> list[bool]:
        """Select the issues whose manifests to revalidate. An undated one is in every range."""
        return [
            not self.settings.dry_run
            and self.scope.has_title(issue.title)
            and (not issue.date or self.scope.from_date <= issue.date <= self.scope.to_date)
            for issue in catalogue_labelled_issues(issues, self.naming)
        ]

    def _save_mets(self, mets: pa.Table) -> None:
        self.run.begin_writing()
        objects = {"issues": self.run.store.objects.put_table(mets)}
        entry = ManifestEntry(_METS_VERSION, objects, EmptySummary())
        self.run.store.commit(lambda manifest: READ_METS.assign(entry, self.source))

    def _get_catalogued_state(self) -> str:
        """Return the state of the files from which this run would build the stored catalogue."""
        manifest = self.run.store.manifest
        saved = manifest.get(LISTING_STATES, self.source)
        if not saved or not self.scope.is_whole_source or self.run.corrupt_objects:
            return ""
        key = self._compute_listing_key(get_source_entries(manifest, self.source))
        return saved["state"] if saved["key"] == key else ""

    def _compute_listing_key(self, entries: CatalogueEntries) -> str:
        # Any change of code may change how a name is parsed.
        code_digest = describe_installation()["code"]
        other_sources = [sorted(self.nested_sources), self.reconciler.vanished_sources]
        year_keys = [(id, entry.key) for id, entry in sorted(entries.items())]
        return compute_digest(code_digest, self.naming, other_sources, year_keys)

    def _filter_only_title(self, rows: pa.Table) -> pa.Table:
        """Apply --only-title, and rename that title to --title if it is given."""
        if not (only_title := self.settings.only_title):
            return rows
        titles = sorted(filter(None, pc.unique(rows["title"]).to_pylist()))
        matches = [title for title in titles if get_title_key(title) == get_title_key(only_title)]
        if not matches:
            raise InputError(
                f"{self.source} has no title '{only_title}'. "
                f"Give --only-title one of: {', '.join(titles[:_MAX_SUGGESTED_TITLES])}."
            )
        rows = rows.filter(pc.field("title").isin(matches))
        if self.settings.title:
            rows = rows.set_column(0, "title", pa.repeat(self.settings.title, len(rows)))
        return rows

    def _build_changes(
        self, rows: pa.Table, state: str, moves: dict[str, Move], manifest: Manifest
    ) -> Changes:
        objects, scope, source = self.run.store.objects, self.scope, self.source
        old_entries = get_source_entries(manifest, source, *moves)
        entries = {
            id: rebuild_year(objects, id, entry, rows) if self.run.is_corrupt(entry) else entry
            for id, entry in old_entries.items()
        }
        if moves:
            entries = catalogue_moves.adopt_sources(objects, entries, source, moves)
        selected = rows if scope.is_whole_source else rows.filter(scope.build_row_mask(rows))
        entries = merge_rows(objects, entries, rows, selected, scope, self.settings.allow_removals)
        all_keys = {get_title_key(title) for _, title, _ in entries}
        named_titles = pc.unique(selected["title"]).to_pylist()
        named_keys = {get_title_key(title or "") for title in named_titles}
        transfers = transfer_analysis_options(manifest, moves, source)
        after_transfers = manifest.copy()
        after_transfers.apply(transfers)
        listing_state = ListingState(state=state, key=self._compute_listing_key(entries))
        return {
            **_build_removals(manifest, moves),
            **{(BUILD_CATALOGUE, id): entries.get(id) for id in old_entries | entries},
            **transfers,
            **save_analysis_options(after_transfers, source, all_keys, named_keys, self.settings),
            **({} if scope.subdirectory else save_naming(manifest, source, self.naming)),
            **(LISTING_STATES.assign(listing_state, source) if scope.is_whole_source else {}),
        }

    def _save_options_for_all_titles(self, manifest: Manifest) -> Changes:
        keys = {get_title_key(title) for _, title, _ in get_source_entries(manifest, self.source)}
        return save_analysis_options(manifest, self.source, keys, keys, self.settings)


def _list_nestable_sources(source: str, manifest: Manifest) -> set[str]:
    """Only directories can contain each other, not CSV listings or IIIF collections."""
    if not is_directory_source(source):
        return set()
    return set(filter(is_directory_source, list_catalogued_sources(manifest)))


def _build_removals(manifest: Manifest, sources: Collection[str]) -> Changes:
    return {
        (section, id): None
        for section in (BUILD_CATALOGUE, READ_METS, LISTING_STATES, NAMING, ANALYSIS_OPTIONS)
        for id in manifest.get_all(section)
        if id[0] in sources
    }
