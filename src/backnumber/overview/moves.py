"""Detection of the sources, examples and subject lists that a run names at a new location."""

from collections.abc import Iterator, Sequence
from functools import partial

from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.ingest.moved_sources import find_moved_sources
from backnumber.engine.ingest.moves import (
    Move,
    RecordKeys,
    detect_move,
    has_vanished,
    sample_evenly,
)
from backnumber.engine.run import Run
from backnumber.overview import checkpoints, locations
from backnumber.overview.requests import INLINE_LIST_PREFIX
from backnumber.overview.schemas import SUBJECT_LISTS
from backnumber.overview.stages.documents import list_blocks
from backnumber.store import Changes, Manifest, ManifestEntry, ObjectStore

_MAX_SAMPLED_BLOCKS = 10


def replace_moved_sources(run: Run, source_ref: SourceRef) -> bool:
    """Point the users of each moved source at `source_ref`. Return whether any source had moved."""
    detect = partial(_detect_move, run.store.objects, source_ref)
    new_locations = find_moved_sources(run, locations.INVENTORY, source_ref, detect)
    if new_locations:
        changes = dict(locations.relocate_requests(run.view, source_ref[0], new_locations))
        for location in new_locations:
            changes |= locations.remove_listing(run.view, (source_ref[0], location))
        run.commit(changes)
    return bool(new_locations)


def remove_moved_lists(manifest: Manifest, model: str, location: str) -> Changes:
    """Remove the model's vanished lists of subjects that the list at `location` replaces."""
    lists = manifest.get_grouped(SUBJECT_LISTS).get(model, {})

    def get_keys(path: str) -> list[RecordKeys]:
        return [RecordKeys(path, name, (name,)) for name, *_ in lists[path]["subjects"]]

    return {
        (SUBJECT_LISTS, (model, old_location)): None
        for old_location in lists.keys() - {location}
        if not old_location.startswith(INLINE_LIST_PREFIX) and has_vanished(old_location)
        if detect_move(old_location, location, get_keys(old_location), get_keys(location))
    }


def _detect_move(
    objects: ObjectStore,
    source_ref: SourceRef,
    old_source: str,
    old_results: Sequence[ManifestEntry],
    new_results: Sequence[ManifestEntry],
) -> Move | None:
    kind, new_source = source_ref
    old_blocks, new_blocks = (
        [block.reference for entry in results for block in list_blocks(entry)]
        for results in (old_results, new_results)
    )
    read_keys = _read_example_keys if kind == "examples" else _read_source_keys
    old_records = list(read_keys(objects, sample_evenly(old_blocks, _MAX_SAMPLED_BLOCKS)))
    return detect_move(old_source, new_source, old_records, read_keys(objects, new_blocks))


def _read_source_keys(objects: ObjectStore, blocks: Sequence[str]) -> Iterator[RecordKeys]:
    for block in blocks:
        for row in objects.get_table(block, ["id", "text", "path", "date"]).to_pylist():
            identity, text = row["id"].rpartition("/")[2], row["text"]
            yield RecordKeys(row["path"], identity, (hash(text),), row["date"] or "", text)


def _read_example_keys(objects: ObjectStore, blocks: Sequence[str]) -> Iterator[RecordKeys]:
    for block in blocks:
        for example in checkpoints.get_examples(objects, [block]):
            text = " ".join([example.lead, *(section.text for section in example.sections)])
            yield RecordKeys("examples", example.title, (hash(text),), text=text)
