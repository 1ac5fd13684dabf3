"""The flow that runs every job of a config file, each as a subflow, on one cluster."""

from contextlib import closing
from threading import Event
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, wait
from prefect.states import Cancelled, Completed, Failed

from backnumber import registry
from backnumber.config import read_config
from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.engine.result import Result
from backnumber.engine.settings import JobSettings
from backnumber.errors import InputError
from flows.runner import report_results, run_job
from tasks.config import ConfigFile, find_config, read_job_settings
from tasks.states import build_final_state, convert_errors, handle_flow_errors

_STOP_TIMEOUT_SECONDS = 10


class _ArchiveRun:
    """What the subflows share. As a plain object, Prefect stores no part of it."""

    def __init__(self, config: str) -> None:
        names = filter(read_config(config).__contains__, registry.JOB_NAMES)
        self.batches = {name: read_job_settings(name, config) for name in names}
        if not self.batches:
            tables = ", ".join(f"[{name}]" for name in registry.JOB_NAMES)
            raise InputError(f"{config} has no job. Add one of these tables: {tables}.")
        self.cluster = Cluster(next(iter(self.batches.values()))[0].workers)
        self.results: dict[str, list[tuple[JobSettings, Result]]] = {
            name: [] for name in self.batches
        }
        self.stop_event = Event()


@flow(name="archive", persist_result=False)
@handle_flow_errors
def archive(config: ConfigFile = "") -> State[Any]:
    """Run every job of the config file: layout and alignment side by side, then overviews."""
    run = _ArchiveRun(find_config(config))
    jobs: dict[str, PrefectFuture[Any]] = {}
    with closing(run.cluster):
        try:
            for name in run.batches:
                upstream = [
                    jobs[other] for other in registry.get_job(name).runs_after if other in jobs
                ]
                jobs[name] = _start_subflow.submit(name, run, wait_for=upstream)  # type: ignore[call-overload]
            for job in jobs.values():
                job.wait()
        finally:
            # Only this thread gets a cancellation. The jobs disconnect before the cluster closes.
            run.stop_event.set()
            wait(list(jobs.values()), _STOP_TIMEOUT_SECONDS)
    for job in jobs.values():
        job.result()
    return report_results([result for results in run.results.values() for result in results])


# Prefect runs subflows concurrently only from tasks.
@task(name="job", task_run_name="{job}", cache_policy=NO_CACHE, persist_result=False)
def _start_subflow(job: str, run: _ArchiveRun) -> State[Any]:
    state: State[Any] = _run_archive_job(job, run, return_state=True)
    if state.is_failed():
        return Failed(message=state.message, data=state.result(raise_on_failure=False))
    return Completed() if state.is_completed() else Cancelled(message=state.message)


@flow(name="archive-job", flow_run_name="{job}", persist_result=False, validate_parameters=False)
def _run_archive_job(job: str, run: Any) -> State[Any]:
    """One job of an `archive` run. The parent run has the artifacts."""

    def run_batch() -> None:
        for settings in run.batches[job]:
            if not (settings.scheduler or settings.dry_run):
                settings = settings.model_copy(update={"scheduler": run.cluster.address})
            run.results[job].append((settings, run_job(settings, stop_event=run.stop_event)))

    state = convert_errors(run_batch, run.stop_event)
    return state or build_final_state([result for _, result in run.results[job]])
