import json
import os
import random
import shutil
from functools import partial

import pytest

from archives import DAYS, read_published_files, read_tables, render_page_jpeg, write_pages
from backnumber import StorageError, collect_garbage, train_overviews, verify, write_overviews
from backnumber.align.schemas import LINK_STORIES
from backnumber.api import execute_job
from backnumber.layout.schemas import COMPUTE_MEANS, DECODE_SCANS
from backnumber.layout.settings import LayoutSettings
from backnumber.store import ManifestEntry, StageRef, Store
from backnumber.store.inspection import collect_references, list_objects
from backnumber.synthetic import write_news_week, write_overview_set

STAGE = StageRef("test.stage")


@pytest.fixture(scope="module")
def baseline(tmp_path_factory, cluster, run_layout_job, run_align_job):
    """A store of all three jobs, and a function that runs them again into any store."""
    directory = tmp_path_factory.mktemp("whole")
    write_pages(directory / "scans")
    write_news_week(directory)
    write_overview_set(directory)

    def run_jobs(store):
        arguments = (directory / "sources.jsonl", store)
        return [
            run_layout_job(directory / "scans", store),
            run_align_job(directory / "newscasts", directory / "papers", store),
            train_overviews(directory / "examples", *arguments, scheduler=cluster.address),
            write_overviews(directory / "subjects.txt", *arguments, scheduler=cluster.address),
        ]

    run_jobs(directory / "store")
    return directory / "store", run_jobs


@pytest.fixture
def store(baseline, tmp_path):
    return shutil.copytree(baseline[0], tmp_path / "store")


def list_object_paths(store, stage):
    return [
        store / reference
        for reference in sorted(
            collect_references(Store(str(store)).manifest.get_all(stage).values())
        )
    ]


def flip_bits(file):
    file.write_bytes(bytes(byte ^ 1 for byte in file.read_bytes()))


def test_verify_corrupt_and_missing_files_reports_them_without_repair(store):
    assert verify(store).damaged == {}
    flip_bits(corrupt_path := list_object_paths(store, DECODE_SCANS)[0])
    (copy := next(store.glob("tables/eras/*"))).unlink()
    names = {str(path.relative_to(store)) for path in (corrupt_path, copy)}
    assert verify(store).damaged.keys() == verify(store).damaged.keys() == names


def test_heal_every_object_corrupt_restores_store(store, baseline, cluster):
    for index, file in enumerate(store.glob("objects/*/*")):
        (flip_bits, os.remove, partial(os.truncate, length=3))[index % 3](file)
    shutil.rmtree(store / "tables")
    assert verify(store, heal=True, scheduler=cluster.address).damaged == {}
    assert read_tables(store) == read_tables(baseline[0])
    assert read_published_files(store).keys() == read_published_files(baseline[0]).keys()


def test_rerun_truncated_or_missing_object_recomputes_only_its_partition(store, baseline):
    os.truncate(list_object_paths(store, DECODE_SCANS)[3], 100)
    list_object_paths(store, LINK_STORIES)[0].unlink()
    results = baseline[1](store)
    assert [result.computed for result in results] == [
        {DECODE_SCANS.name: 1},
        {LINK_STORIES.name: 1},
        {},
        {},
    ]


def test_rerun_corrupt_object_of_same_size_repairs_it_on_read(
    store, baseline, run_layout_job, tmp_path
):
    for file in list_object_paths(store, COMPUTE_MEANS)[:2]:
        flip_bits(file)
    scans = baseline[0].parent / "scans"
    assert (
        run_layout_job(scans, store, eras=3).eras
        == run_layout_job(scans, tmp_path / "fresh", eras=3).eras
    )


@pytest.mark.parametrize("seed", range(6))
def test_store_one_lost_commit_opens_with_all_entries(tmp_path, seed):
    store, generator = Store(str(tmp_path), create=True), random.Random(seed)
    store.initialise()
    for index in range(70):
        changes = {
            (STAGE, (str(generator.randrange(30)),)): ManifestEntry(str(index), {}, {}),
            (STAGE, (str(generator.randrange(30, 33)),)): None,
        }
        store.commit(lambda manifest, changes=changes: changes)
    lost_commit = sorted(tmp_path.glob("manifests/*"))[48 + seed]
    os.truncate(lost_commit, 9) if seed % 2 else lost_commit.unlink()
    assert Store(str(tmp_path)).manifest.get_entries() == store.manifest.get_entries()
    for file in sorted(tmp_path.glob("manifests/*"))[-3:-1]:
        file.unlink()
    with pytest.raises(StorageError, match="both corrupt"):
        Store(str(tmp_path))


def test_gc_after_rerun_deletes_only_superseded_objects(
    run_layout_job, cluster, storage_root, tmp_path
):
    scans, out = write_pages(tmp_path / "scans"), f"{storage_root}/store"
    run_layout_job(scans, out, eras=3)
    run_layout_job(scans, out)
    expected_tables, opened_store = read_tables(out), Store(out)
    dry_run_result = collect_garbage(out, dry_run=True)
    assert collect_garbage(out, scheduler=cluster.address) == dry_run_result
    assert dry_run_result.deleted
    assert list_objects(opened_store.objects).keys() == collect_references(
        opened_store.manifest.get_entries().values()
    )
    assert (read_tables(out), verify(out).damaged) == (expected_tables, {})


def test_gc_between_steps_leaves_run_correct(run_layout_job, cluster, tmp_path):
    scans, out = write_pages(tmp_path / "scans"), tmp_path / "store"
    run_layout_job(scans, out, eras=3)
    run_layout_job(scans, out)
    (scans / f"Herald-{DAYS[0]}.jpg").write_bytes(render_page_jpeg(DAYS[0], 1))
    gc_results = []

    def run_pass_with_gc(graph_pass):
        for ref in graph_pass.steps:
            graph_pass.execute_step(ref)
            if len(gc_results) < 10:
                gc_results.append(collect_garbage(out, scheduler=cluster.address))

    settings = LayoutSettings(scans=scans, out=out, eras=3, scheduler=cluster.address)
    assert execute_job(settings, run_pass=run_pass_with_gc).decoded == 1
    run_layout_job(scans, tmp_path / "fresh", eras=3)
    assert (read_tables(out), verify(out).damaged) == (read_tables(tmp_path / "fresh"), {})
    assert any(result.deleted for result in gc_results)
    assert any(result.kept for result in gc_results)


def test_gc_killed_local_run_retains_no_garbage(store):
    Store(str(store)).objects.put(b"never committed", "bin")
    file = max(store.glob("runs/*"))
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"ended": None, "manifest_version": 0}))
    os.utime(file, (0, 0))
    assert collect_garbage(store, dry_run=True).deleted == 0
    file.write_text(
        json.dumps(record | {"ended": None, "process": [record["process"][0], 2**22 + 1]})
    )
    assert collect_garbage(store, dry_run=True).deleted


def test_layout_retry_unreadable_decodes_only_unreadable_files(run_layout_job, tmp_path):
    scans, out = write_pages(tmp_path / "scans"), tmp_path / "store"
    (scans / f"Herald-{DAYS[0]}.jpg").write_bytes(b"not an image")
    assert run_layout_job(scans, out).unreadable == 1
    assert run_layout_job(scans, out).decoded == 0
    result = run_layout_job(scans, out, retry_unreadable=True)
    assert (result.decoded, result.unreadable) == (1, 1)
