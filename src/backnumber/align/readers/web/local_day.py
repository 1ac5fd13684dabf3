"""The local day of a page's timestamp. For one in UTC, the page itself often shows it."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html.published import find_day_in_path, parse_timestamp

_MIN_OFFSET, _MAX_OFFSET = datetime.timedelta(hours=-12), datetime.timedelta(hours=14)
_OFFSET_STEP = datetime.timedelta(minutes=15)
# A visible time has no seconds, and may be rounded either way.
_CLOCK_TOLERANCE = datetime.timedelta(minutes=1)
# The date in "LONDON, March 4 (Reuters)".
_WIRE_DATE = re.compile(r"[^,.]{2,30}, (\w+\.? \d\d?|\d\d? \w+\.?) ?[-–—(]")


class PageContext(NamedTuple):
    dates: list[str]  # the dates of publication in the metadata, then the visible datelines
    lead: str
    url: str
    site: str


def get_day(timestamp: datetime.date, zone: datetime.tzinfo | None = None) -> datetime.date:
    """Return the day that `timestamp` states or, if it has an offset, its day in `zone`."""
    if not isinstance(timestamp, datetime.datetime):
        return timestamp
    return (timestamp.astimezone(zone) if zone and timestamp.tzinfo else timestamp).date()


def find_local_day(
    timestamp: datetime.date, page: PageContext, zones: ZoneResolver
) -> datetime.date:
    """Return the day of `timestamp` in the configured zone or, without one, at its publisher.

    A UTC timestamp takes the first of: an offset that the page's other dates state or imply, a
    day that the page states and that some zone allows, and the result of `zones.localize`.
    """
    if not isinstance(timestamp, datetime.datetime):
        return timestamp
    if not zones.zone and timestamp.utcoffset() == datetime.timedelta():
        zones.has_timestamps = True
        instants = (timestamp + _MIN_OFFSET, timestamp, timestamp + _MAX_OFFSET)
        possible_days = sorted({instant.date() for instant in instants})
        stated = list(_parse_stated_dates(page, possible_days))
        if offset := next(filter(None, (_find_offset(date, timestamp) for date in stated)), None):
            timestamp = timestamp.astimezone(datetime.timezone(offset))
        elif local_dates := [date for date in stated if not _repeats_utc(date, timestamp)]:
            return get_day(local_dates[0])
        elif timestamp.time() == datetime.time():
            return timestamp.date()  # a date that was padded with 00:00:00Z
    return zones.localize(timestamp, _get_publisher(page), page.lead).date()


def _parse_stated_dates(
    page: PageContext, possible_days: list[datetime.date]
) -> Iterator[datetime.date]:
    """Yield the page's dates that fall on one of `possible_days` and are not marked as UTC."""
    wire_date = _WIRE_DATE.match(page.lead)
    for text in page.dates:
        for day in possible_days:
            stated = parse_timestamp(text, day)
            is_utc = isinstance(stated, datetime.datetime) and stated.tzinfo == datetime.UTC
            if stated and not is_utc and get_day(stated) == day:
                yield stated
    for day in possible_days:
        is_in_lead = wire_date and parse_timestamp(f"{wire_date[1]} {day.year}") == day
        if is_in_lead or day == find_day_in_path(page.url):
            yield day


def _find_offset(stated: datetime.date, utc: datetime.datetime) -> datetime.timedelta | None:
    """Return the offset of `stated`, or the one at which its clock shows the instant `utc`."""
    if not isinstance(stated, datetime.datetime):
        return None
    if stated.tzinfo:
        return stated.utcoffset()
    if stated.time() == datetime.time():
        return None
    difference = stated - utc.replace(tzinfo=None)
    offset = round(difference / _OFFSET_STEP) * _OFFSET_STEP
    is_same_instant = abs(difference - offset) <= _CLOCK_TOLERANCE
    return offset if is_same_instant and _MIN_OFFSET <= offset <= _MAX_OFFSET else None


def _repeats_utc(stated: datetime.date, utc: datetime.datetime) -> bool:
    """Return whether `stated` is the UTC clock without its label, which shows no zone."""
    return _find_offset(stated, utc) == datetime.timedelta()


def _get_publisher(page: PageContext) -> str:
    with suppress(ValueError):
        if host := urlsplit(page.url).hostname:
            return host.removeprefix("www.")
    return page.site
