"""Conditional writes, content types, unsigned requests, archived objects and retries."""

import logging
import os

import pytest
import s3fs

from archives import DAYS, read_tables, render_page_jpeg, run_cli
from backnumber import InputError, StorageError, collect_garbage, verify
from backnumber.cli import export
from backnumber.errors import ArchivedObjectError, CorruptObjectError
from backnumber.io.filesystem import files
from backnumber.io.filesystem.backend import call_storage
from backnumber.io.filesystem.listing import list_names
from backnumber.io.filesystem.streams import open_stream
from backnumber.io.filesystem.user_files import read_user_file
from backnumber.store import ManifestEntry, StageRef, Store
from backnumber.store.publication import publish_files
from backnumber.synthetic import write_news_week, write_overview_set
from histories import History, build_file
from s3_proxy import serve_proxy

STAGE = StageRef("test.stage")
CONTENT_TYPES = {
    "site/index.html": "text/html; charset=utf-8",
    "site/assets/site.css": "text/css; charset=utf-8",
    "site/assets/data.js": "text/javascript; charset=utf-8",
    "site/eras.csv": "text/csv; charset=utf-8",
    "site/article.md": "text/markdown; charset=utf-8",
    "site/article.wiki": "text/plain; charset=utf-8",
    "site/chart.svg": "image/svg+xml; charset=utf-8",
    "site/mean.png": "image/png",
    "site/frame.jpg": "image/jpeg",
    "tables/other/part.parquet": "application/vnd.apache.parquet",
}


@pytest.fixture
def proxy(s3, monkeypatch):
    """Routes the requests of this process, and of new ones, through a proxy to moto."""
    with serve_proxy(os.environ["AWS_ENDPOINT_URL"]) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        s3fs.S3FileSystem.clear_instance_cache()
        yield server
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def no_credentials(proxy, monkeypatch, tmp_path):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))


def create_store(location):
    store = Store(location, create=True)
    store.initialise()
    references = {name: store.objects.put(name.encode(), "bin") for name in CONTENT_TYPES}
    store.commit(lambda manifest: STAGE.assign(ManifestEntry("key", references, {}), "files"))
    publish_files(store.objects, store.manifest)
    return store


def commit_entry(store, key):
    store.commit(lambda manifest: STAGE.assign(ManifestEntry(key, {}, {}), "id"))


def archive_object(s3, location):
    s3.pipe_file(location, s3.cat_file(location), StorageClass="GLACIER")


def restore_object(s3, location):
    bucket, key, _ = s3.split_path(location)
    s3.call_s3("restore_object", Bucket=bucket, Key=key, RestoreRequest={"Days": 1})


def get_writes(proxy):
    return [request.path for request in proxy.requests if request.method in ("PUT", "DELETE")]


def test_new_store_server_ignores_condition_is_refused_and_leaves_nothing(proxy, bucket, s3):
    proxy.dropped_headers.add("if-none-match")
    with pytest.raises(StorageError, match="does not honour conditional writes"):
        Store(bucket, create=True).initialise()
    assert s3.find(bucket) == []


@pytest.mark.parametrize("behaviour", ["ignores", "rejects"])
def test_existing_store_server_without_conditions_is_read_only(proxy, bucket, s3, behaviour):
    create_store(bucket).objects.put(b"garbage", "bin")
    contents = s3.cat(s3.find(bucket))
    if behaviour == "ignores":
        proxy.dropped_headers.add("if-none-match")
    else:
        proxy.get_error = lambda request: (
            (501, "NotImplemented") if "if-none-match" in request.headers else None
        )
    proxy.requests.clear()
    assert (verify(bucket).damaged, collect_garbage(bucket, dry_run=True).deleted) == ({}, 1)
    commit_entry(Store(bucket, dry_run=True), "key")
    assert get_writes(proxy) == []
    with pytest.raises(StorageError, match="does not honour conditional writes"):
        commit_entry(Store(bucket), "key")
    with pytest.raises(StorageError, match="does not honour conditional writes"):
        collect_garbage(bucket)
    assert s3.cat(s3.find(bucket)) == contents


def test_commit_conforming_server_is_checked_with_one_request(proxy, bucket):
    store = Store(create_store(bucket).root)
    proxy.requests.clear()
    store.initialise()
    for key in "abc":
        commit_entry(store, key)
    assert sum(path.endswith("backnumber.json") for path in get_writes(proxy)) == 1


