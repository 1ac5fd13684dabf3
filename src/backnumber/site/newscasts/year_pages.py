"""A year's calendar, its links as CSV, and its review queue."""

import calendar
from collections.abc import Iterator, Mapping
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.align.schemas import ADOPT_MODEL, GATHER_DAYS, LINK_OPTIONS, LINK_STORIES, LINKS
from backnumber.engine.stage import EmptySummary, Partition, PartitionResult
from backnumber.site.citations import Citation, get_latest_run_id
from backnumber.site.contents import group_days_by_year
from backnumber.site.downloads import encode_csv, encode_data_script
from backnumber.site.newscasts.day_pages import list_shared_terms
from backnumber.site.newscasts.linked_days import LinkedDay, build_link_citation, get_linked_days
from backnumber.site.rendering import render_page
from backnumber.site.schemas import RENDER_DAYS, RENDER_YEARS, DaySummary, Files, Row
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ObjectStore


def render_calendar(
    path: str,
    year: str,
    days: Mapping[str, DaySummary],
    years: list[str],
    citation: Citation,
    run_id: str,
) -> Files:
    months = {
        month: calendar.Calendar().monthdayscalendar(int(year), int(month[5:]))
        for month in sorted({day[:7] for day in days})
    }
    values = {"year": year, "years": years, "days": days, "months": months}
    return render_page("calendar.html", path, **values, citation=citation, run_id=run_id)


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    years, linked_days = group_days_by_year(manifest), get_linked_days(manifest)
    citation = build_link_citation(manifest)
    for year, days in years.items():
        newscasts = [linked_days[day] for day in days if day in linked_days]
        compute = partial(_render_year, year, days, list(years), newscasts, citation)
        yield Partition((year,), compute)


def _render_year(
    year: str,
    days: dict[str, DaySummary],
    years: list[str],
    newscasts: list[LinkedDay],
    citation: Citation,
    objects: ObjectStore,
) -> PartitionResult[EmptySummary]:
    empty_table = LINKS.append(pa.field("title", pa.string())).empty_table()
    table = pa.concat_tables([empty_table, *(day.read_titled_links(objects) for day in newscasts)])
    unreviewed = table.filter(pc.field("decided_by") == "model").drop_columns("terms").to_pylist()
    queue = list(filter(None, map(_build_review_item, unreviewed)))
    run_id = get_latest_run_id(day.links for day in newscasts)
    files = render_calendar(f"newscasts/{year}/index.html", year, days, years, citation, run_id)
    files[f"newscasts/{year}/links.csv"] = encode_csv(table.drop_columns("evidence"))
    files[f"newscasts/{year}/review.js"] = encode_data_script(queue)
    return store_files(objects, files, EmptySummary())


def _build_review_item(link: Row) -> list[object] | None:
    """Return the array that review.js reads, or None if `link` has no candidate article."""
    candidates = [
        [link[f"{role}_date"], link[f"{role}_id"], round(link[confidence], 3)]
        for role, confidence in (("article", "confidence"), ("runner_up", "runner_up_confidence"))
        if link[f"{role}_id"] is not None
    ]
    is_linked, terms = link["article_id"] is not None, list_shared_terms(link)
    return [link["date"], link["story_id"], is_linked, candidates, terms] if candidates else None


STAGE = build_site_stage(
    RENDER_YEARS,
    _plan,
    upstream=(RENDER_DAYS, GATHER_DAYS, LINK_STORIES, ADOPT_MODEL),
    unit="years",
    settings=(LINK_OPTIONS,),
)
