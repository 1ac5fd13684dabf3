"""Record the order in which corrections were given. A later one overrides an earlier one.

The unit is one file's corrections of one story, identified by their content. So renaming or copying
a file, or adding a row on another story to it, does not make its old corrections the latest.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from backnumber.align.schemas import CORRECTION_ORDER, LIST_FILES, READ_FILES, ReadSummary
from backnumber.align.settings import AlignSettings
from backnumber.align.stages.list_files import INVENTORY
from backnumber.engine.ingest.nesting import resolve_source
from backnumber.engine.run import Run
from backnumber.io.filesystem.listing import list_sizes_and_mtimes
from backnumber.io.filesystem.locations import is_within
from backnumber.store import Manifest, ManifestEntry, ObjectStore, compute_digest

_KIND = "corrections"


class CorrectionGroup(NamedTuple):
    path: str
    day: str  # "" if the corrections give none
    story_id: str
    content_digest: str


def load_order(manifest: Manifest) -> list[CorrectionGroup]:
    order = manifest.get(CORRECTION_ORDER)
    return [CorrectionGroup(*fields) for fields in order["groups"]] if order else []


def update_order(settings: AlignSettings, run: Run) -> None:
    """Move new and changed corrections to the end, and then any that this run was started to apply.

    A run that also names newscasts or papers may be a nightly repeat of one command. Its unchanged
    corrections keep their rank, or they would override every correction made since.
    """
    results = {id: entry for id, entry in run.view.get_all(READ_FILES).items() if id[0] == _KIND}
    order, initial = run.view.get(CORRECTION_ORDER), run.initial_manifest
    if run.store.dry_run or not results or (order and not settings.corrections):
        return
    named_source = applied_location = ""
    if settings.corrections:
        named = resolve_source(settings.corrections, INVENTORY.list_sources(run.view, _KIND))
        named_source = named.source
        applied_location = "" if settings.newscasts or settings.papers else named.location
    key = compute_digest([result.content_digest for result in results.values()])
    earlier_sources = INVENTORY.list_sources(initial, _KIND)
    if order and order["key"] == key and named_source in earlier_sources and not applied_location:
        return

    # For a group without a rank, the id of the run that read it earlier, if any did.
    run_ids: dict[CorrectionGroup, str] = {}
    for id, result in results.items():
        earlier_result = initial.get(READ_FILES, *id)
        is_unchanged = initial.get(LIST_FILES, *id) == run.view.get(LIST_FILES, *id)
        run_id = earlier_result.run if earlier_result and is_unchanged else run.record.id
        run_ids |= dict.fromkeys(_read_groups(run.store.objects, result), run_id)
    ranks: dict[CorrectionGroup, int] = {}
    for rank, group in enumerate(load_order(run.view)):
        # Skip removed sources. A group whose file has vanished passes its rank to a new path.
        if any(is_within(group.path, source) for source in earlier_sources):
            ranks[group if group in run_ids else group._replace(path="")] = rank
    is_directory = named_source and all(group.path != named_source for group in run_ids)
    listing = list_sizes_and_mtimes(named_source) if is_directory else {}
    mtimes = {f"{named_source}/{name}": mtime for name, (_, mtime) in listing.items()}

    def get_sort_key(group: CorrectionGroup) -> tuple[object, ...]:
        is_applied = bool(applied_location) and is_within(group.path, applied_location)
        rank = ranks.get(group, ranks.get(group._replace(path=""), float("inf")))
        return is_applied, rank, run_ids[group], mtimes.get(group.path, 0), group

    groups = [list(group) for group in sorted(run_ids, key=get_sort_key)]
    run.commit(CORRECTION_ORDER.assign({"key": key, "groups": groups}))


def _read_groups(
    objects: ObjectStore, result: ManifestEntry[ReadSummary]
) -> Iterator[CorrectionGroup]:
    for day in result.summary["days"]:
        groups = defaultdict(list)
        for row in objects.get_table(result.objects[f"day {day}"]).to_pylist():
            correction = (row["article_date"], row["article_id"], row["confirmed"])
            groups[row["source"], row["story_id"]].append(correction)
        for (path, story_id), corrections in groups.items():
            yield CorrectionGroup(path, day, story_id, compute_digest(corrections)[:12])
