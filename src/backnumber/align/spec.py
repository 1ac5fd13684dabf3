"""The align job's graph and its JobSpec."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from backnumber.align import report, schemas
from backnumber.align.algorithms.model import Model
from backnumber.align.date_options import clear_pending_sources
from backnumber.align.learning import evaluate_links, refit_model
from backnumber.align.result import AlignResult, list_source_refs
from backnumber.align.scope import Scope
from backnumber.align.settings import SETTINGS_MODELS, AlignSettings
from backnumber.align.stages import date_corrections, gather_days, link_stories, read_files
from backnumber.align.stages.infer_time_zones import apply_inferred_zones
from backnumber.align.stages.link_stories import build_adoption_step
from backnumber.align.stages.list_files import (
    INVENTORY,
    list_files,
    remove_source,
    resolve_settings,
)
from backnumber.align.stages.order_corrections import update_order
from backnumber.align.stages.replace_moved_sources import replace_moved_sources
from backnumber.engine.graph import Graph
from backnumber.engine.ingest.inputs import list_unreadable_parts
from backnumber.engine.job import JobSpec, RunPlan
from backnumber.engine.stage import DriverStep, Step
from backnumber.store import Manifest, StageRef, Store

__all__ = ["SPEC", "Model", "build_adoption_step", "evaluate_links", "refit_model"]

# The stages that write parts of `inputs`.
_INPUTS_STAGES: tuple[StageRef[Any], ...] = (
    schemas.READ_FILES,
    schemas.GATHER_DAYS,
    schemas.DATE_CORRECTIONS,
    schemas.LINK_STORIES,
)


def _plan_run(user_settings: AlignSettings, store: Store) -> RunPlan[AlignResult]:
    settings = resolve_settings(user_settings, store.manifest)
    scope = Scope.from_settings(settings)
    ingest = [DriverStep(schemas.LIST_FILES, partial(list_files, settings, scope))]
    derive: list[Step] = [
        read_files.build_stage(scope),
        DriverStep(schemas.CHECK_SOURCES, partial(read_files.check_sources, scope)),
        DriverStep(schemas.INFER_TIME_ZONES, partial(apply_inferred_zones, scope)),
        DriverStep(schemas.REPLACE_MOVED_SOURCES, partial(replace_moved_sources, scope)),
        # It needs the location that the user gave, not the source that contains it.
        DriverStep(schemas.ORDER_CORRECTIONS, partial(update_order, user_settings)),
        gather_days.build_stage(scope),
        DriverStep(schemas.CLEAR_PENDING_SOURCES, clear_pending_sources),
        date_corrections.STAGE,
        link_stories.STAGE,
    ]
    return RunPlan(Graph(ingest, derive), settings, partial(AlignResult, scope))


def _plan_rebuild(store: Store, removed_source: str) -> list[Step]:
    scope = Scope()
    return [
        read_files.build_stage(scope),
        gather_days.build_stage(scope),
        date_corrections.STAGE,
        link_stories.STAGE,
    ]


def _list_unreadable_tables(manifest: Manifest) -> Iterator[str]:
    for stage in _INPUTS_STAGES:
        yield from list_unreadable_parts(manifest.get_all(stage).values())


SPEC = JobSpec(
    name="align",
    settings_models=SETTINGS_MODELS,
    tables=schemas.TABLES,
    plan_run=_plan_run,
    plan_rebuild=_plan_rebuild,
    list_sources=lambda manifest: {source for _, source in list_source_refs(manifest)},
    list_unreadable_tables=_list_unreadable_tables,
    source_sections=(schemas.LIST_FILES, *_INPUTS_STAGES),
    remove_source=remove_source,
    repair_listings=INVENTORY.repair_listings,
    print_result=report.print_result,
    print_status=report.print_status,
)
