"""Reads delimited files as spreadsheets and editors save them."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from backnumber.errors import InputError
from backnumber.formats.decoding import decode_text
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.grids import MAX_ROWS_ABOVE_HEADER, parse_delimited

_TOO_WIDE = "it has more cells than the header; quote any cell that holds the separator"


class Row(NamedTuple):
    line: int  # where the row begins, from 1
    cells: dict[str, str]  # for each requested column that the header has
    problem: str = ""


def read_table(
    location: str, data: bytes, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[Row]:
    """The rows below the first line that names the required columns. Raises InputError.

    `columns` gives each requested column's other accepted headings.
    """
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{location} is a spreadsheet's own file; save it as CSV (UTF-8)")
    try:
        text = decode_text(data).replace("\0", "")  # fixed-width exports pad with NUL
    except UnicodeError as error:
        raise InputError(
            f"{location} is not text in a known encoding; save it as CSV (UTF-8)"
        ) from error
    grid = parse_delimited(text, lambda cells: len(_match_columns(list(map(str, cells)), columns)))
    for row in islice(grid, MAX_ROWS_ABOVE_HEADER):
        line, header = _strip_row(row)
        if (column_indices := _match_columns(header, columns)).keys() >= set(required):
            break
    else:
        first_lines = text.lstrip()[:80].splitlines()
        detail = f"it begins with {first_lines[0]!r}" if first_lines else "it is empty"
        raise InputError(
            f"{location} has no header that names the columns {' and '.join(required)} ({detail}); "
            f"begin it with the line '{','.join(required)}'"
        )
    keys = list(map(normalize_heading, header))
    for name, index in column_indices.items():
        if keys.count(keys[index]) > 1:
            raise InputError(f"{location}, line {line}: two columns are named '{name}'; keep one")
    for row in grid:
        if isinstance(row, RejectedRecord):
            raise InputError(f"{location}, line {row.row}: {row.reason}")
        line, cells = _strip_row(row)
        if any(cells) and cells != header and (cells[0][:1] != "#" or any(cells[1:])):
            cells += [""] * (len(header) - len(cells))
            named_cells = {name: cells[index] for name, index in column_indices.items()}
            yield Row(line, named_cells, _TOO_WIDE if any(cells[len(header) :]) else "")


def _strip_row(row: tuple[int, Sequence[object]] | RejectedRecord) -> tuple[int, list[str]]:
    return (
        (0, [])
        if isinstance(row, RejectedRecord)
        else (row[0], [str(cell).strip() for cell in row[1]])
    )


def _match_columns(header: list[str], columns: Mapping[str, Collection[str]]) -> dict[str, int]:
    keys = [normalize_heading(heading) for heading in header]
    column_indices = {}
    for name, aliases in columns.items():
        candidates = map(normalize_heading, (name, *aliases))
        if heading := next((key for key in candidates if key in keys), None):
            column_indices[name] = keys.index(heading)
    return column_indices


def normalize_heading(heading: str) -> str:
    """A heading without its case, spacing or a remark such as "(YYYY-MM-DD)"."""
    return re.sub(r"\([^()]*\)$|[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())
