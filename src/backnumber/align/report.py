"""What the command line prints of an align run and of a store."""

from backnumber.align.notices import describe_time_zones, describe_waiting_days
from backnumber.align.result import AlignResult, list_source_entries, list_source_refs
from backnumber.align.schemas import GATHER_DAYS, LINK_STORIES
from backnumber.align.stages.list_files import INVENTORY
from backnumber.engine.ingest.inputs import count_unreadable
from backnumber.engine.printing import (
    MAX_EXAMPLES,
    format_count,
    print_line,
    print_pending_work,
    print_unused_inputs,
)
from backnumber.store import Manifest, Store


def print_result(result: AlignResult) -> None:
    if result.store.dry_run:
        _print_dry_run(result)
        return
    _print_totals(result.store.manifest)
    days = format_count(result.computed.get(LINK_STORIES.name, 0), "day")
    print_line(f"This run read {format_count(result.files_read, 'file')} and linked {days}.")
    _print_notices(result.store.manifest)
    print_unused_inputs(result.unreadable, result.unreadable_examples, result.store.root)
    print_line(f"Site: {result.site}")


def print_status(store: Store) -> None:
    source_refs = sorted(list_source_refs(store.manifest))
    for kind, source in source_refs:
        count, examples = count_unreadable(list_source_entries(store.manifest, [(kind, source)]))
        print_line(f"Source {source}\n  {kind}; {count:,} files or rows could not be used")
        for example in examples[:MAX_EXAMPLES]:
            print_line(f"  Unreadable: {example}")
    if source_refs:
        _print_totals(store.manifest)
        _print_notices(store.manifest)
        print_line()


def _print_dry_run(result: AlignResult) -> None:
    for kind, source in sorted(result.scope.sources):
        file_count = INVENTORY.count_files(result.store.manifest, (kind, source))
        print_line(f"Found {format_count(file_count, 'file')} of {kind} in {source}.")
    for example in result.unreadable_examples[:MAX_EXAMPLES]:
        print_line(f"Not understood when last read: {example}")
    files = format_count(result.files_read, "file")
    print_line(f"Would read {files}, and link the days that they change.")
    print_pending_work(result.computed)


def _print_totals(manifest: Manifest) -> None:
    days = [entry.summary for entry in manifest.get_all(LINK_STORIES).values()]
    story_count = sum(day["stories"] for day in days)
    linked_count = sum(day["linked"] for day in days)
    papers = manifest.get_grouped(GATHER_DAYS).get("papers", {}).values()
    print_line(
        f"Stories: {story_count:,} on {format_count(len(days), 'day')}; {linked_count:,} linked, "
        f"{story_count - linked_count:,} with no match. "
        f"Articles: {sum(entry.summary['rows'] for entry in papers):,}."
    )
    if day_count := sum(not day["articles"] for day in days):
        print_line(f"{format_count(day_count, 'day')} of newscasts with no papers within reach.")


def _print_notices(manifest: Manifest) -> None:
    for line in (*describe_time_zones(manifest), *describe_waiting_days(manifest)):
        print_line(line)
