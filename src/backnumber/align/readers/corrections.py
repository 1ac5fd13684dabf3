"""Reads a user's confirmed and rejected links."""

import datetime
import re
from collections.abc import Iterator

from backnumber.align.readers.booleans import normalize_mark, parse_boolean
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Correction
from backnumber.formats.dates.timestamps import TimestampParser
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.dated_records import build_table_calendar
from backnumber.formats.tabular.records import File, read_records

_COLUMNS = Columns(
    {
        "story_id": "story ニュースID ニュース番号 項目ID 項目番号",
        "article_id": "article 記事ID 記事番号",
        "date": "story_date broadcast_date 放送日 日付",
        "article_date": "掲載日 発行日 記事日付",
        "verdict": "decision judgement judgment confirmed correct label 判定 正誤 確認 可否",
    },
    required=["story_id", "article_id"],
)
_CONFIRMED = (
    "confirmed confirm accepted accept correct right match 正 正解 確認 確定 承認 採用 一致"
)
_REJECTED = "rejected reject wrong incorrect 誤 誤り 不正解 却下 否認 不採用 不一致"
_VERDICTS = dict.fromkeys(_CONFIRMED.split(), True) | dict.fromkeys(_REJECTED.split(), False)
_FORMULA_GUARD = re.compile(r"^'(?='*[-=+@])")  # our CSV export puts it before such ids


def read_correction_table(
    path: str, file: File, context: ReadContext
) -> Iterator[Correction | RejectedRecord]:
    calendar = build_table_calendar(path, file, _COLUMNS, context.zones, context.date_order)
    for record in read_records(path, file, _COLUMNS):
        if isinstance(record, RejectedRecord):
            yield record
            continue
        try:
            yield _parse_correction(record, calendar)
        except ValueError as error:
            yield record.reject(error)


def _parse_correction(record: Record, calendar: TimestampParser) -> Correction:
    cells = record.cells

    def parse_date(name: str) -> datetime.date | None:
        return calendar.parse_cells(cells[name]).date if cells.get(name) else None

    story_id, article_id = (
        _FORMULA_GUARD.sub("", cells[name]) for name in ("story_id", "article_id")
    )
    verdict = cells.get("verdict") or "confirmed"
    confirmed = _VERDICTS.get(normalize_mark(verdict), parse_boolean(verdict))
    if not story_id:
        raise ValueError("the story_id is empty; fill it in")
    if confirmed is None:
        raise ValueError(f"'{verdict[:60]}' is no verdict; write confirmed or rejected")
    if not (article_id or confirmed):
        raise ValueError("it rejects a link without naming the article; fill in the article_id")
    dates = parse_date("date"), parse_date("article_date")
    return Correction(story_id, article_id or None, confirmed, *dates, record.row)
