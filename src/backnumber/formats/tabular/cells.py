"""Converts the cells of a row to text."""

import datetime
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.errors import convert_library_errors

UNDECODED = re.compile("[\udc80-\udcff]")
# The prefix of a cell's name in `Columns.copy_with_unmapped`, before the table's own heading.
UNMAPPED = "?"
_SURROGATE = re.compile("[\ud800-\udfff]")

type ColumnIndices = list[tuple[str, list[int]]]


class Record(NamedTuple):
    row: int
    cells: dict[str, str]  # for each requested column that the table has; a list becomes lines
    sheet: str = ""

    def reject(self, cause: object) -> RejectedRecord:
        reason = f"in sheet '{self.sheet}', {cause}" if self.sheet else str(cause)
        return RejectedRecord(reason, self.row)


def check_encoding(
    record: Record, row: Sequence[object], column_indices: ColumnIndices
) -> Record | RejectedRecord:
    """A stream's encoding is detected from its first bytes, and a later row may not match it."""
    for name, indices in column_indices:
        if "\ufffd" in record.cells[name] and not name.startswith(UNMAPPED):
            raw_cells = [row[index] for index in indices]
            with convert_library_errors():
                raw_text = json.dumps(raw_cells, ensure_ascii=False, default=str)
            if UNDECODED.search(raw_text):
                return record.reject(f"its {name} is not in the file's encoding; save all as UTF-8")
    return record


def extract_cells(
    row: Sequence[object], column_indices: ColumnIndices, verbatim_column: str = ""
) -> dict[str, str]:
    return {
        name: (_format_verbatim if name == verbatim_column else format_cell)(
            row[indices[0]] if len(indices) == 1 else [row[index] for index in indices]
        )
        for name, indices in column_indices
    }


def _format_verbatim(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return cell if isinstance(cell, str) else format_cell(cell)


def format_cell(cell: object, depth: int = 0) -> str:
    if isinstance(cell, str):
        if "\r" in cell:
            cell = cell.replace("\r\n", "\n").replace("\r", "\n")
        try:
            cell.encode()  # much faster than a regex search
        except UnicodeError:
            cell = _SURROGATE.sub("\ufffd", cell)
        return cell.replace("\0", "").replace("\xa0", " ").strip()
    match cell:
        case list() if depth < 3:
            return "\n".join(filter(None, (format_cell(item, depth + 1) for item in cell)))
        case dict() if depth < 3:
            return format_cell(cell.get("text") or cell.get("name") or cell.get("$date"), depth + 1)
        case None | list() | dict():
            return ""
        case bytes():
            return format_cell(cell.decode(errors="replace"))
        case float():
            return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
        case datetime.datetime() if cell.date() == datetime.date(1900, 1, 1):  # Excel's 25:30
            return format_cell(cell - datetime.datetime(1899, 12, 31))
        case datetime.timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
