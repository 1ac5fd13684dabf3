"""The registry of jobs. A job's modules are imported on first use, so that `--help` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from backnumber.engine.settings import JobSettings
from backnumber.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from backnumber.engine.job import JobSpec

# Each is a package with `settings.SETTINGS_MODELS`, `schemas.TABLES` and `spec.SPEC`.
JOB_NAMES = ("layout", "align", "overview")


def list_settings_models(*job_names: str) -> list[type[JobSettings]]:
    """Return the settings model of each command of `job_names`, by default of all jobs."""
    modules = (_import_job_module(name, "settings") for name in job_names or JOB_NAMES)
    return [model for module in modules for model in module.SETTINGS_MODELS]


def list_tables() -> dict[str, pa.Schema]:
    """Return every job's `tables`, without importing the stages."""
    modules = (_import_job_module(name, "schemas") for name in JOB_NAMES)
    return {name: schema for module in modules for name, schema in module.TABLES.items()}


def get_job(name: str) -> JobSpec[Any, Any]:
    spec: JobSpec[Any, Any] = _import_job_module(name, "spec").SPEC
    return spec


def list_jobs() -> list[JobSpec[Any, Any]]:
    return [get_job(name) for name in JOB_NAMES]


def _import_job_module(job_name: str, module: str) -> Any:
    if job_name not in JOB_NAMES:
        raise InputError(f"There is no job '{job_name}'. Choose from: {', '.join(JOB_NAMES)}.")
    return import_module(f"backnumber.{job_name}.{module}")
