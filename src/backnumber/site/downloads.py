"""The site's data files: CSV for users, and scripts for its pages."""

import io
import json
from typing import Any

import pyarrow as pa

from backnumber.formats.tabular.exports import write_spreadsheet


def encode_csv(table: pa.Table) -> bytes:
    write_spreadsheet(table.schema, [table], sink := io.BytesIO())
    return sink.getvalue()


def encode_data_script(value: object) -> bytes:
    """Return JSONP for `loadData` in data.js, as a page at a file: URL cannot call `fetch`."""
    return b"deliver(%b)" % json.dumps(value, ensure_ascii=False, default=str).encode()


def decode_data_script(script: bytes) -> Any:
    return json.loads(script.removeprefix(b"deliver(").removesuffix(b")"))
