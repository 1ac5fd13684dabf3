"""Read again the batches whose UTC timestamps have another inferred zone than before."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from backnumber.align import date_options
from backnumber.align.algorithms.zone_inference import collect_utc_days, infer_zones, list_offsets
from backnumber.align.schemas import READ_FILES, ReadSummary
from backnumber.align.scope import Scope
from backnumber.align.stages import read_files
from backnumber.align.stages.list_files import is_reachable
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.materialization import materialize_stage
from backnumber.engine.run import Run
from backnumber.engine.stage import Partition
from backnumber.store import Manifest, PartitionId


def group_summaries(manifest: Manifest) -> dict[SourceRef, list[ReadSummary]]:
    summaries = defaultdict(list)
    for (kind, source, _), entry in manifest.get_all(READ_FILES).items():
        summaries[kind, source].append(entry.summary)
    return summaries


def infer_source_zones(manifest: Manifest) -> dict[SourceRef, dict[str, str]]:
    """Return the inferred zones, by source and publisher."""
    zones = {}
    for ref, summaries in group_summaries(manifest).items():
        if (utc_days := collect_utc_days(summaries)) and ref[0] == "corrections":
            zones[ref] = infer_correction_zones(manifest)
        else:
            zones[ref] = infer_zones(summaries, utc_days)
    return zones


def infer_correction_zones(manifest: Manifest) -> dict[str, str]:
    """Return the zone of the newscasts, so that a correction falls on the day of its story."""
    entries = manifest.get_all(READ_FILES).items()
    summaries = [entry.summary for id, entry in entries if id[0] == "newscasts"]
    days = {day for summary in summaries for day in summary.get("days", ())}
    return infer_zones(summaries, {"": days.union(*collect_utc_days(summaries).values())})


def apply_inferred_zones(scope: Scope, run: Run) -> None:
    new_zones = _find_zone_changes(run.view)
    pending = date_options.load_pending_sources(scope, run.view)
    # Corrections follow the newscasts, whether or not this run names them.
    corrections = {(id[0], id[1]) for id in new_zones if id[0] == "corrections"}
    if unnamed := set(filter(is_reachable, corrections - scope.sources - pending)):
        pending |= unnamed
        run.commit(date_options.assign_pending_sources(pending))

    def plan_partitions(manifest: Manifest) -> Iterator[Partition[ReadSummary]]:
        for partition in read_files.plan_batches(scope.sources | pending, new_zones, manifest):
            entry = manifest.get(READ_FILES, *partition.id)
            is_counted = entry is not None and entry.run == run.record.id
            yield replace(
                partition,
                hints={**partition.hints, "is_counted": is_counted},
                in_scope=partition.in_scope and partition.id in new_zones,
                retry_hints=None,
            )

    if new_zones:
        materialize_stage(replace(read_files.build_stage(scope), plan=plan_partitions), run)


def _find_zone_changes(manifest: Manifest) -> dict[PartitionId, dict[str, str]]:
    """Return the new zones of each batch in which they would change an offset."""
    source_zones, changes = infer_source_zones(manifest), {}
    for id, entry in manifest.get_all(READ_FILES).items():
        utc_days, old_zones = entry.summary.get("utc_days", {}), entry.summary.get("zones", {})
        zones = source_zones[id[0], id[1]]
        new_zones = {publisher: zones[publisher] for publisher in utc_days if publisher in zones}
        if not _have_same_offsets(old_zones, new_zones, utc_days):
            changes[id] = new_zones
    return changes


def _have_same_offsets(
    old_zones: Mapping[str, str],
    new_zones: Mapping[str, str],
    utc_days: Mapping[str, Collection[str]],
) -> bool:
    for publisher, days in utc_days.items():
        old, new = old_zones.get(publisher), new_zones.get(publisher)
        if old == new:
            continue
        if not (old and new) or any(list_offsets(old, d) != list_offsets(new, d) for d in days):
            return False
    return True
