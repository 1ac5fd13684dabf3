"""Reads the sources of overviews: a table with a row for each, or a file that is one document."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import BinaryIO, NamedTuple

from backnumber.errors import InputError
from backnumber.formats.dates import (
    DateOrder,
    ParsedDate,
    infer_date_orders,
    parse_date,
    resolve_date,
)
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import UNDECODED, Record
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.dated_records import collect_date_cells
from backnumber.formats.tabular.records import read_records
from backnumber.formats.urls import redact_urls, remove_credentials
from backnumber.overview.readers.records import Source

MAX_CHARACTERS = 5_000_000
MAX_DOCUMENT_BYTES = 256 << 20

_COLUMNS = Columns(
    {
        "id": "source_id doc_id document_id article_id identifier 文書ID 資料ID 記事ID 記事番号"
        " 管理番号 番号 識別子",
        "title": "headline heading name タイトル 題名 表題 見出し 件名",
        "date": "published published_at publication_date 日付 掲載日 発行日",
        "url": "link uri source_url href permalink リンク 出典URL",
        "text": "body content contents full_text article_body page_content article 本文 記事本文"
        " テキスト 内容 記事",
    },
    ["text"],
    verbatim="text",
)
_SURROGATE = re.compile("[\ud800-\udfff]")


# Takes a file's path, a seekable stream, and the id of a record that is the whole file.
# Yields a RejectedRecord for bad input.
type SourceReader = Callable[[str, BinaryIO, str], Iterable[Source | RejectedRecord]]
# Takes a file's bytes. May raise InputError. `read_document` fills in the id and a default title.
type DocumentParser = Callable[[bytes], Source | RejectedRecord]


class SourceFormat(NamedTuple):
    read: SourceReader
    is_isolated: bool = False  # its library can crash or hang on a corrupt file


def read_source_table(
    path: str, stream: BinaryIO, file_id: str
) -> Iterator[Source | RejectedRecord]:
    parse_day = _build_day_parser(path, stream)
    for record in read_records(path, stream, _COLUMNS):
        yield (
            record
            if isinstance(record, RejectedRecord)
            else _convert_record(record, file_id, parse_day)
        )


def read_document(
    parse: DocumentParser, path: str, stream: BinaryIO, file_id: str
) -> Iterator[Source | RejectedRecord]:
    try:
        yield _parse_document(parse, PurePosixPath(path), stream, file_id)
    except InputError as error:
        yield RejectedRecord(str(error))


def _convert_record(
    record: Record, file_id: str, parse_day: Callable[[str], str]
) -> Source | RejectedRecord:
    get_cell = record.cells.get
    if not (text := get_cell("text", "")) or text.isspace():
        return record.reject("the text is empty; fill it in")._replace(status="skipped")
    try:
        text = _validate_text(text)
    except InputError as error:
        return record.reject(error)
    position = f"{record.sheet}:{record.row}" if record.sheet else record.row
    title = get_cell("title", "").replace("\n", " ")
    id = redact_urls(get_cell("id", "")) or f"{file_id}:{position}"
    url = remove_credentials(get_cell("url", ""))
    return Source(id, title, url, text, record.row, parse_day(get_cell("date", "")))


def _build_day_parser(path: str, stream: BinaryIO) -> Callable[[str], str]:
    """Only dossiers use the date, so a source with an ambiguous date is kept without one."""

    @cache
    def find_date_orders() -> set[DateOrder]:
        return infer_date_orders(
            filter(None, map(_parse_date, collect_date_cells(path, stream, _COLUMNS)))
        )

    @lru_cache(maxsize=4096)
    def parse_day(cell: str) -> str:
        if date := _parse_date(cell):
            with suppress(ValueError):
                return str(
                    resolve_date(date, None, find_date_orders() if date.ambiguous_format else ())
                )
        return ""

    return parse_day


def _parse_date(cell: str) -> ParsedDate | None:
    with suppress(ValueError):
        return parse_date(cell)
    return None


def _parse_document(
    parse: DocumentParser, path: PurePosixPath, stream: BinaryIO, id: str
) -> Source | RejectedRecord:
    if stream.seek(0, 2) > MAX_DOCUMENT_BYTES:
        raise InputError(f"it is larger than {MAX_DOCUMENT_BYTES >> 20} MiB; split it")
    stream.seek(0)
    if isinstance(source := parse(stream.read()), RejectedRecord):
        return source
    title = source.title or _SURROGATE.sub("\ufffd", path.stem).replace("_", " ")
    return source._replace(
        id=id, title=title, url=remove_credentials(source.url), text=_validate_text(source.text)
    )


def _validate_text(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text is longer than {MAX_CHARACTERS:,} characters; split it")
    try:
        if not text.isascii():
            text.encode()  # much faster than a regex search
    except UnicodeError:
        if UNDECODED.search(text):
            raise InputError("the text is not in the file's encoding; save all as UTF-8") from None
        return _SURROGATE.sub("\ufffd", text)  # Arrow cannot store a lone surrogate
    return text
