"""Reads stories from a table with a row for each story, or for each telop."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from backnumber.align.readers.booleans import normalize_mark, parse_boolean
from backnumber.align.readers.grouping import group_rows
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Story
from backnumber.align.readers.segmentation import Line, find_story_spans
from backnumber.align.readers.story_ids import StoryIds
from backnumber.formats.dates.timestamps import BroadcastTime, TimestampParser
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.dated_records import (
    build_table_calendar,
    find_path_day,
    read_dated_records,
)
from backnumber.formats.tabular.records import File

_DATETIMES = "datetime timestamp aired aired_at 放送日時 日時"
_HEADINGS = {
    "story_id": "story story_no ニュースID ニュース番号 項目ID 項目番号",
    "id": "番号 管理番号 識別子 no number",
    "date": f"broadcast_date air_date 放送日 放送年月日 日付 年月日 {_DATETIMES}",
    "time": f"start start_time air_time 時刻 放送時刻 開始時刻 開始時間 放送時間 時間 {_DATETIMES}",
    "title": "headline タイトル 見出し 項目名 項目 題名 表題",
    "text": "telop telops caption captions テロップ 字幕 テキスト 本文 内容",
    "mark": "title_mark is_title title_flag タイトル印 タイトルフラグ 印 kind type 種別 種類 区分",
    "outlet": "programme program station channel broadcaster 番組 番組名 放送局 局 局名",
}
_TITLE_WORDS = {"title", "headline", "タイトル", "見出し", "x", "*", "★", "☆"}
_TELOP_GAP_SECONDS = 30


class _Row(NamedTuple):
    date: datetime.date
    outlet: str
    record: Record
    seconds: int | None
    id: str
    texts: list[str]
    is_title: bool  # of its first text


class _SheetLayout:
    """How a sheet indicates its titles, inferred from all of its rows."""

    def __init__(self) -> None:
        self._has_text = self._has_titles = self._has_words = self._has_marks = False

    def observe_row(self, cells: dict[str, str]) -> None:
        title = cells.get("title", "")
        self._has_text |= "text" in cells
        self._has_titles |= bool(title)
        self._has_words = self._has_words or not (
            title in ("", "-") or _is_mark(title) or parse_boolean(title) is False
        )
        self._has_marks = self._has_marks or _is_mark(_get_mark(cells))

    @property
    def uses_titles(self) -> bool:
        """A column named "title" may hold nothing but ○ beside the telops."""
        return self._has_words or (self._has_titles and not self._has_text)

    @property
    def marks_titles(self) -> bool:
        return self.uses_titles or self._has_marks


def read_newscast_table(
    path: str, file: File, context: ReadContext
) -> Iterator[Story | RejectedRecord]:
    """Process one day at a time, so that a table of any length fits in memory."""
    path_day = find_path_day(path, context.date_order)
    columns = Columns(
        _HEADINGS, ["date", "title or text"], repeated="text", date_in_path=bool(path_day)
    )
    calendar = build_table_calendar(path, file, columns, context.zones, context.date_order)
    get_path_time = cache(partial(calendar.parse_path, path))
    layouts: defaultdict[str, _SheetLayout] = defaultdict(_SheetLayout)
    rejections: list[RejectedRecord] = []

    def read_valid_records() -> Iterator[Record]:
        for record in read_dated_records(path, file, columns, path_day):
            if isinstance(record, RejectedRecord):
                rejections.append(record)
            else:
                layouts[record.sheet].observe_row(record.cells)
                yield record

    ids = StoryIds(path)
    for sheet, records in group_rows(read_valid_records(), lambda record: record.sheet):
        rows = _parse_rows(records, layouts[sheet].uses_titles, calendar, get_path_time, rejections)
        for _, day_rows in group_rows(rows, lambda row: str(row.date)):
            results = _build_day_stories(day_rows, layouts[sheet], ids)
            yield from sorted(results, key=lambda result: result.row or 0)
    yield from rejections


def _parse_rows(
    records: Iterable[Record],
    uses_titles: bool,
    calendar: TimestampParser,
    get_path_time: Callable[[], BroadcastTime | None],
    rejections: list[RejectedRecord],
) -> Iterator[_Row]:
    previous: tuple[datetime.date, str] | None = None
    for record in records:
        get_cell = record.cells.get
        title = get_cell("title", "").replace("\n", " ") if uses_titles else ""
        texts = [
            text for line in (title, *get_cell("text", "").split("\n")) if (text := line.strip())
        ]
        is_title = bool(title) if uses_titles else _is_mark(_get_mark(record.cells))
        id_ = get_cell("story_id") or get_cell("id", "")
        # Merged cells leave the date and programme to the first row of a story.
        inherited = None if is_title else previous
        outlet = get_cell("outlet") or (inherited[1] if inherited else "")
        time = get_cell("time", "")
        try:
            if not texts:
                raise ValueError(f"the {'title' if uses_titles else 'text'} is empty; fill it in")
            if "date" in record.cells:
                date_text = get_cell("date") or (str(inherited[0]) if inherited else "")
                date, seconds = calendar.parse_cells(date_text, time, outlet)
            else:
                date, seconds = _get_time_from_path(get_path_time(), time, outlet, calendar)
        except ValueError as error:
            rejections.append(record.reject(error))
            if is_title and previous:  # its telops must not join the story before
                yield _Row(*previous, record, None, "", [], is_title)
                previous = None
        else:
            previous = date, outlet
            yield _Row(*previous, record, seconds, id_, texts, is_title)


def _get_time_from_path(
    path_time: BroadcastTime | None, time: str, outlet: str, calendar: TimestampParser
) -> BroadcastTime:
    date, seconds = calendar.parse_cells(str(path_time.date) if path_time else "", time, outlet)
    return BroadcastTime(date, path_time.seconds if path_time and seconds is None else seconds)


def _build_day_stories(
    day_rows: Iterable[_Row], layout: _SheetLayout, ids: StoryIds
) -> Iterator[Story | RejectedRecord]:
    newscasts: defaultdict[tuple[datetime.date, str], list[_Row]] = defaultdict(list)
    for row in day_rows:
        newscasts[row.date, row.outlet].append(row)
    for (date, outlet), rows in newscasts.items():
        for group in _group_by_story(rows, layout.marks_titles, layout.uses_titles):
            title_row = next((row for row in group if row.is_title), group[0])
            if layout.marks_titles and not title_row.is_title and not title_row.id:
                cause = "it belongs to no title; give its story a title row, or an id"
                yield from (row.record.reject(cause) for row in group)
                continue
            title, *telops = title_row.texts
            telops += [
                text for row in group if row is not title_row for text in row.texts if text != title
            ]
            start = min((row.seconds for row in group if row.seconds is not None), default=None)
            id_ = title_row.id or ids.generate_id(date, start, title)
            minutes = None if start is None else start // 60
            yield Story(id_, date, title, tuple(telops), minutes, outlet, title_row.record.row)


def _is_mark(cell: str) -> bool:
    return bool(cell) and (bool(parse_boolean(cell)) or normalize_mark(cell) in _TITLE_WORDS)


def _get_mark(cells: dict[str, str]) -> str:
    """Applies to a sheet whose title column, if it has one, contains only marks."""
    return cells.get("title") or cells.get("mark", "")


def _group_by_story(rows: list[_Row], marks_titles: bool, uses_titles: bool) -> list[list[_Row]]:
    """Group one programme's rows of one day."""
    row_ids = [row.id for row in rows if row.id]
    # In a table of telops, an id that never recurs numbers the rows and not the stories.
    groups_by_id = (
        uses_titles
        or 0 < len(row_ids) < len(rows)
        or len(set(row_ids)) < len(row_ids)
        or any(row.record.cells.get("story_id") for row in rows)
    )
    if not (marks_titles or groups_by_id):
        return _segment_rows(rows)
    stories: list[list[_Row]] = []
    stories_by_id: dict[str, list[_Row]] = {}
    current: list[_Row] = []
    for row in rows:
        if groups_by_id and row.id:
            current = stories_by_id.get(row.id, [])
            if uses_titles and row.is_title and current and _has_other_title(current[0], row):
                current = []  # an id used twice, which the caller reports
        elif row.is_title and not (current and _repeats_title(current[0], row)):
            current = []
        if not row.texts:
            continue
        if not current:
            stories.append(current)
            stories_by_id[row.id] = current
        current.append(row)
    return stories


def _has_other_title(first: _Row, row: _Row) -> bool:
    return first.is_title and first.texts[:1] != row.texts[:1]


def _repeats_title(first: _Row, row: _Row) -> bool:
    """Whether a row has its story's title again, and not that of a later bulletin."""
    is_recent = abs((row.seconds or 0) - (first.seconds or 0)) < 600
    return first.is_title and not _has_other_title(first, row) and is_recent


def _segment_rows(rows: list[_Row]) -> list[list[_Row]]:
    """Group rows that have neither titles nor story ids."""
    times = sorted(row.seconds for row in rows if row.seconds is not None)
    gaps = [next_time - time for time, next_time in pairwise(times)]
    if not gaps or (rows[0].id and median(gaps) > _TELOP_GAP_SECONDS):
        return [[row] for row in rows]
    timed_rows, seconds = [], times[0]
    for row in rows:
        seconds = seconds if row.seconds is None else row.seconds
        timed_rows.append((Line(seconds, seconds, " ".join(row.texts)), row))
    timed_rows.sort(key=lambda pair: pair[0].start)
    spans = find_story_spans([line for line, _ in timed_rows])
    return [[row for _, row in timed_rows[start:end]] for start, end in spans]
