"""Writes tables as CSV, JSON Lines and Parquet, one part at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

_ROWS_PER_BATCH = 10_000
_encode_json = json.JSONEncoder(ensure_ascii=False).encode
_FORMULA_STARTS = frozenset("=+-@\t\r")


def write_csv(schema: pa.Schema, parts: Iterable[pa.Table], sink: IO[bytes]) -> None:
    sink.write(_encode_csv([schema.names]))
    for batch in _iter_batches(parts):
        sink.write(_encode_csv(zip(*map(_format_csv_column, batch.columns), strict=True)))


def write_spreadsheet(schema: pa.Schema, parts: Iterable[pa.Table], sink: IO[bytes]) -> None:
    """Write CSV with a byte order mark, without which Excel does not assume UTF-8."""
    sink.write("\N{BYTE ORDER MARK}".encode())
    write_csv(schema, parts, sink)


def write_jsonl(schema: pa.Schema, parts: Iterable[pa.Table], sink: IO[bytes]) -> None:
    for batch in _iter_batches(parts):
        names, columns = batch.schema.names, zip(*map(_convert_column, batch.columns), strict=True)
        rows = (dict(zip(names, row, strict=True)) for row in columns)
        sink.write("".join(_encode_json(row) + "\n" for row in rows).encode())


def write_parquet(schema: pa.Schema, parts: Iterable[pa.Table], sink: IO[bytes]) -> None:
    with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(part)


def _iter_batches(parts: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    return (batch for part in parts for batch in part.to_batches(_ROWS_PER_BATCH))


def _encode_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _convert_column(column: pa.Array) -> list[Any]:
    return list((column.cast(pa.string()) if column.type == pa.date32() else column).to_pylist())


def _format_csv_column(column: pa.Array) -> list[Any]:
    """A spreadsheet would run text that starts like a formula. A list is written as JSON."""
    values = _convert_column(column)
    if pa.types.is_list(column.type):
        return [value if value is None else _encode_json(value) for value in values]
    if column.type != pa.string():
        return values
    # Text that is already escaped is escaped again, so that one prefix can always be removed.
    return [
        f"'{value}" if value and value.lstrip("'")[:1] in _FORMULA_STARTS else value
        for value in values
    ]


WRITERS: dict[str, Callable[[pa.Schema, Iterable[pa.Table], IO[bytes]], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}
