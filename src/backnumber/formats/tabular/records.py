"""Reads the rows of a user's table as named cells of text, in any format."""

import gzip
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, cast

from backnumber.errors import InputError
from backnumber.formats.decoding import decode_lines, decode_text
from backnumber.formats.registry import ReaderRegistry
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular import containers, errors, grids
from backnumber.formats.tabular.cells import Record, format_cell
from backnumber.formats.tabular.columns import Columns

File = bytes | BinaryIO
type _Reader[Input] = Callable[[Input, Columns], Iterator[Record | RejectedRecord]]

_GZIP_MAGIC = b"\x1f\x8b"
_WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _read_parquet(file: File, columns: Columns) -> Iterator[Record]:
    return containers.read_parquet(_decompress(file), columns)


def _read_workbook_or_text(
    read_lines: _Reader[Iterator[str]], file: File, columns: Columns
) -> Iterator[Record | RejectedRecord]:
    """Choose by the magic number: many an ".xls" is delimited text, and the reverse."""
    stream = _decompress(file)
    if not _has_magic(stream, *_WORKBOOK_MAGIC):
        return read_lines(_decode_stream(stream, is_in_memory=isinstance(file, bytes)), columns)
    with errors.convert_library_errors():
        data = stream.read(grids.MAX_UNCOMPRESSED_BYTES + 1)
    grids.check_uncompressed_size(len(data))
    return containers.read_workbook(data, columns)


_read_json = partial(_read_workbook_or_text, containers.read_json)
_read_grid = partial(_read_workbook_or_text, containers.read_delimited)
_TABLE_FORMATS = ReaderRegistry[_Reader[File]](
    ((".jsonl", ".ndjson", ".json"), _read_json),
    ((".csv", ".tsv"), _read_grid),
    ((".parquet",), _read_parquet),
    ((".xlsx", ".xls", ".ods"), _read_grid),
    ((".jsonl.gz", ".ndjson.gz", ".json.gz"), _read_json),
    ((".csv.gz", ".tsv.gz"), _read_grid),
)
TABLE_EXTENSIONS = _TABLE_FORMATS.extensions


def read_records(path: str, file: File, columns: Columns) -> Iterator[Record | RejectedRecord]:
    """Never raises for bad input. A stream is read lazily, so a rejection may follow records."""
    if not (reader := _TABLE_FORMATS.find_reader(path)):
        yield _TABLE_FORMATS.reject_extension("a table")
        return
    try:
        yield from reader(file, columns)
    except InputError as error:
        yield RejectedRecord(format_cell(str(error)))
    except errors.TableEncodingError:
        yield RejectedRecord("it is not text in a known encoding; save it as UTF-8")
    except errors.CorruptTableError as error:
        cause = format_cell(str(error))[:120]
        yield RejectedRecord(f"it is damaged, cut short or locked ({cause}); save or copy it again")


def _decode_stream(stream: BinaryIO, is_in_memory: bool) -> Iterator[str]:
    with errors.convert_library_errors():
        if is_in_memory:
            yield from io.StringIO(decode_text(stream.read()), newline="")
        else:
            yield from decode_lines(stream)


def _decompress(file: File) -> BinaryIO:
    if isinstance(file, bytes):
        return io.BytesIO(_gunzip(file) if file.startswith(_GZIP_MAGIC) else file)
    return cast(BinaryIO, gzip.open(file)) if _has_magic(file, _GZIP_MAGIC) else file


def _has_magic(stream: BinaryIO, *magic_numbers: bytes) -> bool:
    with errors.convert_library_errors():
        prefix = stream.read(4)
        stream.seek(0)
    return prefix.startswith(magic_numbers)


def _gunzip(data: bytes) -> bytes:
    with errors.convert_library_errors(), gzip.open(io.BytesIO(data)) as stream:
        size = 0
        while chunk := stream.read(1 << 20):  # measured first, so that a bomb takes no memory
            grids.check_uncompressed_size(size := size + len(chunk))
        stream.seek(0)
        return stream.read()
