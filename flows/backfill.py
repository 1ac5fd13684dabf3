"""The backfill flow."""

from typing import Annotated, Any, Literal

from prefect import State, flow
from pydantic import Field

from backnumber.engine.settings import BackfillOptions
from flows.runner import run_jobs
from tasks.config import ConfigFile, JobName, find_config, read_job_settings
from tasks.forms import DATE_PATTERN
from tasks.states import handle_flow_errors


@flow(name="backfill", persist_result=False)
@handle_flow_errors
def backfill(
    job: Annotated[JobName, Field(description="The job, with its locations from the config file.")],
    from_date: Annotated[
        str,
        Field(
            description="First year, month or day, such as 1921 or 1921-03-04. Default: earliest.",
            pattern=DATE_PATTERN,
        ),
    ] = "",
    to_date: Annotated[
        str,
        Field(description="Last year, month or day. Default: latest.", pattern=DATE_PATTERN),
    ] = "",
    slice: Annotated[
        Literal["month", "year", "decade"],
        Field(description="The dates of one task, which may fail on its own."),
    ] = "year",
    concurrency: Annotated[int, Field(description="Slices that run at once.", ge=1, le=64)] = 4,
    config: ConfigFile = "",
) -> State[Any]:
    """Run a job over a range of dates, as a mapped task for each slice. Run it again to resume."""
    dates = {name: day for name, day in (("from_date", from_date), ("to_date", to_date)) if day}
    batch = read_job_settings(job, find_config(config), dates)
    return run_jobs(batch, BackfillOptions(slice=slice, concurrency=concurrency))
