"""The page that shows several titles in one eigenpage space."""

from collections.abc import Iterator
from functools import partial

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.layout.result import load_analysis_options
from backnumber.layout.schemas import (
    ANALYSIS_OPTIONS,
    FIT_EIGENPAGES,
    SHARED_SPACE,
    EigenpagesSummary,
)
from backnumber.site.addresses import get_title_directory
from backnumber.site.citations import Citation, build_citation
from backnumber.site.contents import get_titles
from backnumber.site.downloads import encode_csv
from backnumber.site.layout.title_page import build_point, get_image_references
from backnumber.site.rendering import render_page
from backnumber.site.schemas import RENDER_COMPARISON, RENDER_TITLES
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ManifestEntry, ObjectStore
from backnumber.store.publication import get_table_path, slugify

DIRECTORY = f"layout/{slugify('titles compared')}"


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    if space := manifest.get(FIT_EIGENPAGES, SHARED_SPACE):
        aspects = {title: summary["aspect"] for title, summary in get_titles(manifest).items()}
        get_options = load_analysis_options(manifest)
        methods = {title: get_options(title).method for title in aspects}
        settings = {"method": "default" if "default" in methods.values() else "paper"}
        for title, method in methods.items():
            if method != settings["method"]:
                settings[f"method of {title}"] = method
        compute = partial(_render_comparison, space, aspects, build_citation("layout", settings))
        yield Partition(("titles",), compute)


def _render_comparison(
    space: ManifestEntry[EigenpagesSummary],
    aspects: dict[str, float],
    citation: Citation,
    objects: ObjectStore,
) -> PartitionResult[EmptySummary]:
    from backnumber.site.layout import figures

    table = objects.get_table(space.objects[get_table_path("shared_space", SHARED_SPACE)])
    titles = list(dict.fromkeys(table["title"].to_pylist()))
    periods = [row | {"group": titles.index(row["title"])} for row in table.to_pylist()]
    variance = space.summary["explained_variance"]
    plot = figures.plot_space("shared-space", "Titles compared", periods, titles, variance)
    files = plot.files | get_image_references(space) | {"shared-space.csv": encode_csv(table)}
    page = render_page(
        "comparison.html",
        f"{DIRECTORY}/index.html",
        groups=titles,
        omitted_count=len(aspects) - len(titles),
        points=[
            build_point(row, xy, f"../../{get_title_directory(row['title'])}/means", row["title"])
            for row, xy in zip(periods, plot.coordinates, strict=True)
        ],
        variance=variance,
        aspect=sum(aspects[title] for title in titles) / len(titles),
        citation=citation,
        run_id=space.run,
    )
    files = {f"{DIRECTORY}/{name}": content for name, content in files.items()}
    return store_files(objects, page | files, EmptySummary())


STAGE = build_site_stage(
    RENDER_COMPARISON, _plan, (FIT_EIGENPAGES, RENDER_TITLES), "pages", (ANALYSIS_OPTIONS,)
)
