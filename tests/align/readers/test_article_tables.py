import datetime
import gzip
import io

import pytest

from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.formats.dates.zones import ZoneResolver
from formats.news_files import read, saved

DAY = datetime.date(1998, 3, 4)


def test_read_article_table_body_is_split_into_parts():
    body = "【写真】焼けた倉庫\n\n　写真家の倉庫が焼けた。\n写真＝消防車\n"
    body += "原因は不明。\n（写真）港\n捜査中。"
    rows = [("番号", "日付", "見出し", "本文", "朝夕刊"), ("007", "H10.3.4", "火事", body, "夕刊")]
    parts = (
        "【写真】焼けた倉庫\n写真＝消防車\n（写真）港",
        "写真家の倉庫が焼けた。",
        "原因は不明。\n捜査中。",
    )
    assert read(read_article_table, saved(".csv", rows, "cp932")) == [
        Article("007", DAY, "火事", *parts, "evening", row=2)
    ]


def test_read_article_table_explicit_parts_are_kept():
    text = "id,date,headline,captions,lead,rest\n1,1998-03-04,h,c,l,r"
    assert read(read_article_table, text) == [Article("1", DAY, "h", "c", "l", "r", row=2)]


@pytest.mark.parametrize(
    ("cell", "edition"),
    [
        ("東京朝刊", "morning"),
        ("Ｍ", "morning"),
        ("EVENING", "evening"),
        ("14版", ""),
        ("朝夕刊", ""),
    ],
)
def test_read_article_table_edition_cell_is_normalized(cell, edition):
    (article,) = read(read_article_table, f"id,date,headline,edition\n1,1998-03-04,h,{cell}")
    assert article.edition == edition


def test_read_article_table_ambiguous_date_uses_later_rows_or_option():
    text = "id,date,headline\n1,04/03/1998,h\n"
    assert read(read_article_table, text + "2,25/03/1998,h")[0].date == DAY
    assert read(read_article_table, text, order="dmy")[0].date == DAY
    assert "--date-order" in read(read_article_table, text)[0].reason


def test_read_article_table_missing_date_column_uses_path():
    assert read(read_article_table, "id,headline\n1,h", "1998/03/04/a.csv")[0].date == DAY
    assert "empty" in read(read_article_table, "id,date,headline\n1,,h", "19980304.csv")[0].reason


def test_read_article_table_unknown_date_heading_is_rejected():
    (rejected,) = read(read_article_table, "id,収録日,headline\n1,1998-03-04,h", "2024-05-01.csv")
    assert "column 'date'" in rejected.reason


def test_read_article_table_parquet_timestamp_uses_zone():
    timestamp = datetime.datetime(1998, 3, 3, 20, tzinfo=datetime.UTC)
    data = saved(".parquet", [("id", "date", "headline"), (7, timestamp, "h")])
    assert read(read_article_table, data, "a.parquet") == [Article("7", DAY, "h", row=1)]


@pytest.mark.parametrize(("name", "count"), [("wikinews", 1241), ("dense-day", 983)])
def test_read_article_table_real_data_is_read_completely(real_data_directory, name, count):
    path = real_data_directory / "align" / name / "articles.jsonl"
    assert (
        list(map(type, read(read_article_table, path.read_bytes(), path.name))) == [Article] * count
    )


@pytest.mark.parametrize("extension", [".csv", ".jsonl", ".parquet", ".csv.gz"])
def test_read_article_table_stream_continues_after_date_order_scan(extension):
    rows = [(str(n), "04/03/1998", f"headline {n**9}") for n in range(3000)]
    data = saved(
        extension.removesuffix(".gz"), [("id", "date", "headline"), *rows, ("z", "25/03/1998", "h")]
    )
    stream = io.BytesIO(gzip.compress(data) if extension.endswith(".gz") else data)
    articles = list(read_article_table(f"a{extension}", stream, ReadContext(ZoneResolver("UTC"))))
    assert [(article.id, article.date) for article in articles[:-1]] == [
        (id, DAY) for id, _, _ in rows
    ]
