"""The build step of prefect.yaml: what the config file says of schedules and forms."""

from pathlib import Path
from typing import Any

from backnumber import registry
from backnumber.config import read_config, read_job_values
from backnumber.engine.settings import JobSettings
from tasks.config import (
    DEFAULT_SCHEDULE_ZONE,
    OFF,
    Schedule,
    find_default_config,
    read_job_settings,
    read_schedule,
    read_schedule_zone,
)

CHECKOUT = Path(__file__).resolve().parent.parent


def read_plan(config: str | None = None) -> dict[str, Any]:
    config = config or find_default_config()
    schedule = read_schedule(config) if config else Schedule()
    tables = read_config(config) if config else {}
    plan: dict[str, Any] = {
        "checkout": str(CHECKOUT),
        "time_zone": read_schedule_zone(config) if config else DEFAULT_SCHEDULE_ZONE,
        "forms": {
            model.action or model.job: _read_form_defaults(config, model)
            for model in registry.list_settings_models()
        },
    }
    for job in Schedule.model_fields.keys() & registry.JOB_NAMES:
        cron = getattr(schedule, job)
        active = job in tables and cron != OFF
        if config and active:
            read_job_settings(job, config)  # an invalid setting fails now, not in a scheduled run
        plan[job] = {"cron": getattr(Schedule(), job) if cron == OFF else cron, "active": active}
    return plan


def _read_form_defaults(config: str | None, model: type[JobSettings]) -> dict[str, Any]:
    values = read_job_values(config, model) if config else {}
    # TOML has dates, and a bare year is a number. The form takes strings.
    return values | {name: str(values[name]) for name in values.keys() & {"from_date", "to_date"}}
