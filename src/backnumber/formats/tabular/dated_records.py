"""Determines the date order of a user's table, and whether its path may supply the date."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

from backnumber.formats.dates import DateOrder
from backnumber.formats.dates.timestamps import TimestampParser, list_possible_days
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import UNMAPPED, Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.records import File, read_records
from backnumber.formats.tabular.tables import normalize_heading

_DATE_HEADING = re.compile(r"(?<!up)(?<!candi)date|(?<!week)day$|(?<!曜)日$|日付|日時")
_ID_HEADING = re.compile(r"(?i:(?<![a-z])(?:id|no|number|code))$|I[Dd]$|番号$")
# A spreadsheet's serial number, or Unix time in seconds or milliseconds.
_NUMERIC_DATE = re.compile(r"(?:(?P<serial>\d{5})|(?P<seconds>\d{9,10}?)(?:\d{3})?)(?:\.\d+)?")
_SERIAL_EPOCH, _UNIX_EPOCH = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)
_MIN_NUMERIC_DATE = datetime.date(1950, 1, 1)


def build_table_calendar(
    path: str, file: File, columns: Columns, zones: ZoneResolver, order: DateOrder | None
) -> TimestampParser:
    return TimestampParser(zones, order, partial(collect_date_cells, path, file, columns))


def collect_date_cells(path: str, file: File, columns: Columns) -> set[str]:
    """A second pass, for the rare ambiguous file, lets every other one be streamed."""
    with _rewind(file):
        return {
            cell
            for record in read_records(path, file, columns)
            if isinstance(record, Record)
            for name, cell in record.cells.items()
            if name.endswith(("date", "time"))
        }


def find_path_day(path: str, order: DateOrder | None) -> datetime.date | None:
    """Return the day written in `path`, without converting it to any zone."""
    with suppress(ValueError):
        timestamp = TimestampParser(ZoneResolver(), order).parse_path(path)
        return timestamp.date if timestamp else None
    return None


def read_dated_records(
    path: str, file: File, columns: Columns, path_day: datetime.date | None
) -> Iterator[Record | RejectedRecord]:
    """Like `read_records`, but a record lacks the cell "date" only if `path_day` may date it.

    A sheet with other dates under an unknown heading is rejected. Dates in the column "time" move
    to "date". A record without the date that others have gets an empty one.
    """
    if not path_day:
        yield from read_records(path, file, columns)
        return
    get_date_headings = cache(partial(_find_date_headings, path, file, columns, path_day))
    rejected_sheets = set()
    for record in read_records(path, file, columns):
        if isinstance(record, RejectedRecord) or "date" in record.cells:
            yield record
            continue
        heading = get_date_headings().get(record.sheet)
        if heading is None:
            yield record
        elif heading == "date":
            time = record.cells.get("time", "")
            has_date = list_possible_days(time[:100]) is not None
            cells = {"date": time, "time": ""} if has_date else {"date": ""}
            yield record._replace(cells=record.cells | cells)
        elif record.sheet not in rejected_sheets:
            rejected_sheets.add(record.sheet)
            rejection = record.reject(
                f"its column '{heading.removeprefix(UNMAPPED)}' holds dates other than "
                f"{path_day}, the day in its path; rename that column to 'date', or add a column "
                "'date'"
            )
            yield rejection if record.sheet else rejection._replace(row=None)


def _find_date_headings(
    path: str, file: File, columns: Columns, path_day: datetime.date
) -> dict[str, str]:
    """Return, by sheet, the name of a cell whose column holds dates that `path_day` would hide.

    That is "date", or an unmapped column that holds dates of which some are not `path_day`.
    """
    headings = {}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with _rewind(file):
        for record in read_records(path, file, columns.copy_with_unmapped()):
            if isinstance(record, RejectedRecord):
                continue
            time = record.cells.get("time", "")[:100]
            if "date" in record.cells or list_possible_days(time) is not None:
                headings[record.sheet] = "date"
            for name, cell in record.cells.items():
                if cell and name.startswith(UNMAPPED):
                    counts[record.sheet, name][_classify_cell(cell[:100], path_day)] += 1
    for (sheet, name), kinds in counts.items():
        if _has_other_dates(name, kinds):
            headings.setdefault(sheet, name)
    return headings


def _classify_cell(cell: str, path_day: datetime.date) -> str:
    """Return "path_day", "date", "numeric_date" (a serial number or Unix time) or "other"."""
    if (days := list_possible_days(cell)) is not None:
        return "path_day" if path_day in days else "date"
    if not (match := _NUMERIC_DATE.fullmatch(cell)):
        return "other"
    if match["serial"]:
        day, tolerance = _SERIAL_EPOCH + datetime.timedelta(int(match["serial"])), 0
    else:
        day, tolerance = _UNIX_EPOCH + datetime.timedelta(seconds=int(match["seconds"])), 1
    if abs((day - path_day).days) <= tolerance:
        return "path_day"
    # An export is later than its rows.
    return "numeric_date" if _MIN_NUMERIC_DATE <= day < path_day else "other"


def _has_other_dates(heading: str, kinds: Counter[str]) -> bool:
    """`kinds` counts the results of `_classify_cell` for the column's nonempty cells."""
    if _DATE_HEADING.search(normalize_heading(heading)):
        return kinds["path_day"] < kinds.total()
    if kinds["date"]:
        return 2 * kinds["other"] <= kinds.total()
    return bool(kinds["numeric_date"]) and not (kinds["other"] or _ID_HEADING.search(heading))


@contextmanager
def _rewind(file: File) -> Iterator[None]:
    """Rewind a stream, and restore its position afterwards."""
    if isinstance(file, bytes):
        yield
        return
    position = file.tell()
    file.seek(0)
    yield
    file.seek(position)