def test_publish_new_files_have_content_types(bucket, s3):
    create_store(bucket)
    actual = {name: s3.info(f"{bucket}/{name}")["ContentType"] for name in CONTENT_TYPES}
    assert actual == CONTENT_TYPES


def test_publish_store_copied_without_types_repairs_them_once(proxy, bucket, s3):
    original = create_store(f"{bucket}/original")
    for path in s3.find(original.root):
        s3.pipe_file(path.replace("/original/", "/copy/"), s3.cat_file(path))
    copy = Store(f"{bucket}/copy")
    publish_files(copy.objects, copy.manifest)
    actual = {name: s3.info(f"{copy.root}/{name}")["ContentType"] for name in CONTENT_TYPES}
    assert actual == CONTENT_TYPES
    proxy.requests.clear()
    publish_files(copy.objects, copy.manifest)
    assert {request.method for request in proxy.requests} == {"GET"}


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("eras.csv", None, "text/csv; charset=utf-8"),
        ("eras.parquet", None, "application/vnd.apache.parquet"),
        ("eras.txt", "jsonl", "application/x-ndjson; charset=utf-8"),
    ],
)
def test_export_to_bucket_has_content_type_of_format(bucket, s3, name, format, expected):
    export.run_command(create_store(f"{bucket}/store").root, "eras", format, f"{bucket}/{name}")
    assert s3.info(f"{bucket}/{name}")["ContentType"] == expected


def test_layout_public_bucket_without_credentials_reads_unsigned(
    bucket, s3, proxy, no_credentials, tmp_path
):
    s3.pipe({f"{bucket}/Herald-{day}.jpg": render_page_jpeg(day) for day in DAYS[:3]})
    process = run_cli("layout", bucket, "--out", tmp_path / "store", "--workers", 1)
    assert process.returncode == 0, process.stderr
    assert sum(request.path.endswith(".jpg") for request in proxy.requests) >= 3
    assert not any("authorization" in request.headers for request in proxy.requests)


def test_request_private_bucket_without_credentials_names_them(bucket, proxy, no_credentials):
    proxy.get_error = lambda request: (403, "AccessDenied")
    with pytest.raises(StorageError, match="No AWS credentials were found"):
        list_names(bucket)
    assert len(proxy.requests) == 1
    with pytest.raises(InputError, match="No AWS credentials were found"):
        read_user_file(f"{bucket}/backnumber.toml", "Give a TOML file")


def test_read_archived_object_raises_archived_error_until_restored(bucket, s3):
    s3.pipe_file(location := f"{bucket}/file", b"data", StorageClass="GLACIER")
    for read in (files.read_file, open_stream):
        with pytest.raises(ArchivedObjectError):
            read(location)
    restore_object(s3, location)
    assert files.read_file(location) == b"data"


@pytest.mark.parametrize("directory", ["objects", "manifests", "site"])
def test_verify_archived_file_of_store_is_not_reported_as_corrupt(bucket, s3, directory):
    create_store(bucket)
    archive_object(s3, path := s3.find(f"{bucket}/{directory}")[0])
    with pytest.raises(StorageError, match=f"{path}: .* archived .* Restore it") as raised:
        verify(bucket, heal=True)
    assert not isinstance(raised.value, CorruptObjectError)


@pytest.mark.parametrize("location", ["s3://bucket/key", "/data/file"])
@pytest.mark.parametrize("error_type", [TypeError, KeyError, ValueError, AttributeError])
def test_request_programming_error_propagates_without_retry(location, error_type):
    attempts = []

    def send_request():
        attempts.append(1)
        raise error_type

    with pytest.raises(error_type):
        call_storage(location, send_request)
    assert len(attempts) == 1


@pytest.mark.parametrize("error", [(400, "InvalidRequest"), (405, "MethodNotAllowed")])
def test_request_permanent_error_fails_without_retry(bucket, proxy, error):
    proxy.get_error = lambda request: error
    with pytest.raises(StorageError, match=error[1]):
        files.write_file(f"{bucket}/file", b"data", "")
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("error", [(500, "InternalError"), (409, "ConditionalRequestConflict")])
def test_request_transient_error_is_retried_and_logged(bucket, proxy, monkeypatch, caplog, error):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    caplog.set_level(logging.INFO, "backnumber")
    proxy.get_error = lambda request: error if len(proxy.requests) == 1 else None
    assert files.create_file(f"{bucket}/file", b"data", "")
    assert f"{bucket}/file: attempt 1 failed with {error[1]}" in caplog.text
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in caplog.text


