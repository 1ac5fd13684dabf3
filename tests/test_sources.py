"""Nested, linked, moved and edited sources, in each job."""

import logging
import os
import shutil
from pathlib import Path
from random import Random

import pytest

from archives import DAYS, read_tables, render_page_jpeg, write_pages
from backnumber import InputError, forget, registry
from backnumber.store import Store
from backnumber.synthetic import write_overview_set
from histories import History, build_file

TABLE_COLUMNS = {"scans": ("pages", "path"), "papers": ("articles", "source")}
TABLE_COLUMNS |= {"sources": ("sources", "path")}
parametrize_kind = pytest.mark.parametrize("kind", TABLE_COLUMNS)


@pytest.fixture
def history(tmp_path, cluster):
    return History(tmp_path, Random(0), cluster.address)


def list_stored_files(history, kind):
    table, column = TABLE_COLUMNS[kind]
    return sorted(row[column] for row in read_tables(history.store)[table])


def list_files(*directories):
    return sorted(str(path) for directory in directories for path in directory.rglob("*.*"))


def list_sources(store):
    """Return the sources that are paths or URLs, which excludes subjects given by name."""
    manifest = Store(str(store)).manifest
    sources = {source for job in registry.list_jobs() for source in job.list_sources(manifest)}
    return sorted(source for source in sources if source.startswith(("/", "s3://")))


@parametrize_kind
def test_source_named_by_subdirectory_is_stored_once(history, kind):
    source = history.sources[kind]
    history.run_job(kind, source / "b", history.store)
    history.run_job(kind, source, history.store)
    (source / build_file(kind, 0, 0)[0]).unlink()
    history.run_job(kind, source / "a", history.store)
    assert list_stored_files(history, kind) == list_files(source)
    assert list_sources(history.store) == [str(source)]
    with pytest.raises(InputError, match="is part of the source"):
        forget(history.store, source / "a")


@parametrize_kind
def test_source_with_symlinked_directories_is_stored_once(history, tmp_path, kind):
    source = history.sources[kind]
    expected_files = list_files(source)
    (source / "b").symlink_to((source / "b").rename(tmp_path / "disk"))
    (source / "0-latest").symlink_to(source / "a")
    for location in (tmp_path / "disk", source, tmp_path / "disk"):
        history.run_job(kind, location, history.store)
    assert list_stored_files(history, kind) == expected_files
    assert list_sources(history.store) == [str(source)]


@parametrize_kind
def test_source_moved_into_another_replaces_old_location(history, tmp_path, kind, caplog):
    source = history.sources[kind]
    inbox = (source / "b").rename(tmp_path / "inbox")
    for location in (source, inbox):
        history.run_job(kind, location, history.store)
    shutil.copytree(inbox, source / "b", copy_function=shutil.copy)
    shutil.rmtree(inbox)
    min((source / "b").iterdir()).unlink()
    with caplog.at_level(logging.WARNING):
        history.run_job(kind, source, history.store)
    assert list_stored_files(history, kind) == list_files(source)
    assert f"{inbox} has moved to {source}" in caplog.text


@parametrize_kind
def test_delivery_deleted_after_reading_keeps_its_rows(history, tmp_path, kind):
    """The next delivery has the same file name, and for text the same size."""
    expected_files = []
    for index in (0, 6):
        name, data = build_file(kind, index, 0)
        (delivery := tmp_path / f"delivery-{index}").mkdir()
        path = delivery / (Path(name).name if kind == "scans" else f"all{Path(name).suffix}")
        path.write_bytes(data)
        history.run_job(kind, delivery, history.store)
        shutil.rmtree(delivery)
        expected_files.append(str(path))
    assert list_stored_files(history, kind) == expected_files


def test_rolling_export_deleted_after_reading_keeps_its_oldest_day(run_align_job, tmp_path):
    for first_day in (1, 2):
        (delivery := tmp_path / f"delivery-{first_day}").mkdir()
        rows = [
            f"a{day},1998-03-{day:02},Story {day}\n" for day in range(first_day, first_day + 14)
        ]
        (delivery / "articles.csv").write_text("".join(["id,date,headline\n", *rows]))
        result = run_align_job(papers=delivery, out=tmp_path / "store")
        shutil.rmtree(delivery)
    assert len(result.articles) == 15


def test_scans_of_another_title_with_equal_names_and_sizes_are_kept(run_layout_job, tmp_path):
    for number, title in enumerate(("herald", "post")):
        (scans := tmp_path / title).mkdir()
        for day in DAYS[:3]:
            (scans / f"{day}.jpg").write_bytes(render_page_jpeg(day))
            os.utime(scans / f"{day}.jpg", (number, number))
        result = run_layout_job(scans, tmp_path / "store")
        shutil.rmtree(scans)
    assert result.eras["title"].to_pylist() == ["herald", "post"]


def test_moved_scans_named_with_date_range_keep_other_dates(run_layout_job, tmp_path):
    run_layout_job(scans := write_pages(tmp_path / "old"), tmp_path / "store")
    result = run_layout_job(
        scans := scans.rename(tmp_path / "new"), tmp_path / "store", to_date="1914"
    )
    assert result.pages["path"].to_pylist() == list_files(scans)
    assert set(result.pages["status"].to_pylist()) == {"used"}


