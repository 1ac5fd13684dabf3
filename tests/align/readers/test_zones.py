"""Dating without a configured zone, in every reader."""

import datetime

import pytest

from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.captions import read_captions
from backnumber.align.readers.corrections import read_correction_table
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.newscast_tables import read_newscast_table
from backnumber.align.readers.printed.issue import identify_issue
from backnumber.align.readers.web.page import read_page
from backnumber.align.readers.web.warc import read_warc
from backnumber.formats.dates.timestamps import TimestampParser
from backnumber.formats.dates.zones import ZoneResolver, find_dateline_zone

MARCH_4, MARCH_5 = datetime.date(1998, 3, 4), datetime.date(1998, 3, 5)
TEXT = "A fire destroyed a warehouse at the harbour, and the police closed two roads around it."
CAPTIONS = b"1\n00:00:01,000 --> 00:00:05,000\nA fire destroyed a warehouse.\n"


def build_page(published="", head="", dateline="", opening=""):
    meta = f'<meta property="article:published_time" content="{published}">' if published else ""
    return (
        f"<html><head><title>Harbour fire</title>{meta}{head}</head><body><article>"
        f"<h1>Harbour fire</h1><p>{dateline}</p><p>{opening}{TEXT}</p><p>{TEXT}</p>"
        "</article></body></html>"
    ).encode()


@pytest.mark.parametrize(
    ("cell", "minutes"),
    [
        ("1998-03-04T18:30-05:00", 1110),
        ("1998-03-04 18:30 EST", 1110),
        ("1998-03-04 25:30+09:00", 1530),
        ("1998-03-04T23:30Z", 1410),
    ],
)
def test_calendar_without_zone_keeps_stated_day_and_time(cell, minutes):
    assert TimestampParser(ZoneResolver(), None).parse_cells(cell) == (MARCH_4, minutes * 60)


@pytest.mark.parametrize(
    "name",
    [
        "news_1998-03-04T19-00-00.srt",
        "news_1998-03-04_T19.00.00.srt",
        "news_19980304T19-00-00.srt",
        "news_1998-03-04T19-00-00-0500.srt",
        "news_1998-03-04_1900-1000.srt",
        "news_1998-03-05T00-00-00Z.srt",
        "news_19980305T090000+0900.srt",
        "news_1998-03-04T16-00-00-08-00.srt",
    ],
)
def test_read_captions_iso_time_in_name_gives_local_time(name):
    (story,) = read_captions(name, CAPTIONS, ReadContext(ZoneResolver("America/New_York")))
    assert (story.date, story.minutes) == (MARCH_4, 1140)


def test_calendar_taisho_date_in_name_is_an_era():
    moment = TimestampParser(ZoneResolver(), None).parse_path("reel7_T10-03-04.srt")
    assert moment.date == datetime.date(1921, 3, 4)


@pytest.mark.parametrize(
    ("timestamp", "zones"),
    [
        ("1998-03-04T21:30-05:00", ZoneResolver()),
        ("1998-03-05T02:30Z", ZoneResolver(None, {"": "America/New_York"})),
    ],
)
def test_readers_without_zone_give_local_day(timestamp, zones):
    table = f"id,story_id,article_id,date,title\n1,1,1,{timestamp},Fire\n".encode()
    for reader in (read_newscast_table, read_article_table, read_correction_table):
        assert [record.date for record in reader("a.csv", table, ReadContext(zones))] == [MARCH_4]
    assert read_page("a.html", build_page(timestamp), zones, "a").date == MARCH_4
    assert identify_issue("post/mets.xml", TimestampParser(zones, None), timestamp).date == MARCH_4


@pytest.mark.parametrize(
    "evidence",
    [
        {"dateline": "March 4, 1998, 9:30 p.m."},
        {"dateline": "March 4, 1998"},
        {"dateline": "04/03/1998"},
        {"dateline": '<time datetime="1998-03-04T21:30:00-05:00">Wednesday</time>'},
        {"head": '<meta name="pubdate" content="1998-03-04T21:30:00-05:00">'},
        {"head": '<link rel="canonical" href="https://example.org/1998/03/04/fire">'},
        {"opening": "SPRINGFIELD, March 4 (Wire) - "},
        {"opening": "NEW YORK (Wire) — "},
    ],
)
def test_read_page_utc_timestamp_takes_day_that_page_shows(evidence):
    page = build_page("1998-03-05T02:30:00Z", **evidence)
    assert read_page("a.html", page, ZoneResolver(), "a").date == MARCH_4
    assert read_page("a.html", page, ZoneResolver("Asia/Tokyo"), "a").date == MARCH_5


@pytest.mark.parametrize("dateline", ["", "March 1, 1998", "Updated March 4, 1998"])
def test_read_page_utc_timestamp_without_evidence_stays_in_utc(dateline):
    page = build_page("1998-03-05T02:30:00Z", dateline=dateline)
    assert read_page("a.html", page, ZoneResolver(), "a").date == MARCH_5


def test_read_page_visible_time_is_evidence_for_its_host():
    head = '<link rel="canonical" href="https://www.example.org/fire">'
    page, zones = build_page("1998-03-04T20:00:41Z", head, "5 March 1998 01:30"), ZoneResolver()
    assert read_page("a.html", page, zones, "a").date == MARCH_5
    assert zones.offset_counts == {"example.org": {(MARCH_4, 330): 1}}


def test_read_page_midnight_utc_is_a_plain_date():
    zones = ZoneResolver(None, {"": "America/New_York"})
    assert read_page("a.html", build_page("1998-03-05T00:00:00Z"), zones, "a").date == MARCH_5


def test_read_warc_capture_time_takes_inferred_zone_of_host():
    page = build_page()
    header = (
        "WARC/1.0\r\nWARC-Type: resource\r\nWARC-Date: 1998-03-05T02:30:00Z\r\n"
        "WARC-Target-URI: https://example.org/fire\r\nContent-Type: text/html\r\n"
        f"Content-Length: {len(page)}\r\n\r\n"
    )
    for inferred, expected in (({}, MARCH_5), ({"example.org": "America/Chicago"}, MARCH_4)):
        (article,) = read_warc(
            "a.warc", header.encode() + page, ReadContext(ZoneResolver(None, inferred))
        )
        assert article.date == expected


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("TOKYO (Wire) - Shares fell.", "Asia/Tokyo"),
        ("SÃO PAULO, March 4 (Wire) - Shares fell.", "America/Sao_Paulo"),
        ("Los Angeles — Shares fell.", "America/Los_Angeles"),
        ("PARIS, Texas (Wire) — Shares fell.", None),
        ("Tokyo shares fell - again.", None),
        ("WEST — Shares fell.", None),
    ],
)
def test_find_dateline_zone_city_in_tz_database_gives_its_zone(lead, expected):
    assert find_dateline_zone(lead) == expected
