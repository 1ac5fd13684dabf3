"""Divide each title's pages into eras at its redesigns, and describe each era."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.layout.algorithms.change import strength
from backnumber.layout.algorithms.columns import count_columns
from backnumber.layout.algorithms.describe import describe_change, gap_before
from backnumber.layout.algorithms.eigenpages import consecutive_distances
from backnumber.layout.algorithms.eras import Series, era_starts, threshold_starts
from backnumber.layout.saved_settings import load_analysis_options
from backnumber.layout.schemas import (
    ANALYSIS_OPTIONS,
    COMPUTE_MEANS,
    DETECT_ERAS,
    ERAS,
    ErasSummary,
    YearEntries,
)
from backnumber.layout.settings import AnalysisOptions
from backnumber.layout.stages import title_pages
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[ErasSummary]]:
    get_options = load_analysis_options(manifest)
    for title, years in title_pages.group_years_by_title(manifest).items():
        yield Partition((title,), partial(_detect_eras, title, years, get_options(title)))


def _detect_eras(
    title: str, years: YearEntries, options: AnalysisOptions, objects: ObjectStore
) -> PartitionResult[ErasSummary]:
    pages = title_pages.TitlePages(objects, years)
    series = Series(pages.read_days(), pages.read_signatures)
    if options.method == "paper":
        strengths = _find_threshold_cuts(objects, years, options)
        edges = [0, *strengths, len(pages)]
    else:
        edges = [*era_starts(series, options.eras, options.min_strength), len(pages)]
        strengths = {
            cut: max(0, strength(*series.sides(earlier, cut, later)))
            for earlier, cut, later in zip(edges, edges[1:], edges[2:], strict=False)
        }
    rows: list[dict[str, Any]] = []
    for index, (start, stop) in enumerate(pairwise(edges)):
        row = {
            "title": title,
            "start": pages.read_row(start)["date"],
            "end": pages.read_row(stop - 1)["date"],
            "pages": stop - start,
            "columns": count_columns(series.pages(start, stop).gutters / (stop - start)),
        }
        if start:
            sides = series.sides(edges[index - 1], start, stop)
            row["strength"] = round(strengths[start], 2)
            row["change"] = describe_change(*sides, rows[-1]["columns"], row["columns"])
            row["coincides_with"] = _describe_coincidences(pages, series, start)
        rows.append(row)
    reference = objects.put_table(pa.Table.from_pylist(rows, ERAS))
    spans = [[row["start"].isoformat(), row["end"].isoformat(), row["pages"]] for row in rows]
    return PartitionResult({get_table_path("eras", title): reference}, {"eras": spans})


def _find_threshold_cuts(
    objects: ObjectStore, years: YearEntries, options: AnalysisOptions
) -> dict[int, float]:
    """Map the page index of each cut to its distance, as a multiple of the threshold."""
    periods = title_pages.list_periods(years)
    distances = consecutive_distances(title_pages.read_means(objects, periods))
    starts, threshold = threshold_starts(distances, options.eras, options.threshold)
    offsets = np.cumsum([0, *(period.pages for period in periods)])
    return {int(offsets[index]): distances[index - 1] / (threshold or 1) for index in starts[1:]}


def _describe_coincidences(pages: title_pages.TitlePages, series: Series, start: int) -> str | None:
    descriptions = []
    if gap := gap_before(series.days, start):
        descriptions.append(f"a gap of {gap:,} days")
    old_reel, new_reel = pages.read_row(start - 1)["reel"], pages.read_row(start)["reel"]
    if old_reel and new_reel and old_reel != new_reel:
        descriptions.append(f"a change of reel ({old_reel} to {new_reel})")
    return " and ".join(descriptions) or None


STAGE = Stage(DETECT_ERAS, _plan_partitions, (COMPUTE_MEANS,), "titles", (ANALYSIS_OPTIONS,))
