import pytest

from backnumber import build_site
from backnumber.site import addresses
from backnumber.site.redaction import redact_message, redact_path


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:hunter2@example.org/a?id=7&token=SECRET", "https://example.org/a?id=7"),
        ("https://example.org/a?api_key=SECRET&p=2#top", "https://example.org/a?p=2#top"),
        ("https://example.org/a?X-Amz-Date=1&X-Amz-Signature=SECRET", "https://example.org/a"),
        ("https://example.org/@me?keyword=地", "https://example.org/@me?keyword=%E5%9C%B0"),
        ("javascript:alert(1)", ""),
    ],
)
def test_sanitize_web_url_removes_credentials(url, expected):
    assert addresses.sanitize_web_url(url) == expected


def test_redaction_removes_queries_and_source_parents():
    sources = ["/srv/private/scans", "subject:Kelderay"]
    reason = "https://example.org/m?t=SECRET answers 403, as /srv/private/scans/a.json lists it"
    assert redact_message(reason, sources) == (
        "https://example.org/m answers 403, as scans/a.json lists it"
    )
    assert redact_path("/srv/elsewhere/b.jpg", sources) == "b.jpg"


def test_get_media_url_outside_store_parent_returns_empty():
    assert (
        addresses.get_media_url("file:///a/tv/1.mp4#t=5", "/a/store") == "../../../../tv/1.mp4#t=5"
    )
    assert addresses.get_media_url("file:///b/tv/1.mp4#t=5", "/a/store") == ""


def test_build_site_saved_branding_appears_on_every_page(store_copy, cluster):
    build_site(store_copy, name="<b>Library</b>", scheduler=cluster.address)
    build_site(store_copy, notice="For study only.", scheduler=cluster.address)
    pages = [path.read_text() for path in store_copy.glob("site/**/*.html")]
    assert len(pages) > 10
    assert all("&lt;b&gt;Library" in page and "For study only." in page for page in pages)