def test_moved_source_on_s3_replaces_old_location(history, s3, bucket):
    s3.put(str(history.sources["papers"]), f"{bucket}/inbox", recursive=True)
    history.run_job("papers", f"{bucket}/inbox", history.store)
    for key in s3.find(f"{bucket}/inbox"):
        s3.mv(key, key.replace("/inbox/", "/archive/"))
    for location in (f"{bucket}/archive", f"{bucket}/archive/a"):
        history.run_job("papers", location, history.store)
    assert list_sources(history.store) == [f"{bucket}/archive"]
    assert len(read_tables(history.store)["articles"]) == 12


def test_subdirectory_of_scans_is_read_with_its_sources_title_and_date_order(
    run_layout_job, tmp_path
):
    def write_scan(path, day):
        path.mkdir(parents=True)
        (path / f"{day:%d-%m-%Y}.jpg").write_bytes(render_page_jpeg(day))

    scans, store = tmp_path / "scans", tmp_path / "store"
    write_scan(scans / "1914", DAYS[0])
    run_layout_job(scans, store, title="Herald", date_order="dmy")
    write_scan(scans / "1915", DAYS[3])
    pages = run_layout_job(scans / "1915", store).pages.to_pylist()
    assert [(row["title"], row["date"]) for row in pages] == [
        ("Herald", DAYS[0]),
        ("Herald", DAYS[3]),
    ]
    write_scan(tmp_path / "post", DAYS[1])
    for location in (scans, tmp_path / "post"):
        result = run_layout_job(location, store)
    assert sorted(result.pages["date"].to_pylist()) == [DAYS[0], DAYS[1], DAYS[3]]


def test_model_on_subdirectory_quotes_only_it_before_and_after_move(
    history, run_write_job, tmp_path
):
    def write_model(model, location):
        result = run_write_job(["Kelderay", "Tarnsey"], location, history.store, model=model)
        rows = result.excerpts.to_pylist()
        return {Path(row["path"]).parent for row in rows if row["model"] == "part"}

    source = history.sources["sources"]
    assert write_model("part", source / "a") == {source / "a"}
    assert write_model("all", source) == {source / "a"}
    source = source.rename(tmp_path / "moved")
    assert write_model("all", source) == {source / "a"}
    assert list_stored_files(history, "sources") == list_files(source)


def test_moved_examples_and_subjects_replace_old_locations(run_train_job, run_write_job, tmp_path):
    write_overview_set(project := tmp_path / "old")
    for name in ("old", "new"):
        project = project.rename(tmp_path / name)
        run_train_job(project / "examples", project / "sources.jsonl", project / "store")
        run_write_job(project / "subjects.txt", project / "sources.jsonl", project / "store")
    expected_names = ["examples", "sources.jsonl", "subjects.txt"]
    assert list_sources(project / "store") == [str(project / name) for name in expected_names]


@parametrize_kind
def test_source_edit_with_same_size_and_mtime_is_read(history, kind):
    source = history.sources[kind]
    name, old_data = build_file(kind, 0, 0)
    history.run_job(kind, source, history.store)
    old_tables, status = read_tables(history.store), (source / name).stat()
    new_data = bytes(len(old_data)) if kind == "scans" else build_file(kind, 0, 1)[1]
    (source / name).write_bytes(new_data)
    os.utime(source / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert len(new_data) == len(old_data)
    history.run_job(kind, source, history.store)
    table = TABLE_COLUMNS[kind][0]
    assert read_tables(history.store)[table] != old_tables[table]


@parametrize_kind
def test_store_equal_to_its_source_is_refused(history, kind):
    source = history.sources[kind]
    for store in (source, source / "a"):
        with pytest.raises(InputError, match="Give --out a"):
            history.run_job(kind, source, store)
    assert not list(source.rglob("backnumber.json"))
    history.run_job(kind, source, history.store)
    for name in ("site", "tables"):
        with pytest.raises(InputError, match="its own output"):
            history.run_job(kind, history.store / name, history.store)


@parametrize_kind
def test_store_inside_its_source_is_not_read_through_symlink(history, kind):
    source = history.sources[kind]
    expected_files, history.store = list_files(source), source / "store"
    history.run_job(kind, source, history.store)
    (source / "www").symlink_to(history.store / "site")
    history.run_job(kind, source, history.store)
    assert list_stored_files(history, kind) == expected_files


@pytest.mark.parametrize("target_name", ["cache/{}", ".git/annex/{}.csv"])
def test_source_symlink_into_cache_keeps_its_own_path(run_align_job, tmp_path, target_name):
    link = tmp_path / "articles.csv"
    for version in ("first", "second"):
        target = tmp_path / target_name.format(version)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(f"id,date,headline\n{version},1998-03-04,Fire\n")
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        rows = run_align_job(papers=link, out=tmp_path / "store").articles.to_pylist()
        assert [(row["id"], row["source"]) for row in rows] == [(version, str(link))]


def test_dossier_on_own_store_is_updated_by_align_run(history):
    papers = history.sources["papers"]
    history.run_job("papers", papers, history.store)
    history.write_dossiers(history.store)
    (papers / "a/0.csv").write_bytes(build_file("papers", 0, 1)[1].replace(b"fire", b"sale"))
    history.run_job("papers", papers, history.store)
    texts = [
        row["text"] for row in read_tables(history.store)["excerpts"] if row["source_id"] == "a0"
    ]
    assert texts
    assert all("sale" in text for text in texts)
    pages = b"".join(path.read_bytes() for path in history.store.glob("site/overviews/*/*.html"))
    assert b"warehouse fire at Kelderay" not in pages
