import datetime

import pytest

from backnumber.formats.dates.timestamps import TimestampParser
from formats.news_files import TOKYO

DAY = datetime.date(1998, 3, 4)


def minutes(timestamp):
    return timestamp.date, None if timestamp.seconds is None else timestamp.seconds // 60


@pytest.mark.parametrize(
    "cell",
    [
        *("平成10年 3月 4日", "H10.3.4", "h10/03/04", "平10.3.4", "平成十年三月四日", "19980304"),
        *(
            "１９９８／３／４（水）",
            "1998年3月4日 水曜日",
            "Wed, 4 Mar 1998",
            "1998-03-04 00:00:00",
        ),
    ],
)
def test_resolve_date_spellings_give_same_day(cell):
    assert TimestampParser(TOKYO, None).parse_cells(cell) == (DAY, None)


def test_calendar_first_year_of_era_is_parsed():
    assert TimestampParser(TOKYO, None).parse_cells("令和元年5月1日").date == datetime.date(
        2019, 5, 1
    )


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        *((time, 1140) for time in ("午後7時", "7:00 PM", "7pm", "１９：００", "19時00分")),
        *((time, 1140) for time in ("19:00:30.5", "19:00～19:30", "10:00Z", "19:00 JST")),
        *((time, 1530) for time in ("25:30", "深夜1時半")),
        ("12:05 a.m.", 5),
        ("午後0時15分", 735),
    ],
)
def test_calendar_time_in_own_cell_or_after_date_is_parsed(time, expected):
    calendar = TimestampParser(TOKYO, None)
    assert minutes(calendar.parse_cells("1998-03-04", time)) == (DAY, expected)
    assert minutes(calendar.parse_cells(f"H10.3.4(水) {time}")) == (DAY, expected)


@pytest.mark.parametrize(
    "cell",
    [
        *("1998-03-03T22:00:00Z", "1998-03-03 17:00-05:00", "19980303T220000Z"),
        *("Tue, 03 Mar 1998 22:00:00 GMT", "1998-03-04 07:00:00.000000+0900"),
    ],
)
def test_calendar_offset_is_converted_to_zone(cell):
    assert minutes(TimestampParser(TOKYO, None).parse_cells(cell)) == (DAY, 420)


def test_calendar_time_after_midnight_keeps_broadcast_day():
    assert minutes(TimestampParser(TOKYO, None).parse_cells("1998-03-04", "1998-03-05 01:30")) == (
        DAY,
        1530,
    )


@pytest.mark.parametrize(
    ("date", "time", "cause"),
    [
        ("1998-03", "", "no day"),
        ("19:00", "", "no day"),
        ("03/04/1998", "", "--date-order"),
        ("98/03/04", "", "two-digit year"),
        ("1998-03-04", "19:75", "time of day"),
        ("1998-03-04", "0.75", "time of day"),
        ("1998-03-04", "1998-03-09 10:00", "is not on"),
    ],
)
def test_calendar_ambiguous_timestamp_raises_with_cause(date, time, cause):
    with pytest.raises(ValueError, match=cause):
        TimestampParser(TOKYO, None).parse_cells(date, time)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("news7_19980304_1900.srt", 1140),
        ("199803041900.srt", 1140),
        ("s3://tv/2020-01-01/1998/03/04/ch1/19-00.vtt", 1140),
        ("H10.3.4 午後7時.ass", 1140),
        ("1998-03-04T2530.srt", 1530),
        ("1998-03-04_1080p.srt", None),
    ],
)
def test_calendar_path_gives_day_and_start(path, expected):
    assert minutes(TimestampParser(TOKYO, None).parse_path(path)) == (DAY, expected)


def test_calendar_path_search_stops_after_32_names():
    in_path = TimestampParser(TOKYO, None).parse_path
    assert str(in_path("1998-03-04/" + "a/" * 30 + "b.srt").date) == "1998-03-04"
    assert in_path("1998-03-04/" + "a/" * 31 + "b.srt") is None
