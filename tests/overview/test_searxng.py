import gzip
import time
from itertools import repeat

import pytest

from backnumber.errors import BacknumberError, InputError
from backnumber.io.http.guard import is_host_allowed
from backnumber.overview import web_pages
from backnumber.overview.searxng import SearchHit, SearxngClient
from backnumber.overview.web_pages import Page
from searx_mock import searxng

PAGES = {
    "/kelderay": "<title>Kelderay</title><p>The ferry to Kelderay crosses deep water.</p>",
    **{f"/isle/{n:02}": f"<title>Isle {n}</title><p>A ferry calls.</p>" for n in range(24)},
}
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def mock():
    with searxng(PAGES) as server:
        yield server


@pytest.fixture
def searx(mock):
    with SearxngClient(mock.address) as client:
        yield client


@pytest.fixture
def sleep_delays(monkeypatch):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    return delays


def test_fetch_search_hit_returns_page(mock, searx):
    (hit,) = searx.search("Kelderay")
    assert hit == SearchHit(f"{mock.address}/kelderay", "Kelderay")
    assert searx.fetch(hit.url) == Page(hit.url, ".html", PAGES["/kelderay"].encode())
    assert {agent.split("/")[0] for agent in mock.agents} == {"backnumber"}


@pytest.mark.parametrize(
    ("count", "hit_count", "request_count"), [(3, 3, 1), (15, 15, 2), (99, 25, 4)]
)
def test_search_requests_only_required_result_pages(mock, searx, count, hit_count, request_count):
    assert len(set(searx.search("ferry", count))) == hit_count
    assert len(mock.requests) == request_count


@pytest.mark.parametrize("suffix", ["/", "/search", "/search?q=x"])
def test_client_with_browser_url_searches(mock, suffix):
    with SearxngClient(mock.address + suffix) as searx:
        assert searx.search("Kelderay")


@pytest.mark.parametrize("address", ["localhost:8888", "", "ftp://example.org", "http://a:b"])
def test_client_with_invalid_url_raises(address):
    with pytest.raises(InputError, match="write it as"):
        SearxngClient(address)


def test_search_removes_query_syntax(mock, searx):
    searx.search("!!g :fr <3 site:x -y !-z Jean-Luc 汐凪島")
    assert searx.search("!!!") == []
    assert set(mock.queries) == {"g fr 3 site x y z Jean-Luc 汐凪島"}


def test_search_without_json_format_names_the_setting(mock, searx):
    mock.formats = ("html",)
    with pytest.raises(BacknumberError, match=r"search\.formats"):
        searx.search("ferry")


@pytest.mark.parametrize("response", [(200, HTML, b"<p>Hello"), (200, {}, b"[]"), (404, {}, b"")])
def test_search_on_other_server_raises(mock, searx, response):
    mock.scripted["/search"] = [response]
    with pytest.raises(BacknumberError, match="does not answer as SearXNG"):
        searx.search("ferry")


def test_search_on_stopped_server_omits_password():
    with searxng({}) as mock:
        address = mock.address.replace("//", "//me:secret@")
    with SearxngClient(address) as searx, pytest.raises(BacknumberError) as raised:
        searx.search("ferry")
    assert f"{mock.address} cannot be reached" in str(raised.value)
    assert "secret" not in str(raised.value)


def test_search_without_hits_raises_only_if_no_engine_responds(mock, searx):
    mock.unresponsive = [["brave", "CAPTCHA"]]
    assert searx.search("Wexholm") == []
    mock.pages = {}
    with pytest.raises(BacknumberError, match="brave: CAPTCHA"):
        searx.search("Wexholm")


def test_search_on_busy_server_honours_retry_after(mock, searx, sleep_delays):
    mock.scripted["/search"] = [(429, {"Retry-After": "7"}, b""), (502, {}, b"")]
    assert searx.search("Kelderay")
    assert sleep_delays == [7, 4]


