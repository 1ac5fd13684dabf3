"""One title's page, with its images and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.layout import schemas as layout
from backnumber.layout.result import group_years_by_title, list_periods, load_analysis_options
from backnumber.site.addresses import get_title_directory
from backnumber.site.citations import Citation, build_citation, get_latest_run_id
from backnumber.site.downloads import encode_csv
from backnumber.site.layout.images import render_change_map, render_plate
from backnumber.site.redaction import redact_path
from backnumber.site.rendering import render_page
from backnumber.site.schemas import RENDER_TITLES, EraSummary, Files, Row, TitleSummary
from backnumber.site.stage import build_site_stage, store_files
from backnumber.site.timeline import Timeline
from backnumber.store import Manifest, ManifestEntry, ObjectStore
from backnumber.store.publication import get_table_path


@dataclass(frozen=True)
class TitleResults:
    title: str
    years: layout.YearEntries
    pages: ManifestEntry[EmptySummary]
    space: ManifestEntry[layout.EigenpagesSummary]
    eras: ManifestEntry[layout.ErasSummary]
    # By the era's first day.
    era_means: dict[str, ManifestEntry[layout.EraMeansSummary]]
    outliers: dict[str, ManifestEntry[EmptySummary]]


def _plan(manifest: Manifest) -> Iterator[Partition[TitleSummary]]:
    get_options = load_analysis_options(manifest)
    pages = manifest.get_all(layout.GATHER_PAGES)
    spaces, eras = manifest.get_all(layout.FIT_EIGENPAGES), manifest.get_all(layout.DETECT_ERAS)
    era_means = manifest.get_grouped(layout.COMPUTE_ERA_MEANS)
    outliers = manifest.get_grouped(layout.DETECT_OUTLIERS)
    for title, years in group_years_by_title(manifest).items():
        id, by_era = (title,), (era_means.get(title, {}), outliers.get(title, {}))
        results = TitleResults(title, years, pages[id], spaces[id], eras[id], *by_era)
        citation = build_citation("layout", get_options(title).model_dump())
        yield Partition(id, partial(_render_title, results, citation))


def _render_title(
    results: TitleResults, citation: Citation, objects: ObjectStore
) -> PartitionResult[TitleSummary]:
    from backnumber.site.layout import figures

    title, years, directory = results.title, results.years, get_title_directory(results.title)
    pages_reference = results.pages.objects[get_table_path("pages", title)]
    pages = objects.get_table(pages_reference, ["status", "source"])
    sources = pc.unique(pages["source"]).to_pylist()
    months = dict(item for year in years.values() for item in year.summary["months"].items())
    tables = _read_tables(results, objects, sources)
    tables["coverage"] = pa.table({"month": list(months), "pages": list(months.values())})
    eras, periods = _describe_eras(results, tables, sources), tables["periods"].to_pylist()
    for row in periods:
        row["group"] = _find_era_index(row["period"], eras)
    variance = results.space.summary["explained_variance"]
    aspect = float(np.median([year.summary["aspect"] for year in years.values()]))
    timeline = Timeline(months, [(era["start"], era["end"]) for era in eras])
    groups = [f"{number}. {era['span']}" for number, era in enumerate(eras, 1)]
    plot = figures.plot_space("trajectory", title, periods, groups, variance)
    images = _list_images(results)
    files = images | plot.files | figures.plot_timeline(title, timeline, groups)
    files |= figures.plot_variance(title, variance) if variance else {}
    files |= _render_plates(objects, images, eras, variance, aspect)
    files |= {f"{name}.csv": encode_csv(table) for name, table in tables.items()}
    page = render_page(
        "title.html",
        f"{directory}/index.html",
        title=title,
        eras=eras,
        timeline=timeline,
        groups=groups,
        points=[
            build_point(row, xy, "means", f"era {row['group'] + 1}")
            for row, xy in zip(periods, plot.coordinates, strict=True)
        ],
        variance=variance,
        aspect=aspect,
        statuses=dict(row.values() for row in pages["status"].value_counts().to_pylist()),
        citation=citation,
        run_id=get_latest_run_id([results.space, results.eras]),
    )
    era_summaries = list(map(_summarize_era, eras))
    summary = TitleSummary(eras=era_summaries, months=months, aspect=round(aspect, 3))
    files = {f"{directory}/{name}": content for name, content in files.items()}
    return store_files(objects, page | files, summary)


def _read_tables(
    results: TitleResults, objects: ObjectStore, sources: list[str]
) -> dict[str, pa.Table]:
    def read_table(entry: ManifestEntry, name: str, part: str = results.title) -> pa.Table:
        return objects.get_table(entry.objects[get_table_path(name, part)])

    outliers = [
        row | {"path": redact_path(row["path"], sources)}
        for start, entry in results.outliers.items()
        for row in read_table(entry, "unusual", f"{results.title} {start}").to_pylist()
    ]
    return {
        "eras": read_table(results.eras, "eras"),
        "periods": read_table(results.space, "periods"),
        "eigenpages": read_table(results.space, "eigenpages"),
        "unusual": pa.Table.from_pylist(outliers, layout.UNUSUAL),
    }


def _describe_eras(
    results: TitleResults, tables: dict[str, pa.Table], sources: list[str]
) -> list[Row]:
    eras: list[Row] = tables["eras"].to_pylist()
    outliers = tables["unusual"].to_pylist()
    for era in eras:
        start, end = era["start"], era["end"]
        summary = results.era_means[str(start)].summary
        era |= {
            "first": redact_path(summary["first"], sources),
            "last": redact_path(summary["last"], sources),
            "aspect": summary["aspect"],
            "span": f"{start.year}–{end.year}" if end.year > start.year else f"{start} – {end}",
            "outliers": [row for row in outliers if row["era_start"] == start],
        }
    return eras


def _summarize_era(era: Row) -> EraSummary:
    return EraSummary(
        start=str(era["start"]),
        end=str(era["end"]),
        span=era["span"],
        pages=era["pages"],
        columns=era["columns"],
        aspect=era["aspect"],
    )


def _list_images(results: TitleResults) -> dict[str, str]:
    images = {f"means/{name}.png": mean for name, _, mean in list_periods(results.years)}
    images |= get_image_references(results.space)
    for entries in (results.era_means, results.outliers):
        for start, entry in entries.items():
            images |= get_image_references(entry, f"eras/{start}-")
    return images


def get_image_references(entry: ManifestEntry, prefix: str = "") -> dict[str, str]:
    """Return the references of `entry`'s images by file name."""
    return {
        prefix + name.replace(" ", "-") + reference[-4:]: reference
        for name, reference in entry.objects.items()
        if reference.endswith((".png", ".jpg"))
    }


