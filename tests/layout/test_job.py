import json
import os
import shutil
import weakref
from datetime import date

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from archives import (
    DAYS,
    REDESIGN_DATE,
    get_page_statuses,
    read_tables,
    render_page_jpeg,
    write_pages,
)
from backnumber import InputError, StorageError, forget
from backnumber.io.filesystem import files
from backnumber.layout.algorithms.arrays import PAGE_SHAPE
from backnumber.layout.schemas import COMPUTE_MEANS, DECODE_SCANS, DETECT_OUTLIERS, GATHER_PAGES
from backnumber.layout.stages.title_pages import TitlePages
from backnumber.store import ObjectStore


@pytest.fixture
def scans(tmp_path):
    return write_pages(tmp_path / "scans")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "store"


def test_layout_redesigned_title_writes_eras_tables_and_site(run_layout_job, storage_root):
    for day in DAYS:
        files.write_file(
            f"{storage_root}/in/Herald-{day}.jpg", render_page_jpeg(day), f"{storage_root}/scratch"
        )
    result = run_layout_job(f"{storage_root}/in", f"{storage_root}/store")
    eras = result.eras.to_pylist()
    assert [(era["start"], era["end"], era["pages"], era["columns"]) for era in eras] == [
        (DAYS[0], DAYS[5], 6, 6),
        (REDESIGN_DATE, DAYS[-1], 6, 4),
    ]
    assert "6 to 4 columns" in eras[1]["change"]
    periods = result.periods.to_pylist()
    assert max(periods[1:], key=lambda row: row["distance"])["period"] == "1916"
    assert b"1916-02-05" in files.read_file(result.site.replace("index.html", "layout/index.html"))
    rerun = run_layout_job(f"{storage_root}/in", f"{storage_root}/store")
    assert (result.decoded, rerun.decoded, rerun.computed) == (12, 0, {})


def test_published_tables_after_rename_are_readable_by_pyarrow(run_layout_job, scans, out):
    run_layout_job(scans, out, title="Old name")
    run_layout_job(scans, out)
    for name in ("pages", "periods", "eras", "unusual"):
        published = pq.read_table(out / "tables" / name).to_pylist()
        assert sorted(published, key=str) == sorted(read_tables(out)[name], key=str)


def test_layout_rerun_decodes_only_new_scans(run_layout_job, scans, out):
    run_layout_job(scans, out)
    write_pages(scans, [date(1917, 10, 6)])
    result = run_layout_job(scans, out)
    assert result.decoded == 1
    assert result.computed[DECODE_SCANS.name] == result.computed[DETECT_OUTLIERS.name] == 1
    for settings in ({"eras": 3}, {"method": "paper"}, {"period": "month"}, {"title": "Renamed"}):
        result = run_layout_job(scans, out, **settings)
        assert (result.decoded, set(get_page_statuses(result).values())) == (0, {"used"})


def test_forget_second_source_restores_previous_tables(run_layout_job, cluster, tmp_path, out):
    run_layout_job(write_pages(tmp_path / "early", DAYS[:7]), out)
    before = read_tables(out)
    result = run_layout_job(write_pages(tmp_path / "late", DAYS[6:], title="herald"), out, eras=3)
    assert result.eras["title"].to_pylist() == ["Herald"] * 3
    assert sorted(get_page_statuses(result).values()) == ["skipped"] + ["used"] * 12
    forget(out, tmp_path / "late", scheduler=cluster.address)
    assert read_tables(out) == before


def test_layout_partial_run_keeps_other_dates_and_titles(run_layout_job, scans, out):
    write_pages(scans, DAYS[:2], title="Courier")
    run_layout_job(scans, out)
    for name in (f"Herald-{DAYS[0]}", f"Herald-{DAYS[-1]}", f"Courier-{DAYS[0]}"):
        (scans / f"{name}.jpg").unlink()
    file_statuses = get_page_statuses(
        run_layout_job(scans, out, only_title="herald", to_date="1914")
    )
    assert f"Herald-{DAYS[0]}.jpg" not in file_statuses
    assert {f"Herald-{DAYS[-1]}.jpg", f"Courier-{DAYS[0]}.jpg"} <= file_statuses.keys()
    assert {row["title"] for row in read_tables(out)["shared_space"]} == {"Herald", "Courier"}


