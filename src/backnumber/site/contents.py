"""The site's titles, days and subjects, read from the manifest."""

from backnumber.overview.schemas import WRITE_ARTICLES
from backnumber.site import schemas
from backnumber.store import Manifest


def get_titles(manifest: Manifest) -> dict[str, schemas.TitleSummary]:
    return {
        title: entry.summary for (title,), entry in manifest.get_all(schemas.RENDER_TITLES).items()
    }


def get_days(manifest: Manifest) -> dict[str, schemas.DaySummary]:
    return {day: entry.summary for (day,), entry in manifest.get_all(schemas.RENDER_DAYS).items()}


def group_days_by_year(manifest: Manifest) -> dict[str, dict[str, schemas.DaySummary]]:
    years: dict[str, dict[str, schemas.DaySummary]] = {}
    for day, summary in get_days(manifest).items():
        years.setdefault(day[:4], {})[day] = summary
    return years


def list_subjects(manifest: Manifest) -> list[schemas.Row]:
    """A subject without a page has 0 words and 0 sources."""
    rows = []
    for (model, subject), entry in manifest.get_all(WRITE_ARTICLES).items():
        row: schemas.Row = {"model": model, "subject": subject, "reason": entry.summary["reason"]}
        row |= {"words": 0, "sources": 0}
        if manifest.get(schemas.RENDER_ARTICLES, model, subject):
            row |= {"words": entry.summary["words"], "sources": entry.summary["sources"]}
        rows.append(row)
    return rows
