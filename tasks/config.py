"""The config file, as the flows and the deployments read it."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

from prefect.client.schemas.schedules import CronSchedule
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema

from backnumber import registry
from backnumber.align.settings import AUTO, AlignSettings, ReadOptions
from backnumber.config import read_config, read_job_values, read_settings
from backnumber.engine.settings import DateRange, JobSettings, RunSettings
from backnumber.errors import InputError

JobName = Annotated[str, WithJsonSchema({"type": "string", "enum": list(registry.JOB_NAMES)})]
ConfigFile = Annotated[
    str,
    Field(
        description="Path or s3:// URL of the TOML file with the locations and settings. "
        "Default: the worker's BACKNUMBER_CONFIG, or else backnumber.toml.",
    ),
]

OFF = "off"
DEFAULT_SCHEDULE_ZONE = "Asia/Tokyo"
_CONFIG_VARIABLE, _DEFAULT_FILE = "BACKNUMBER_CONFIG", "backnumber.toml"


def _validate_cron(line: str) -> str:
    try:
        return line if line == OFF else CronSchedule(cron=line).cron
    except ValueError:
        raise ValueError(f'write a cron line such as "0 6 * * *", or "{OFF}"') from None


Cron = Annotated[str, AfterValidator(_validate_cron)]


class Schedule(BaseModel):
    """The [schedule] table."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    align: Cron = "0 6 * * *"
    layout: Cron = "0 2 * * 0"
    overview: Cron = "0 4 * * 1"
    # The days that the artifact of `daily-align` lists, in addition to those that it linked.
    look_back_days: int = Field(14, ge=0, le=3660)


def find_default_config() -> str | None:
    path = _DEFAULT_FILE if os.path.lexists(_DEFAULT_FILE) else None
    return os.environ.get(_CONFIG_VARIABLE) or path


def find_config(config_parameter: str) -> str:
    if config := config_parameter.strip() or find_default_config():
        return config
    raise InputError(
        f"There is no config file. Copy deployments/backnumber.example.toml to {_DEFAULT_FILE}, "
        f"or name one in the parameter 'config' or the variable {_CONFIG_VARIABLE}."
    )


def read_schedule(config: str) -> Schedule:
    table = read_config(config).get("schedule", {})
    try:
        return Schedule.model_validate({key.replace("-", "_"): table[key] for key in table})
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = f"no such setting; there are {_format_key(', '.join(Schedule.model_fields))}"
        raise InputError(
            f"{config}: {_format_key(problem['loc'][0])} in [schedule]: {cause}."
        ) from None


def read_schedule_zone(config: str) -> str:
    """Return the `time-zone` of [align], or DEFAULT_SCHEDULE_ZONE if it is absent or "auto"."""
    try:
        zone = ReadOptions(
            time_zone=read_job_values(config, AlignSettings).get("time_zone")
        ).time_zone
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"{config}: time-zone: {cause}.") from None
    return zone if zone and zone != AUTO else DEFAULT_SCHEDULE_ZONE


def read_job_settings(job: str, config: str, dates: Mapping[str, Any] = {}) -> list[JobSettings]:
    """Return the settings of each of the job's commands that `config` enables, in order."""
    models = registry.list_settings_models(job)
    if dates and not all(issubclass(model, DateRange) for model in models):
        raise InputError(f"The job {job} has no dates. Leave from_date and to_date empty.")
    batch = [
        read_settings(model, config, dates)
        for model in models
        if not model.enabling_fields
        or read_job_values(config, model).keys() & model.enabling_fields
    ]
    if not batch:
        fields = ", ".join(f"'{model.enabling_fields[0]}'" for model in models)
        raise InputError(f"{config}: [{job}] needs at least one of {fields}.")
    return batch


def read_store_settings(config: str) -> list[RunSettings]:
    """Return the settings for each store of `config`. Jobs may share one."""
    stores = {}
    for model in registry.list_settings_models():
        values = read_job_values(config, model)
        if "out" in values:
            names = values.keys() & RunSettings.model_fields
            stores[values["out"]] = RunSettings.parse({name: values[name] for name in names})
    if not stores:
        raise InputError(f"{config}: 'out' is missing. It names the store.")
    return list(stores.values())


def _format_key(name: object) -> str:
    return str(name).replace("_", "-")
