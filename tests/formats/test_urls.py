import pytest

from backnumber.formats.urls import redact_urls, remove_credentials

BASE = "https://news.invalid/a"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://user:p@ss@news.invalid/a", BASE),
        ("//user:pass@news.invalid/a", "//news.invalid/a"),
        ("tls://user:pass@scheduler.invalid:8786", "tls://scheduler.invalid:8786"),
        (f"{BASE}?access_token=S", BASE),
        (f"{BASE}?apiKey=S&id=7&Password=S#top", f"{BASE}?id=7#top"),
        (f"{BASE}?id=7&amp;token=S&amp;p=2", f"{BASE}?id=7&amp;p=2"),
        (f"{BASE}?api%5Fkey=S&wskey=S&PHPSESSID=S", BASE),
        (f"{BASE};jsessionid=S?id=7", f"{BASE}?id=7"),
        (f"{BASE}#access_token=S", BASE),
        (f"{BASE}#/story?token=S&id=7", f"{BASE}#/story?id=7"),
        (f"{BASE}?key=AIzaSyD4x9Qw", BASE),
        (f"{BASE}?X-Amz-Date=1&X-Amz-Signature=S&versionId=3", f"{BASE}?versionId=3"),
        (f"{BASE}?Expires=1&Policy=S&Signature=S&Key-Pair-Id=S", BASE),
        (f"{BASE}?sv=1&se=2&sp=r&sig=S", BASE),
        (f"{BASE}?to=https%3A%2F%2Fu%3AS%40b%2F%3Ftoken%3DS", f"{BASE}?to=https%3A%2F%2Fb%2F"),
        (f"{BASE}/2020/http://u:S@b.invalid/", f"{BASE}/2020/http://b.invalid/"),
    ],
)
def test_remove_credentials_with_credential_removes_only_it(url, expected):
    assert remove_credentials(url) == expected
    assert remove_credentials(expected) == expected


@pytest.mark.parametrize(
    "suffix",
    [
        *("", "?", "#", "?a=1&&b=%7e+;c#", "/@editor?by=a@b.invalid", "?token", "#a?", "?a=1#?"),
        *("?key=19980304", "?key=harbour-fire", "?articleKey=9fA3", "?monkey=1", "?author=Ito"),
        *("?policy=energy", "?session=142", "?bypass=1", "?pageToken=Cg9x", "?expires=1&sp=2"),
    ],
)
def test_remove_credentials_without_credential_returns_url_unchanged(suffix):
    assert remove_credentials(BASE + suffix) == BASE + suffix


def test_redact_urls_in_message_preserves_surrounding_text():
    message = "'https://u:S@a.invalid/?token=S': see (http://b.invalid/?p=1&sig=S), a?token=1."
    assert redact_urls(message) == "'https://a.invalid/': see (http://b.invalid/?p=1), a?token=1."
