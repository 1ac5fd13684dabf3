"""Running the body of a job's flow, from its form or from another flow."""

from collections.abc import Callable, Sequence
from importlib import import_module
from threading import Event
from typing import Annotated, Any, NamedTuple

from prefect import State

from backnumber.api import execute_job
from backnumber.engine.graph import GraphPass
from backnumber.engine.result import Result
from backnumber.engine.settings import BackfillOptions, JobSettings
from tasks.forms import build_form_schema, parse_form
from tasks.progress import report_task_progress
from tasks.stages import FlowPass
from tasks.states import build_final_state, handle_flow_errors

type FlowBody = Callable[[FlowPass], None]


class _JobFlow(NamedTuple):
    body: FlowBody
    show_results: Callable[[Any], None]


_JOB_FLOWS: dict[type[JobSettings], _JobFlow] = {}


def job_graph(
    model: type[JobSettings], show_results: Callable[[Any], None] = lambda result: None
) -> Callable[[FlowBody], Callable[[dict[str, Any]], State[Any]]]:
    """Turn a function that submits a job's tasks into one that takes the job's settings.

    The body is called once, and again after a corrupt object or if another run ended meanwhile.
    """

    def decorate(body: FlowBody) -> Callable[[dict[str, Any]], State[Any]]:
        def run_form(settings: dict[str, Any]) -> State[Any]:
            return run_jobs([parse_form(model, settings)])

        _JOB_FLOWS[model] = _JobFlow(body, show_results)
        run_form.__annotations__["settings"] = Annotated[dict[str, Any], build_form_schema(model)]
        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(run_form, name, getattr(body, name))
        return handle_flow_errors(run_form)

    return decorate


def run_job(
    settings: JobSettings, backfill: BackfillOptions | None = None, stop_event: Event | None = None
) -> Result:
    """Submit the job's graph to the current flow run, and wait for it."""

    def run_pass(graph_pass: GraphPass) -> None:
        _get_job_flow(settings).body(flow_pass := FlowPass(graph_pass))
        flow_pass.wait_for_tasks()

    return execute_job(settings, report_task_progress, backfill, run_pass, stop_event)


def run_jobs(batch: Sequence[JobSettings], backfill: BackfillOptions | None = None) -> State[Any]:
    """Run `batch` in order."""
    return report_results([(settings, run_job(settings, backfill)) for settings in batch])


def report_results(results: Sequence[tuple[JobSettings, Result]]) -> State[Any]:
    for settings, result in results:
        if not settings.dry_run:
            _get_job_flow(settings).show_results(result)
    return build_final_state([result for _, result in results])


def _get_job_flow(settings: JobSettings) -> _JobFlow:
    import_module(f"flows.{settings.job}")
    return _JOB_FLOWS[type(settings)]
