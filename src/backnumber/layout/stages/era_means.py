"""Compute each era's mean page, and extract its first and last thumbnails."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.formats.images.encoding import decode_pixels, encode_png
from backnumber.layout.algorithms.arrays import Array
from backnumber.layout.algorithms.means import as_pixels, mean_page
from backnumber.layout.saved_settings import load_analysis_options
from backnumber.layout.schemas import (
    ANALYSIS_OPTIONS,
    COMPUTE_ERA_MEANS,
    COMPUTE_MEANS,
    DETECT_ERAS,
    EraMeansSummary,
)
from backnumber.layout.stages.means import prepare_page
from backnumber.layout.stages.title_pages import Era, list_eras
from backnumber.store import Manifest, ObjectStore


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[EraMeansSummary]]:
    get_options = load_analysis_options(manifest)
    for era in list_eras(manifest):
        yield Partition(era.id, partial(_compute_era_mean, era, get_options(era.title).method))


def _compute_era_mean(
    era: Era, method: str, objects: ObjectStore
) -> PartitionResult[EraMeansSummary]:
    year_means = (_compute_year_mean(era, year, method, objects) for year in era.years)
    pages, indices = era.open_pages(objects)
    written = {
        "mean": objects.put(encode_png(as_pixels(mean_page(year_means))), "png"),
        "first": objects.put(pages.read_thumbnail(indices[0]), "jpg"),
        "last": objects.put(pages.read_thumbnail(indices[-1]), "jpg"),
    }
    aspect = float(np.median([entry.summary["aspect"] for entry in era.years.values()]))
    first, last = pages.read_row(indices[0])["path"], pages.read_row(indices[-1])["path"]
    return PartitionResult(written, {"aspect": round(aspect, 3), "first": first, "last": last})


def _compute_year_mean(era: Era, year: str, method: str, objects: ObjectStore) -> Array:
    """Return the stored mean, unless `era` has only some of the pages of `year`."""
    entry = era.years[year]
    in_era = (pc.field("date") >= era.start) & (pc.field("date") <= era.end)

    def compute_month_mean(month: str, scans: str, page_count: int) -> Array:
        if page_count == entry.summary["months"][month] and f"mean {month}" in entry.objects:
            return decode_pixels(objects.get(entry.objects[f"mean {month}"]))
        rows = objects.get_table(scans, ["date", "thumbnail"]).filter(in_era)
        thumbnails = rows["thumbnail"].drop_null().to_pylist()
        return mean_page(prepare_page(method, decode_pixels(data)).page for data in thumbnails)

    if int(year) in (era.start.year, era.end.year):
        rows = objects.get_table(entry.objects["signatures"], ["date", "scans"]).filter(in_era)
        if len(rows) < entry.summary["used"]:
            counts = Counter((str(row["date"])[:7], row["scans"]) for row in rows.to_pylist())
            return mean_page(compute_month_mean(*key, count) for key, count in counts.items())
    return decode_pixels(objects.get(entry.objects[f"mean {year}"]))


STAGE = Stage(
    COMPUTE_ERA_MEANS, _plan_partitions, (COMPUTE_MEANS, DETECT_ERAS), "eras", (ANALYSIS_OPTIONS,)
)
