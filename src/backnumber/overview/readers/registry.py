"""The formats of examples and sources. Messages list the extensions in this order."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from backnumber.formats.registry import ReaderRegistry
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import TABLE_EXTENSIONS
from backnumber.overview.readers.examples.files import (
    COMPRESSION_EXTENSIONS,
    ExampleReader,
    read_example_file,
    read_json_file,
    read_text_file,
    read_wiki_export,
    split_file_name,
)
from backnumber.overview.readers.examples.html import parse_html_example
from backnumber.overview.readers.examples.json_lines import parse_text_example
from backnumber.overview.readers.examples.markdown import parse_markdown_example
from backnumber.overview.readers.examples.wikitext import parse_wikitext_example
from backnumber.overview.readers.isolation import read_in_subprocess
from backnumber.overview.readers.main_text import read_main_text
from backnumber.overview.readers.pdf_text import read_pdf_text
from backnumber.overview.readers.plain_text import read_plain_text
from backnumber.overview.readers.records import Example, Source
from backnumber.overview.readers.sources import SourceFormat, read_document, read_source_table

EXAMPLE_FORMATS = ReaderRegistry[ExampleReader](
    ((".jsonl", ".ndjson", ".json"), read_json_file),
    ((".md", ".markdown"), partial(read_text_file, parse_markdown_example)),
    ((".html", ".htm"), partial(read_text_file, parse_html_example)),
    ((".wiki", ".wikitext", ".mediawiki"), partial(read_text_file, parse_wikitext_example)),
    ((".txt",), partial(read_text_file, parse_text_example)),
    ((".xml",), read_wiki_export),
)
SOURCE_FORMATS = ReaderRegistry[SourceFormat](
    (TABLE_EXTENSIONS, SourceFormat(read_source_table)),
    ((".html", ".htm", ".xhtml"), SourceFormat(partial(read_document, read_main_text))),
    ((".txt", ".text", ".md", ".markdown"), SourceFormat(partial(read_document, read_plain_text))),
    ((".pdf",), SourceFormat(partial(read_document, read_pdf_text), is_isolated=True)),
)

# By kind of source, which is also the name of its flag.
EXTENSIONS = {
    "examples": tuple(
        extension + compression
        for compression in ("", *COMPRESSION_EXTENSIONS)
        for extension in EXAMPLE_FORMATS.extensions
    ),
    "sources": SOURCE_FORMATS.extensions,
}


def read_examples(path: str, stream: BinaryIO) -> Iterator[Example | RejectedRecord]:
    stem, extension = split_file_name(path)
    if reader := EXAMPLE_FORMATS.find_reader(extension):
        yield from read_example_file(reader, stem, stream)
    else:
        yield EXAMPLE_FORMATS.reject_extension("an example")


def read_sources(
    path: str, stream: BinaryIO, file_id: str, timeout: float | None = None
) -> Iterable[Source | RejectedRecord]:
    """An isolated format is read in a subprocess for up to `timeout` seconds, if that is given."""
    if not (format := SOURCE_FORMATS.find_reader(path)):
        return [SOURCE_FORMATS.reject_extension("a source")]
    if format.is_isolated and timeout is not None:
        return read_in_subprocess(format.read, path, stream, file_id, timeout)
    return format.read(path, stream, file_id)
