"""Changing a store without running a job, and recomputing all that depends on the change."""

import os
from collections.abc import Collection
from typing import Any

from backnumber import registry
from backnumber.engine.graph import Graph
from backnumber.engine.ingest.nesting import resolve_source
from backnumber.engine.progress import Progress, no_progress
from backnumber.engine.recovery import execute_graph
from backnumber.engine.run import Run
from backnumber.engine.settings import RunSettings
from backnumber.engine.stage import DriverStep
from backnumber.errors import InputError
from backnumber.io.filesystem.locations import PathOrUrl, make_absolute
from backnumber.site.branding import build_branding_step
from backnumber.site.steps import plan_site_steps
from backnumber.store import StageRef, Store


def forget(
    store: PathOrUrl, source: PathOrUrl, *, progress: Progress = no_progress, **settings: Any
) -> None:
    """Remove `source` from `store`, and bring the tables and the site up to date."""
    opened, jobs = Store(os.fspath(store)), registry.list_jobs()
    sources = sorted({location for job in jobs for location in job.list_sources(opened.manifest)})
    location = os.fspath(source) if source in sources else make_absolute(os.fspath(source))
    if location not in sources:
        outer_source = resolve_source(os.fspath(source), sources).source
        if outer_source != location:
            raise InputError(
                f"{location} is part of the source {outer_source}. Forget that source, or move "
                "these files out of it and run the job again."
            )
        raise InputError(
            f"{opened.root} has no source {location}. Its sources: {', '.join(sources) or 'none'}."
        )

    def remove_source(run: Run) -> None:
        for job in jobs:
            job.remove_source(location, run)

    step = DriverStep(StageRef("store.remove_source"), remove_source)
    rebuild_store("forget", store, step, progress, settings, location)


def build_site(
    store: PathOrUrl,
    *,
    name: str | None = None,
    notice: str | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> str:
    """Bring a store's site up to date without listing any source, and return its location.

    The store saves the site's `name`, and the `notice` at the foot of its pages.
    """
    root = rebuild_store("site", store, build_branding_step(name, notice), progress, settings)
    return f"{root}/site/index.html"


def rebuild_store(
    run_name: str,
    store: PathOrUrl,
    first_step: DriverStep,
    progress: Progress,
    settings: dict[str, Any],
    removed_source: str = "",
) -> str:
    """Execute `first_step` on an existing store, then update every job. Return the store's root."""
    run_settings = RunSettings.parse({"out": store, **settings})
    opened = Store(run_settings.out, dry_run=run_settings.dry_run)
    steps = [
        step for job in registry.list_jobs() for step in job.plan_rebuild(opened, removed_source)
    ]
    site_steps = [] if opened.dry_run else plan_site_steps(steps)
    run = Run(run_name, run_settings, opened, progress)
    run.record.settings |= {"source": removed_source} if removed_source else {}
    execute_graph(Graph([first_step], [*steps, *site_steps]), run)
    return opened.root


def build_repair_step(corrupt_objects: Collection[str] = ()) -> DriverStep:
    """Mark `corrupt_objects` for recomputation, and list again the sources that need it."""

    def repair_listings(run: Run) -> None:
        run.corrupt_objects.update(corrupt_objects)
        for job in registry.list_jobs():
            job.repair_listings(run)

    return DriverStep(StageRef("store.repair_listings"), repair_listings)
