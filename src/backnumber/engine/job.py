"""JobSpec: all that the CLI, the flows, the site and maintenance know of a job."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from backnumber.engine.graph import Graph
from backnumber.engine.result import Result
from backnumber.engine.run import Run
from backnumber.engine.settings import JobSettings
from backnumber.engine.stage import Step
from backnumber.store import Manifest, Setting, StageRef, Store


@dataclass(frozen=True)
class RunPlan[JobResult: Result]:
    graph: Graph
    # The settings to record, after any that the store supplies have been filled in.
    settings: JobSettings
    build_result: Callable[[Run], JobResult]


@dataclass(frozen=True, kw_only=True)
class JobSpec[Settings: JobSettings, JobResult: Result]:
    name: str
    # One for each command of the job, in the order in which a config file runs them.
    settings_models: Sequence[type[Settings]]
    tables: Mapping[str, pa.Schema]
    plan_run: Callable[[Settings, Store], RunPlan[JobResult]]
    # The steps that update the job's results from the store alone, as after `forget` of a source.
    plan_rebuild: Callable[[Store, str], Sequence[Step]]
    # Given another job's name: the steps that its run must add to keep this job's results current.
    plan_follow_up: Callable[[str, Store], Sequence[Step]] = lambda job_name, store: ()
    # The jobs whose results this job can read, and which the `archive` flow therefore runs first.
    runs_after: Sequence[str] = ()
    slow_imports: Sequence[str] = ()

    # Every location that `forget` accepts.
    list_sources: Callable[[Manifest], Iterable[str]]
    # References of the parts of `pages` or `inputs` that have rows with the status "unreadable".
    list_unreadable_tables: Callable[[Manifest], Iterable[str]]
    # All that those two functions read.
    source_sections: Sequence[StageRef[Any] | Setting[Any]]
    remove_source: Callable[[str, Run], None]
    # Lists again each source whose stored listing is corrupt.
    repair_listings: Callable[[Run], None] = lambda run: None

    # Prints the summary of a run, or of a dry run.
    print_result: Callable[[JobResult], None]
    # Prints the job's part of `backnumber status`.
    print_status: Callable[[Store], None]

    def require_job_prefix(self, steps: Iterable[Step]) -> None:
        """Refuse a step whose name could be another job's, and so replace that job's entries."""
        for step in steps:
            if step.ref.job != self.name:
                raise ValueError(f"The step {step.ref.name} must be named {self.name}.<name>")
