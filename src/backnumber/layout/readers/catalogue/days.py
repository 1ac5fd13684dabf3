"""Decide whether 1.jpg, 2.jpg, ... in a month's directory are days or the pages of one issue."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from backnumber.formats.dates import ParsedDate
from backnumber.layout.readers.catalogue.names import get_stem
from backnumber.layout.readers.catalogue.records import Draft
from backnumber.layout.readers.catalogue.tree import Directory

_MonthFiles = tuple[ParsedDate, list[tuple[int, Draft]]]

_UNPADDED = re.compile(r"0|[1-9][0-9]{0,2}")
_AMBIGUOUS_REASON = (
    "the numbers in its month's folder may be days or pages; "
    "pass --pattern '{year}/{month}/{day}.*' for days, or --pattern '{page}.*' for pages"
)


def resolve_days(groups: Iterable[tuple[Directory, list[Draft]]]) -> None:
    series: dict[str, list[_MonthFiles]] = defaultdict(list)
    for directory, drafts in groups:
        date = directory.date
        if not date or date.day or not 1 <= date.month <= 12 or directory.issue:
            continue
        stems = [(get_stem(draft.path), draft) for draft in drafts if not draft.status]
        files = [(int(stem), draft) for stem, draft in stems if _UNPADDED.fullmatch(stem)]
        if files and not any(re.fullmatch(r"0\d+", stem) for stem, _ in stems):
            if files[0][1].page is None:
                series[files[0][1].title].append((date, files))
                continue
            for _, draft in files:  # --pattern matched them as pages, so 12.jpg is not a day
                draft.date = date
    for months in series.values():
        kinds = [_classify_numbers(month) for month in months]
        counts = Counter(kinds)
        day_votes = counts["gaps"] + counts["full"]
        # One gap among many contiguous sequences may be only a missing page.
        are_days = len(months) > 1 and day_votes >= counts["contiguous"]
        for (date, files), kind in zip(months, kinds, strict=True):
            are_pages = kind == "pages" or 2 * counts["pages"] > day_votes
            for number, draft in files:
                if are_pages:
                    draft.date, draft.page, draft.counter = date, number, ""
                elif kind == "gaps" or (are_days and day_votes):
                    draft.date = date._replace(text=f"{date.text}/{number}", day=number)
                    draft.counter = ""
                elif kind != "single":
                    draft.date = date
                    draft.reject("unreadable", _AMBIGUOUS_REASON)


def _classify_numbers(month: _MonthFiles) -> str:
    date, files = month
    numbers = {number for number, _ in files}
    last, day_count = max(numbers), calendar.monthrange(date.year, date.month)[1]
    if 0 in numbers or last > day_count:
        return "pages"
    if len(numbers) < last:
        return "gaps"
    if last == 1:
        return "single"
    return "full" if last == day_count else "contiguous"
