"""Real pages. Their text stays with its publishers, so headlines are held as short hashes."""

import hashlib
import json
import re
from difflib import SequenceMatcher

import pytest
from selectolax.lexbor import LexborHTMLParser

from backnumber.align.readers.web.page import read_page
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html.parsing import parse_page

TOKYO = ZoneResolver("Asia/Tokyo")
# Model-labelled from what each page shows.
PAGES = {
    "extractcontent_nhk": ("2019-03-14", "122d9bf0"),
    "fundus_MainichiShimbun_2025_01_14": ("2025-01-14", "51ea041b"),
    "fundus_NikkanGeadai_2025_01_31": ("2025-01-31", "da58b6e7"),
    "fundus_Nikkei_2025_01_27": ("2025-01-14", "f617ab64"),
    "fundus_TokyoShimbun_2025_01_13": ("2025-01-13", "30334116"),
    "goose_huffpost": ("2015-03-04", "9c2cbba0"),
    "koron_2021_asahi_hondajet": ("2021-10-13", "13292b53"),
    "koron_2021_asahi_moritomo": ("2021-10-13", "40080a15"),
    "koron_2021_mainichi_moritomo": ("2021-10-13", "eccef14b"),
    "koron_2021_nikkei": ("2021-10-13", "ef4774aa"),
    "koron_2021_sankei_paged": ("2021-10-13", "16879b04"),
    "koron_2021_yomiuri": ("2021-10-13", "165cf562"),
    "newspaper_afpbb": ("2018-06-18", "bbdb3e74"),
    "newspaper_nikkei": ("2018-06-19", "bc8ab4f7"),
    "postlight_getnews.jp": ("2019-04-21", "9a00efae"),
    "postlight_japan.cnet.com": ("2019-04-13", "cd0df9c8"),
    "postlight_news.mynavi.jp": ("2019-02-22", "5ead71ac"),
    "postlight_weekly.ascii.jp": ("2019-04-21", "4152d526"),
    "postlight_www.asahi.com": ("2019-03-01", "e1c8b58c"),
    "postlight_www.itmedia.co.jp": ("2019-02-22", "21126ce3"),
    "postlight_www.rbbtoday.com": ("2019-04-19", "47dca40b"),
    "postlight_www.yomiuri.co.jp": ("2019-04-11", "b9f9e6a1"),
    "readability_yahoo": ("2017-03-09", "7435df28"),
    "trafilatura_nhk_easy": ("2019-06-24", "cbfff6a8"),
}
WITH_EXPECTED_TEXT = [name for name in PAGES if name.startswith(("fundus", "newspaper", "readab"))]


@pytest.fixture
def specimens(real_data_directory):
    return real_data_directory / "align/specimens"


def read(specimens, name):
    return read_page("page.html", (specimens / f"html/{name}.html").read_bytes(), TOKYO, name)


def expected_text(specimens, name):
    (path,) = specimens.glob(f"expected/{name}.*")
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        body = json.loads(text)["V1"]["body"]
        sections = (part["headline"] + part["paragraphs"] for part in body["sections"])
        return "".join(body["summary"]) + "".join(map("".join, sections))
    return LexborHTMLParser(text).text() if path.suffix == ".html" else text


def compute_similarity(text, expected):
    """Twice the characters in common, over those of both texts, spaces aside."""
    text, expected = (re.sub(r"\s", "", value) for value in (text, expected))
    return SequenceMatcher(None, text, expected, autojunk=False).ratio()


@pytest.mark.parametrize("name", PAGES)
def test_read_page_real_page_gives_date_and_headline(specimens, name):
    article = read(specimens, name)
    digest = hashlib.sha256(article.headline.encode()).hexdigest()[:8]
    assert (str(article.date), digest) == PAGES[name]
    assert (
        len(article.lead) > 15 or name == "goose_huffpost"
    )  # its text had expired or name == "goose_huffpost"  # its text had expired


@pytest.mark.parametrize("name", WITH_EXPECTED_TEXT)
def test_read_page_real_body_is_as_accurate_as_trafilatura(specimens, name):
    trafilatura = pytest.importorskip("trafilatura")
    baseline = trafilatura.extract((specimens / f"html/{name}.html").read_bytes())
    article, expected = read(specimens, name), expected_text(specimens, name)
    assert compute_similarity(article.lead + article.rest, expected) >= compute_similarity(
        baseline, expected
    )


def test_read_page_legacy_encoding_is_decoded(specimens):
    for path in specimens.glob("legacy/*"):
        data = path.read_bytes()
        right = LexborHTMLParser(data.decode("cp932" if "JIS" in path.name else "euc_jp"))
        assert parse_page(data).text == right.text()
