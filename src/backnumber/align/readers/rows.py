"""Converts the records of a file to rows for the store."""

from collections.abc import Iterator
from typing import Any

from backnumber.align.algorithms.topics import topic_of
from backnumber.align.method.telops import classify_telops
from backnumber.align.readers.interface import FileFormat, ReadContext
from backnumber.align.readers.records import Article, Correction, Story, redact_record
from backnumber.align.readers.registry import FORMATS
from backnumber.align.schemas import ARTICLES, CORRECTIONS, STORIES
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import File

_FILE_NOUNS = {"newscasts": "a newscast", "papers": "a paper", "corrections": "a table"}
SCHEMAS = {"newscasts": STORIES, "papers": ARTICLES, "corrections": CORRECTIONS}

Row = dict[str, Any]


def read_rows(
    kind: str, path: str, file: File, context: ReadContext
) -> Iterator[Row | RejectedRecord]:
    format = FORMATS[kind].find_reader(path)
    if not isinstance(format, FileFormat):
        yield FORMATS[kind].reject_extension(_FILE_NOUNS[kind])
        return
    for record in format.read(path, file, context):
        yield record if isinstance(record, RejectedRecord) else build_row(path, record)


def build_row(path: str, record: Article | Story | Correction) -> Row:
    row = redact_record(record)._asdict() | {"source": path}
    if isinstance(record, Story):
        telops = classify_telops(record.title, record.telops)
        row |= {"telops": [item._asdict() for item in telops], "topic": topic_of(telops)}
        if record.start is not None:
            minutes, seconds = divmod(int(record.start), 60)
            row["timecode"] = f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    elif isinstance(record, Article):
        row["regions"] = [item._asdict() for item in record.regions]
    return row
