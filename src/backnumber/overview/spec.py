"""The overview job's specification and graph."""

from functools import partial

from backnumber.engine.graph import Graph
from backnumber.engine.ingest.inputs import list_unreadable_parts
from backnumber.engine.job import JobSpec, RunPlan
from backnumber.engine.materialization import materialize_stage
from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep, Step
from backnumber.overview import locations, report, schemas
from backnumber.overview.evaluation import score_articles
from backnumber.overview.result import OverviewResult
from backnumber.overview.scope import Scope, resolve_scope
from backnumber.overview.settings import SETTINGS_MODELS, OverviewSettings
from backnumber.overview.stages import (
    article_tables,
    articles,
    documents,
    ingest,
    omissions,
    search,
    shards,
    template_files,
    topics,
    training,
    web,
)
from backnumber.store import Manifest, Store

__all__ = ["SPEC", "score_articles"]


def _plan_run(settings: OverviewSettings, store: Store) -> RunPlan[OverviewResult]:
    scope = resolve_scope(settings, store.manifest)
    read_stage = documents.build_stage(scope)
    graph = Graph(
        [
            DriverStep(schemas.LIST_FILES, partial(ingest.list_files, settings, scope)),
            read_stage,
            DriverStep(schemas.RECORD_REQUESTS, partial(ingest.record_requests, settings, scope)),
        ],
        [
            # RECORD_REQUESTS, or an overlapping run, may have changed the listings.
            DriverStep(schemas.REFRESH_DOCUMENTS, partial(materialize_stage, read_stage)),
            *_list_downstream_steps(scope),
        ],
    )
    return RunPlan(graph, settings, lambda run: OverviewResult(run, scope))


def _plan_rebuild(store: Store, removed_source: str = "") -> list[Step]:
    scope = Scope(source_refs=frozenset([("sources", store.root)]))
    list_step = DriverStep(schemas.LIST_OWN_NEWS, ingest.list_own_news)
    return [list_step, documents.build_stage(scope), *_list_downstream_steps(scope)]


def _plan_follow_up(job_name: str, store: Store) -> list[Step]:
    is_own_source = bool(store.manifest.get_all(schemas.SELF_SOURCE))
    return _plan_rebuild(store) if job_name == "align" and is_own_source else []


def _list_downstream_steps(scope: Scope) -> list[Step]:
    write_file = partial(template_files.write_template_file, scope.model)
    return [
        shards.STAGE,
        *training.build_stages(scope),
        *omissions.build_stages(scope),
        *([DriverStep(schemas.WRITE_TEMPLATE_FILE, write_file)] if scope.is_training else []),
        topics.STAGE,
        web.build_stage(scope),
        search.STAGE,
        articles.STAGE,
        article_tables.STAGE,
    ]


def _list_unreadable_tables(manifest: Manifest) -> list[str]:
    stages = (schemas.READ_DOCUMENTS, schemas.REPORT_EXAMPLES)
    return [
        part for ref in stages for part in list_unreadable_parts(manifest.get_all(ref).values())
    ]


def _remove_source(location: str, run: Run) -> None:
    run.store.commit(partial(locations.remove_location, location))


def _repair_listings(run: Run) -> None:
    locations.INVENTORY.repair_listings(run, locations.list_requested_refs(run.view))


SPEC = JobSpec[OverviewSettings, OverviewResult](
    name="overview",
    settings_models=SETTINGS_MODELS,
    tables=schemas.TABLES,
    plan_run=_plan_run,
    plan_rebuild=_plan_rebuild,
    plan_follow_up=_plan_follow_up,
    runs_after=("layout", "align"),
    list_sources=locations.list_removable_locations,
    list_unreadable_tables=_list_unreadable_tables,
    source_sections=(
        schemas.LIST_FILES,
        schemas.READ_DOCUMENTS,
        schemas.REPORT_EXAMPLES,
        schemas.SEARCH_WEB,
        schemas.MODEL_SOURCES,
        schemas.STORE_SOURCES,
        schemas.SUBJECT_LISTS,
    ),
    remove_source=_remove_source,
    repair_listings=_repair_listings,
    print_result=report.print_result,
    print_status=report.print_status,
)
