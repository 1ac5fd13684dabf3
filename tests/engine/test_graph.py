import random
from graphlib import TopologicalSorter

import pytest

from backnumber import registry
from backnumber.engine.graph import Graph
from backnumber.engine.stage import DriverStep, Stage
from backnumber.store import StageRef


def build_stage(name, *upstream):
    return Stage(StageRef(name), list, tuple(map(StageRef, upstream)), "items")


def test_graph_with_duplicate_name_is_refused():
    with pytest.raises(ValueError, match=r"Two steps are named a\.index"):
        Graph([build_stage("a.index")], [build_stage("a.index")])


def test_graph_with_stage_before_its_upstream_is_refused():
    with pytest.raises(ValueError, match=r"a\.second is listed before"):
        Graph([], [build_stage("a.second", "a.first"), build_stage("a.first")])


@pytest.mark.parametrize("name", ["build_index", "overview.build_index"])
def test_job_with_stage_outside_its_prefix_is_refused(name):
    with pytest.raises(ValueError, match=r"must be named layout\."):
        registry.get_job("layout").require_job_prefix([build_stage(name)])


@pytest.mark.parametrize("seed", range(20))
def test_find_dependencies_in_any_schedule_orders_upstream_and_isolates_driver_steps(seed):
    generator, steps = random.Random(seed), []
    for index in range(12):
        upstream = [step.ref.name for step in steps if generator.random() < 0.25]
        is_driver_step = generator.random() < 0.2
        name = f"a.{index}"
        steps.append(
            DriverStep(StageRef(name), print) if is_driver_step else build_stage(name, *upstream)
        )
    ingest_count = generator.randrange(4)
    sorter = TopologicalSorter(
        Graph(steps[:ingest_count], steps[ingest_count:]).find_dependencies()
    )
    sorter.prepare()
    ready, order = [], []
    while sorter.is_active():
        ready += sorter.get_ready()
        order.append(ready.pop(generator.randrange(len(ready))))
        sorter.done(order[-1])
    assert set(order[:ingest_count]) == {step.ref for step in steps[:ingest_count]}
    for index, step in enumerate(steps):
        earlier = set(order[: order.index(step.ref)])
        if isinstance(step, DriverStep):
            assert earlier == {step.ref for step in steps[:index]}
        else:
            assert earlier >= set(step.upstream)
