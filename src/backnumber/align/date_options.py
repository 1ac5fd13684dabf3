"""The time zone and date order that are saved in a store.

The time zone defines the archive's days, so it applies to every source. The date order describes
how one source is written, so the store's value is only the default for a new source.
"""

from collections.abc import Collection
from posixpath import basename
from typing import NamedTuple

from backnumber.align import schemas
from backnumber.align.scope import Scope
from backnumber.align.settings import AUTO, ReadOptions
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.ingest.moves import has_vanished
from backnumber.engine.run import Run
from backnumber.formats.dates import DateOrder
from backnumber.io.filesystem.listing import ABSENT, get_fingerprints
from backnumber.io.filesystem.locations import is_within
from backnumber.store import Changes, Manifest


class DateOptions(NamedTuple):
    """The options that one source is read with. None means auto."""

    time_zone: str | None
    date_order: DateOrder | None


def load_source_options(manifest: Manifest) -> dict[SourceRef, DateOptions]:
    return {
        (kind, source): DateOptions(entry.summary["time_zone"], entry.summary["date_order"])
        for (kind, source, _), entry in manifest.get_all(schemas.LIST_FILES).items()
    }


def load_store_options(manifest: Manifest) -> schemas.StoreDateOptions:
    """Return the saved options. One that was never saved has the value that all sources share."""
    shared: schemas.StoreDateOptions = {}
    source_options = load_source_options(manifest).values()
    if len(zones := {options.time_zone for options in source_options}) == 1:
        shared["time_zone"] = zones.pop()
    if len(orders := {options.date_order for options in source_options}) == 1:
        shared["date_order"] = orders.pop()
    return shared | (manifest.get(schemas.DATE_OPTIONS) or {})


def extract_overrides(settings: ReadOptions) -> schemas.StoreDateOptions:
    overrides: schemas.StoreDateOptions = {}
    if settings.time_zone:
        overrides["time_zone"] = None if settings.time_zone == AUTO else settings.time_zone
    if settings.date_order:
        overrides["date_order"] = None if settings.date_order == "auto" else settings.date_order
    return overrides


def resolve_options(
    manifest: Manifest, store_options: schemas.StoreDateOptions, source_ref: SourceRef
) -> DateOptions:
    """Return the options for `source_ref`, which may be new to the store."""
    kind, location = source_ref
    sources = load_source_options(manifest)
    same_kind = {ref[1]: options for ref, options in sources.items() if ref[0] == kind}
    # The source itself, or the sources inside it that it replaces.
    existing = [options for source, options in same_kind.items() if is_within(source, location)]
    if not existing and len(set(sources.values())) > 1:
        existing = [same_kind[source] for source in _find_earlier_locations(manifest, source_ref)]
    nearest = [*existing, *same_kind.values(), *sources.values(), DateOptions(None, None)][0]
    options = nearest._replace(**store_options)
    return options._replace(date_order=nearest.date_order) if existing else options


def list_outdated_sources(
    manifest: Manifest, store_options: schemas.StoreDateOptions
) -> set[SourceRef]:
    """Return the sources whose timestamps were converted with another zone than the store's."""
    sources = load_source_options(manifest)
    return {
        (kind, source)
        for (kind, source, _), entry in manifest.get_all(schemas.READ_FILES).items()
        if (options := sources.get((kind, source)))
        if options.time_zone != store_options.get("time_zone", options.time_zone)
        # Corrections seldom have a time of day.
        if entry.summary.get("has_timestamps", kind != "corrections")
    }


def load_pending_sources(scope: Scope, manifest: Manifest) -> frozenset[SourceRef]:
    """Return the sources being re-dated. A run that names no source, such as `site`, reads none."""
    pending = manifest.get(schemas.PENDING_SOURCES)
    if pending is None or not scope.sources:
        return frozenset()
    source_refs = frozenset((kind, source) for kind, source in pending["sources"])
    return source_refs.intersection(load_source_options(manifest))


def assign_pending_sources(source_refs: Collection[SourceRef]) -> Changes:
    sources = sorted([kind, source] for kind, source in source_refs)
    return schemas.PENDING_SOURCES.assign({"sources": sources} if sources else None)


def clear_pending_sources(run: Run) -> None:
    if run.view.get(schemas.PENDING_SOURCES) is not None and not run.failed_slices:
        run.commit(schemas.PENDING_SOURCES.assign(None))


def _find_earlier_locations(manifest: Manifest, source_ref: SourceRef) -> list[str]:
    """Return the vanished sources whose first file is now in `source_ref` under the same name.

    `replace_moved_sources` compares dated records, so it needs both read with the same options.
    """
    kind, location = source_ref
    first_paths: dict[str, str] = {}
    for source_kind, source, path in manifest.get_all(schemas.LIST_FILES):
        if source_kind == kind:
            first_paths.setdefault(source, path)
    matches = []
    for source, path in first_paths.items():
        new_path = location + path.removeprefix(source)
        is_candidate = basename(new_path) == basename(path) and has_vanished(source)
        if is_candidate and get_fingerprints([new_path])[new_path] != ABSENT:
            matches.append(source)
    return matches
