"""Reads newspaper articles from a table with a row for each."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.formats.dates.timestamps import BroadcastTime, TimestampParser
from backnumber.formats.html.published import Edition
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.dated_records import (
    build_table_calendar,
    find_path_day,
    read_dated_records,
)
from backnumber.formats.tabular.records import File
from backnumber.formats.tabular.tables import normalize_heading

_HEADINGS = {
    "id": "article_id 記事ID 記事番号 番号 管理番号 識別子 no number",
    "date": "article_date publication_date pub_date published published_at date_published datetime"
    " timestamp 掲載日 発行日 日付 年月日 掲載年月日 発行年月日 掲載日時 配信日 配信日時 日時",
    "headline": "title heading 見出し 見出 主見出し 記事見出し タイトル 表題 題名",
    "body": "text content article_body 本文 記事本文 記事 内容",
    "captions": "caption 写真説明 キャプション",
    "lead": "lede リード 前文",
    "rest": "",
    "edition": "朝夕刊 朝夕 朝夕刊別 朝刊夕刊 刊別 刊種 版",
    "outlet": "newspaper paper source publisher 紙名 新聞 新聞名 媒体 媒体名 掲載紙",
    "url": "link リンク",
}
# 写真家 (a photographer) and 写真展 (an exhibition) begin ordinary paragraphs.
_CAPTION = re.compile(r"[【(（\[［〔<＜〈《■◆●▲△▼]?\s*写真(?![家展集館誌部])")
_MORNING = re.compile(r"朝刊|^(?:朝|m|am|morning(?:edition|paper)?)$")
_EVENING = re.compile(r"夕刊|^(?:夕|e|pm|evening(?:edition|paper)?)$")


def read_article_table(
    path: str, file: File, context: ReadContext
) -> Iterator[Article | RejectedRecord]:
    path_day = find_path_day(path, context.date_order)
    columns = Columns(_HEADINGS, ["id", "date", "headline"], date_in_path=bool(path_day))
    calendar = build_table_calendar(path, file, columns, context.zones, context.date_order)
    get_path_time = cache(partial(calendar.parse_path, path))
    for record in read_dated_records(path, file, columns, path_day):
        if isinstance(record, RejectedRecord):
            yield record
            continue
        try:
            path_time = None if "date" in record.cells else get_path_time()
            yield _parse_article(record, calendar, path_time)
        except ValueError as error:
            yield record.reject(error)


def _parse_article(
    record: Record, calendar: TimestampParser, path_time: BroadcastTime | None
) -> Article:
    get_cell = record.cells.get
    for name in ("id", "headline"):
        if not get_cell(name):
            raise ValueError(f"the {name} is empty; fill it in")
    captions, lead, rest = _split_body(get_cell("body", ""), get_cell("lead", ""))
    timestamp = path_time or calendar.parse_cells(
        get_cell("date", ""), "", get_cell("outlet", ""), lead
    )
    return Article(
        get_cell("id", ""),
        timestamp.date,
        get_cell("headline", "").replace("\n", " "),
        get_cell("captions") or captions,
        lead,
        get_cell("rest") or rest,
        _parse_edition(get_cell("edition", "")),
        get_cell("outlet", ""),
        get_cell("url", ""),
        record.row,
    )


def _split_body(body: str, lead: str) -> tuple[str, str, str]:
    """Return the captions, the lead and the rest. `body` may repeat a separately given `lead`."""
    captions: list[str] = []
    paragraphs: list[str] = []
    for line in body.removeprefix(lead).splitlines():
        if paragraph := line.strip():
            (captions if _CAPTION.match(paragraph) else paragraphs).append(paragraph)
    if paragraphs and lead in ("", paragraphs[0]):
        lead = paragraphs.pop(0)
    return "\n".join(captions), lead, "\n".join(paragraphs)


@lru_cache(maxsize=256)
def _parse_edition(cell: str) -> Edition:
    key = normalize_heading(cell)
    is_morning, is_evening = bool(_MORNING.search(key)), bool(_EVENING.search(key))
    return (
        "" if is_morning == is_evening or "朝夕" in key else "morning" if is_morning else "evening"
    )
