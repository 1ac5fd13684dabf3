"""Parses the day and edition of publication from timestamps, datelines and paths."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from backnumber.formats.dates import YEAR, find_date, resolve_date
from backnumber.formats.dates.zones import OFFSET_HOURS

Edition = Literal["", "morning", "evening"]

_CLOCK = re.compile(
    r"(?P<half>午前|午後)?\s*(?<!\d)(?P<hour>[0-2]?\d)"
    r"(?:[:時]\s?|\.(?=\d\d ?(?:[ap]\.?m|[A-Z]{2}T)))"
    r"(?P<minute>[0-5]\d)分?(?::\d\d(?:\.?\d+)?)?"
    r"\s*(?:(?P<meridiem>[apAP])\.?[mM]\.?)?\s*"
    rf"(?:(?:GMT|UTC)?(?P<sign>[+-])(?P<h>\d\d):?(?P<m>\d\d)(?!\d)|(?P<zone>{'|'.join(OFFSET_HOURS)})\b)?"
)
_KANJI_NUMBER = re.compile(r"[〇一二三四五六七八九十]{1,4}(?=[年月日])")
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_SHORT_YEAR = re.compile(r"(?<![\d/.成和-])([89]\d)(?=[/.]\d\d?[/.]\d|年\s*\d\d?月)")
_MONTH_DAY = re.compile(r"(?<![\d/年])(\d\d?)(?:月\s*(\d\d?)日|/(\d\d?)(?=\s*\(|\s+\d\d?:))")
_MAY_BE_DATED = re.compile(r"\d{4}|\d[/.]\d|月\s*\w{1,3}日")
_MAY_HAVE_YEAR = re.compile(f"{YEAR}|[年년]")
_UPDATED = re.compile(r"更新|updated?|modified|revised", re.I)
_PUBLISHED = re.compile(r"公開|配信|掲載|published|posted", re.I)
_NOW = re.compile(r"今日|本日|きょう|現在|today(?:'s| is|:|,)|copyright|©", re.I)
_EDITION = re.compile(r"(朝刊|morning(?= edition))|夕刊(?!フジ)|evening(?= edition)", re.I)
_PATH_DAY = re.compile(rf"(?<!\d)({YEAR})年?/(\d\d?)月?[-_/]?(\d\d)日?(?![\d])")
# A directory, or a word beside a number: not the "evening" of evening-post/ or good-evening.html.
_EDITION_LABEL = (
    r"{0}|(?<![a-z])(?:{1})(?=/|[-_]?(?:\d|edition))|(?<![a-z])(?<![a-z][-_])(?:{1})(?=\.)"
    r"|(?<=\d{{4}})[-_]?(?:{2})(?=[/_.-])"
)
_MORNING = _EDITION_LABEL.format("朝刊", "morning|chou?kan", "m|am")
_EVENING = _EDITION_LABEL.format("夕刊(?!フジ)", "evening|yuu?kan", "e|pm")
_PATH_EDITION = re.compile(f"(?=[朝夕acempy_-])(?:({_MORNING})|{_EVENING})", re.I)
_EDITION_LETTER = re.compile(rf"{YEAR}[-_/]?\d\d[-_/]?\d\d$")
_ORIGIN = re.compile(r"^https?://[^/]*(?:/web/\d{14}\w*/https?://[^/]*)?")


@lru_cache(maxsize=1 << 10)
def parse_timestamp(text: str, reference: datetime.date | None = None) -> datetime.date | None:
    """Return a datetime if `text` has a time of day, with its offset if any; otherwise a date.

    `reference` supplies a missing year, and settles the order of day and month if it is that day.
    """
    with suppress(ValueError, OverflowError):
        timestamp = datetime.datetime.fromisoformat(text)
        if 1600 <= timestamp.year < 2050:
            return timestamp if len(text) > len("YYYY-MM-DD") else timestamp.date()
    text = unicodedata.normalize("NFKC", text[:200])
    text = _SHORT_YEAR.sub(r"19\1", _KANJI_NUMBER.sub(_convert_kanji_number, text))
    clock = _CLOCK.search(text)
    day = _parse_day(text.replace(clock[0], " ") if clock else text, reference)
    if not (day and clock):
        return day
    hour = int(clock["hour"])
    if half := clock["half"] or clock["meridiem"]:
        hour = hour % 12 + (12 if half in ("午後", "p", "P") else 0)
    timestamp = datetime.datetime.combine(day, datetime.time(minute=int(clock["minute"])))
    timestamp += datetime.timedelta(hours=hour)  # 25:30 falls on the next day
    if clock["sign"]:
        offset_hours = int(clock["sign"] + "1") * (int(clock["h"]) + int(clock["m"]) / 60)
    elif clock["zone"]:
        offset_hours = OFFSET_HOURS[clock["zone"]]
    else:
        return timestamp
    if abs(offset_hours) > 14:
        return timestamp  # the end of a range, as in 19:00-21:00
    return timestamp.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=offset_hours)))


def is_dateline(text: str) -> bool:
    """Whether a line is little more than a date, unlike a sentence or headline that names one."""
    if len(text) > 120 or text.endswith("。") or not _MAY_BE_DATED.search(text):
        return False
    if not parse_timestamp(text, datetime.date(2000, 7, 1)):
        return False
    in_a_phrase = re.search(
        r"[\d０-９一-十]日[のにはかまをも、]|\b(?:since|until|from|of) \w+ \d", text
    )
    return not in_a_phrase and not (
        text.endswith(".") and text[-3:] != ".m." and text.count(" ") > 5
    )


def strip_update_time(dateline: str) -> str:
    """A dateline without the time of its update, or "" if that or today's date is all it has."""
    if _NOW.search(dateline):
        return ""
    if not (label := _UPDATED.search(dateline)):
        return dateline
    before, after = dateline[: label.start()], dateline[label.end() :]
    if published := _PUBLISHED.search(after):
        following = after[published.end() :]
        return following if _MAY_BE_DATED.search(following) else after
    is_suffix = label[0] == "更新" and not re.search(r"\d", after)
    if is_suffix and len(re.findall(YEAR, before)) < 2 and not re.search("[(（]|公開|配信", before):
        return ""
    return before