def test_request_invalid_bucket_name_is_an_input_error():
    with pytest.raises(InputError, match="bucket name is invalid"):
        Store("s3://my bucket/store")


@pytest.mark.parametrize(
    ("name", "value"), [("AWS_ENDPOINT_URL", "127.0.0.1:1"), ("AWS_PROFILE", "absent")]
)
def test_request_invalid_configuration_is_a_storage_error(proxy, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(StorageError, match=f"{value}.*Correct the AWS configuration"):
        Store("s3://bucket/store")


def get_archived_paths(store, table):
    rows = read_tables(store)[table]
    return [row["path"] for row in rows if row["reason"] == ArchivedObjectError.reason]


def test_layout_archived_scan_is_reported_and_read_after_restore(
    bucket, s3, run_layout_job, tmp_path
):
    scans = {f"{bucket}/Herald-{day}.jpg": render_page_jpeg(day) for day in DAYS[:3]}
    s3.pipe(scans)
    archive_object(s3, location := min(scans))
    assert run_layout_job(bucket, tmp_path).unreadable == 1
    assert get_archived_paths(tmp_path, "pages") == [location]
    restore_object(s3, location)
    result = run_layout_job(bucket, tmp_path)
    assert (result.decoded, result.unreadable) == (1, 0)


def test_align_archived_files_are_reported_and_read_after_restore(
    bucket, s3, run_align_job, tmp_path
):
    write_news_week(tmp_path / "news")
    s3.put(str(tmp_path / "news"), f"{bucket}/news", recursive=True)
    sources = [f"{bucket}/news/{kind}" for kind in ("newscasts", "papers")]
    s3.pipe_file(recording := f"{sources[0]}/news_2024-05-14_1900.mp4", b"read by a subprocess")
    locations = [recording, *(f"s3://{s3.find(source)[0]}" for source in sources)]
    for location in locations:
        archive_object(s3, location)
    run_align_job(*sources, store := tmp_path / "store")
    assert sorted(get_archived_paths(store, "inputs")) == sorted(locations)
    for location in locations:
        restore_object(s3, location)
    run_align_job(*sources, store)
    statuses = {row["path"]: row["status"] for row in read_tables(store)["inputs"]}
    assert [statuses[location] for location in locations[1:]] == ["used", "used"]
    assert get_archived_paths(store, "inputs") == []


def test_overview_archived_source_is_reported_and_read_after_restore(
    bucket, s3, run_train_job, tmp_path
):
    write_overview_set(tmp_path)
    s3.put_file(str(tmp_path / "sources.jsonl"), f"{bucket}/sources.jsonl")
    s3.pipe_file(
        location := f"{bucket}/late.txt", b"Kelderay is an island.", StorageClass="GLACIER"
    )
    run_train_job(tmp_path / "examples", bucket, store := tmp_path / "store")
    assert get_archived_paths(store, "inputs") == [location]
    restore_object(s3, location)
    run_train_job(tmp_path / "examples", bucket, store)
    assert location in [row["path"] for row in read_tables(store)["sources"]]


@pytest.mark.parametrize(("kind", "table"), [("papers", "articles"), ("sources", "sources")])
def test_file_archived_after_reading_keeps_its_rows(bucket, s3, cluster, tmp_path, kind, table):
    history = History(tmp_path, None, cluster.address)
    s3.put(str(history.sources[kind]), f"{bucket}/in", recursive=True)
    history.run_job(kind, f"{bucket}/in", history.store)
    for key in s3.find(f"{bucket}/in"):
        archive_object(s3, key)
    # The first new file changes its batch's id.
    for index, name in enumerate(("0", "z"), 12):
        original_name, data = build_file(kind, index, 0)
        s3.pipe_file(f"{bucket}/in/{name}{original_name[-4:]}", data)
        history.run_job(kind, f"{bucket}/in", history.store)
        assert len(read_tables(history.store)[table]) == index + 1
    assert len(get_archived_paths(history.store, "inputs")) == 12
