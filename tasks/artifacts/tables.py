"""Table artifacts."""

import pyarrow as pa
import pyarrow.compute as pc
from prefect.artifacts import create_table_artifact

from backnumber.engine.result import Result

_MAX_ROWS = 200


def show_table(table: pa.Table, key: str, description: str) -> None:
    rows = [
        {name: _format_cell(value) for name, value in row.items()}
        for row in table[:_MAX_ROWS].to_pylist()
    ]
    if len(table) > _MAX_ROWS:
        description += f": the first {_MAX_ROWS} of {len(table):,}"
    if rows:
        create_table_artifact(rows, key, description)


def show_unreadable(result: Result, key: str) -> None:
    if result.unreadable:
        unreadable = result.table("inputs").filter(pc.field("status") == "unreadable")
        show_table(unreadable, key, "Files and rows that could not be used")


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return "" if value is None else str(value)
