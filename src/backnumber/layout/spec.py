"""The layout job: its graph of steps, and its JobSpec."""

from functools import partial

from backnumber.engine.graph import Graph
from backnumber.engine.job import JobSpec, RunPlan
from backnumber.engine.stage import DriverStep, Step
from backnumber.layout import report, source_summary
from backnumber.layout.result import LayoutResult
from backnumber.layout.schemas import BUILD_CATALOGUE, DECODE_SCANS, GATHER_PAGES, TABLES
from backnumber.layout.scope import Scope
from backnumber.layout.settings import SETTINGS_MODELS, LayoutSettings
from backnumber.layout.stages import (
    catalogue,
    eigenpages,
    era_means,
    eras,
    means,
    outliers,
    pages,
    scans,
)
from backnumber.store import Store


def _plan_run(settings: LayoutSettings, store: Store) -> RunPlan[LayoutResult]:
    scope = catalogue.resolve_scope(settings, store.manifest)
    ingest = DriverStep(BUILD_CATALOGUE, partial(catalogue.build_catalogue, settings, scope))
    graph = Graph([ingest], _list_derived_stages(scope))
    return RunPlan(graph, settings, partial(LayoutResult, scope=scope))


def _list_derived_stages(scope: Scope) -> list[Step]:
    return [
        scans.build_stage(scope),
        means.STAGE,
        pages.STAGE,
        eigenpages.STAGE,
        eras.STAGE,
        era_means.STAGE,
        outliers.STAGE,
    ]


SPEC = JobSpec(
    name="layout",
    settings_models=SETTINGS_MODELS,
    tables=TABLES,
    plan_run=_plan_run,
    plan_rebuild=lambda store, source: _list_derived_stages(Scope(source)),
    slow_imports=["dask_ml.decomposition"],
    list_sources=source_summary.list_sources,
    list_unreadable_tables=source_summary.list_unreadable_tables,
    source_sections=[BUILD_CATALOGUE, DECODE_SCANS, GATHER_PAGES],
    remove_source=catalogue.remove_source,
    repair_listings=catalogue.repair_listings,
    print_result=report.print_result,
    print_status=report.print_status,
)
