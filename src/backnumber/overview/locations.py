"""The job's sources, and the locations within them that each model uses."""

from collections.abc import Collection, Mapping
from typing import Any

from backnumber.engine.ingest.inventory import Inventory, SourceRef
from backnumber.engine.ingest.nesting import contains, find_innermost
from backnumber.overview.readers.registry import EXTENSIONS
from backnumber.overview.schemas import (
    LIST_FILES,
    MODEL_SOURCES,
    READ_DOCUMENTS,
    SEARCH_WEB,
    SELF_SOURCE,
    SOURCE_COMPARISONS,
    STORE_SOURCES,
    SUBJECT_LISTS,
    TRAININGS,
)
from backnumber.store import Changes, Manifest, PartitionId, Section

INVENTORY = Inventory(LIST_FILES, READ_DOCUMENTS, SOURCE_COMPARISONS, EXTENSIONS)


def list_sources(manifest: Manifest, kind: str) -> set[str]:
    """Return the files and directories of `kind` and, for "sources", also the stores."""
    stores = manifest.get_grouped(STORE_SOURCES) if kind == "sources" else {}
    return {*INVENTORY.list_sources(manifest, kind), *stores}


def list_removable_locations(manifest: Manifest) -> set[str]:
    return {
        *(location for _, location in INVENTORY.list_source_refs(manifest)),
        *(location for _, location in manifest.get_all(MODEL_SOURCES)),
        *(location for _, location in manifest.get_all(SUBJECT_LISTS)),
        *(location for location, _ in manifest.get_all(STORE_SOURCES)),
        *(url for url, _ in manifest.get_all(SEARCH_WEB)),
    }


def list_requested_refs(manifest: Manifest) -> set[SourceRef]:
    """Return the locations that models use. Each is a source, or is inside one."""
    refs = {("sources", location) for _, location in manifest.get_all(MODEL_SOURCES)}
    for training in manifest.get_all(TRAININGS).values():
        refs.add(("examples", training["examples"]))
        if training["sources"]:
            refs.add(("sources", training["sources"]))
    return refs


def add_model_sources(manifest: Manifest, model: str, locations: Collection[str]) -> Changes:
    """Add `locations` to the sources of `model`, and drop each that is inside another."""
    all_locations = {*manifest.get_grouped(MODEL_SOURCES).get(model, ()), *locations}
    sources = list_sources(manifest, "sources")
    return {
        (MODEL_SOURCES, (model, location)): None
        if any(contains(other, location, sources) for other in all_locations - {location})
        else True
        for location in all_locations
    }


def relocate_requests(manifest: Manifest, kind: str, new_locations: Mapping[str, str]) -> Changes:
    """Point the models that use a replaced source, or a part of one, at its new location."""
    sources = list_sources(manifest, kind)

    def relocate(location: str) -> str:
        source = find_innermost(location, sources)
        return new_locations.get(source, source) + location.removeprefix(source)

    changes: dict[tuple[Section[Any], PartitionId], object] = {}
    for id, training in manifest.get_all(TRAININGS).items():
        if location := training["examples"] if kind == "examples" else training["sources"]:
            changes[TRAININGS, id] = {**training, kind: relocate(location)}
    for model, location in manifest.get_all(MODEL_SOURCES) if kind == "sources" else ():
        changes.setdefault((MODEL_SOURCES, (model, location)), None)
        changes[MODEL_SOURCES, (model, relocate(location))] = True
    return changes


def remove_listing(manifest: Manifest, source_ref: SourceRef) -> Changes:
    """Remove the listing of a source of files, or of a store."""
    store_changes: Changes = {
        (setting, id): None
        for setting in (STORE_SOURCES, SELF_SOURCE)
        for id in manifest.get_all(setting)
        if ("sources", id[0]) == source_ref
    }
    return {**INVENTORY.remove_sources(manifest, [source_ref]), **store_changes}


def remove_location(location: str, manifest: Manifest) -> Changes:
    """Remove `location`, and every request for it or for a part of it."""

    def is_removed(kind: str, requested: str) -> bool:
        sources = list_sources(manifest, kind)
        return requested == location or (
            location in sources and contains(location, requested, sources)
        )

    keys = [key for kind in EXTENSIONS for key in remove_listing(manifest, (kind, location))]
    keys += [(SUBJECT_LISTS, id) for id in manifest.get_all(SUBJECT_LISTS) if id[1] == location]
    keys += [(SEARCH_WEB, id) for id in manifest.get_all(SEARCH_WEB) if id[0] == location]
    keys += [
        (MODEL_SOURCES, id)
        for id in manifest.get_all(MODEL_SOURCES)
        if is_removed("sources", id[1])
    ]
    keys += [
        (TRAININGS, id)
        for id, training in manifest.get_all(TRAININGS).items()
        if is_removed("examples", training["examples"])
    ]
    return dict.fromkeys(keys)
