"""Concurrent runs on one store give the same results as a single run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from archives import DAYS, read_published_files, read_tables, write_pages


def test_layout_overlapping_runs_equal_single_run(run_layout_job, tmp_path):
    scans = write_pages(tmp_path / "scans")
    ranges = [{"to_date": "1915"}, {"from_date": "1915", "to_date": "1916"}, {"from_date": "1917"}]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda dates: run_layout_job(scans, tmp_path / "store", **dates), ranges))
    run_layout_job(scans, tmp_path / "fresh")
    assert read_tables(tmp_path / "store") == read_tables(tmp_path / "fresh")
    assert read_published_files(tmp_path / "store") == read_published_files(tmp_path / "fresh")


@pytest.mark.parametrize(
    "stage_name", ["layout.decode_scans", "layout.detect_eras", "site.render_titles"]
)
def test_layout_concurrent_commit_during_stage_equals_single_run(
    run_layout_job, tmp_path, stage_name
):
    scans, store, pending_stages = write_pages(tmp_path / "scans"), tmp_path / "store", {stage_name}

    @contextmanager
    def run_concurrent_layout(stage, total, unit):
        yield lambda amount: None
        if stage in pending_stages:
            pending_stages.clear()
            (scans / f"Herald-{DAYS[-1]}.jpg").unlink()
            run_layout_job(write_pages(scans, DAYS[:2], "Post"), store)

    run_layout_job(scans, store, progress=run_concurrent_layout)
    assert not pending_stages
    run_layout_job(scans, tmp_path / "fresh")
    assert read_published_files(store) == read_published_files(tmp_path / "fresh")
