"""The steps of a run as a dependency graph, and one pass over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from backnumber.engine.backfill import SliceRunner, run_slices_in_threads
from backnumber.engine.materialization import materialize_stage
from backnumber.engine.run import Run
from backnumber.engine.stage import DriverStep, Step
from backnumber.store import StageRef


@dataclass(frozen=True)
class Graph:
    """`ingest` brings sources into the store, and `derive` computes all else from the store.

    Each step is listed after its upstream stages. One that is not listed is read as it is stored.
    """

    ingest: Sequence[Step]
    derive: Sequence[Step]

    def __post_init__(self) -> None:
        refs = [step.ref for step in self.steps]
        for index, step in enumerate(self.steps):
            if step.ref in refs[:index]:
                raise ValueError(f"Two steps are named {step.ref.name}")
            if not isinstance(step, DriverStep) and not set(refs[index:]).isdisjoint(step.upstream):
                raise ValueError(f"{step.ref.name} is listed before one of its upstream stages")

    @property
    def steps(self) -> list[Step]:
        return [*self.ingest, *self.derive]

    def find_dependencies(self) -> dict[StageRef[Any], set[StageRef[Any]]]:
        """Return the steps that each step directly waits for, without those that others imply.

        A stage waits for its upstream stages, and `derive` for `ingest`. A driver step waits for
        all earlier steps, and all later steps wait for it.
        """
        ancestors: dict[StageRef[Any], set[StageRef[Any]]] = {}
        dependencies, barrier = {}, set[StageRef[Any]]()
        for index, step in enumerate(self.steps):
            if isinstance(step, DriverStep):
                required, barrier = set(ancestors), {step.ref}
            else:
                barrier = set(ancestors) if index == len(self.ingest) else barrier
                required = barrier | (ancestors.keys() & step.upstream)
            implied = set().union(*(ancestors[ref] for ref in required))
            dependencies[step.ref], ancestors[step.ref] = required - implied, required | implied
        return dependencies


class GraphPass:
    """One execution of every step of `graph`, in any order and threads that respect its edges."""

    def __init__(self, graph: Graph, run: Run) -> None:
        self.run = run
        self.steps = {step.ref: step for step in graph.steps}
        self.dependencies = graph.find_dependencies()
        self.completed: set[StageRef[Any]] = set()
        self.has_begun_deriving = False
        self._ingest_refs = {step.ref for step in graph.ingest}

    def execute_step(
        self, ref: StageRef[Any], run_slices: SliceRunner = run_slices_in_threads
    ) -> None:
        self.run.require_running()
        if missing := self.dependencies[ref] - self.completed:
            raise RuntimeError(f"{ref.name} was started before {missing.pop().name} completed")
        if ref not in self._ingest_refs:
            self._freeze_view()
        step = self.steps[ref]
        if isinstance(step, DriverStep):
            step.execute(self.run)
        else:
            materialize_stage(step, self.run, run_slices)
        self.completed.add(ref)

    def _freeze_view(self) -> None:
        """From here on, the run's view no longer follows the commits of other runs."""
        with self.run.store.lock:
            if not self.has_begun_deriving:
                self.run.store.refresh()
                self.run.view, self.run.failed_slices = self.run.store.manifest.copy(), {}
                self.has_begun_deriving = True


# Executes each step of a pass once, or raises the error of a step that failed.
type PassRunner = Callable[[GraphPass], None]


def execute_in_order(graph_pass: GraphPass) -> None:
    for ref in graph_pass.steps:
        graph_pass.execute_step(ref)
