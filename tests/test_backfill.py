import threading

import pytest

from archives import fail_slice, read_tables, run_cli, write_pages
from backnumber import BacknumberError, StorageError
from backnumber.align.settings import AlignSettings
from backnumber.api import execute_job
from backnumber.engine.backfill import SliceBatch
from backnumber.engine.settings import BackfillOptions
from backnumber.layout.settings import LayoutSettings
from backnumber.synthetic import write_news_week


@pytest.fixture
def settings(tmp_path, cluster):
    scans = write_pages(tmp_path / "scans")
    return LayoutSettings(scans=scans, out=tmp_path / "sliced", scheduler=cluster.address)


@pytest.fixture
def expected_tables(settings, run_layout_job, tmp_path):
    run_layout_job(settings.scans, tmp_path / "single")
    return read_tables(tmp_path / "single")


def test_backfill_bounds_concurrent_slices_and_analyses_once(
    settings, expected_tables, monkeypatch
):
    compute_slice, names, threads = SliceBatch.compute_slice, [], set()

    def record_slice(batch, name):
        names.append(name)
        threads.add(threading.get_ident())
        compute_slice(batch, name)

    monkeypatch.setattr(SliceBatch, "compute_slice", record_slice)
    result = execute_job(settings, backfill=BackfillOptions(concurrency=2))
    assert sorted(names) == [f"layout.decode_scans {year}" for year in range(1914, 1918)]
    assert (len(threads), result.computed["layout.detect_eras"]) == (2, 1)
    assert read_tables(settings.out) == expected_tables


def test_backfill_with_failed_slice_finishes_others_and_retries_only_it(settings, expected_tables):
    with (
        fail_slice("1915", StorageError("the 1915 drive is not mounted")),
        pytest.raises(BacknumberError, match=r"decode_scans 1915.*not mounted"),
    ):
        execute_job(settings, backfill=BackfillOptions())
    assert len(read_tables(settings.out)["pages"]) == 9
    assert execute_job(settings, backfill=BackfillOptions()).decoded == 3
    assert read_tables(settings.out) == expected_tables


def test_align_backfill_equals_single_run(run_align_job, cluster, tmp_path):
    write_news_week(tmp_path)
    sources = {name: tmp_path / name for name in ("newscasts", "papers")}
    settings = AlignSettings(**sources, out=tmp_path / "sliced", scheduler=cluster.address)
    execute_job(settings, backfill=BackfillOptions(slice="month"))
    run_align_job(**sources, out=tmp_path / "single")
    assert read_tables(tmp_path / "sliced") == read_tables(tmp_path / "single")


def test_backfill_command_with_date_range_reads_only_that_range(settings):
    arguments = (settings.scans, "--out", settings.out, "--scheduler", settings.scheduler)
    dates = ("--from", 1915, "--to", 1916, "--slice", "month")
    process = run_cli("backfill", "layout", *arguments, *dates)
    assert (process.returncode, len(read_tables(settings.out)["pages"])) == (0, 6)
