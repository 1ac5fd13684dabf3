"""A rerun does only new work, and gives the same results as a fresh run."""

from datetime import date
from functools import partial

import pytest

from archives import (
    DAYS,
    get_page_statuses,
    read_published_files,
    read_tables,
    render_page_jpeg,
    write_pages,
)
from backnumber.layout.readers import source_listing
from backnumber.layout.schemas import COMPUTE_MEANS
from backnumber.layout.stages import means
from backnumber.store import Store

DAILY = [date(1914, month, day) for month in (1, 2) for day in range(1, 10)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


@pytest.mark.parametrize("is_listing", [False, True])
def test_listing_unchanged_files_skips_parsing_names(
    run_layout_job, tmp_path, out, monkeypatch, is_listing
):
    source = directory = write_pages(tmp_path / "scans", DAYS[:4])
    if is_listing:
        rows = "".join(f"Herald-{day}.jpg,{day}\n" for day in DAYS[:5])
        (source := directory / "list.csv").write_text(f"path,date\n{rows}")
    run_layout_job(source, out)
    with monkeypatch.context() as patch:
        patch.delattr(source_listing, "catalogue_directory")
        patch.delattr(source_listing, "catalogue_listing")
        assert run_layout_job(source, out).computed == {}
        assert len(run_layout_job(source, out, eras=2).eras) == 2
    write_pages(directory, DAYS[4:5])
    assert run_layout_job(source, out).decoded == 1
    (directory / f"Herald-{DAYS[0]}.jpg").write_bytes(render_page_jpeg(DAYS[0])[:999])
    assert get_page_statuses(run_layout_job(source, out))[f"Herald-{DAYS[0]}.jpg"] == "unreadable"
    assert set(run_layout_job(source, out, title="Post").pages["title"].to_pylist()) == {"Post"}


def test_layout_file_restored_after_partial_run_is_used_again(run_layout_job, tmp_path, out):
    scans = write_pages(tmp_path / "scans")
    run_layout_job(scans, out)
    moved_file = (scans / f"Herald-{DAYS[0]}.jpg").rename(tmp_path / "moved_file")
    assert (
        len(run_layout_job(scans, out, to_date="1914", allow_removals=True).pages) == len(DAYS) - 1
    )
    moved_file.rename(scans / f"Herald-{DAYS[0]}.jpg")
    assert len(run_layout_job(scans, out).pages) == len(DAYS)


def test_layout_reused_months_equal_fresh_run(run_layout_job, tmp_path, out):
    scans = write_pages(tmp_path / "scans", DAILY[:-1])
    run_layout_job(scans, out)
    write_pages(scans, DAILY[-1:])
    for index, settings in enumerate([{}, {"period": "year"}, {"method": "paper"}, {}]):
        for store in (out, fresh := tmp_path / f"fresh-{index}"):
            run_layout_job(scans, store, **settings)
        assert read_tables(out) == read_tables(fresh)
        assert read_published_files(out) == read_published_files(fresh)


def test_compute_means_one_changed_month_normalises_only_that_month(
    run_layout_job, tmp_path, out, monkeypatch
):
    scans = write_pages(tmp_path / "scans", DAILY[:-1])
    run_layout_job(scans, out)
    earlier = Store(str(out)).manifest.get(COMPUTE_MEANS, "Herald", "1914")
    run_layout_job(write_pages(scans, DAILY[-1:]), out)
    store, normalised, normalise = Store(str(out)), [], means.normalise
    monkeypatch.setattr(means, "normalise", lambda s: normalised.append(s) or normalise(s))
    (partition,) = means.STAGE.plan(store.manifest)
    year, references, method, is_monthly = partition.compute.args
    compute = partial(means.compute_year_means, year, references)

    compute("paper", is_monthly, store.objects, **partition.hints)
    compute(method, not is_monthly, store.objects, **partition.hints)
    assert not normalised
    compute(method, is_monthly, store.objects, earlier=earlier)
    assert len(normalised) == 9
