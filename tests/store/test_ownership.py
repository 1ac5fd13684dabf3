"""No command deletes or overwrites a file that Backnumber did not write."""

import os
import shutil
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from backnumber import StorageError, collect_garbage, verify
from backnumber.engine.cluster.local_copies import get_local_copy
from backnumber.io.filesystem import disk, files
from backnumber.io.filesystem.listing import list_tree
from backnumber.store import ManifestEntry, StageRef, Store
from backnumber.store.commit_log import CommitLog
from backnumber.store.publication import publish_files
from backnumber.store.run_records import RunRecord, list_recent_runs
from backnumber.synthetic import write_overview_set

STAGE = StageRef("test.stage")
HOME = "site/index.html"
PAGE = "site/newscasts/1998/1998-03-04.html"
TABLE = "tables/eras/herald-0123abcd.parquet"


def create_store(location):
    store = Store(str(location), create=True)
    store.initialise()
    return store


def commit_files(store, contents):
    references = {name: store.objects.put(data, "bin") for name, data in contents.items()}
    store.commit(lambda manifest: STAGE.assign(ManifestEntry("key", references, {}), "files"))
    return references


def commit_and_publish(store, contents):
    commit_files(store, contents)
    publish_files(store.objects, store.manifest)


def write_files(store, contents):
    for name, data in contents.items():
        files.write_file(f"{store.root}/{name}", data, store.objects.scratch)


def read_files(store, *directories):
    names = [
        f"{directory}/{name}"
        for directory in directories
        for name in list_tree(f"{store.root}/{directory}")
    ]
    return {name: files.read_file(f"{store.root}/{name}") for name in names}


def read_displaced(store):
    return sorted(read_files(store, "displaced").values())


def clear_scratch(store):
    for name in list_tree(store.objects.scratch):
        files.delete_file(f"{store.objects.scratch}/{name}")


@pytest.fixture
def store(storage_root):
    return create_store(f"{storage_root}/store")


@pytest.fixture
def local_store(tmp_path):
    return create_store(tmp_path / "store")


@pytest.fixture(params=["with cache", "without cache"])
def prepare_scratch(request):
    return clear_scratch if request.param == "without cache" else lambda store: None


@pytest.fixture
def other_disk(tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("/dev/shm is not a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        yield Path(directory)


def test_publish_user_files_beside_stale_files_removes_only_published_files(store, prepare_scratch):
    commit_and_publish(store, {HOME: b"old home", PAGE: b"page", TABLE: b"table"})
    user_files = {
        "site/newscasts/1998/notes.txt": b"notes",
        "site/newscasts/1998/1998-03-05.html": b"page",
        "tables/eras/backup-0123abcd.parquet": b"table",
    }
    write_files(store, user_files)
    prepare_scratch(store)
    commit_and_publish(store, {HOME: b"new home"})
    assert read_files(store, "site", "tables", "displaced") == user_files | {HOME: b"new home"}


def test_publish_name_taken_by_user_saves_file_and_warns(store, prepare_scratch, caplog):
    commit_and_publish(store, {HOME: b"home", TABLE: b"table"})
    write_files(store, {HOME: b"edited home", PAGE: b"user page"})
    prepare_scratch(store)
    commit_and_publish(store, expected := {HOME: b"home", PAGE: b"page", TABLE: b"table"})
    assert read_files(store, "site", "tables") == expected
    assert read_displaced(store) == [b"edited home", b"user page"]
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    for name, warning in zip(sorted(read_files(store, "displaced")), warnings, strict=True):
        assert f"{store.root}/{name}" in warning


def test_publish_edited_page_removed_from_manifest_moves_it_out_of_site(store, prepare_scratch):
    commit_and_publish(store, {PAGE: b"page"})
    write_files(store, {PAGE: b"page with notes"})
    prepare_scratch(store)
    commit_and_publish(store, {HOME: b"home"})
    assert read_files(store, "site") == {HOME: b"home"}
    assert read_displaced(store) == [b"page with notes"]


def test_publish_user_file_at_former_name_leaves_it(store):
    commit_and_publish(store, {PAGE: b"page"})
    commit_and_publish(store, {HOME: b"home"})
    write_files(store, {PAGE: b"redirect"})
    publish_files(store.objects, store.manifest)
    assert read_files(store, "site", "displaced") == {HOME: b"home", PAGE: b"redirect"}


def test_publish_after_crash_recognises_uncached_files(store):
    commit_and_publish(store, {HOME: b"home 1"})
    commit_files(store, interrupted := {HOME: b"home 2", PAGE: b"page"})
    write_files(store, interrupted)
    commit_and_publish(store, {HOME: b"home 3"})
    assert read_files(store, "site", "displaced") == {HOME: b"home 3"}


def test_publish_copied_store_with_old_stale_page_removes_it(local_store, tmp_path):
    commit_and_publish(local_store, {PAGE: b"page"})
    for version in range(60):
        commit_files(local_store, {HOME: b"home %d" % version})
    for commit in sorted(tmp_path.glob("store/manifests/*"))[10:12]:
        commit.unlink()
    clear_scratch(local_store)
    copy = Store(str(shutil.copytree(local_store.root, tmp_path / "copy")))
    publish_files(copy.objects, copy.manifest)
    assert read_files(copy, "site", "displaced") == {HOME: b"home 59"}


def test_publish_newer_file_of_overlapping_run_is_not_displaced(store):
    commit_files(store, {HOME: b"home 1"})
    commit_and_publish(Store(store.root), {HOME: b"home 2", PAGE: b"page"})
    clear_scratch(store)
    publish_files(store.objects, store.manifest)
    assert read_files(store, "site", "displaced") == {HOME: b"home 1"}


def test_publish_concurrent_runs_save_each_edit_once(local_store):
    pages = {f"site/{index}.html": b"page %d" % index for index in range(30)}
    commit_and_publish(local_store, pages)
    write_files(local_store, edits := {name: b"edited " + data for name, data in pages.items()})
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: publish_files(local_store.objects, local_store.manifest), range(4)))
    assert read_files(local_store, "site") == pages
    assert read_displaced(local_store) == sorted(edits.values())


