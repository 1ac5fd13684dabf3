"""Remove each source whose records a named source has at a new location."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from backnumber.align.schemas import LIST_FILES, READ_FILES, SOURCE_COMPARISONS, ReadSummary
from backnumber.align.scope import Scope
from backnumber.align.stages.list_files import INVENTORY
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.ingest.moved_sources import find_moved_sources
from backnumber.engine.ingest.moves import Move, RecordKeys, detect_move, sample_evenly
from backnumber.engine.run import Run
from backnumber.store import ManifestEntry, ObjectStore

_MAX_SAMPLED_DAYS = 40

type _ReadResults = Sequence[ManifestEntry[ReadSummary]]


def replace_moved_sources(scope: Scope, run: Run) -> None:
    sections = (LIST_FILES, READ_FILES, SOURCE_COMPARISONS)
    for ref in sorted(scope.sources):
        moved = find_moved_sources(
            run, INVENTORY, ref, partial(_detect_move, run.store.objects, ref)
        )
        moved_refs = {(ref[0], source) for source in moved}
        run.commit(INVENTORY.remove_sources(run.view, moved_refs, sections))


def _detect_move(
    objects: ObjectStore,
    new_ref: SourceRef,
    old_source: str,
    old_results: _ReadResults,
    new_results: _ReadResults,
) -> Move | None:
    kind, new_source = new_ref
    days = sorted(_list_days(old_results))
    if _list_days(new_results).isdisjoint(days):
        return None
    # Corrections cannot be recreated, so all are compared, and none may be missing.
    is_sampled = kind != "corrections"
    days = sample_evenly(days, _MAX_SAMPLED_DAYS) if is_sampled else days
    old_records = list(_read_keys(objects, kind, old_results, days))
    new_records = _read_keys(objects, kind, new_results, days)
    return detect_move(old_source, new_source, old_records, new_records, is_sampled)


def _list_days(results: _ReadResults) -> set[str]:
    return {day for entry in results for day in entry.summary["days"]}


def _read_keys(
    objects: ObjectStore, kind: str, results: _ReadResults, days: Collection[str]
) -> Iterator[RecordKeys]:
    for entry in results:
        for day in sorted(entry.summary["days"].keys() & days):
            rows = objects.get_table(entry.objects[f"day {day}"]).to_pylist()
            lead_counts = Counter(row.get("lead") for row in rows)
            for row in rows:
                if kind == "corrections":
                    identity = (day, row["story_id"], row["article_id"])
                    yield RecordKeys(row["source"], identity, ((identity, row["confirmed"]),), day)
                    continue
                # Titles such as "Weather" recur, so the newscast or the edition is part of the key.
                issue = (day, row["outlet"], row.get("minutes"), row.get("edition"))
                headline, lead = row.get("title") or row.get("headline") or "", row.get("lead")
                contents = [hash((issue, headline))] if headline else []
                if lead and lead_counts[lead] == 1:
                    contents.append(hash((issue, row["id"], lead)))
                text = f"{headline} {lead or ''}"
                yield RecordKeys(row["source"], (issue, row["id"]), tuple(contents), day, text)
