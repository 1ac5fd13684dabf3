"""The tasks that verify a store and collect its garbage."""

from typing import Any

import pyarrow as pa
from prefect import task
from prefect.cache_policies import NO_CACHE

from backnumber.engine.settings import RunSettings
from backnumber.maintenance.garbage_collection import GarbageCollection, collect_garbage
from backnumber.maintenance.verify import Verification, verify
from tasks.artifacts.tables import show_table
from tasks.progress import report_task_progress


@task(
    name="store.verify", task_run_name="store.verify", cache_policy=NO_CACHE, persist_result=False
)
def verify_store(settings: RunSettings, heal: bool) -> Verification:
    result = verify(settings.out, heal=heal, **_get_options(settings))
    rows = [
        {"file": path, "part of": owner, "now": state}
        for state, owners in (("damaged", result.damaged), ("healed", result.healed))
        for path, owner in owners.items()
    ]
    show_table(pa.Table.from_pylist(rows), "store-damage", "Missing or corrupt files")
    return result


@task(
    name="store.collect_garbage",
    task_run_name="store.collect_garbage",
    cache_policy=NO_CACHE,
    persist_result=False,
)
def collect_store_garbage(settings: RunSettings) -> GarbageCollection:
    return collect_garbage(settings.out, **_get_options(settings))


def _get_options(settings: RunSettings) -> dict[str, Any]:
    return settings.model_dump(include={"workers", "scheduler"}) | {
        "progress": report_task_progress
    }
