"""The home page. It lists the runs, so the driver renders it at the end of each."""

from collections import Counter
from dataclasses import replace

from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep, EmptySummary
from backnumber.site import contents
from backnumber.site.branding import current_branding, load_branding
from backnumber.site.rendering import render_page
from backnumber.site.schemas import LIST_UNREADABLE, RENDER_HOME, DaySummary, TitleSummary
from backnumber.site.stage import store_files
from backnumber.site.timeline import Timeline
from backnumber.store import ManifestEntry
from backnumber.store.run_records import RunRecord, list_recent_runs

_MAX_RUNS_LISTED, _MAX_RUNS_READ = 8, 40
# These runs change no result. Omitting them makes `backnumber site` idempotent.
_MAINTENANCE_RUNS = ("site", "gc", "heal")


def _render_home(run: Run) -> None:
    titles, days = contents.get_titles(run.view), contents.get_days(run.view)
    unreadable = run.view.get(LIST_UNREADABLE, "all")
    with current_branding.set(load_branding(run.view)):
        files = render_page(
            "home.html",
            "index.html",
            titles=titles,
            days=days,
            subjects=contents.list_subjects(run.view),
            coverage=_build_timelines(titles, days),
            unreadable=unreadable.summary if unreadable else {"count": 0},
            runs=_list_runs(run),
        )
    result = store_files(run.store.objects, files, EmptySummary())
    run.commit(RENDER_HOME.assign(ManifestEntry("", result.objects, result.summary), "home"))


def _build_timelines(
    titles: dict[str, TitleSummary], days: dict[str, DaySummary]
) -> list[tuple[str, str, Timeline]]:
    """Return the name, the unit and the timeline of each series that has any data."""
    stories, articles = Counter[str](), Counter[str]()
    for day, summary in days.items():
        stories[day[:7]] += summary["stories"]
        articles[day[:7]] += summary["articles"]
    series = [(title, "Front pages", summary["months"]) for title, summary in titles.items()]
    series += [("Newscasts", "Stories", +stories), ("Papers", "Articles", +articles)]
    return [(name, unit, Timeline(months)) for name, unit, months in series if months]


def _list_runs(run: Run) -> list[RunRecord]:
    """Return the newest first. `run` is listed as ended, since only publishing remains."""
    records = {record.id: record for record in list_recent_runs(run.store, _MAX_RUNS_READ)}
    state = "failed" if run.failed_slices else "done"
    records[run.record.id] = replace(run.record, state=state, counts=dict(run.counts))
    listed = [record for record in records.values() if record.job not in _MAINTENANCE_RUNS]
    return sorted(listed, key=lambda record: record.id, reverse=True)[:_MAX_RUNS_LISTED]


STEP = DriverStep(RENDER_HOME, _render_home)