def build_point(period: Row, xy: tuple[float, float], means_directory: str, note: str) -> Row:
    """Return a period's point for the `explorer` macro."""
    image = f"{means_directory}/{period['period']}.png"
    return period | {"x": xy[0], "y": xy[1], "image": image, "note": note}


def _render_plates(
    objects: ObjectStore,
    images: dict[str, str],
    eras: list[Row],
    variance: Sequence[float],
    aspect: float,
) -> Files:
    means = [objects.get(images[f"eras/{era['start']}-mean.png"]) for era in eras]
    captions = [f"{era['start']} to {era['end']}" for era in eras]
    files = {"eras.svg": render_plate(dict(zip(captions, means, strict=True)), aspect)}
    for era, (before, after) in zip(eras[1:], pairwise(means), strict=True):
        start, change = era["start"], render_change_map(before, after)
        files[f"eras/{start}-change.png"] = change
        panels = {f"Before {start}": before, f"From {start}": after, "Ink gained is dark": change}
        files[f"eras/{start}-change.svg"] = render_plate(panels, era["aspect"])
    if variance:
        panels = {
            f"Eigenpage {number}: {share:.0%}": objects.get(images[f"eigenpage-{number}.png"])
            for number, share in enumerate(variance, 1)
        }
        files["eigenpages.svg"] = render_plate(panels, aspect)
    return files


def _find_era_index(period: str, eras: Sequence[Row]) -> int:
    """Return the index of the era that contains the midpoint of `period`, a month or a year."""
    midpoint = f"{period}-16" if len(period) > 4 else f"{period}-07-01"
    overlapping = [
        index
        for index, era in enumerate(eras)
        if str(era["start"])[: len(period)] <= period <= str(era["end"])[: len(period)]
    ]
    started = (index for index in overlapping if str(eras[index]["start"]) <= midpoint)
    return max(started, default=overlapping[0])


STAGE = build_site_stage(
    RENDER_TITLES,
    _plan,
    upstream=(
        *(layout.COMPUTE_MEANS, layout.GATHER_PAGES, layout.FIT_EIGENPAGES),
        *(layout.DETECT_ERAS, layout.COMPUTE_ERA_MEANS, layout.DETECT_OUTLIERS),
    ),
    unit="titles",
    settings=(layout.ANALYSIS_OPTIONS,),
)