def test_means_uneven_page_counts_weight_months_and_years_equally(run_layout_job, tmp_path, out):
    def write_page(day, tone):
        page = np.full(PAGE_SHAPE, tone, np.uint8)
        page[:80] = 0
        Image.fromarray(page).save(tmp_path / f"Herald-{day}.png")

    tones = {"1900-01-01": 60, "1900-01-02": 80, "1900-01-03": 100, "1900-02-01": 200}
    for day, tone in (tones | {"1901-05-01": 240}).items():
        write_page(day, tone)
    run_layout_job(tmp_path, out, method="paper", eras=1)
    (title_directory,) = out.glob("site/layout/*-*")
    assert Image.open(title_directory / "means/1900.png").getpixel((100, 200)) == (80 + 200) / 2
    assert (
        Image.open(title_directory / "eras/1900-01-01-mean.png").getpixel((100, 200))
        == (140 + 240) / 2
    )


def test_era_mean_mid_year_start_excludes_earlier_pages(run_layout_job, tmp_path, out):
    for month in range(1, 13):
        design = date(1905 if month < 6 else 1993, month, 5)
        (tmp_path / f"Herald-1950-{month:02}-05.jpg").write_bytes(render_page_jpeg(design))
    result = run_layout_job(tmp_path, out, period="year")
    assert result.eras["start"].to_pylist()[1:] == [date(1950, 6, 5)]
    era_mean = np.asarray(Image.open(next(out.glob("site/layout/*/eras/1950-06-05-mean.png"))), int)
    run_layout_job(tmp_path, out, period="month")
    months = [np.asarray(Image.open(path)) for path in sorted(out.glob("site/layout/*/means/*"))]
    assert np.abs(era_mean - np.mean(months[5:], axis=0)).max() <= 0.5


def test_layout_invalid_files_become_rows_with_reasons(run_layout_job, scans, out):
    (scans / f"Herald-{DAYS[1]}.jpg").write_bytes(render_page_jpeg(DAYS[1])[:4000])
    Image.new("L", (300, 400), 240).save(scans / "Herald-1914-07-01.png")
    (scans / "Herald-1914-07-02.jpg").symlink_to(scans / "nowhere")
    (scans / "cover.jpg").write_bytes(render_page_jpeg(DAYS[0]))
    (scans / os.fsdecode(b"Herald-1914-07-03 \xe9.jpg")).write_bytes(render_page_jpeg(DAYS[0]))
    result = run_layout_job(scans, out)
    unused_rows = [row for row in result.pages.to_pylist() if row["status"] != "used"]
    assert sorted(row["status"] for row in unused_rows) == ["skipped"] * 2 + ["unreadable"] * 3
    assert all(row["reason"] for row in unused_rows)
    assert (result.unreadable, len(result.eras)) == (3, 2)
    assert run_layout_job(scans, out).unreadable == 3


def test_layout_corrupt_scan_falls_back_to_readable_copy(run_layout_job, scans, out):
    preferred_copy = scans / f"Herald-{DAYS[1]}.jpg"
    Image.open(preferred_copy).save(preferred_copy.with_suffix(".tif"))
    preferred_copy.write_bytes(b"broken")
    result = run_layout_job(scans, out)
    assert (
        get_page_statuses(result)[preferred_copy.name],
        get_page_statuses(result)[f"{preferred_copy.stem}.tif"],
    ) == (
        "unreadable",
        "used",
    )
    assert result.unreadable == 0


def test_layout_csv_listing_dates_undated_files(run_layout_job, tmp_path, out):
    (tmp_path / "f1.jpg").write_bytes(render_page_jpeg(DAYS[0]))
    (tmp_path / "list.csv").write_text("Path;Date\nf1.jpg;4 March 1921\nf2.jpg;1921-03-05\n")
    with pytest.raises(InputError, match=r"list\.csv dates them"):
        run_layout_job(tmp_path, out)
    assert not out.exists()
    result = run_layout_job(tmp_path / "list.csv", out, title="Herald")
    assert get_page_statuses(result) == {"f1.jpg": "used", "f2.jpg": "unreadable"}
    assert result.eras.select(["start", "pages"]).to_pylist() == [
        {"start": date(1921, 3, 4), "pages": 1}
    ]


