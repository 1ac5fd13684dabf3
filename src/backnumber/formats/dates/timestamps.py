"""Days and times of day in the cells and paths of news files."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from backnumber.formats.dates import (
    DateOrder,
    ParsedDate,
    find_date,
    infer_date_orders,
    parse_date,
    resolve_date,
)
from backnumber.formats.dates.zones import OFFSET_HOURS, ZoneResolver

_SECONDS_PER_DAY = 86_400
_MAX_HOUR = 35  # broadcast schedules continue past 24:00, but never to the next noon
_MAX_PATH_DEPTH = 32  # path components; each is searched together with those below it
_ERAS = {"M": "明治", "T": "大正", "S": "昭和", "H": "平成", "R": "令和"}
_ERA_NAMES = _ERAS | {spelling: name for name in _ERAS.values() for spelling in (name, name[0])}
_SHORT_ERA = re.compile(
    rf"(?<![A-Z])({'|'.join(_ERA_NAMES)})\.? ?(元|\d\d?)[-./年] ?(\d\d?)[-./月] ?(\d\d?)(?!\d)日?",
    re.I,
)
# The T of 1998-03-04T19-00-00 separates a date from a time, and is not the Taisho era.
_DATE_BEFORE_T = re.compile(
    r"(?:\d|(?:\d{8}|\d\d[-./]\d\d[-./]\d{4}|\d{4}[-_./]\d\d[-_./]\d\d)[-_ ])$"
)
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九‐‑–—−", "0123456789-----")
_TENS = re.compile(r"(\d?)十(\d?)")
_WEEKDAY = re.compile(r"\([月火水木金土日][^()]{0,3}\)|[月火水木金土日]曜日?|付け?$")
_CLOCK = re.compile(
    rf"""(?P<before>午前|午後|深夜|夜|朝|[ap]m)?\ ?(?<![\d:])(?P<hour>\d\d?)
    (?: :(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,:;]\d+)?)?
      | \ ?時\ ?(?:(?P<half>半)|(?P<jp_minute>\d\d?)分?\ ?(?:(?P<jp_second>\d\d?)秒)?)?
      | (?=\ ?[ap]\.?m) )
    \ ?(?P<after>[ap]\.?m\.?)?
    \ ?(?P<zone>{"|".join(OFFSET_HOURS)})?
    \ ?(?P<offset>[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?$""",
    re.I | re.VERBOSE,
)
_BARE_CLOCK = re.compile(r"(\d\d?)[.h]?([0-5]\d)(?:\.?([0-5]\d))?")
_COMPACT = re.compile(r"(\d{8}|\d{4}-\d\d-\d\d(?=T))[T_ ]?(\d\d)(\d\d)(\d\d)?(Z|[+-][\d:]+)?")
_RANGE_END = re.compile(r" ?(?:[~〜] ?(?:\d\d?[:時][\d:分]*)?|- ?(?:1[5-9]|[23]\d):[\d:]+)$")
_CLOCK_IN_NAME = re.compile(
    r"(?<![\dA-SU-Za-z])(?:((?:午前|午後)?\d\d?時(?:半|\d\d?分?)?|\d\d?[ap]m)"
    r"|([0-2]\d)[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d))?(Z)?(?![\dpi]))"
)
# A minus sign is an offset only after seconds: 1900-1000 may be a range, and 1900-0001 a counter.
_OFFSET_IN_NAME = re.compile(r"[+-](?:0\d|1[0-4])[-_:]?(?:00|30|45)(?!\d)")


class BroadcastTime(NamedTuple):
    date: datetime.date
    seconds: int | None = None  # since that day's midnight, which may be over a day ago


class _Clock(NamedTuple):
    seconds: int
    offset: int | None = None  # seconds east of Greenwich


class TimestampParser:
    """Parses the dates of one file. Its methods raise ValueError.

    `all_dates` returns the file's date cells, and is called only if a date is ambiguous.
    """

    def __init__(
        self,
        zones: ZoneResolver,
        order: DateOrder | None,
        all_dates: Callable[[], Iterable[str]] = tuple,
    ):
        self._zones, self._order, self._all_dates = zones, order, all_dates
        self._days: dict[str, datetime.date] = {}

    def parse_cells(
        self, date_cell: str, time_cell: str = "", publisher: str = "", lead: str = ""
    ) -> BroadcastTime:
        """`publisher` and `lead` are passed to `ZoneResolver.localize`."""
        date_text, clock = _split_timestamp(date_cell)
        if clock == (0, None):
            clock = None  # programs pad plain dates with 00:00:00
        if not date_text and date_cell:
            raise ValueError(f"'{date_cell[:60]}' has no day; write it as YYYY-MM-DD")
        result = self._localize(self._resolve_day(date_text), clock, publisher, lead)
        if not time_cell:
            return result
        time_cell_date, clock = _split_timestamp(time_cell, allow_bare_time=True)
        if clock and not time_cell_date:
            return self._localize(result.date, clock, publisher)
        if clock:
            date, seconds = self._localize(self._resolve_day(time_cell_date), clock, publisher)
            seconds = (seconds or 0) + (date - result.date).days * _SECONDS_PER_DAY
            if 0 <= seconds < (_MAX_HOUR + 1) * 3600:
                return BroadcastTime(result.date, seconds)
            raise ValueError(f"'{time_cell}' is not on {result.date}; correct the time or the date")
        raise ValueError(f"'{time_cell[:60]}' is not a time of day; write it as 19:00 or 25:30")

    def parse_path(self, path: str) -> BroadcastTime | None:
        """Return the date nearest to the file name, with the first time of day after it."""
        parts = re.split(r"[/\\]", _normalize_text(path))[-_MAX_PATH_DEPTH:]
        for first in reversed(range(len(parts))):
            tail = "/".join(parts[first:])
            if (match := find_date(tail)) and match.date.day and match.date.year:
                date, clock = resolve_date(match.date, self._order), None
                if time_match := _CLOCK_IN_NAME.search(tail[match.end :]):
                    clock = _parse_clock_in_name(time_match)
                return self._localize(date, clock)
        return None

    def _resolve_day(self, text: str) -> datetime.date:
        if text not in self._days:
            written = _parse_day(text)
            series_orders = (
                self._series_orders if written.ambiguous_format and not self._order else ()
            )
            self._days[text] = resolve_date(written, self._order, series_orders)
        return self._days[text]

    @cached_property
    def _series_orders(self) -> set[DateOrder]:
        dates = []
        for cell in set(self._all_dates()):
            with suppress(ValueError):
                dates.append(_parse_day(_split_timestamp(cell)[0]))
        return infer_date_orders(dates)

    def _localize(
        self, date: datetime.date, clock: _Clock | None, publisher: str = "", lead: str = ""
    ) -> BroadcastTime:
        if clock is None or clock.offset is None:
            return BroadcastTime(date, clock.seconds if clock else None)
        stated_zone = datetime.timezone(datetime.timedelta(seconds=clock.offset))
        midnight = datetime.datetime.combine(date, datetime.time(), stated_zone)
        stated = midnight + datetime.timedelta(seconds=clock.seconds)
        local = self._zones.localize(stated, publisher, lead)
        if local.tzinfo is stated_zone:
            return BroadcastTime(date, clock.seconds)  # 25:30+09:00 stays on its broadcast day
        return BroadcastTime(local.date(), local.hour * 3600 + local.minute * 60 + local.second)


@lru_cache(maxsize=4096)
def list_possible_days(cell: str) -> tuple[datetime.date, ...] | None:
    """Return the days that `cell` may mean in either date order, or None if it is not a date.

    A date with a two-digit year gives an empty tuple.
    """
    try:
        written = _parse_day(_split_timestamp(cell)[0])
    except ValueError:
        return None
    if not written.year:
        # Six digits are more often an id, and 19.00.05 is a time of day.
        numbers = [int(digits) for digits in re.findall(r"\d+", written.text)]
        is_date = len(numbers) == 2 or (len(numbers) == 3 and _is_short_date(*numbers))
        return () if is_date else None
    days = []
    for order in ("dmy", "mdy"):
        with suppress(ValueError):
            days.append(resolve_date(written, order))
    return tuple(days) or None


def _is_short_date(first: int, middle: int, last: int) -> bool:
    month_days = ((first, middle), (middle, first), (middle, last))
    return any(1 <= month <= 12 and 1 <= day <= 31 for month, day in month_days)


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> ParsedDate:
    written = parse_date(text)
    if not written.day:
        raise ValueError(f"'{text}' has no day; write it as YYYY-MM-DD")
    return written


def _normalize_text(text: str) -> str:
    """Convert digits to ASCII and expand eras: H10.3.4 becomes 平成10年3月4日."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_KANJI_DIGITS)
        text = _TENS.sub(lambda tens: (tens[1] or "1") + (tens[2] or "0"), text)
        text = text.replace("正午", "12:00")
    text = _WEEKDAY.sub(" ", text)
    return _SHORT_ERA.sub(_expand_era, text)


def _expand_era(match: re.Match[str]) -> str:
    era, year, month, day = match.groups()
    if era in ("T", "t") and _DATE_BEFORE_T.search(match.string, 0, match.start()):
        return match[0]
    return f"{_ERA_NAMES[era.upper()]}{year}年{month}月{day}日"


def _parse_clock_in_name(match: re.Match[str]) -> _Clock | None:
    words, hour, minute, second, utc = match.groups()
    if words:
        return _split_timestamp(words)[1]
    suffix = utc or ""
    if not utc and (offset := _OFFSET_IN_NAME.match(match.string, match.end())):
        is_iso = second and match.string[: match.start()].endswith("T")
        if is_iso or offset[0].startswith("+"):
            suffix = offset[0][:3] + offset[0][-2:]
    return _split_timestamp(f"{hour}:{minute}:{second or '00'}{suffix}")[1]


@lru_cache(maxsize=16_384)
def _split_timestamp(cell: str, allow_bare_time: bool = False) -> tuple[str, _Clock | None]:
    """Split `cell` into its date text and its time. With `allow_bare_time`, 1900 is 19:00."""
    text = _RANGE_END.sub("", " ".join(_normalize_text(cell[:100]).split()).lstrip("'"))
    if allow_bare_time and (parts := _BARE_CLOCK.fullmatch(text)) and not text.startswith("0."):
        text = f"{parts[1]}:{parts[2]}:{parts[3] or '00'}"
    elif parts := _COMPACT.fullmatch(text):
        text = f"{parts[1]} {parts[2]}:{parts[3]}:{parts[4] or '00'}{parts[5] or ''}"
    if not (match := _CLOCK.search(text)):
        return text, None
    hour = int(match["hour"])
    minute = 30 if match["half"] else int(match["minute"] or match["jp_minute"] or 0)
    second = int(match["second"] or match["jp_second"] or 0)
    period = (match["before"] or match["after"] or "").lower().replace(".", "")
    if period in ("夜", "深夜") and hour <= 12:
        hour += 24 if hour < 5 else 12
    elif period in ("午後", "pm") and hour < 12:
        hour += 12
    elif period in ("午前", "am") and hour == 12:
        hour = 0
    if hour > _MAX_HOUR or minute > 59 or second > 60:
        raise ValueError(f"'{cell}' has no possible time of day; write it as 19:00 or 25:30")
    date = re.sub(r"(?:(?<=\d)T|,| at)$", "", text[: match.start()].strip())
    return date, _Clock(hour * 3600 + minute * 60 + second, _parse_offset(match))


def _parse_offset(match: re.Match[str]) -> int | None:
    if offset := match["offset"]:
        minutes = int(offset[1:3]) * 60 + int(offset[3:].lstrip(":") or 0)
        return minutes * (60 if offset[0] == "+" else -60)
    return OFFSET_HOURS[match["zone"].upper()] * 3600 if match["zone"] else None
