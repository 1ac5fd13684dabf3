"""Running a job, site included. The CLI, the Python calls and the flows all start here."""

import os
from collections.abc import Sequence
from itertools import chain
from threading import Event
from typing import Any, cast

from backnumber import registry
from backnumber.align.result import AlignResult
from backnumber.align.settings import AlignSettings
from backnumber.engine.graph import Graph, PassRunner, execute_in_order
from backnumber.engine.progress import Progress, no_progress
from backnumber.engine.recovery import execute_graph
from backnumber.engine.result import Result
from backnumber.engine.run import Run
from backnumber.engine.settings import BackfillOptions, JobSettings
from backnumber.io.filesystem.locations import PathOrUrl
from backnumber.layout.result import LayoutResult
from backnumber.layout.settings import LayoutSettings
from backnumber.overview.result import OverviewResult
from backnumber.overview.settings import TrainSettings, WriteSettings
from backnumber.site.steps import plan_site_steps
from backnumber.store import Store


def run_layout(
    scans: PathOrUrl, out: PathOrUrl, *, progress: Progress = no_progress, **settings: Any
) -> LayoutResult:
    """Find the mean pages, eigenpages and eras of `scans`, and keep them in the store `out`.

    `settings` are those of `LayoutSettings`, such as `title`, `eras` and `workers`.
    """
    values = {"scans": scans, "out": out, **settings}
    return cast(LayoutResult, execute_job(LayoutSettings.parse(values), progress))


def run_align(
    newscasts: PathOrUrl | None = None,
    papers: PathOrUrl | None = None,
    out: PathOrUrl | None = None,
    *,
    progress: Progress = no_progress,
    **settings: Any,
) -> AlignResult:
    """Link each story in `newscasts` to an article in `papers` or to none, in the store `out`.

    `settings` are those of `AlignSettings`, such as `corrections`, `threshold` and `workers`.
    """
    values = {"newscasts": newscasts, "papers": papers, "out": out, **settings}
    return cast(AlignResult, execute_job(AlignSettings.parse(values), progress))


def train_overviews(
    examples: PathOrUrl,
    sources: PathOrUrl | None,
    out: PathOrUrl,
    *,
    progress: Progress = no_progress,
    **settings: Any,
) -> OverviewResult:
    """Learn a template and a ranker from `examples` and `sources`, as a model in the store `out`.

    `settings` are those of `TrainSettings`, such as `model`, `method` and `workers`.
    """
    values = {"examples": examples, "sources": sources, "out": out, **settings}
    return cast(OverviewResult, execute_job(TrainSettings.parse(values), progress))


def write_overviews(
    subjects: PathOrUrl | Sequence[str],
    sources: PathOrUrl | None,
    out: PathOrUrl,
    *,
    progress: Progress = no_progress,
    **settings: Any,
) -> OverviewResult:
    """Write an article on each of `subjects`, a file or a list, from `sources` into `out`.

    `settings` are those of `WriteSettings`, such as `model`, `template` and `words`.
    """
    field = "subjects" if isinstance(subjects, str | os.PathLike) else "subject"
    values = {field: subjects, "sources": sources, "out": out, **settings}
    return cast(OverviewResult, execute_job(WriteSettings.parse(values), progress))


def execute_job(
    settings: JobSettings,
    progress: Progress = no_progress,
    backfill: BackfillOptions | None = None,
    run_pass: PassRunner = execute_in_order,
    stop_event: Event | None = None,
) -> Result:
    """Run the command that `settings` belong to, and return its job's type of result."""
    spec = registry.get_job(settings.job)
    store = Store(settings.out, create=True, dry_run=settings.dry_run)
    plan = spec.plan_run(settings, store)
    graph = plan.graph
    spec.require_job_prefix(graph.steps)
    if not settings.dry_run:
        follow_ups = (job.plan_follow_up(spec.name, store) for job in registry.list_jobs())
        derive = [*graph.derive, *chain.from_iterable(follow_ups)]
        graph = Graph(graph.ingest, [*derive, *plan_site_steps([*graph.ingest, *derive])])
    name = f"{settings.job} {settings.action}".strip()
    run = Run(name, plan.settings, store, progress, backfill, spec.slow_imports, stop_event)
    execute_graph(graph, run, run_pass)
    result: Result = plan.build_result(run)
    return result
