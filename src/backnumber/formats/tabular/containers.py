"""Reads the records of each container: Parquet, workbook, delimited text and JSON."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular import grids
from backnumber.formats.tabular.cells import Record, check_encoding, extract_cells, format_cell
from backnumber.formats.tabular.columns import Columns
from backnumber.formats.tabular.errors import convert_library_errors
from backnumber.formats.tabular.header import EmptyGridError, find_header, read_body
from backnumber.formats.tabular.json_rows import stream_json_rows

_PARQUET_BATCH_ROWS = 256
_MAX_UNBUFFERED_PARQUET_BYTES = 4 << 20
_MAX_PARQUET_PARTS = 100_000  # row groups or columns: each that a footer declares takes 700 bytes
_MAX_INITIAL_REJECTIONS = 10_000


def read_parquet(stream: BinaryIO, columns: Columns) -> Iterator[Record]:
    with convert_library_errors():
        # With a buffer, a row group is read page by page instead of whole. But then each page
        # allocates the size that its header declares, up to 2 GB if the header is corrupt.
        is_large = stream.seek(0, io.SEEK_END) > _MAX_UNBUFFERED_PARQUET_BYTES
        file = pq.ParquetFile(
            stream,
            buffer_size=1 << 20 if is_large else 0,
            pre_buffer=False,
            thrift_container_size_limit=_MAX_PARQUET_PARTS,
        )
        names = tuple(file.schema_arrow.names)
    used_indices = {index for _, indices in columns.match_header(names) for index in indices}
    header = [names[index] for index in sorted(used_indices)]
    column_indices = columns.match_header(tuple(header))
    for row_number, row in enumerate(_read_parquet_rows(file, header), 1):
        if any((cells := extract_cells(row, column_indices, columns.verbatim)).values()):
            yield Record(row_number, cells)


def _read_parquet_rows(file: pq.ParquetFile, header: list[str]) -> Iterator[tuple[object, ...]]:
    with convert_library_errors():
        for batch in file.iter_batches(_PARQUET_BATCH_ROWS, columns=header, use_threads=False):
            yield from zip(*map(_convert_column, batch.columns), strict=True)


def _convert_column(column: pa.Array) -> list[object]:
    is_timestamp = pa.types.is_temporal(column.type) and not pa.types.is_duration(column.type)
    # As text, a value outside the range or precision of `datetime` affects only its own row.
    return list((column.cast(pa.string()) if is_timestamp else column).to_pylist())


def read_workbook(data: bytes, columns: Columns) -> Iterator[Record | RejectedRecord]:
    skipped_sheets: list[RejectedRecord] = []
    empty_sheets: list[RejectedRecord] = []
    has_table = False
    for name, grid in grids.parse_workbook(data):
        try:
            header = find_header(grid, columns)
        except InputError as error:
            rejections = empty_sheets if isinstance(error, EmptyGridError) else skipped_sheets
            rejections.append(RejectedRecord(f"in sheet '{name}', {error}", 1, "skipped"))
        else:
            has_table = True
            yield from read_body(grid, header, columns, sheet=name)
    if not has_table:
        rejections = skipped_sheets or empty_sheets
        raise InputError(
            rejections[0].reason if rejections else "it has no visible sheet; unhide one"
        )
    yield from skipped_sheets


def read_delimited(lines: Iterator[str], columns: Columns) -> Iterator[Record | RejectedRecord]:
    grid = grids.parse_delimited(lines, columns.count_matches, keep_spaces=bool(columns.verbatim))
    return read_body(grid, find_header(grid, columns), columns, comments=True)


def read_json(lines: Iterator[str], columns: Columns) -> Iterator[Record | RejectedRecord]:
    results = (
        item if isinstance(item, RejectedRecord) else _convert_json_object(*item, columns)
        for item in stream_json_rows(lines)
    )
    rejections: list[RejectedRecord] = []  # buffered until a valid row shows that this is a table
    for result in results:
        if isinstance(result, Record):
            yield from rejections
            yield result
            yield from results
            return
        rejections.append(result)
        if len(rejections) == _MAX_INITIAL_REJECTIONS:
            break
    if rejections:
        raise InputError(f"no row can be read; at row {rejections[0].row} {rejections[0].reason}")


def _convert_json_object(number: int, value: object, columns: Columns) -> Record | RejectedRecord:
    if not isinstance(value, dict):
        return RejectedRecord('it is not a JSON object; write it as {"name": "value", ...}', number)
    try:
        column_indices = columns.match_header(tuple(value))
    except InputError as error:
        return RejectedRecord(format_cell(str(error)), number)
    row = list(value.values())
    record = Record(number, extract_cells(row, column_indices, columns.verbatim))
    return check_encoding(record, row, column_indices)
