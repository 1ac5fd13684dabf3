import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest

from backnumber.align.schemas import LINK_STORIES
from backnumber.engine.stage import DriverStep, Partition
from backnumber.layout.schemas import FIT_EIGENPAGES
from backnumber.overview.schemas import WRITE_ARTICLES
from backnumber.site import schemas, stage
from backnumber.site.branding import current_branding
from backnumber.site.steps import plan_site_steps
from backnumber.store import Manifest, StageRef, Store

SHARED_REFS = [
    schemas.BUILD_SEARCH_INDEX,
    schemas.LIST_UNREADABLE,
    schemas.RENDER_SECTIONS,
    schemas.RENDER_HOME,
]


def plan_steps_after(*refs):
    return plan_site_steps([DriverStep(ref, lambda run: None) for ref in refs])


@pytest.mark.parametrize(
    ("job_ref", "expected"),
    [
        (FIT_EIGENPAGES, [schemas.RENDER_TITLES, schemas.RENDER_COMPARISON]),
        (LINK_STORIES, [schemas.RENDER_DAYS, schemas.RENDER_YEARS]),
        (WRITE_ARTICLES, [schemas.RENDER_ARTICLES, schemas.EXTRACT_ARTICLE_TEXTS]),
        (StageRef("other.step"), []),
    ],
    ids=["layout", "align", "overview", "other"],
)
def test_plan_site_steps_selects_downstream_stages(job_ref, expected):
    assert [step.ref for step in plan_steps_after(job_ref)] == expected + SHARED_REFS


@pytest.mark.parametrize(
    ("path", "is_stale"),
    [
        ("text/searchable.py", True),
        ("formats/tabular/exports.py", True),
        ("text/new_word_list.txt", True),
        ("site/templates/base.html", True),
        ("site/assets/site.css", True),
        ("site/__pycache__/home.pyc", False),
        ("site/.DS_Store", False),
    ],
)
def test_site_stages_package_file_changed_are_stale(store, tmp_path, monkeypatch, path, is_stale):
    package = shutil.copytree(stage.PACKAGE_DIRECTORY, tmp_path / "backnumber")
    (package / path).parent.mkdir(exist_ok=True)
    with (package / path).open("a") as file:
        file.write("\n")
    monkeypatch.setattr(stage, "PACKAGE_DIRECTORY", package)
    manifest = Store(str(store)).manifest
    *stages, _ = plan_steps_after(FIT_EIGENPAGES, LINK_STORIES, WRITE_ARTICLES)
    for site_stage in stages:
        stale_ids = {partition.id for partition in site_stage.list_stale_partitions(manifest)}
        expected = set(manifest.get_all(site_stage.ref)) if is_stale else set()
        assert stale_ids == expected, site_stage.ref.name


def test_site_stage_concurrent_partitions_see_their_own_branding():
    barrier = Barrier(2, timeout=10)

    def get_name(objects):
        barrier.wait()
        return current_branding.get().name

    def compute_with_name(name):
        manifest = Manifest()
        manifest.apply(schemas.BRANDING.assign({"name": name}))
        (partition,) = site_stage.plan(manifest)
        return partition.compute(None), current_branding.get(None)

    partitions = [Partition((), partial(get_name))]
    site_stage = stage.build_site_stage(StageRef("site.test"), lambda _: partitions, (), "pages")
    with ThreadPoolExecutor(2) as executor:
        assert list(executor.map(compute_with_name, "ab")) == [("a", None), ("b", None)]
