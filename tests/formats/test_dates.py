import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backnumber.formats.dates import find_date, infer_date_orders, parse_date, resolve_date

fast_settings = settings(derandomize=True, max_examples=150, deadline=None)
days = st.dates(datetime.date(1600, 1, 1), datetime.date(2049, 12, 31))


@pytest.mark.parametrize(
    "cell",
    [
        *("1921-03-04", "1921/3/4", "1921.03.04", "19210304", "19210304.0", "1921–03–04"),
        *("1921-03-04 00:00:00", "1921-03-04T23:30:00+09:00", "1921-03-04 9:15 PM"),
        *("4 March 1921", "March 4th, 1921", "04-Mar-1921", "Friday, March 4, 1921", "4.III.1921"),
        *("4. März 1921", "4 mars 1921", "4 de marzo de 1921", "4 maart 1921", "4 марта 1921"),
        *("1921年3月4日", "１９２１年３月４日（金）", "大正10年3月4日", " 1921-Mar-04 "),
    ],
)
def test_parse_date_with_any_day_format_returns_that_day(cell):
    assert resolve_date(parse_date(cell)) == datetime.date(1921, 3, 4)


@pytest.mark.parametrize(
    ("cell", "precision"),
    [("1921-03", "month"), ("3/1921", "month"), ("March 1921", "month"), ("1921", "year")],
)
def test_resolve_date_without_day_returns_first_day(cell, precision):
    date = parse_date(cell)
    assert (date.precision, resolve_date(date).day) == (precision, 1)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("04/03/21", "two-digit year"),
        ("4-Mar-21", "two-digit year"),
        ("Mar-21", "two-digit year"),
        ("7734", "serial number"),
        ("44259.5", "serial number"),
        ("1921-02-30", "not a date in the calendar"),
        ("19211304", "not a date in the calendar"),
        ("03/04/1921", "--date-order"),
        ("1921-03-04 or 05", "not a date"),
        ("1921-1922", "not a date"),
        ("", "empty"),
    ],
)
def test_resolve_date_with_invalid_or_ambiguous_date_raises_with_cause(cell, cause):
    with pytest.raises(ValueError, match=cause):
        resolve_date(parse_date(cell))


def test_resolve_date_with_day_above_twelve_in_series_infers_order():
    orders = infer_date_orders(map(parse_date, ["03/04/1921", "25/04/1921", "35/01/1921"]))
    assert resolve_date(parse_date("03/04/1921"), series_orders=orders) == datetime.date(1921, 4, 3)


def test_resolve_date_with_contradicting_order_raises():
    with pytest.raises(ValueError, match="with --date-order dmy"):
        resolve_date(parse_date("03/25/1921"), "dmy")


@fast_settings
@given(days, st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%d%m%Y", "%d %B %Y", "%b %d, %Y"]))
def test_find_date_among_counters_returns_date(day, date_format):
    match = find_date(f"0417_herald_{day.strftime(date_format)}_p12")
    assert resolve_date(match.date, "dmy") == day


@fast_settings
@given(st.text("0123456789-./ :TMar年月日²٣", max_size=16))
def test_parse_date_with_any_text_returns_date_or_raises_value_error(cell):
    try:
        date = resolve_date(parse_date(cell))
    except ValueError:
        return
    assert 1600 <= date.year <= 2049
