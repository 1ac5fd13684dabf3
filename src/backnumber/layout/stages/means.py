"""Normalise each title's year of thumbnails into mean pages and signatures."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.errors import CorruptObjectError
from backnumber.formats.images.encoding import decode_pixels, encode_png
from backnumber.layout.algorithms.arrays import Pixels
from backnumber.layout.algorithms.means import as_pixels, mean_page
from backnumber.layout.algorithms.normalise import Normalised, as_scanned, normalise
from backnumber.layout.algorithms.signature import signature
from backnumber.layout.saved_settings import load_analysis_options
from backnumber.layout.schemas import (
    ANALYSIS_OPTIONS,
    COMPUTE_MEANS,
    DECODE_SCANS,
    PAGES,
    SIGNATURES,
    MeansSummary,
)
from backnumber.layout.settings import AnalysisOptions
from backnumber.layout.stages.title_pages import has_pages
from backnumber.store import Manifest, ManifestEntry, ObjectStore

_VERSION = 3
_MIN_YEARS_FOR_YEARLY_MEANS = 4
# An era that begins in mid-year needs monthly means. Those of fewer pages are recomputed instead.
_MIN_PAGES_PER_STORED_MONTH = 8


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[MeansSummary]]:
    get_options = load_analysis_options(manifest)
    for title, months in manifest.get_grouped(DECODE_SCANS).items():
        options = get_options(title)
        used_years = {month[:4] for month, entry in months.items() if has_pages(month, entry)}
        is_monthly = _is_monthly(options, len(used_years))
        years = defaultdict[str, dict[str, str]](dict)
        for month, entry in months.items():
            # A dry run's placeholder has no such object.
            years[month[:4]][month] = entry.objects.get("scans") or entry.content_digest
        for year, scans in years.items():
            yield Partition(
                (title, year),
                partial(compute_year_means, year, scans, options.method, is_monthly),
                hints={"earlier": manifest.get(COMPUTE_MEANS, title, year)},
                weight=sum(months[month].summary.get("used", 0) for month in scans),
            )


def _is_monthly(options: AnalysisOptions, year_count: int) -> bool:
    if options.period == "auto":
        return year_count < (2 if options.method == "paper" else _MIN_YEARS_FOR_YEARLY_MEANS)
    return options.period == "month"


def prepare_page(method: str, scan: Pixels) -> Normalised:
    """Return the image that `method` averages."""
    return as_scanned(scan) if method == "paper" else normalise(scan)


def compute_year_means(
    year: str,
    scans: dict[str, str],
    method: str,
    is_monthly: bool,
    objects: ObjectStore,
    *,
    earlier: ManifestEntry[MeansSummary] | None,
) -> PartitionResult[MeansSummary]:
    """`scans` has the reference of each month's thumbnails. `earlier` is a result to reuse."""
    page_tables, signature_tables = [], {}
    means: dict[str, Pixels] = {}
    reused_references: dict[str, str] = {}
    earlier_signatures = _read_earlier_signatures(objects, earlier)
    for month, reference in scans.items():
        table = objects.get_table(reference)
        page_tables.append(table.select(PAGES.names))
        cached = earlier_signatures.filter(pc.field("scans") == reference)
        if len(cached) and (earlier_mean := _read_earlier_mean(objects, earlier, method, month)):
            signature_tables[month] = cached
            reused_references[month], means[month] = earlier_mean
        elif len(used := table.filter(table["thumbnail"].is_valid())):
            signature_tables[month], means[month] = _compute_month(used, reference, method, cached)
    written = {"pages": objects.put_table(pa.concat_tables(page_tables))}
    if not means:
        return PartitionResult(written, {"used": 0})
    counts = {month: len(rows) for month, rows in signature_tables.items()}
    signatures = pa.concat_tables(signature_tables.values()).combine_chunks()
    written["signatures"] = objects.put_table(signatures)
    for month, mean in means.items():
        if is_monthly or counts[month] >= _MIN_PAGES_PER_STORED_MONTH:
            reference = reused_references.get(month) or objects.put(encode_png(mean), "png")
            written[f"mean {month}"] = reference
    written[f"mean {year}"] = objects.put(encode_png(as_pixels(mean_page(means.values()))), "png")
    summary = MeansSummary(
        used=len(signatures),
        periods=counts if is_monthly else {year: len(signatures)},
        months=counts,
        aspect=round(float(np.median(signatures["aspect"])), 3),
        method=method,
        version=_VERSION,
    )
    return PartitionResult(written, summary)


def _compute_month(
    rows: pa.Table, reference: str, method: str, cached: pa.Table
) -> tuple[pa.Table, Pixels]:
    """A signature is always of the normalised page, so `cached` is valid for either method."""
    pages, signatures = [], cached["signature"].to_pylist()
    for thumbnail in rows["thumbnail"].to_pylist():
        scan = decode_pixels(thumbnail)
        pages.append(prepare_page(method, scan))
        if not len(cached):
            normalised = normalise(scan) if method == "paper" else pages[-1]
            signatures.append(signature(normalised.page).tobytes())
    columns = {name: rows[name] for name in ("date", "path", "reel")} | {
        "scans": [reference] * len(rows),
        "aspect": [page.aspect for page in pages],
        "signature": signatures,
    }
    return pa.table(columns, SIGNATURES), as_pixels(mean_page(page.page for page in pages))


def _read_earlier_signatures(
    objects: ObjectStore, earlier: ManifestEntry[MeansSummary] | None
) -> pa.Table:
    if earlier and earlier.summary.get("version") == _VERSION:
        with suppress(CorruptObjectError):
            return objects.get_table(earlier.objects["signatures"])
    return SIGNATURES.empty_table()


def _read_earlier_mean(
    objects: ObjectStore, earlier: ManifestEntry[MeansSummary] | None, method: str, month: str
) -> tuple[str, Pixels] | None:
    if earlier and earlier.summary["method"] == method:
        with suppress(CorruptObjectError, KeyError):
            reference = earlier.objects[f"mean {month}"]
            return reference, decode_pixels(objects.get(reference))
    return None


STAGE = Stage(
    COMPUTE_MEANS, _plan_partitions, (DECODE_SCANS,), "pages", (ANALYSIS_OPTIONS,), version=_VERSION
)
