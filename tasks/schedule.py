"""When a scheduled run is due, and whether a later one replaces it."""

from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from prefect import State, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import FlowRunContext
from prefect.states import Completed

SKIPPED = "Skipped"


def get_look_back_start(due: datetime, time_zone: str, look_back_days: int) -> date:
    """Return the local day `look_back_days` before the one on which the run was due."""
    return due.astimezone(ZoneInfo(time_zone)).date() - timedelta(look_back_days)


def get_current_run() -> FlowRun:
    context = FlowRunContext.get()
    assert context
    assert context.flow_run
    return context.flow_run


def get_due_time(run: FlowRun) -> datetime:
    return run.expected_start_time or datetime.now(UTC)


def skip_if_superseded(run: FlowRun) -> State[Any] | None:
    """The state to end in, if a later run is already due. What a person starts always runs."""
    if not run.auto_scheduled or run.run_count > 1:
        return None
    later = {
        "expected_start_time": {"after_": get_due_time(run), "before_": datetime.now(UTC)},
        "state": {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING", "COMPLETED"]}},
    }
    if newest := _find_sibling_run(run, later):
        message = f"Skipped: a later run, {newest.name}, is already due and covers this one."
        return Completed(name=SKIPPED, message=message)
    return None


def _find_sibling_run(run: FlowRun, conditions: dict[str, Any]) -> FlowRun | None:
    """The latest other run of the same deployment, on the same config file."""
    if not run.deployment_id:
        return None
    others = {"deployment_id": {"any_": [run.deployment_id]}, "id": {"not_any_": [run.id]}}
    sort = FlowRunSort.EXPECTED_START_TIME_DESC
    with get_client(sync_client=True) as client:
        siblings = client.read_flow_runs(
            flow_run_filter=FlowRunFilter(**others, **conditions), sort=sort
        )
    return next((sibling for sibling in siblings if _get_config(sibling) == _get_config(run)), None)


def _get_config(run: FlowRun) -> str | None:
    return run.parameters.get("config") or None
