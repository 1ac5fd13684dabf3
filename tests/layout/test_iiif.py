import json
import time
from contextlib import closing
from functools import partial

import pytest

import iiif_server
from archives import DAYS, find_in_store, get_page_statuses, read_tables, render_page_jpeg
from backnumber import InputError, StorageError, forget
from backnumber.io import retry
from backnumber.io.http.guard import is_host_allowed
from backnumber.io.http.rate_limiter import RateLimiter
from backnumber.layout.readers.catalogue import NamingOptions
from backnumber.layout.readers.iiif import manifest_cache, server, walk
from backnumber.layout.readers.iiif.documents import DocumentReader, resolve_web_url
from backnumber.layout.readers.iiif.front_page import build_fingerprint, fetch_front_page
from backnumber.layout.readers.iiif.sizes import build_service_url, choose_offered_url
from backnumber.layout.readers.source_listing import list_iiif_source
from backnumber.layout.schemas import METS
from backnumber.layout.spec import SPEC
from backnumber.store import Store

REQUESTS_PER_SECOND = 1000
ONE, TWO, THREE = DAYS[:3]


@pytest.fixture
def library():
    with iiif_server.library() as iiif_library:
        yield iiif_library


@pytest.fixture
def run(run_layout_job, tmp_path):
    return partial(run_layout_job, out=tmp_path / "store", requests_per_second=REQUESTS_PER_SECOND)


def select_all(issues):
    return [True] * len(issues)


def list_rows(source, cache=None, save_cache=lambda table: None):
    cache = METS.empty_table() if cache is None else cache
    rows, new_cache, _ = list_iiif_source(
        str(source),
        NamingOptions(),
        walk.CollectionWalker(REQUESTS_PER_SECOND, cache, save_cache, select_all),
    )
    return rows.to_pylist(), new_cache


def download_front_page(link):
    with closing(server.IiifClient(REQUESTS_PER_SECOND)) as servers:
        return fetch_front_page(
            DocumentReader(servers), link.get("id") or link["@id"], build_fingerprint(False)
        )


def remove_date(link):
    return {key: value for key, value in link.items() if key != "navDate"}


def test_layout_collection_with_date_range_fetches_each_image_once(library, run, tmp_path, cluster):
    source = library.collection([library.manifest(day) for day in DAYS[:4]])["id"]
    del library.documents[f"/issue/{THREE}"]
    assert run(source, dry_run=True).decoded == 4
    assert library.requests == ["/herald"]
    assert not (tmp_path / "store").exists()

    result = run(source, to_date=1914)
    assert get_page_statuses(result) == {
        str(ONE): "used",
        str(TWO): "used",
        str(THREE): "unreadable",
    }
    assert {row["title"] for row in result.pages.to_pylist()} == {"Daily Herald"}
    assert len(library.requests) == 2 + 3 + 2
    assert {agent.partition("/")[0] for agent in library.user_agents} == {"backnumber"}

    library.requests.clear()
    assert run(source, to_date=1914).decoded == 0
    assert library.requests == ["/herald", *(f"/issue/{day}" for day in (ONE, TWO, THREE))]
    library.requests.clear()
    assert SPEC.list_sources(Store(str(tmp_path / "store")).manifest) == [source]
    forget(tmp_path / "store", source, scheduler=cluster.address)
    assert not read_tables(tmp_path / "store")["pages"]
    assert library.requests == []


def test_layout_server_outage_marks_no_page_unreadable(library, run):
    source = library.manifest(ONE)["id"]
    image = f"/image/3/1/{ONE}/1/full/322,/0/default.jpg"
    library.queued_responses[image] = [(503, {"Retry-After": 86400})]
    with pytest.raises(StorageError, match="503"):
        run(source)
    assert get_page_statuses(run(source)) == {str(ONE): "used"}


@pytest.mark.parametrize(
    ("version", "level", "expected_requests"),
    [
        (3, 1, ["full/322,/0/default.jpg"]),
        (2, 2, ["full/322,/0/default.jpg"]),
        (3, 0, ["info.json", "full/450,625/0/default.jpg"]),
        (2, 0, ["info.json", "full/450,/0/default.jpg"]),
    ],
)
def test_fetch_front_page_image_service_requests_only_small_first_canvas(
    library, version, level, expected_requests
):
    assert download_front_page(library.manifest(ONE, version, level))
    assert library.requests[1:] == [
        f"/image/{version}/{level}/{ONE}/1/{suffix}" for suffix in expected_requests
    ]