@pytest.mark.parametrize("content", [b"", bytes(4)])
def test_publish_page_zeroed_by_power_loss_is_rewritten_silently(local_store, content):
    commit_and_publish(local_store, {HOME: b"home"})
    write_files(local_store, {HOME: content})
    publish_files(local_store.objects, local_store.manifest, suspect_names=[HOME])
    assert read_files(local_store, "site", "displaced") == {HOME: b"home"}


def test_publish_unchanged_rerun_reads_only_its_cache(store, monkeypatch):
    write_files(store, {"site/CNAME": b"example.org"})
    commit_and_publish(store, {HOME: b"home", TABLE: b"table"})
    locations, read = [], files.read_file
    monkeypatch.setattr(
        files, "read_file", lambda location: locations.append(location) or read(location)
    )
    monkeypatch.setattr(files, "_put", lambda location, *_: locations.append(location))
    publish_files(store.objects, store.manifest)
    assert locations == [f"{store.root}/scratch/backnumber-published.json"]


def test_store_existing_scratch_directory_keeps_user_files(storage_root):
    user_files = {"scratch/published.json": b"{}", "scratch/writable": b"mine"}
    write_files(Store(f"{storage_root}/store", create=True), user_files)
    store = create_store(f"{storage_root}/store")
    write_files(store, {"scratch/backnumber-published.json": b"[1]"})
    commit_and_publish(store, {HOME: b"home"})
    store.require_writable()
    scratch_files = read_files(store, "scratch")
    del scratch_files["scratch/backnumber-published.json"]
    assert (scratch_files, read_displaced(store)) == (user_files, [b"[1]"])


def test_publish_conflicting_link_directory_or_file_is_displaced(local_store, tmp_path):
    root = Path(local_store.root)
    write_files(local_store, {"site/newscasts": b"file", f"{TABLE}/part": b"in directory"})
    (tmp_path / "mine.html").write_bytes(b"link target")
    (root / HOME).symlink_to("../../mine.html")
    commit_and_publish(local_store, expected := {HOME: b"home", PAGE: b"page", TABLE: b"table"})
    assert read_files(local_store, "site", "tables") == expected
    assert read_displaced(local_store) == [b"file", b"in directory", b"link target"]
    assert next(root.glob("displaced/site/index.*.html")).resolve() == tmp_path / "mine.html"


def test_publish_former_directory_linked_to_current_one_keeps_pages(local_store):
    root = Path(local_store.root)
    commit_and_publish(local_store, {"site/old/index.html": b"page"})
    commit_and_publish(local_store, {"site/new/index.html": b"page"})
    (root / "site/old").symlink_to("new")
    publish_files(local_store.objects, local_store.manifest)
    assert (root / "site/old/index.html").read_bytes() == b"page"


def test_publish_link_to_unmounted_disk_fails_and_keeps_link(local_store, tmp_path):
    commit_and_publish(local_store, {HOME: b"home"})
    (link := tmp_path / "store/site/newscasts").symlink_to(tmp_path / "unmounted/newscasts")
    with pytest.raises(StorageError, match="site/newscasts"):
        commit_and_publish(local_store, {PAGE: b"page"})
    assert link.is_symlink()


def test_store_directories_linked_to_other_disk_are_written_and_collected(local_store, other_disk):
    for name in ("objects", "site"):
        (other_disk / name).mkdir()
        (other_disk / name / "README").write_bytes(b"mine")
        Path(local_store.root, name).symlink_to(other_disk / name)
    superseded = commit_files(local_store, {PAGE: b"page"})[PAGE]
    publish_files(local_store.objects, local_store.manifest)
    commit_and_publish(local_store, {HOME: b"home"})
    assert read_files(local_store, "site") == {HOME: b"home", "site/README": b"mine"}
    foreign_reference = local_store.objects.put(b"another store shares objects/", "bin")
    assert collect_garbage(local_store.root).deleted == 1
    names = (superseded, foreign_reference, "objects/README")
    assert [(other_disk / name).exists() for name in names] == [False, True, True]


