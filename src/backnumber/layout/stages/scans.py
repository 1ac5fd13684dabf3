"""Decode each front page to a thumbnail once, in partitions of a title and a month."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from backnumber.engine.stage import Partition, Stage
from backnumber.layout.readers.catalogue import get_title_key
from backnumber.layout.saved_settings import load_analysis_options
from backnumber.layout.schemas import ANALYSIS_OPTIONS, BUILD_CATALOGUE, DECODE_SCANS, ScansSummary
from backnumber.layout.scope import Scope
from backnumber.layout.stages.month_scans import decode_month, preview_month
from backnumber.store import Manifest, ManifestEntry, PartitionId

# Incrementing this decodes every scan again. The stage's version only selects front pages again.
DECODER_VERSION = 2


class CatalogueMonth(NamedTuple):
    source: str
    reference: str  # of the year's rows
    digest: str
    file_count: int


def build_stage(scope: Scope) -> Stage[ScansSummary]:
    return Stage(
        DECODE_SCANS,
        partial(_plan_partitions, scope),
        upstream=(BUILD_CATALOGUE,),
        unit="files",
        settings=(ANALYSIS_OPTIONS,),
        version=2,
        slice_by="date",
    )


def group_catalogue_by_month(manifest: Manifest) -> dict[PartitionId, list[CatalogueMonth]]:
    """Group the sources' entries by title and month. The spellings of a title are merged."""
    entries = manifest.get_all(BUILD_CATALOGUE)
    spellings = sorted({title for _, title, _ in entries}, reverse=True)
    titles_by_key = {get_title_key(title): title for title in spellings}
    canonical_titles = {title: titles_by_key[get_title_key(title)] for title in spellings}
    months: dict[PartitionId, list[CatalogueMonth]] = defaultdict(list)
    for (source, title, _), entry in entries.items():
        for month, (digest, count) in entry.summary["months"].items():
            part = CatalogueMonth(source, entry.objects["files"], digest, count)
            months[canonical_titles[title], month].append(part)
    return dict(sorted(months.items()))


def has_unreadable_files(entry: ManifestEntry[ScansSummary]) -> bool:
    return any(counts.get("unreadable") for counts in entry.summary["sources"].values())


def _plan_partitions(scope: Scope, manifest: Manifest) -> Iterator[Partition[ScansSummary]]:
    months, entries = group_catalogue_by_month(manifest), manifest.get_all(DECODE_SCANS)
    get_options = load_analysis_options(manifest)
    sources = {part.source for parts in months.values() for part in parts}
    # After a title is renamed, a source's thumbnails are still in entries of the old title.
    orphans = defaultdict(list)
    for (title, month), orphan in entries.items():
        current_sources = {part.source for part in months.get((title, month), ())}
        for source in orphan.summary["listed"].keys() - current_sources:
            # The key is "" for a source that another has replaced.
            orphans[source if source in sources else "", month].append(orphan)
    for (title, month), parts in months.items():
        entry, all_editions = entries.get((title, month)), get_options(title).all_editions
        listed = {part.source: part.digest for part in parts}
        old_listed = entry.summary["listed"] if entry else {}
        renamed = [
            orphan
            for source in listed.keys() - old_listed
            for orphan in (*orphans[source, month], *orphans["", month])
        ]
        reusable = {
            candidate.objects["scans"]
            for candidate in (*renamed, entry)
            if candidate and candidate.summary["decoder"] == DECODER_VERSION
        }
        catalogues, earlier = [part.reference for part in parts], sorted(reusable)
        # Any run must recompute such a month, or the tables would keep wrong rows.
        has_wrong_rows = bool(renamed) or (
            entry is not None
            and (
                not old_listed.keys() <= sources
                or old_listed.get(scope.source) != listed.get(scope.source)
                or entry.summary["all_editions"] != all_editions
            )
        )
        can_retry = entry is not None and has_unreadable_files(entry)
        yield Partition(
            (title, month),
            # store/migrations.py computes keys from these arguments, in this order.
            partial(decode_month, title, month, listed, all_editions, DECODER_VERSION),
            hints={
                "catalogues": catalogues,
                "earlier": earlier,
                "decode_seconds": scope.decode_seconds,
                "requests_per_second": scope.requests_per_second,
            },
            weight=sum(part.file_count for part in parts),
            in_scope=has_wrong_rows or scope.has_month(title, month, listed),
            preview=partial(preview_month, title, month, all_editions, catalogues, earlier),
            retry_hints={"retry_unreadable": True} if can_retry else None,
        )
