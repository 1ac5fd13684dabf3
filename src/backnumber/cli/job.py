"""The command of any job, and `backnumber backfill`."""

from typing import Any

from backnumber import registry
from backnumber.api import execute_job
from backnumber.config import read_settings
from backnumber.engine.progress import terminal_progress
from backnumber.engine.result import Result
from backnumber.engine.settings import BackfillOptions, JobSettings

_EXIT_SOME_UNREADABLE = 3


def run_command(
    settings_model: type[JobSettings], config: str | None, is_backfill: bool = False, **flags: Any
) -> int:
    backfill = None
    if is_backfill:
        names = flags.keys() & BackfillOptions.model_fields
        backfill = BackfillOptions.parse({name: flags.pop(name) for name in names})
    settings = read_settings(settings_model, config, flags)
    return print_result(settings.job, execute_job(settings, terminal_progress, backfill))


def print_result(job_name: str, result: Result) -> int:
    """Print the job's summary of `result`, and return the exit status."""
    registry.get_job(job_name).print_result(result)
    return _EXIT_SOME_UNREADABLE if result.unreadable and not result.store.dry_run else 0