def test_fetch_front_page_rejected_size_falls_back_to_info_json(library):
    link = library.manifest(ONE, level=0)
    document = json.dumps(library.documents[f"/issue/{ONE}"]).replace("level0", "level1")
    library.documents[f"/issue/{ONE}"] = document.encode()
    assert download_front_page(link)
    assert "450,625" in library.requests[-1]


def test_choose_offered_url_static_service_never_returns_full_image():
    info = {"width": 3000, "height": 4000, "sizes": [{"width": 3000, "height": 4000}]}
    with pytest.raises(InputError, match="no small copy"):
        choose_offered_url("s", json.dumps(info).encode(), 448)
    info["tiles"] = [{"width": 512, "scaleFactors": [1, 2, 4, 8]}]
    assert choose_offered_url("s", json.dumps(info).encode(), 448) == "s/full/375,/0/default.jpg"


def test_fetch_front_page_without_service_fetches_whole_image_up_to_limit(library, monkeypatch):
    library.documents["/plain.jpg"] = render_page_jpeg(ONE)
    link = library.manifest(ONE, image="/plain.jpg")
    assert download_front_page(link) == render_page_jpeg(ONE)
    monkeypatch.setattr(server, "MAX_BYTES", 2000)
    with pytest.raises(server.UnusableResourceError, match=r"its image .* larger"):
        download_front_page(link)


def test_fetch_front_page_retry_after_pauses_host(library, monkeypatch):
    sleeps, pauses = [], []
    monkeypatch.setattr(time, "sleep", sleeps.append)
    monkeypatch.setattr(RateLimiter, "pause", lambda self, host, seconds: pauses.append(seconds))
    library.queued_responses[f"/issue/{ONE}"] = [(429, {"Retry-After": 7}), (502, {})]
    assert download_front_page(library.manifest(ONE))
    assert pauses == [pause for pause in sleeps if pause >= 1] == [7, 4]


def test_rate_limiter_reservation_delays_other_workers(cluster, library):
    def reserve_slot(host=library.address):
        from backnumber.io.http.rate_limiter import RateLimiter

        return RateLimiter(1)._reserve(host, 3600, False)

    waits = [
        cluster.client.submit(reserve_slot, workers=[worker], pure=False).result()
        for worker in cluster.client.nthreads()
    ]
    assert [bool(wait) for wait in waits] == [False, True]


def test_walk_after_interruption_skips_manifests_already_read(library, monkeypatch):
    monkeypatch.setattr(retry, "HTTP_DELAY_SECONDS", ())
    links = [remove_date(library.manifest(day, label="No. 7")) for day in (ONE, TWO)]
    source, checkpoints = library.collection(links)["id"], []
    library.queued_responses[f"/issue/{TWO}"] = [(503, {})]
    with pytest.raises(StorageError):
        list_rows(source, save_cache=checkpoints.append)
    rows, new_cache = list_rows(source, checkpoints[0])
    assert [(row["title"], row["date"]) for row in rows] == [
        ("Daily Herald", ONE),
        ("Daily Herald", TWO),
    ]
    assert library.requests.count(f"/issue/{ONE}") == 1
    library.requests.clear()
    assert list_rows(source, new_cache)[0] == rows
    assert library.requests == ["/herald", f"/issue/{ONE}", f"/issue/{TWO}"]
    monkeypatch.setattr(manifest_cache, "RESUME_SECONDS", 0)
    list_rows(source, checkpoints[0])
    assert library.requests.count(f"/issue/{ONE}") == 2


def test_walk_paged_version_2_collection_reads_every_page(library):
    root = {"@type": "sc:Collection", "label": [{"@value": "Courier", "@language": "en"}]}
    pages = [{"manifests": [library.manifest(day, 2, label=str(day))]} for day in (ONE, TWO)]
    library.documents |= {
        "/c": root | {"first": "/c1"},
        "/c1": root | pages[0] | {"next": "/c2"},
        "/c2": root | pages[1] | {"next": "/c1"},
    }
    rows, _ = list_rows(f"{library.address}/c")
    assert [(row["title"], row["date"]) for row in rows] == [("Courier", ONE), ("Courier", TWO)]


def test_walk_cyclic_deep_or_invalid_members_become_rows(library):
    deep = library.collection([], "/deepest")
    for level in range(walk.MAX_DEPTH):
        deep = library.collection([deep], f"/level{level}")
    issue, root = library.manifest(ONE), library.collection([])
    year = library.collection([issue, issue, root], "/1914", "1914")
    misdated = library.manifest(TWO) | {"navDate": "soon"}
    library.collection([year, deep, misdated, {"id": "/gone", "type": "Collection"}, {}, 7])
    reasons = [row["reason"] for row in list_rows(root["id"])[0]]
    assert not reasons[0]
    for reason, cause in zip(reasons[1:], ["deep", "navDate", "404", "no http"], strict=True):
        assert cause in reason


