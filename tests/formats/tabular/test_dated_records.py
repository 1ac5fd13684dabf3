"""When the date in a table's path may stand in for a column of dates."""

import datetime
import io

import pytest

from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.newscast_tables import read_newscast_table
from backnumber.formats.rejections import RejectedRecord
from formats.news_files import TOKYO, read, workbook

READERS = pytest.mark.parametrize("reader", [read_newscast_table, read_article_table])
PATH, PATH_DAY = "export_2024-01-05.csv", datetime.date(2024, 1, 5)


@READERS
@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("on_air", "1998-03-04"),
        ("Sendung", "04.03.98"),
        ("when", "03/04/1998 19:00"),
        ("OA", "平成10年3月4日"),
        ("ymd", "19980304"),
        ("air_day", "3/4"),
        ("on_air", "35858"),
        ("ts", "889038000"),
        ("ts", "1600000000000"),
    ],
)
def test_table_reader_dates_under_unknown_heading_rejects_file(reader, heading, value):
    table = f"id,{heading},title\n1,2024-01-05,Snow\n2,{value},Fire\n".encode()
    for file in (table, io.BytesIO(table)):
        (rejection,) = reader(PATH, file, ReadContext(TOKYO))
        assert rejection.row is None
        assert f"column '{heading}'" in rejection.reason


@READERS
@pytest.mark.parametrize("value", ["2024-01-05 19:00", "123456", "19.00.45", "12", "Sport"])
def test_table_reader_no_other_dates_uses_path(reader, value):
    records = read(reader, f"id,extra,title\n1,{value},Fire\n", PATH)
    assert [record.date for record in records] == [PATH_DAY]


@READERS
def test_table_reader_ids_in_range_of_serial_dates_uses_path(reader):
    records = read(reader, "id,clip_id,title\n1,35858,Fire\n", PATH)
    assert [record.date for record in records] == [PATH_DAY]


@READERS
def test_table_reader_one_sheet_with_unknown_heading_keeps_other_sheets(reader):
    book = workbook(
        known=[["id", "date", "title"], [1, "1998-03-04", "Fire"]],
        unknown=[["id", "on_air", "title"], [2, datetime.date(1998, 3, 5), "Snow"]],
    )
    record, rejection = read(reader, book, "export_2024-01-05.xlsx")
    assert record.date == datetime.date(1998, 3, 4)
    assert "in sheet 'unknown', its column 'on_air'" in rejection.reason


@READERS
def test_table_reader_json_row_without_date_is_rejected(reader):
    rows = '{"id": 1, "title": "Fire"}\n{"id": 2, "title": "Snow", "date": "1998-03-04"}\n'
    records = read(reader, rows, "export_2024-01-05.jsonl")
    assert [record.row for record in records if isinstance(record, RejectedRecord)] == [1]
    assert len(records) == 2


def test_read_newscast_table_dates_in_time_column_override_path():
    table = "start,title\n1998-03-04 19:00,Fire\n2024-01-06 07:00,Snow\n"
    stories = read(read_newscast_table, table, PATH)
    expected = [("1998-03-04", 1140), ("2024-01-06", 420)]
    assert [(str(story.date), story.minutes) for story in stories] == expected


def test_read_newscast_table_row_without_date_in_dated_time_column_is_rejected():
    story, rejection = read(read_newscast_table, "start,title\n19:00,Fire\n1998-03-04,Snow\n", PATH)
    assert (story.date, rejection.row) == (datetime.date(1998, 3, 4), 2)
