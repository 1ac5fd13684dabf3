"""The index page of each section of the site, the review page, and the shared assets."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from backnumber.align.schemas import ADOPT_MODEL, GATHER_DAYS, LINK_OPTIONS, LINK_STORIES
from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.formats.urls import redact_urls
from backnumber.layout.schemas import DETECT_ERAS
from backnumber.overview.schemas import WRITE_ARTICLES
from backnumber.site import contents, schemas
from backnumber.site.citations import Citation, get_latest_run_id
from backnumber.site.downloads import encode_csv, encode_data_script
from backnumber.site.layout import comparison
from backnumber.site.newscasts.linked_days import build_link_citation, get_linked_days
from backnumber.site.newscasts.year_pages import render_calendar
from backnumber.site.rendering import render_page
from backnumber.site.schemas import Files, IndexSummary, Row, TitleSummary
from backnumber.site.search import query, terms
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ObjectStore

_CORRECTION_COLUMNS = ["date", "story_id", "article_date", "article_id", "confirmed"]


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    titles, subjects = contents.get_titles(manifest), contents.list_subjects(manifest)
    years = contents.group_days_by_year(manifest)
    periods = [entry.summary for entry in manifest.get_all(schemas.BUILD_SEARCH_INDEX).values()]
    sections = {"layout": titles, "newscasts": years, "overviews": subjects, "search": periods}
    has_comparison = bool(manifest.get_all(schemas.RENDER_COMPARISON))
    layout_run_id = get_latest_run_id(manifest.get_all(DETECT_ERAS).values())
    overview_run_id = get_latest_run_id(manifest.get_all(WRITE_ARTICLES).values())
    align_run_id = get_latest_run_id(day.links for day in get_linked_days(manifest).values())
    citation, last_year = build_link_citation(manifest), max(years, default="")
    calendar = (last_year, years.get(last_year, {}), list(years), citation, align_run_id)
    renderers = {
        "assets": partial(_read_assets, [name for name, items in sections.items() if not items]),
        "layout": partial(_render_layout, titles, has_comparison, layout_run_id),
        "overviews": partial(_render_overviews, subjects, overview_run_id),
        "search": partial(_render_search, periods),
        "newscasts": partial(render_calendar, "newscasts/index.html", *calendar),
    }
    for name, render in renderers.items():
        yield Partition((name,), partial(_store_section, render))
    corrections = manifest.get_grouped(GATHER_DAYS).get("corrections", {}).values()
    references = [entry.objects["rows"] for entry in corrections]
    compute = partial(_render_review, list(years), citation, align_run_id, references)
    yield Partition(("review",), compute)


def _store_section(
    render: Callable[[], Files], objects: ObjectStore
) -> PartitionResult[EmptySummary]:
    return store_files(objects, render(), EmptySummary())


def _read_assets(empty_sections: list[str]) -> Files:
    """CSS hides `empty_sections` from the menu, so that a new section changes no other page."""
    paths = (Path(__file__).parent / "assets").glob("*.*s")
    files = {f"assets/{path.name}": path.read_bytes() for path in paths}
    for name in empty_sections:
        files["assets/site.css"] += f'[data-section="{name}"] {{ display: none; }}\n'.encode()
    return files


def _render_layout(titles: dict[str, TitleSummary], has_comparison: bool, run_id: str) -> Files:
    eras = [{"title": title, **era} for title, summary in titles.items() for era in summary["eras"]]
    columns = ("title", "start", "end", "pages", "columns")
    table = pa.table({column: [era[column] for era in eras] for column in columns})
    return {"layout/eras.csv": encode_csv(table)} | render_page(
        "titles.html",
        "layout/index.html",
        titles=titles,
        comparison_directory=comparison.DIRECTORY if has_comparison else None,
        run_id=run_id,
    )


def _render_overviews(subjects: list[Row], run_id: str) -> Files:
    columns = ("subject", "model", "words", "sources", "reason")
    table = pa.table({column: [row[column] for row in subjects] for column in columns})
    files = render_page("subjects.html", "overviews/index.html", subjects=subjects, run_id=run_id)
    return files | {"overviews/subjects.csv": encode_csv(table)}


def _render_search(periods: list[IndexSummary]) -> Files:
    config = {"periods": periods, "patterns": terms.PATTERNS, "maxRanked": query.MAX_RANKED}
    return render_page("search.html", "search/index.html", config=config)


def _render_review(
    years: list[str],
    citation: Citation,
    run_id: str,
    correction_references: list[str],
    objects: ObjectStore,
) -> PartitionResult[EmptySummary]:
    """Each download includes the store's corrections, so that it can replace the previous file."""
    tables = map(objects.get_table, correction_references)
    rows = [row for table in tables for row in table.to_pylist()]
    for row in rows:
        row["article_id"] = row["article_id"] and redact_urls(row["article_id"])
    rows.sort(key=lambda row: (row["source"], row["row"] or 0))
    # Of equal rows, keep the last.
    distinct = dict.fromkeys(tuple(map(row.get, _CORRECTION_COLUMNS)) for row in reversed(rows))
    files = render_page(
        "review.html", "newscasts/review.html", years=years, citation=citation, run_id=run_id
    )
    files["newscasts/verdicts.js"] = encode_data_script(list(reversed(distinct)))
    return store_files(objects, files, EmptySummary())


STAGE = build_site_stage(
    schemas.RENDER_SECTIONS,
    _plan,
    upstream=(
        *(schemas.RENDER_TITLES, schemas.RENDER_COMPARISON, DETECT_ERAS),
        *(schemas.RENDER_DAYS, GATHER_DAYS, LINK_STORIES, ADOPT_MODEL),
        *(schemas.RENDER_ARTICLES, WRITE_ARTICLES, schemas.BUILD_SEARCH_INDEX),
    ),
    unit="pages",
    settings=(LINK_OPTIONS,),
)
