import os
from functools import partial

import psutil
import pytest

from backnumber import BacknumberError
from backnumber.engine.graph import Graph
from backnumber.engine.progress import report_progress_lines
from backnumber.engine.recovery import execute_graph
from backnumber.engine.run import Run
from backnumber.engine.settings import RunSettings
from backnumber.engine.stage import DriverStep, Partition, PartitionResult, Stage
from backnumber.store import ManifestEntry, Setting, StageRef, Store
from backnumber.store.manifest import UndeclaredInputError

SQUARES, NUMBERS = StageRef("test.compute_squares"), Setting("test.numbers")


@pytest.fixture
def execute(tmp_path, cluster):
    def execute_steps(*steps, **options):
        settings = RunSettings(out=tmp_path, scheduler=cluster.address)
        run = Run("test", settings, Store(str(tmp_path), create=True))
        execute_graph(
            Graph([DriverStep(StageRef("test.begin"), Run.begin_writing)], steps), run, **options
        )
        return run

    return execute_steps


def build_stage(get_numbers, version=1, failing_name=None, settings=(NUMBERS,)):
    def compute_square(name, number, objects, failing_name):
        if name == failing_name:
            raise BacknumberError(f"{name} has failed")
        return PartitionResult({}, {"square": number**2})

    def plan(inputs):
        for name, number in get_numbers(inputs).items():
            hints = {"failing_name": failing_name}
            yield Partition((name,), partial(compute_square, name, number), hints)

    return Stage(SQUARES, plan, (), "numbers", settings, version)


def get_squares(run):
    entries = run.store.manifest.get_all(SQUARES)
    return {name: entry.summary["square"] for (name,), entry in entries.items()}


def test_stage_with_changed_argument_or_version_recomputes_only_those_partitions(execute):
    assert execute(build_stage(lambda _: {"a": 1, "b": 2, "c": 3})).computed[SQUARES.name] == 3
    run = execute(build_stage(lambda _: {"a": 1, "b": 5}))
    assert (run.computed[SQUARES.name], get_squares(run)) == (1, {"a": 1, "b": 25})
    assert execute(build_stage(lambda _: {"a": 1, "b": 5}, version=2)).computed[SQUARES.name] == 2


def test_stage_after_failure_keeps_completed_partitions_despite_changed_hint(execute):
    numbers = {f"{number:02}": number for number in range(40)}
    with pytest.raises(BacknumberError, match="39 has failed"):
        execute(build_stage(lambda _: numbers, failing_name="39"))
    run = execute(build_stage(lambda _: numbers))
    assert run.computed[SQUARES.name] <= 8
    assert len(get_squares(run)) == 40


def test_stage_reading_undeclared_section_raises(execute):
    with pytest.raises(UndeclaredInputError, match=r"test\.numbers"):
        execute(build_stage(lambda inputs: inputs.get(NUMBERS), settings=()))


def test_compute_key_follows_entry_content_but_not_its_key_or_run():
    def compute_key(entry):
        return build_stage(dict).compute_key(Partition(("a",), partial(print, [entry])))

    key = compute_key(ManifestEntry("key", {"rows": "a"}, {"count": 1}, "run"))
    assert compute_key(ManifestEntry("other", {"rows": "a"}, {"count": 1}, "other")) == key
    assert compute_key(ManifestEntry("key", {"rows": "b"}, {"count": 1})) != key
    assert compute_key(ManifestEntry("key", {"rows": "a"}, {"count": 2})) != key
    with pytest.raises(TypeError, match="type object"):
        compute_key(object())


def test_run_when_another_ends_meanwhile_makes_another_pass(execute, tmp_path):
    def run_other(run):
        other = Store(str(tmp_path))
        if not other.manifest.get(NUMBERS):
            other.commit(lambda _: NUMBERS.assign({"a": 7}))
            execute()

    stage = build_stage(lambda inputs: inputs.get(NUMBERS) or {})
    assert get_squares(execute(stage, DriverStep(StageRef("test.run_other"), run_other))) == {
        "a": 49
    }


def test_run_when_another_only_commits_makes_one_pass(execute, tmp_path):
    passes = []

    def commit_as_other(run):
        passes.append(len(passes))
        Store(str(tmp_path)).commit(lambda _: NUMBERS.assign(passes))

    execute(build_stage(lambda _: {"a": 2}), DriverStep(StageRef("test.commit"), commit_as_other))
    assert passes == [0]


def test_pass_runner_that_skips_or_reorders_steps_fails_the_run(execute):
    stage = build_stage(lambda _: {})
    with pytest.raises(RuntimeError, match="did not execute"):
        execute(stage, run_pass=lambda graph_pass: None)
    with pytest.raises(RuntimeError, match=r"before test\.begin completed"):
        execute(stage, run_pass=lambda graph_pass: graph_pass.execute_step(SQUARES))


def test_local_cluster_listens_on_loopback_only(cluster):
    pids = [os.getpid(), *cluster.client.run(os.getpid).values()]
    connections = [item for pid in pids for item in psutil.Process(pid).net_connections()]
    assert {item.laddr.ip for item in connections if item.status == "LISTEN"} == {"127.0.0.1"}


def test_report_progress_lines_at_end_gives_rate_and_remaining_time():
    lines = []
    with report_progress_lines("scans", 1200, "files", lines.append) as advance:
        advance(200)
        advance(1000)
    assert lines[-1].startswith("scans: 1,200/1,200 files, ")
    assert lines[-1].endswith(" a second, 0:00:00 left")
