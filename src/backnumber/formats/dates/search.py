"""Find a date within a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from backnumber.formats.dates.calendar_words import (
    AMBIGUOUS_MONTHS,
    fold_accents,
    parse_month,
    parse_season,
)
from backnumber.formats.dates.written import AFTER_YEAR, YEAR, ParsedDate


class DateMatch(NamedTuple):
    date: ParsedDate
    start: int
    end: int


_ERAS = {"明治": 1868, "大正": 1912, "昭和": 1926, "平成": 1989, "令和": 2019}
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]

_NUMERIC = re.compile(
    rf"""(?=\d)(?<!\d)(?:
        (?P<year_first>{YEAR}(?P<a>[-_./ ]|\.\ )\d\d?(?P=a)\d\d?)
      | (?P<compact>{YEAR}(?:(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])|0000))
        (?=(?:0[1-9]|\d{{4}}|\d{{6}})?(?!\d))
      | (?P<year_last>(?<![-_ ][pP])[0-3]?\d(?P<b>[-_./ ]|\.\ )[0-3]?\d(?P=b){YEAR})
        (?:(?=(?P=b))|(?![-_.]\d\d[-_.]\d\d(?!\d)))
      | (?P<compact_year_last>(?:0[1-9]|[12]\d|3[01]){{2}}{YEAR})
    )(?(compact)|(?!\d))""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"\d+")
_EAST_ASIAN = re.compile(
    rf"(?:(?<!\d)({YEAR})|({'|'.join(_ERAS)})\s*(元|\d\d?))\s*[年년]"
    r"(?:\s*(\d\d?)\s*[月월](?:\s*(\d\d?)\s*[日일])?)?"
)
_WORD = re.compile(r"[^\W\d_](?:(?!(?<=[a-z])[A-Z])[^\W\d_])*")  # HeraldMarch is two words
_GAP = r"[-_.,/ ]{0,3}(?:(?:de|del|of)[-_ ])?"
_DAY = r"(\d\d?)(?!\d)(?:st|nd|rd|th|er|o|°)?"
_NO_LABEL = "".join(
    rf"(?<!(?<![a-z]){label}{gap})"
    for label in ("p", "no", "nr", "vol", "page", "issue")
    for gap in ("", "[-_. ]", r"\. ")
)
_LABEL = re.compile(r"(?:p|pg|page|seq|no|nr|vol|issue|number|front|cover)$", re.I)
_DAY_BEFORE = re.compile(rf"(?=\d)(?<!\d){_NO_LABEL}{_DAY}{_GAP}$", re.I)
_YEAR_BEFORE = re.compile(rf"(?<!\d)({YEAR}){_GAP}$")
_DAY_AFTER = re.compile(_GAP + _DAY, re.I)
_YEAR_AFTER = re.compile(rf"{_GAP}({YEAR})(?!\d)", re.I)
_SHORT_YEAR_AFTER = re.compile(rf"{_GAP}'?\d\d(?!\d)", re.I)
_SHORT_YEAR = re.compile(r"(?<!\d)(?:\d\d?([-./])\d\d?\1|\d\d_\d\d_)\d\d(?!\d)")
_INVALID_COMPACT = re.compile(rf"(?<!\d)({YEAR})(0[1-9]|1\d)([0-3]\d)(?!\d)")
_YEAR_SPAN = re.compile(rf"(?<!\d){YEAR}(?:(?:[-–_]| - | to ){YEAR}|[-–](?:1[3-9]|[2-9]\d))(?!\d)")
_YEAR_MONTH = re.compile(
    rf"(?<!\d)(?P<year>{YEAR})(?:[-_./ ]?(?=\d\d)|[-/])(?P<month>0?[1-9]|1[0-2])(?!\d)"
)
_MONTH_YEAR = re.compile(
    rf"(?<![^\W_]){_NO_LABEL}(?P<month>0?[1-9]|1[0-2])[-./](?P<year>{YEAR})(?!\d)", re.I
)
_YEAR_ONLY = re.compile(rf"(?<!\d)(?<!\d[a-zA-Z])({YEAR})(?![^\W_])")
_LEADING_PARTS = re.compile(r"(\d\d?)(?:([-_.]?)(\d\d))?(?!\d)[月日]?")


def find_date(text: str) -> DateMatch | None:
    """Return the most precise date in `text`. Of several, the earliest is that of the issue."""
    if matches := [_parse_numeric(match) for match in _NUMERIC.finditer(text)]:
        return min(matches, key=lambda match: match.date.year)
    if not _DIGITS.search(text):
        return None
    return min(_find_other_formats(text), key=_get_precision_key, default=None)


def complete_date(parent_date: ParsedDate, text: str) -> DateMatch | None:
    """Add the month or day in `text` to `parent_date`, the year or month of its directory."""
    year, month = parent_date.year, parent_date.month
    if parts := _LEADING_PARTS.match(text):
        first, separator, second = int(parts[1]), parts[2], int(parts[3] or 0)
        date_text = f"{parent_date.text}/{parts[0]}"
        if second and len(parts[1]) == 2 and first and max(first, second) <= 31:
            if first <= 12 and (first == month or not (month or separator)):
                return DateMatch(ParsedDate(date_text, year, first, second), 0, parts.end())
            if separator and not month and min(first, second) <= 12:
                spelling = separator if separator == "." else AFTER_YEAR
                date = ParsedDate(date_text, year, first, second, spelling)
                return DateMatch(date, 0, parts.end())
    for word in _WORD.finditer(text):
        if (word_month := parse_month(word[0])) and fold_accents(word[0]) not in AMBIGUOUS_MONTHS:
            before = _search_before(_DAY_BEFORE, word)
            after = _DAY_AFTER.match(text, word.end())
            start, end = (before or word).start(), (word if before else after or word).end()
            day = int(day_match[1]) if (day_match := before or after) else 0
            if day == word_month and not month and day_match and day_match[1] == f"{word_month:02}":
                day = 0  # in "03 March", the number is only a sort prefix
            date = ParsedDate(f"{text[start:end]} {year}", year, word_month, day)
            return DateMatch(date, start, end)
    if parts and (separator or not parts[3]) and 1 <= first <= (31 if month else 12):
        date = ParsedDate(date_text, year, month or first, first if month else 0)
        return DateMatch(date, 0, parts.end(1))
    for word in () if month else _WORD.finditer(text):
        if (word_month := parse_season(word[0])) and _ends_phrase(text, word):
            return DateMatch(ParsedDate(f"{word[0]} {year}", year, word_month), *word.span())
    return None


