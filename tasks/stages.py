"""A stage as a Prefect task, and a backfill's slices as mapped tasks."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from backnumber.engine.backfill import SliceBatch
from backnumber.engine.graph import GraphPass
from backnumber.errors import BacknumberError, InternalError
from backnumber.store import StageRef
from tasks.states import convert_errors

# The futures that a later task must wait for.
type Futures = list[PrefectFuture[Any]]


class FlowPass:
    """One pass over a job's graph, as a flow's body submits it."""

    def __init__(self, graph_pass: GraphPass) -> None:
        self.graph_pass = graph_pass
        self.futures: dict[StageRef[Any], PrefectFuture[Any]] = {}
        # For each submitted task, all that must finish before it starts.
        self.ancestors: dict[StageRef[Any], set[StageRef[Any]]] = {}

    def has_task(self, stage_task: StageTask) -> bool:
        return stage_task.ref in self.graph_pass.steps

    def wait_for_tasks(self) -> None:
        """Wait until no task is running, then raise the error of the first that failed."""
        for future in self.futures.values():
            future.wait()
        self.graph_pass.run.require_running()
        for future in self.futures.values():
            if future.state.is_failed() or future.state.is_crashed():
                future.result()


class StageTask(Task[..., Any]):
    """The task that executes the step `ref`. The store is its checkpoint, so Prefect keeps none."""

    def __init__(self, ref: StageRef[Any]) -> None:
        def execute_step(run: FlowPass) -> State[Any] | None:
            execute = partial(run.graph_pass.execute_step, ref, _map_slices)
            return convert_errors(execute, run.graph_pass.run.stop_event)

        super().__init__(
            execute_step,
            name=ref.name,
            task_run_name=ref.name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=2,
            retry_delay_seconds=[5, 30],
            # Before raising one of our errors, the library has retried wherever that could help.
            retry_condition_fn=lambda task, run, state: not isinstance(state.data, BacknumberError),
        )
        self.ref = ref

    def submit(self, run: FlowPass, wait_for: Iterable[Futures] = ()) -> Futures:  # type: ignore[override]
        """If the pass lacks this step, as a dry run lacks the site, return `wait_for` instead."""
        futures = {future for group in wait_for for future in group}
        if not run.has_task(self):
            return list(futures)
        upstream = {ref for ref, future in run.futures.items() if future in futures}
        implied = set().union(*(run.ancestors[ref] for ref in upstream))
        run.ancestors[self.ref] = upstream | implied
        if missing := run.graph_pass.dependencies[self.ref] - upstream - implied:
            run.graph_pass.run.stop_event.set()
            raise InternalError(
                f"The flow must submit {missing.pop().name}, and list it in `wait_for` of "
                f"{self.ref.name}."
            )
        # Edges that other edges imply would only clutter the graph in the UI.
        future = super().submit(run, wait_for=[run.futures[ref] for ref in upstream - implied])
        run.futures[self.ref] = future
        return [future]


# Not retried, as a cancelled backfill would wait for the retries.
@task(name="slice", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def _compute_slice(name: str, compute: Callable[[str], State[Any] | None]) -> State[Any] | None:
    return compute(name)


def _map_slices(batch: SliceBatch) -> None:
    # A closure, because Prefect would search the batch's partitions for futures.
    def compute(name: str) -> State[Any] | None:
        return convert_errors(partial(batch.compute_slice, name), batch.run.stop_event)

    # In the flow's own runner, the slices would queue behind the stages that wait for them.
    with ThreadPoolTaskRunner[Any](batch.concurrency) as runner:
        for future in runner.map(_compute_slice, {"name": list(batch.slices), "compute": compute}):
            future.wait()
            if batch.is_aborted:
                break
