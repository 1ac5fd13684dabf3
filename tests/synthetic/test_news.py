import csv
import random
import re
from datetime import date, timedelta

import lxml.html
import pytest

from backnumber.align.algorithms.topics import topic_of
from backnumber.align.method.telops import classify_telops
from backnumber.synthetic import write_news_week
from generators.news_days import write_news_days

DAY = date(2024, 2, 28)


def write_two_days(directory):
    return write_news_days(directory, [DAY, DAY + timedelta(1)], article_count=12, story_count=8)


def read_files(directory):
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}


def read_stories(directory):
    for path in sorted(directory.glob("newscasts/*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def read_charset(path):
    return re.search(rb'charset="?([\w-]+)', path.read_bytes())[1].decode()


def assert_links_valid(directory, expected_links):
    assert list(expected_links) == [
        (date.fromisoformat(row["date"]), row["id"]) for row in read_stories(directory)
    ]
    for (day, _), article in expected_links.items():
        if article:
            window = (f"{day:%Y/%m/%d}/evening/", f"{day + timedelta(1):%Y/%m/%d}/morning/")
            assert article.startswith(window)
            assert (directory / "papers" / f"{article}.html").is_file()


@pytest.mark.parametrize("write", [write_news_week, write_two_days])
def test_write_news_every_story_links_within_window_or_to_none(tmp_path, write):
    expected_links = write(tmp_path)
    assert_links_valid(tmp_path, expected_links)
    assert 0 < sum(article is None for article in expected_links.values()) < len(expected_links) / 2


@pytest.mark.parametrize("write", [write_news_week, write_two_days])
def test_write_news_rerun_restores_only_missing_files(tmp_path, write):
    expected_links, before = write(tmp_path), read_files(tmp_path)
    edited, missing, *_ = before
    (tmp_path / edited).write_bytes(b"mine")
    (tmp_path / missing).unlink()
    assert write(tmp_path) == expected_links
    assert read_files(tmp_path) == before | {edited: b"mine"}


def test_write_news_week_output_covers_every_encoding_topic_and_telop_kind(tmp_path):
    write_news_week(tmp_path)
    pages = list(tmp_path.rglob("*.html"))
    assert {read_charset(path) for path in pages} == {"UTF-8", "Shift_JIS", "EUC-JP"}
    assert all("自動生成" in path.read_text(read_charset(path)) for path in pages)
    story_telops = [
        classify_telops(row["title"], [row["telops"]]) for row in read_stories(tmp_path)
    ]
    assert {topic_of(telops) for telops in story_telops} == {"", "sport", "weather", "market"}
    assert len({telop.kind for telops in story_telops for telop in telops}) == 14


def test_write_news_days_pages_have_realistic_size(tmp_path):
    write_two_days(tmp_path)
    for path in tmp_path.rglob("*.html"):
        assert 105_000 < path.stat().st_size < 135_000
        assert (
            1000 < len(list(lxml.html.fromstring(path.read_text(read_charset(path))).iter())) < 1500
        )


def test_write_news_days_other_days_do_not_change_a_day(tmp_path):
    rng = random.Random(0)
    for trial in range(8):
        day, sizes = DAY + timedelta(rng.randrange(-9000, 9000)), (trial, rng.randrange(10))
        single_day, two_days = tmp_path / f"alone{trial}", tmp_path / f"together{trial}"
        expected_links = write_news_days(single_day, [day], *sizes)
        write_news_days(two_days, [day - timedelta(1), day], *sizes)
        assert_links_valid(single_day, expected_links)
        assert (len(list(single_day.rglob("*.html"))), len(expected_links)) == sizes
        assert read_files(single_day).items() <= read_files(two_days).items()
