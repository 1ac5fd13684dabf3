"""What a store holds of its sources, computed from the manifest alone."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from backnumber.layout.schemas import DECODE_SCANS, GATHER_PAGES
from backnumber.layout.scope import Scope
from backnumber.layout.stages.catalogue import list_catalogued_sources
from backnumber.layout.stages.scans import group_catalogue_by_month, has_unreadable_files
from backnumber.store import Manifest


class SourceSummary(NamedTuple):
    # By status, and also "lost" (unreadable, with no readable copy) and "undated".
    file_counts: Counter[str]
    lost_examples: list[str]


def summarize_source(manifest: Manifest, scope: Scope) -> SourceSummary:
    """Summarize the files in `scope`, rounded out to whole months."""
    summary = SourceSummary(Counter(), [])
    for (title, month), entry in manifest.get_all(DECODE_SCANS).items():
        counts_by_source = entry.summary.get("sources", {})
        if scope.has_month(title, month, counts_by_source):
            counts = counts_by_source[scope.source]
            summary.file_counts.update(counts)
            summary.file_counts["undated"] += 0 if month else counts.get("skipped", 0)
            summary.lost_examples.extend(entry.summary["lost"].get(scope.source, []))
    return summary


def list_titles(manifest: Manifest, scope: Scope) -> list[str]:
    """Return the titles that have dated files in `scope`."""
    titles = {
        title
        for (title, month), parts in group_catalogue_by_month(manifest).items()
        if month and scope.has_month(title, month, [part.source for part in parts])
    }
    return sorted(titles)


def list_sources(manifest: Manifest) -> list[str]:
    """Include any source that an interrupted `forget` has only partly removed."""
    decoded = (entry.summary["sources"] for entry in manifest.get_all(DECODE_SCANS).values())
    return sorted(list_catalogued_sources(manifest).union(*decoded))


def list_unreadable_tables(manifest: Manifest) -> Iterator[str]:
    months = manifest.get_grouped(DECODE_SCANS)
    for (title,), entry in manifest.get_all(GATHER_PAGES).items():
        if any(map(has_unreadable_files, months.get(title, {}).values())):
            yield from entry.objects.values()


def count_pending_files(manifest: Manifest) -> Counter[str]:
    """Count each source's files in the months that have changed since they were decoded."""
    counts: Counter[str] = Counter()
    for id, parts in group_catalogue_by_month(manifest).items():
        entry = manifest.get(DECODE_SCANS, *id)
        for part in parts:
            if not entry or entry.summary["listed"].get(part.source) != part.digest:
                counts[part.source] += part.file_count
    return counts
