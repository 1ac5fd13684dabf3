"""List the files of the named sources, and save the options for reading and linking them."""

from collections import defaultdict

from backnumber.align import date_options, schemas
from backnumber.align.readers.registry import DENSE_EXTENSIONS, EXTENSIONS, get_file_group
from backnumber.align.scope import Scope
from backnumber.align.settings import AlignSettings, LinkOptions
from backnumber.engine.ingest.inventory import Inventory, SourceRef
from backnumber.engine.ingest.nesting import resolve_source
from backnumber.engine.run import Run
from backnumber.errors import InputError
from backnumber.store import Manifest

INVENTORY = Inventory(
    schemas.LIST_FILES,
    schemas.READ_FILES,
    schemas.SOURCE_COMPARISONS,
    EXTENSIONS,
    get_file_group,
    DENSE_EXTENSIONS,
)


def load_link_options(manifest: Manifest) -> LinkOptions:
    return LinkOptions.model_validate(manifest.get(schemas.LINK_OPTIONS) or {})


def resolve_settings(settings: AlignSettings, manifest: Manifest) -> AlignSettings:
    """Replace a location inside a known source by that source, so that no file is stored twice.

    Unless the run names both newscasts and papers, unset link options take the store's values.
    """
    overrides: dict[str, object] = {
        kind: resolve_source(location, INVENTORY.list_sources(manifest, kind)).source
        for kind in settings.source_fields
        if (location := getattr(settings, kind))
    }
    if not (settings.newscasts and settings.papers):
        saved_options = load_link_options(manifest).model_dump(exclude=settings.model_fields_set)
        if "method" in settings.model_fields_set:
            saved_options.pop("threshold", None)
        overrides |= saved_options
    return AlignSettings.parse(settings.model_dump() | overrides)


def list_files(settings: AlignSettings, scope: Scope, run: Run) -> None:
    """List the named sources, and the others whose timestamps a new time zone re-dates."""
    manifest, named = run.store.manifest, scope.sources
    overrides = date_options.extract_overrides(settings)
    store_options = date_options.load_store_options(manifest) | overrides
    outdated = date_options.list_outdated_sources(manifest, store_options)
    outdated |= date_options.load_pending_sources(scope, manifest)
    replaced = {
        (ref[0], source)
        for ref in named
        for source in INVENTORY.build_reconciler(manifest, ref).nested_sources
    }
    unnamed = set(filter(is_reachable, outdated - named - replaced))
    # Sources differ only in their date order, or in a store from before it had one time zone.
    refs_by_options = defaultdict(list)
    for ref in sorted(named | unnamed):
        options = date_options.resolve_options(manifest, store_options, ref)
        refs_by_options[options._replace(**overrides) if ref in named else options].append(ref)
    changes = {
        **schemas.LINK_OPTIONS.assign(settings.model_dump(include=set(LinkOptions.model_fields))),
        **schemas.DATE_OPTIONS.assign(store_options),
        **date_options.assign_pending_sources(unnamed | (outdated & named)),
    }
    run.record.settings["time_zone"] = settings.time_zone or store_options.get("time_zone")
    for options, refs in refs_by_options.items():
        INVENTORY.reconcile(run, refs, options._asdict(), settings.allow_removals, changes)


def is_reachable(source_ref: SourceRef) -> bool:
    try:
        return bool(INVENTORY.list_files(*source_ref))
    except InputError:
        return False


def remove_source(source: str, run: Run) -> None:
    source_refs = {(kind, source) for kind in EXTENSIONS}
    run.store.commit(lambda manifest: INVENTORY.remove_sources(manifest, source_refs))
