"""The formats of each kind of source. Messages list the extensions in this order."""

from typing import Any

from backnumber.align.readers.article_tables import read_article_table
from backnumber.align.readers.captions import read_captions
from backnumber.align.readers.corrections import read_correction_table
from backnumber.align.readers.interface import (
    FileFormat,
    Format,
    GroupFormat,
    group_by_directory,
    group_by_file,
)
from backnumber.align.readers.newscast_tables import read_newscast_table
from backnumber.align.readers.printed.directory import read_issue_directory
from backnumber.align.readers.recordings import read_frame_directory, read_recording
from backnumber.align.readers.records import Article, Correction, Story
from backnumber.align.readers.video.decoding import VIDEO_EXTENSIONS
from backnumber.align.readers.web.page import read_page_file
from backnumber.align.readers.web.warc import read_warc
from backnumber.formats.images.encoding import FRAME_EXTENSIONS
from backnumber.formats.registry import ReaderRegistry
from backnumber.formats.tabular.records import TABLE_EXTENSIONS

NEWSCAST_FORMATS = ReaderRegistry[Format[Story]](
    (TABLE_EXTENSIONS, FileFormat(read_newscast_table, is_dense=True)),
    ((".srt", ".vtt", ".ass", ".ssa"), FileFormat(read_captions)),
    (VIDEO_EXTENSIONS, GroupFormat(read_recording, group_by_file)),
    (FRAME_EXTENSIONS, GroupFormat(read_frame_directory, group_by_directory)),
)
PAPER_FORMATS = ReaderRegistry[Format[Article]](
    ((".html", ".htm", ".shtml", ".xhtml"), FileFormat(read_page_file)),
    ((".warc", ".warc.gz"), FileFormat(read_warc)),
    ((".xml",), GroupFormat(read_issue_directory, group_by_directory)),
    (TABLE_EXTENSIONS, FileFormat(read_article_table, is_dense=True)),
)
CORRECTION_FORMATS = ReaderRegistry[Format[Correction]](
    (TABLE_EXTENSIONS, FileFormat(read_correction_table, is_dense=True))
)

# By kind of source, which is also the name of its flag.
FORMATS: dict[str, ReaderRegistry[Format[Any]]] = {
    "newscasts": NEWSCAST_FORMATS,
    "papers": PAPER_FORMATS,
    "corrections": CORRECTION_FORMATS,
}
EXTENSIONS = {kind: registry.extensions for kind, registry in FORMATS.items()}
_ALL_FORMATS = [
    (extension, registry.find_reader(extension))
    for registry in FORMATS.values()
    for extension in registry.extensions
]
DENSE_EXTENSIONS = tuple(
    extension
    for extension, format in _ALL_FORMATS
    if isinstance(format, FileFormat) and format.is_dense
)
# Keeps apart the groups of two formats in one directory.
_GROUP_PREFIXES = {format: extension for extension, format in _ALL_FORMATS}


def find_group_format(kind: str, path: str) -> GroupFormat[Any] | None:
    format = FORMATS[kind].find_reader(path)
    return format if isinstance(format, GroupFormat) else None


def get_file_group(kind: str, path: str) -> str:
    """Return the key that `path` shares with the files that are read with it, or ""."""
    format = find_group_format(kind, path)
    return f"{_GROUP_PREFIXES[format]} {format.get_group_key(path)}" if format else ""
