import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from backnumber import InputError, StorageError
from backnumber.io.filesystem import files
from backnumber.store import ManifestEntry, StageRef, Store
from backnumber.store.publication import publish_files, slugify
from backnumber.store.run_records import RunRecord, list_recent_runs

STAGE = StageRef("test.stage")
ENTRY = ManifestEntry("key", {}, {})


def create_store(location):
    store = Store(location, create=True)
    store.initialise()
    return store


def test_commit_concurrent_writers_lose_no_update(storage_root):
    location = create_store(f"{storage_root}/store").root

    def increment_counter(manifest):
        previous = manifest.get(STAGE, "all")
        return STAGE.assign(
            ManifestEntry("", {}, {"n": previous.summary["n"] + 1 if previous else 1}), "all"
        )

    # Each opens the store before any commits, so all but one lose their first race.
    stores = [Store(location) for _ in range(4)]
    with ThreadPoolExecutor(
        1 if storage_root.startswith("s3") else 4
    ) as pool:  # moto is not atomic
        list(pool.map(lambda store: [store.commit(increment_counter) for _ in range(5)], stores))
    assert Store(location).manifest.get(STAGE, "all").summary == {"n": 20}


def test_store_open_reads_no_commit_before_last_snapshot(tmp_path):
    store = create_store(str(tmp_path))
    for index in range(60):
        changes = {(STAGE, (str(index),)): ENTRY, (STAGE, (str(index - 2),)): None}
        store.commit(lambda manifest, changes=changes: changes)
    (tmp_path / "manifests/0000000001.json.gz").write_bytes(b"never read")
    assert list(Store(str(tmp_path)).manifest.get_all(STAGE)) == [("58",), ("59",)]


def test_commit_without_changes_writes_nothing(tmp_path):
    store = create_store(str(tmp_path))
    for _ in range(3):
        store.commit(lambda manifest: {(STAGE, ("a",)): ENTRY, (STAGE, ("b",)): None})
    assert store.manifest.version == 1


def test_get_corrupt_object_raises_error_with_reference(tmp_path):
    objects = create_store(str(tmp_path)).objects
    reference = objects.put(b"whole", "bin")
    (tmp_path / reference).write_bytes(b"who")
    with pytest.raises(StorageError, match=f"{reference} is corrupt"):
        objects.get(reference)


def test_store_newer_format_is_refused(tmp_path):
    (tmp_path / "backnumber.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        Store(str(tmp_path))


def test_store_directory_with_existing_site_is_refused(tmp_path):
    (tmp_path / "site").mkdir()
    with pytest.raises(InputError, match="'site' would be overwritten"):
        Store(str(tmp_path), create=True)


@pytest.mark.parametrize(
    "location",
    ["s3://key:hunter2/x@bucket/x", "HTTPS://host/x?token=hunter2", "https://hunter2@host/x"],
)
def test_store_location_with_secret_is_refused_without_echoing_it(location):
    with pytest.raises(InputError) as raised:
        Store(location, create=True)
    assert "hunter2" not in str(raised.value)


def test_store_missing_bucket_raises_storage_error(s3):
    with pytest.raises(StorageError, match=r"s3://absent/store.*bucket"):
        create_store("s3://absent/store")


def test_create_file_existing_file_is_not_overwritten(storage_root):
    assert files.create_file(f"{storage_root}/once", b"first", f"{storage_root}/scratch")
    assert not files.create_file(f"{storage_root}/once", b"second", f"{storage_root}/scratch")
    assert files.read_file(f"{storage_root}/once") == b"first"


def test_slugify_unsafe_names_returns_safe_distinct_slugs():
    names = ["GDL", "gdl", "../../etc", "朝日新聞", "毎日新聞", "", "a" * 500]
    slugs = {slugify(name) for name in names}
    assert len(slugs) == len(names)
    assert all(slug.replace("-", "").isalnum() and len(slug) < 60 for slug in slugs)


def test_write_file_directory_removed_concurrently_succeeds(tmp_path, monkeypatch):
    replace = Path.replace

    def remove_directory_first(temporary_path, target):
        monkeypatch.undo()
        target.parent.rmdir()
        return replace(temporary_path, target)

    monkeypatch.setattr(Path, "replace", remove_directory_first)
    files.write_file(f"{tmp_path}/site/a/page", b"whole", f"{tmp_path}/scratch")
    assert (tmp_path / "site/a/page").read_bytes() == b"whole"


def test_publish_directory_removed_during_listing_succeeds(tmp_path, monkeypatch):
    store, scandir = create_store(str(tmp_path)), os.scandir
    page = ManifestEntry("k", {"site/index.html": store.objects.put(b"home", "html")}, {})
    store.commit(lambda manifest: STAGE.assign(page, "home"))
    (empty_directory := tmp_path / "site/emptied").mkdir(parents=True)

    def remove_directory_first(directory):
        if directory == str(empty_directory):
            empty_directory.rmdir()
        return scandir(directory)

    monkeypatch.setattr(os, "scandir", remove_directory_first)
    publish_files(store.objects, store.manifest)
    assert ((tmp_path / "site/index.html").read_bytes(), empty_directory.exists()) == (
        b"home",
        False,
    )


@pytest.mark.parametrize("text", ['{"job": "lay', '{"job": "layout", "settingz": {}}', "[]"])
def test_list_recent_runs_corrupt_record_is_skipped(tmp_path, text):
    store = create_store(str(tmp_path))
    RunRecord("align", {}).save(store)
    (tmp_path / "runs/2000.json").write_text(text)
    assert [record.job for record in list_recent_runs(store)] == ["align"]
