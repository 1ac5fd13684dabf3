"""`backnumber export`."""

import sys
from functools import partial
from pathlib import PurePosixPath

from backnumber import registry
from backnumber.errors import InputError
from backnumber.formats.tabular.exports import WRITERS, write_spreadsheet
from backnumber.io.filesystem.content_types import get_content_type
from backnumber.io.filesystem.user_files import write_user_file
from backnumber.store import Store
from backnumber.store.publication import read_table_parts


def run_command(store: str, table: str, format: str | None, to: str | None) -> int:
    table = table.lower().replace("-", "_")
    schemas = registry.list_tables()
    if table not in schemas:
        raise InputError(f"There is no table '{table}'. Choose from: {', '.join(schemas)}.")
    extension = PurePosixPath(to or "").suffix[1:].lower()
    if extension in ("xlsx", "xls", "ods", "json") and not format:
        raise InputError(
            f"{to}: tables are written as .csv, which Excel opens, .jsonl or .parquet."
        )
    format = format or (extension if extension in WRITERS else "csv")
    parts = read_table_parts(Store(store), table)
    if to is None or to in ("-", "/dev/stdout"):
        if format == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text. Name a file with --to.")
        WRITERS[format](schemas[table], parts, sys.stdout.buffer)
        return 0
    write = write_spreadsheet if format == "csv" else WRITERS[format]
    write_user_file(
        to, partial(write, schemas[table], parts), get_content_type(f"{table}.{format}")
    )
    return 0