def test_layout_partial_run_with_corrected_date_removes_old_row(run_layout_job, scans, out):
    listing, rows = scans / "list.csv", [f"Herald-{day}.jpg,{day}" for day in DAYS[:3]]
    listing.write_text("\n".join(["path,date", *rows]))
    run_layout_job(listing, out)
    listing.write_text(listing.read_text().replace(f",{DAYS[0]}", ",1915-01-01"))
    assert run_layout_job(listing, out, from_date=1915).pages["date"].to_pylist() == [
        *DAYS[1:3],
        date(1915, 1, 1),
    ]


def test_layout_partial_run_with_new_title_is_refused(run_layout_job, scans, out):
    run_layout_job(scans, out, title="The Morning Paper")
    with pytest.raises(InputError, match="same --title"):
        run_layout_job(scans, out, from_date=1917)


def test_layout_file_in_two_sources_has_one_row(run_layout_job, tmp_path, out):
    inner = write_pages(tmp_path / "outer/inner", DAYS[:2])
    (inner / f"Herald-{DAYS[0]}.jpg").write_bytes(b"broken")
    results = [run_layout_job(source, out) for source in (inner.parent, inner)]
    assert [(len(result.pages), result.unreadable) for result in results] == [(2, 1), (2, 1)]
    assert results[1].decoded == 0


def test_layout_large_removal_is_refused(run_layout_job, scans, out):
    run_layout_job(scans, out)
    before = read_tables(out)
    for path in sorted(scans.iterdir())[3:]:
        path.unlink()
    with pytest.raises(InputError, match=r"9 of 12 files.*--allow-removals"):
        run_layout_job(scans, out)
    assert read_tables(out) == before
    assert len(run_layout_job(scans, out, allow_removals=True).pages) == 3
    shutil.rmtree(scans)
    with pytest.raises(InputError, match="no scans there"):
        run_layout_job(scans, out, allow_removals=True)


def test_forget_unreachable_source_marks_no_file_unreadable(run_layout_job, cluster, tmp_path, out):
    first, second = (write_pages(tmp_path / name, DAYS[:2]) for name in ("a", "b"))
    run_layout_job(first, out)
    run_layout_job(second, out)
    second.rename(tmp_path / "unplugged")
    with pytest.raises(StorageError, match="cannot be reached"):
        forget(out, first, scheduler=cluster.address)
    (tmp_path / "unplugged").rename(second)
    forget(out, first, scheduler=cluster.address)
    assert [row["status"] for row in read_tables(out)["pages"]] == ["used", "used"]


def test_layout_dry_run_counts_work_and_writes_nothing(run_layout_job, scans, out):
    assert run_layout_job(scans, out, dry_run=True).decoded == 12
    assert not out.exists()
    run_layout_job(scans, out)
    write_pages(scans, [date(1918, 1, 1)])
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    dry_run = run_layout_job(scans, out, dry_run=True)
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before
    assert dry_run.decoded == 1
    assert dry_run.computed[DECODE_SCANS.name] == dry_run.computed[COMPUTE_MEANS.name] == 1


def test_layout_completed_run_saves_run_record(run_layout_job, scans, out):
    result = run_layout_job(scans, out, eras=2)
    record = json.loads((out / f"runs/{result.run_id}.json").read_text())
    assert (record["state"], record["settings"]["eras"]) == ("done", 2)
    assert record["libraries"]["numpy"] == np.__version__
    assert record["manifest_version"] == result.store.manifest.version


def test_title_pages_unreferenced_is_freed_without_garbage_collection():
    reference = weakref.ref(TitlePages(ObjectStore("nowhere"), {}))
    assert reference() is None


def test_layout_new_skipped_file_recomputes_no_analysis(run_layout_job, scans, out):
    run_layout_job(scans, out)
    Image.new("L", (300, 400), 240).save(scans / "Herald-1914-07-01.png")
    result = run_layout_job(scans, out)
    stages = {name for name in result.computed if name.startswith("layout.")}
    assert stages == {DECODE_SCANS.name, COMPUTE_MEANS.name, GATHER_PAGES.name}
    assert result.titles == ["Herald"]
    assert (result.file_counts["used"], result.file_counts["skipped"]) == (12, 1)