def _parse_numeric(match: re.Match[str]) -> DateMatch:
    text, form = match[0], match.lastgroup
    if form == "year_first":
        year, month, day = text.split(match["a"])
        date = ParsedDate(text, int(year), int(month), int(day))
    elif form == "compact":
        date = ParsedDate(text, int(text[:4]), int(text[4:6]), int(text[6:]))
    elif form == "year_last":
        first, second, year = text.split(match["b"])
        date = ParsedDate(text, int(year), int(first), int(second), match["b"].strip() or " ")
    else:
        date = ParsedDate(text, int(text[4:]), int(text[:2]), int(text[2:4]), "compact")
    return DateMatch(date, match.start(), match.end())


def _get_precision_key(match: DateMatch) -> tuple[bool, bool, bool]:
    return not match.date.day, not match.date.year, not match.date.month


def _find_other_formats(text: str) -> Iterator[DateMatch]:
    for match in _EAST_ASIAN.finditer(text):
        year = int(match[1] or _ERAS[match[2]] + int(match[3].replace("元", "1")) - 1)
        date = ParsedDate(match[0], year, int(match[4] or 0), int(match[5] or 0))
        yield DateMatch(date, *match.span())
    for word in _WORD.finditer(text):
        if named := _parse_around_month(text, word):
            yield named
    if invalid := _INVALID_COMPACT.search(text):
        date = ParsedDate(invalid[0], int(invalid[1]), int(invalid[2]), int(invalid[3]))
        yield DateMatch(date, *invalid.span())
    if short_year := _SHORT_YEAR.search(text):
        yield DateMatch(ParsedDate(short_year[0], 0, 1, 1), *short_year.span())
    seasons = list(_find_seasons(text))
    text = _YEAR_SPAN.sub(lambda span: " " * len(span[0]), text)
    if month := _YEAR_MONTH.search(text) or _MONTH_YEAR.search(text):
        date = ParsedDate(month[0], int(month["year"]), int(month["month"]))
        yield DateMatch(date, *month.span())
    yield from seasons
    if year_only := _YEAR_ONLY.search(text):
        yield DateMatch(ParsedDate(year_only[0], int(year_only[0])), *year_only.span())


def _find_seasons(text: str) -> Iterator[DateMatch]:
    for word in _WORD.finditer(text):
        if not (month := parse_season(word[0])):
            continue
        if year := _YEAR_AFTER.match(text, word.end()):
            start, end = word.start(), year.end()
        elif (year := _search_before(_YEAR_BEFORE, word)) and _ends_phrase(text, word):
            start, end = year.start(), word.end()
        else:
            continue
        yield DateMatch(ParsedDate(text[start:end], int(year[1]), month), start, end)


def _search_before(pattern: re.Pattern[str], word: re.Match[str]) -> re.Match[str] | None:
    """Search only the 16 characters before `word`, which avoids quadratic time."""
    return pattern.search(word.string, max(word.start() - 16, 0), word.start())


def _ends_phrase(text: str, word: re.Match[str]) -> bool:
    """False for the season's name in "Fall River News" or "Winter sports"."""
    following = _WORD.search(text, word.end())
    return not following or bool(parse_season(following[0]) or _LABEL.match(following[0]))


def _parse_around_month(text: str, word: re.Match[str]) -> DateMatch | None:
    """Parse the day and year on either side of the month name `word`."""
    roman = word[0] in _ROMAN
    month = _ROMAN.index(word[0]) + 1 if roman else parse_month(word[0])
    if not month:
        return None

    def build_match(start: int, end: int, year: str, day: str = "0") -> DateMatch:
        return DateMatch(ParsedDate(text[start:end], int(year), month, int(day)), start, end)

    start, end = word.span()
    day_before, year_after = _search_before(_DAY_BEFORE, word), _YEAR_AFTER.match(text, end)
    if day_before and year_after:
        return build_match(day_before.start(), year_after.end(), year_after[1], day_before[1])
    if roman or fold_accents(word[0]) in AMBIGUOUS_MONTHS:
        return None
    day_after, year_before = _DAY_AFTER.match(text, end), _search_before(_YEAR_BEFORE, word)
    if day_after and (year := _YEAR_AFTER.match(text, day_after.end())):
        return build_match(start, year.end(), year[1], day_after[1])
    if year_after:
        return build_match(start, year_after.end(), year_after[1])
    if year_before:
        day = day_after[1] if day_after else "0"
        return build_match(year_before.start(), (day_after or word).end(), year_before[1], day)
    if (day_match := day_before or day_after) and (
        short := _SHORT_YEAR_AFTER.match(text, max(end, day_match.end()))
    ):
        return build_match(min(start, day_match.start()), short.end(), "0", day_match[1])
    return None
