"""Printing the layout job's results."""

import re
from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.printing import (
    MAX_EXAMPLES,
    format_count,
    print_line,
    print_pending_work,
    print_table,
    print_unreadable,
)
from backnumber.io.filesystem.listing import ABSENT
from backnumber.layout.result import LayoutResult
from backnumber.layout.schemas import ERAS
from backnumber.layout.scope import Scope
from backnumber.layout.source_summary import count_pending_files, list_sources, summarize_source
from backnumber.store import Store
from backnumber.store.publication import read_table

_NONE_IN_RANGE = "No scans fall within the dates that were asked for."


def print_result(result: LayoutResult) -> None:
    if result.store.dry_run:
        _print_dry_run(result)
        return
    _print_eras(result.named_eras)
    if not result.titles:
        print_line(_NONE_IN_RANGE)
    counts, decoded = result.file_counts, format_count(result.decoded, "scan")
    print_line(f"{_format_file_counts(counts)}; {decoded} decoded in this run.")
    if counts["unreadable"] or counts["undated"]:
        print_unreadable(result.lost_examples, result.store.root, "pages")
    print_line(f"Site: {result.site}")


def print_status(store: Store) -> None:
    pending_counts = count_pending_files(store.manifest)
    for source in list_sources(store.manifest):
        summary = summarize_source(store.manifest, Scope(source))
        print_line(f"Source {source}\n  {_format_file_counts(summary.file_counts)}")
        if count := pending_counts[source]:
            print_line(f"  {format_count(count, 'file')} still to do: run layout on it again")
        for example in summary.lost_examples[:MAX_EXAMPLES]:
            print_line(f"  Unreadable: {example}")
        print_line()
    _print_eras(read_table(store, "eras", ERAS))


def _print_dry_run(result: LayoutResult) -> None:
    rows, is_usable = result.read_catalogue(), pc.field("status") == ""
    if not len(rows):
        print_line(_NONE_IN_RANGE)
    print_line(f"Found {format_count(len(rows), 'file')} in {result.scope.source}.")
    paths = rows.filter(is_usable & (pc.field("fingerprint") == ABSENT))["path"]
    if len(paths):
        print_line(f"Listed but not there: {format_count(len(paths), 'file')}, such as {paths[0]}")
    aggregates = [("path", "count"), ("date", "count_distinct"), ("date", "min"), ("date", "max")]
    titles = rows.filter(is_usable).group_by("title").aggregate(aggregates).sort_by("title")
    cells = (list(row.values()) for row in titles.to_pylist())
    print_table(["title", "files", "dates", "first", "last"], cells)
    _print_rejected_files(rows.filter(~is_usable))
    print_line(f"Would decode {format_count(result.decoded, 'scan')}.")
    print_pending_work(result.computed)


def _print_rejected_files(rows: pa.Table) -> None:
    groups = defaultdict(list)
    for row in rows.select(["path", "reason"]).to_pylist():
        groups[re.sub(r"\d+", "", row["reason"])].append(row)
    if groups:
        print_line(f"Not understood, or not pages: {format_count(len(rows), 'file')}.")
    for group in sorted(groups.values(), key=len, reverse=True)[: 2 * MAX_EXAMPLES]:
        print_line(f"  {len(group):,} like {group[0]['path']}: {group[0]['reason']}")


def _print_eras(eras: pa.Table) -> None:
    rows_by_title = defaultdict(list)
    for era in eras.to_pylist():
        strength = None if era["strength"] is None else f"{era['strength']:.1f}"
        change = era["change"] or ""
        if era["coincides_with"]:
            change += f"; coincides with {era['coincides_with']}"
        row = [era["start"], era["end"], era["pages"], era["columns"], strength, change]
        rows_by_title[era["title"]].append(row)
    for title, rows in rows_by_title.items():
        print_line(f"{title}: {format_count(len(rows), 'era')}")
        print_table(["start", "end", "pages", "columns", "strength", "what changed"], rows)
        print_line()


def _format_file_counts(counts: Counter[str]) -> str:
    undated = f" ({counts['undated']:,} without a date)" if counts["undated"] else ""
    return (
        f"{format_count(counts['used'], 'front page')} used, "
        f"{format_count(counts['skipped'], 'file')} skipped{undated}, "
        f"{counts['unreadable']:,} unreadable"
    )