def test_walk_file_url_is_allowed_only_in_local_document(library, tmp_path):
    link = library.manifest(ONE)
    (tmp_path / "issue.json").write_text(json.dumps(library.documents[f"/issue/{ONE}"]))
    file_link = link | {"id": (tmp_path / "issue.json").as_uri()}
    source = library.collection([file_link, library.manifest(TWO)])["id"]
    (tmp_path / "title.json").write_text(json.dumps(library.documents["/herald"]))
    assert [row["status"] for row in list_rows(tmp_path / "title.json")[0]] == ["", ""]
    assert [row["status"] for row in list_rows(source)[0]] == ["unreadable", ""]
    assert resolve_web_url(source, "/scans/1.jpg") == f"{library.address}/scans/1.jpg"


def test_is_host_allowed_private_address_after_public_host_is_false():
    assert is_host_allowed("images.intranet", ["10.0.0.5"], None, after_public=False)
    assert not is_host_allowed("images.intranet", ["10.0.0.5"], None, after_public=True)


@pytest.mark.parametrize(
    "document", [b"<html>", b"[" * 100_000, {"type": "Canvas"}, None], ids=range(4)
)
def test_list_iiif_source_invalid_document_raises_input_error(library, document):
    library.documents |= {"/x": document} if document else {}
    with pytest.raises(InputError, match="IIIF collection or manifest"):
        list_rows(f"{library.address}/x")


@pytest.mark.parametrize(
    ("validator", "status"), [("ETag", 304), ("Last-Modified", 304), (None, 200)]
)
@pytest.mark.parametrize("is_dated", [True, False])
def test_walk_changed_manifest_changes_only_its_fingerprint(library, validator, status, is_dated):
    links = [library.manifest(day) for day in (ONE, TWO)]
    source = library.collection(links if is_dated else list(map(remove_date, links)))["id"]
    library.validator = validator
    before, cache = list_rows(source)
    library.manifest(TWO, image="/rescanned.jpg")
    after, _ = list_rows(source, cache)
    assert library.statuses[-2:] == [status, 200]
    assert after[0] == before[0]
    assert after[1]["fingerprint"] != before[1]["fingerprint"]


def test_layout_signed_links_are_fetched_revalidated_and_never_stored(library, run, tmp_path):
    year = library.collection(
        [library.manifest(ONE), remove_date(library.manifest(TWO, level=0))], "/y"
    )
    source, library.token = library.collection([year])["id"], "SECRET1"
    result = run(source)
    assert get_page_statuses(result) == {str(ONE): "used", str(TWO): "used"}
    assert result.pages["path"].to_pylist() == [f"{library.address}/issue/{d}" for d in (ONE, TWO)]

    library.token = "SECRET2"
    library.requests.clear()
    library.manifest(ONE, level=2)
    assert run(source, from_date=TWO).decoded == 0
    assert library.requests == ["/herald", "/y?token=SECRET2", f"/issue/{TWO}?token=SECRET2"]
    assert run(source).decoded == 1
    assert find_in_store(tmp_path / "store", "SECRET") == []


def test_document_reader_expired_link_is_renewed_from_collection(library):
    source, library.token = library.collection([library.manifest(ONE)])["id"], "SECRET1"
    with closing(server.IiifClient(REQUESTS_PER_SECOND)) as servers:
        reader = DocumentReader(servers)
        collection = reader.read_document(walk.Link(source))
        link = reader.follow_link(collection, collection.resource.list_members()[0].id)
        library.token = "SECRET2"
        assert reader.read_document(link).resource.date == str(ONE)
        library.queued_responses[f"/issue/{ONE}"] = [(503, {"Retry-After": 86400})]
        with pytest.raises(StorageError, match=f"/issue/{ONE}: the server answers 503"):
            reader.read_document(link)
    assert library.statuses == [200, 403, 200, 200, 503]


@pytest.mark.parametrize(
    ("service", "expected"),
    [
        ("s/?token=a", "s/info.json?token=a"),
        ("s?IIIF=a.tif", "s?IIIF=a.tif/info.json"),
        ("s?IIIF=a.tif&token=a", "s?IIIF=a.tif/info.json&token=a"),
    ],
)
def test_build_service_url_with_query_keeps_credentials_last(service, expected):
    assert build_service_url(service, "info.json") == expected
