"""A parsed date, and its conversion to a calendar date once the day-month order is known."""

import datetime
from collections.abc import Iterable
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]

YEAR = r"(?:1[6-9]\d\d|20[0-4]\d)"
# From this year on, a date in a path may be that of the file and not of the issue.
FIRST_DIGITAL_YEAR = 1990
AFTER_YEAR = "month and day after the year"


class ParsedDate(NamedTuple):
    """The fields that a date's text determines. An absent field is 0."""

    text: str
    year: int  # 0 when it has two digits
    month: int = 0
    day: int = 0
    # The separator or format, if month and day are in written order and may need swapping.
    ambiguous_format: str = ""

    @property
    def precision(self) -> str:
        return "day" if self.day else "month" if self.month else "year"


def infer_date_orders(dates: Iterable[ParsedDate]) -> set[DateOrder]:
    """Return the orders that `dates` prove by a day above 12. Two orders are a contradiction."""
    return {
        "dmy" if date.month > 12 else "mdy"
        for date in dates
        if date.ambiguous_format
        and 0 < min(date.month, date.day) <= 12 < max(date.month, date.day) <= 31
    }


def resolve_date(
    date: ParsedDate, order: DateOrder | None = None, series_orders: Iterable[DateOrder] = ()
) -> datetime.date:
    """Return the first day of `date`, by `order` or else `series_orders`. Raises ValueError."""
    if not date.year:
        raise ValueError(f"'{date.text}' has a two-digit year; write the year in full")
    month, day, hint = date.month, date.day, ""
    if date.ambiguous_format:
        if not (month and day):
            raise ValueError(f"'{date.text}' is not a date in the calendar; correct it")
        if order and date.ambiguous_format != AFTER_YEAR:
            hint = f" with --date-order {order}"
        elif month != day and max(month, day) <= 12:
            order = order or _infer_order(date, set(series_orders))
        else:
            order = "dmy" if month > 12 else "mdy"
        if order == "dmy":
            month, day = day, month
    try:
        return datetime.date(date.year, month or (0 if day else 1), day or 1)
    except ValueError:
        raise ValueError(f"'{date.text}' is not a date in the calendar{hint}; correct it") from None


def _infer_order(date: ParsedDate, series_orders: set[DateOrder]) -> DateOrder:
    if len(series_orders) == 1:
        return series_orders.pop()
    if series_orders:
        raise ValueError(
            f"'{date.text}' is ambiguous, and its series has both day-first and month-first "
            "dates; write them as YYYY-MM-DD, or pass --date-order dmy or mdy"
        )
    if date.ambiguous_format == AFTER_YEAR:
        return "mdy"  # 1921/03-04 is YYYY-MM-DD unless its series shows otherwise
    raise ValueError(
        f"'{date.text}' is ambiguous: no date of its series shows whether the day or the month "
        "comes first; pass --date-order dmy or mdy"
    )
