"""A stage's progress, in Prefect's log and UI."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import cast
from uuid import UUID

import httpx
from prefect import get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact

from backnumber.engine.progress import ProgressCallback, report_progress_lines

_UPDATE_INTERVAL_SECONDS = 2


@contextmanager
def report_task_progress(stage: str, total: int, unit: str) -> Iterator[ProgressCallback]:
    """Lines in the log and, once the stage has run for a while, a bar among the artifacts."""
    bar: UUID | None = None
    done, update_time = 0, time.monotonic()
    # A backfill's slices advance one bar from several threads.
    lock = Lock()

    def update_bar() -> None:
        nonlocal bar, update_time
        percent, description = 100 * done / max(total, 1), f"{stage}: {done:,} of {total:,} {unit}"
        # A failed update must not fail the stage.
        with suppress(httpx.HTTPError):
            if bar:
                update_progress_artifact(bar, percent, description)
            else:
                key = re.sub(r"[._]", "-", f"progress-{stage}")
                bar = cast(UUID, create_progress_artifact(percent, key, description))
        update_time = time.monotonic()

    with report_progress_lines(stage, total, unit, get_run_logger().info) as log:

        def advance(amount: int) -> None:
            nonlocal done
            with lock:
                log(amount)
                done += amount
                if time.monotonic() - update_time > _UPDATE_INTERVAL_SECONDS or (
                    bar and done == total
                ):
                    update_bar()

        yield advance