def find_edition(dateline: str) -> Edition:
    is_morning = {bool(match[1]) for match in _EDITION.finditer(dateline)}
    return "" if len(is_morning) != 1 else "morning" if is_morning.pop() else "evening"


@lru_cache(maxsize=4)  # a page asks for its date, and again for its edition
def find_day_in_path(path: str) -> datetime.date | None:
    """Return the innermost full date: outer directories may give the date of archiving."""
    return next(_iter_path_days(_strip_origin(path)), None)


def find_edition_in_path(path: str) -> Edition:
    path = "/".join(_strip_origin(path).split("/")[-6:])
    for match in reversed(list(_PATH_EDITION.finditer(path))):
        is_letter = len(match[0].strip("-_")) <= 2 and match[0].isascii()
        if not is_letter or _EDITION_LETTER.search(path, 0, match.start()):
            return "morning" if match[1] else "evening"
    return ""


def _strip_origin(path: str) -> str:
    return unicodedata.normalize("NFKC", unquote(_ORIGIN.sub("", path[:2000])))


def _iter_path_days(path: str) -> Iterator[datetime.date]:
    parts = path.split("/")
    for last in reversed(range(len(parts))):
        if not any(map(str.isdigit, parts[last])):
            continue
        tail = "/".join(parts[max(last - 2, 0) : last + 1])
        if day := _parse_day(parts[last]):
            yield day
        elif split := _PATH_DAY.search(tail):
            with suppress(ValueError):
                yield datetime.date(*map(int, split.groups()))
        elif day := _parse_day(tail.replace("年/", "年").replace("月/", "月")):
            yield day


@lru_cache(maxsize=1 << 10)  # a day's pages share their directories and their date
def _parse_day(text: str, reference: datetime.date | None = None) -> datetime.date | None:
    match = find_date(text) if _MAY_HAVE_YEAR.search(text) else None
    if match and match.date.day and match.date.year:
        for order in (None, "mdy", "dmy"):
            with suppress(ValueError):
                day = resolve_date(match.date, order)
                if not order or day == reference:  # 03/04/1998 is never guessed
                    return day
    elif reference and (short := _MONTH_DAY.search(text)):
        month = int(short[1])
        with suppress(ValueError):
            year = reference.year - (month > reference.month + 1) + (month < reference.month - 10)
            return datetime.date(year, month, int(short[2] or short[3]))
    return None


def _convert_kanji_number(number: re.Match[str]) -> str:
    tens, ten, units = number[0].translate(_KANJI_DIGITS).partition("十")
    return (tens or "1") + (units or "0") if ten else tens