def test_gc_user_files_among_garbage_deletes_only_garbage(store, cluster):
    corrupt = commit_files(store, {"model": b"superseded"})["model"]
    commit_files(store, {"model": b"current"})
    orphan = store.objects.put(b"never committed", "bin")
    garbage = {corrupt: b"cut", f"scratch/{disk.make_temporary_name()}": b"partial"}
    user_files = {
        "scratch/NOTES": b"mine",
        f"scratch/{uuid.uuid4().hex}": b"mine",
        "scratch/drafts/chapter": b"mine",
        "objects/README": b"mine",
        f"{orphan}.bak": b"never committed",
        f"objects/backup/{orphan.removeprefix('objects/')}": b"never committed",
        f"objects/ab/{'ab' * 16}-4.txt": b"mine",
    }
    write_files(store, garbage | user_files)
    assert collect_garbage(store.root, scheduler=cluster.address).deleted == 3
    remaining = read_files(store, "objects", "scratch")
    assert remaining.keys().isdisjoint([orphan, *garbage])
    assert user_files.items() <= remaining.items()


def test_gc_linked_scratch_deletes_only_expired_temporary_file(tmp_path, cluster):
    (shared := tmp_path / "shared").mkdir()
    (tmp_path / "store").mkdir()
    (tmp_path / "store/scratch").symlink_to(shared)
    store = create_store(tmp_path / "store")
    paths = [shared / name for name in ("README", *(disk.make_temporary_name() for _ in range(2)))]
    for path in paths:
        path.write_bytes(b"data")
    for path in paths[:2]:
        os.utime(path, (0, 0))
    collect_garbage(store.root, scheduler=cluster.address)
    assert [path.exists() for path in paths] == [True, False, True]


def test_store_user_files_in_manifests_and_runs_are_ignored(local_store):
    commit_files(local_store, {HOME: b"home"})
    (record := RunRecord("align", {})).save(local_store)
    data = files.read_file(f"{local_store.root}/runs/{record.id}.json")
    write_files(local_store, {"manifests/2024.json.gz": b"mine", f"runs/{record.id} 2.json": data})
    assert CommitLog(local_store.objects).get_latest_version() == 1
    assert list_recent_runs(local_store) == [record]


def test_heal_edited_page_restores_it_and_keeps_the_edit(local_store, cluster):
    commit_and_publish(local_store, {PAGE: b"page"})
    status = (path := Path(local_store.root, PAGE)).stat()
    path.write_bytes(b"edit")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert PAGE in verify(local_store.root, heal=True, scheduler=cluster.address).healed
    assert (path.read_bytes(), read_displaced(local_store)) == (b"page", [b"edit"])


def test_train_user_file_as_learned_template_is_kept(storage_root, tmp_path, run_train_job):
    write_overview_set(inputs := tmp_path / "inputs")
    store = create_store(f"{storage_root}/store")
    template, learned = (f"models/default/template{part}.toml" for part in ("", ".learned"))
    write_files(store, {learned: b"# mine"})
    run_train_job(inputs / "examples", inputs / "sources.jsonl", store.root)
    first = read_files(store, "models")
    assert first[learned] == b"# mine"
    write_files(store, {template: (edited := first[template] + b"# edited\n")})
    run_train_job(inputs / "examples", inputs / "sources.jsonl", store.root)
    assert read_files(store, "models") == {template: edited, learned: first[template]}
    assert read_displaced(store) == [b"# mine"]


def test_demo_existing_generated_files_are_kept(store, monkeypatch):
    from backnumber.cli import demo

    def stop_demo(*_, **__):
        raise InterruptedError

    monkeypatch.setattr(demo, "list_issue_dates", lambda *_: [])
    monkeypatch.setattr(demo, "run_layout", stop_demo)
    write_files(store, user_files := {"generated/islands/subjects.txt": b"My island\n"})
    with pytest.raises(InterruptedError):
        demo.run_command(store.root, workers=1)
    generated = read_files(store, "generated")
    assert user_files.items() < generated.items()


def test_local_copy_expiry_deletes_only_copies_of_objects(bucket, cluster):
    objects = create_store(bucket).objects
    first, second = (objects.put(data, "sqlite") for data in (b"first", bucket.encode()))
    worker = next(iter(cluster.client.scheduler_info()["workers"]))

    def fetch_copy(reference):
        return cluster.client.submit(get_local_copy, objects, reference, workers=[worker]).result()

    expired = fetch_copy(first)
    (user_file := expired.with_name("notes.txt")).write_bytes(b"mine")
    for path in (expired, user_file):
        os.utime(path, (0, 0))
    assert fetch_copy(second).read_bytes() == bucket.encode()
    assert (expired.exists(), user_file.exists()) == (False, True)
