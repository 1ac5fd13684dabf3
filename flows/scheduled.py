"""The flows that run on a schedule, with all settings from the config file."""

from typing import Any, cast

from prefect import State, flow

from backnumber.align.result import AlignResult
from backnumber.align.settings import AlignSettings
from backnumber.config import read_settings
from flows.runner import run_job, run_jobs
from tasks.artifacts.align import show_results
from tasks.config import (
    ConfigFile,
    find_config,
    read_job_settings,
    read_schedule,
    read_schedule_zone,
)
from tasks.schedule import get_current_run, get_due_time, get_look_back_start, skip_if_superseded
from tasks.states import build_final_state, handle_flow_errors


@flow(name="daily-align", persist_result=False)
@handle_flow_errors
def daily_align(config: ConfigFile = "") -> State[Any]:
    """Read the new and changed news files, and link every day that they touch, however old."""
    run, config = get_current_run(), find_config(config)
    if state := skip_if_superseded(run):
        return state
    look_back_days = read_schedule(config).look_back_days
    since = get_look_back_start(get_due_time(run), read_schedule_zone(config), look_back_days)
    settings = read_settings(AlignSettings, config, {"from_date": None, "to_date": None})
    result = cast(AlignResult, run_job(settings))
    if not settings.dry_run:
        show_results(result, since)
    return build_final_state([result])


@flow(name="periodic-layout", persist_result=False)
@handle_flow_errors
def periodic_layout(config: ConfigFile = "") -> State[Any]:
    """Read the scans that are new or changed, and bring the layout eras up to date."""
    state = skip_if_superseded(get_current_run())
    return state or run_jobs(read_job_settings("layout", find_config(config)))


@flow(name="overview-batch", persist_result=False)
@handle_flow_errors
def overview_batch(config: ConfigFile = "") -> State[Any]:
    """Bring the model and the listed subjects' articles up to date with the sources."""
    state = skip_if_superseded(get_current_run())
    return state or run_jobs(read_job_settings("overview", find_config(config)))
