"""The state in which a flow run ends."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from threading import Event
from typing import Any

from prefect import State, get_run_logger
from prefect.states import Cancelled, Completed, Failed

from backnumber.engine.result import Result
from backnumber.errors import BacknumberError


def build_final_state(results: Sequence[Result]) -> State[Any]:
    counts, computed = Counter[str](), Counter[str]()
    unreadable_counts = Counter[type]()
    for result in results:
        counts.update(result.counts)
        computed.update(result.computed)
        # A job's commands share their sources, so their sum would count a file twice.
        unreadable_counts |= Counter({type(result): result.unreadable})
    summary: dict[str, Any] = {**counts, "computed": dict(computed)}
    if results[-1].store.dry_run:
        work = ", ".join(f"{name} {count:,}" for name, count in {**counts, **computed}.items())
        return Completed(name="DryRun", message=f"To do: {work or 'nothing'}", data=summary)
    summary |= {"unreadable": unreadable_counts.total(), "site": results[-1].site}
    if count := summary["unreadable"]:
        message = f"Needed files or rows that could not be read: {count:,}. See Artifacts."
        return Completed(name="SomeUnreadable", message=message, data=summary)
    return Completed(message=f"Site: {summary['site']}", data=summary)


def handle_flow_errors[**P](body: Callable[P, State[Any]]) -> Callable[P, State[Any]]:
    """Fail with the message of a BacknumberError, which Prefect would log under a traceback."""

    @wraps(body)
    def call_body(*arguments: P.args, **keywords: P.kwargs) -> State[Any]:
        try:
            return body(*arguments, **keywords)
        except BacknumberError as error:
            get_run_logger().error("%s", error)
            return Failed(message=str(error), data=error)

    return call_body


def convert_errors(execute: Callable[[], None], stop_event: Event) -> State[Any] | None:
    """Call `execute`. Return a state if the run was stopped, or for a BacknumberError."""
    try:
        execute()
    except Exception as error:
        # A task's thread receives no signal. It fails because the run has closed its cluster.
        if stop_event.is_set():
            return Cancelled(message="The run was stopped. Start it again to resume.")
        if not isinstance(error, BacknumberError):
            raise
        # Returned, as Prefect would log a raised error with a traceback.
        return Failed(message=str(error), data=error)
    return None