@pytest.mark.parametrize("retry_after", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_search_with_excessive_retry_after_raises(mock, searx, sleep_delays, retry_after):
    mock.scripted["/search"] = [(429, {"Retry-After": retry_after}, b"")]
    with pytest.raises(BacknumberError, match="limits requests"):
        searx.search("Kelderay")
    assert not sleep_delays


def test_search_on_failing_server_stops_retrying(mock, searx, sleep_delays):
    mock.scripted["/search"] = [(500, {}, b"")] * 9
    with pytest.raises(BacknumberError, match="keeps failing"):
        searx.search("Kelderay")
    assert len(mock.requests) == len(sleep_delays) + 1 == 4


@pytest.mark.parametrize(
    ("content_type", "suffix"), [("application/pdf", ".pdf"), ("Text/Plain;", ".txt")]
)
def test_fetch_takes_extension_from_content_type(mock, searx, content_type, suffix):
    headers = {"Content-Type": content_type, "Content-Encoding": "gzip"}
    mock.scripted["/a.html"] = [(200, headers, gzip.compress(b"words"))]
    assert searx.fetch(f"{mock.address}/a.html")[1:] == (suffix, b"words")


@pytest.mark.parametrize(
    ("response", "cause", "status"),
    [
        ((404, {}, b""), "404", "skipped"),
        ((503, {}, b""), "503", "unreadable"),
        ((200, {"Content-Type": "image/png"}, b""), "image/png", "skipped"),
        ((200, HTML, repeat(b"x" * 65536)), "larger than", "skipped"),
        ((200, HTML | {"Content-Length": "99"}, b"cut"), "could not be fetched", "unreadable"),
        ((200, HTML | {"Content-Encoding": "gzip"}, b"not so"), "could not be", "unreadable"),
        ((302, {"Location": "/a"}, b""), "redirects more", "skipped"),
        ((302, {"Location": "about:blank"}, b""), "not http", "skipped"),
    ],
)
def test_fetch_on_failure_returns_reason_and_status(mock, searx, response, cause, status):
    mock.scripted["/a"] = [response] * 9
    rejected = searx.fetch(f"{mock.address}/a")
    assert (cause in rejected.reason, rejected.status) == (True, status)


def test_fetch_of_endless_response_times_out(mock, searx, monkeypatch):
    monkeypatch.setattr(web_pages, "PAGE_TIMEOUT_SECONDS", 0.3)
    mock.scripted["/a"] = [(200, HTML, (time.sleep(0.02) or b"x" for _ in repeat(0)))]
    assert "took more than" in searx.fetch(f"{mock.address}/a").reason


def test_fetch_after_redirect_obeys_robots_read_once(mock, searx):
    mock.scripted = {
        "/robots.txt": [(200, {}, b"User-agent: *\nDisallow: /isle/")],
        "/a": [(301, {"Location": "/kelderay"}, b"")],
        "/b": [(301, {"Location": "/isle/01"}, b"")],
    }
    assert searx.fetch(f"{mock.address}/a").url == f"{mock.address}/kelderay"
    assert "robots.txt forbids" in searx.fetch(f"{mock.address}/b").reason
    assert mock.requests == ["/robots.txt", "/a", "/kelderay", "/b"]


def test_fetch_with_failing_robots_requests_no_page(mock, searx):
    mock.scripted["/robots.txt"] = [(500, {}, b"")]
    assert searx.fetch(f"{mock.address}/kelderay").status == "unreadable"
    assert mock.requests == ["/robots.txt"]


def test_fetch_from_private_address_sends_no_request(mock):
    fetcher = web_pages.PageFetcher(trusted_host="search.example.org")
    assert "not a public address" in fetcher.fetch(f"{mock.address}/kelderay").reason
    assert not mock.requests


@pytest.mark.parametrize(
    ("path", "allowed"),
    [("/", True), ("/a/b", False), ("/a/open", True), ("/x.pdf", False), ("/x.pdf?v", True)],
)
def test_parse_robots_applies_longest_rule_of_matching_group(path, allowed):
    text = (
        "User-agent: *\nDisallow: /\n\nUser-Agent: other\nUser-agent: Backnumber # us\n"
        "Disallow: /a\nAllow: /a/open\nDisallow: /*.pdf$\nDisallow:\n"
    )
    assert web_pages.parse_robots(text.encode()).can_fetch(path, "backnumber") is allowed


# The guard is a pure function: these addresses are only compared, never contacted or looked up.
PUBLIC, PRIVATE = "93.184.215.14", "10.0.0.5"


@pytest.mark.parametrize(
    "address",
    [
        *(PRIVATE, "127.0.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.5", "::10.0.0.5", "64:ff9b::a00:5", "2002:a00:5::"),
    ],
)
def test_is_host_allowed_with_any_private_address_is_false(address):
    assert not is_host_allowed("a.example.org", [PUBLIC, address], "searx", after_public=False)


def test_is_host_allowed_with_public_addresses_is_true():
    addresses = [PUBLIC, "2606:2800::1", f"64:ff9b::{PUBLIC}"]
    assert is_host_allowed("a.example.org", addresses, "searx", after_public=True)


def test_is_host_allowed_for_trusted_host_is_false_after_public_page():
    assert is_host_allowed("searx", [PRIVATE], "searx", after_public=False)
    assert not is_host_allowed("searx", [PRIVATE], "searx", after_public=True)
