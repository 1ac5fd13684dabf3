"""Finds the header of a grid, and reads the rows below it."""

from collections.abc import Iterator
from itertools import islice

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.cells import Record, check_encoding, extract_cells, format_cell
from backnumber.formats.tabular.columns import Columns, quote_columns
from backnumber.formats.tabular.grids import MAX_ROWS_ABOVE_HEADER, Grid


class EmptyGridError(InputError):
    pass


def find_header(grid: Grid, columns: Columns) -> tuple[str, ...]:
    """Consume `grid` up to the first row that names the required columns. Raises InputError."""
    candidates = []
    for row in islice(grid, MAX_ROWS_ABOVE_HEADER):
        if not isinstance(row, RejectedRecord) and any(header := tuple(map(format_cell, row[1]))):
            if not columns.find_missing(header):
                columns.match_header(header)  # raises for a duplicate column
                return header
            candidates.append(header)
    nearest = max(candidates, key=columns.count_matches, default=())
    detail = f"the nearest is {','.join(nearest)[:120]!r}" if nearest else "it is empty"
    raise (InputError if nearest else EmptyGridError)(
        f"no header names the column {quote_columns(columns.find_missing(nearest))} ({detail}); "
        f"begin with a row that names {quote_columns(columns.required)}"
    )


def read_body(
    grid: Grid, header: tuple[str, ...], columns: Columns, sheet: str = "", comments: bool = False
) -> Iterator[Record | RejectedRecord]:
    """Skip blank rows, repeated headers and, with `comments`, lines that start with "#"."""
    column_indices, width = columns.match_header(header), len(header)
    header_cells = extract_cells(header, column_indices)
    for item in grid:
        if isinstance(item, RejectedRecord):
            yield item
            continue
        row_number, row = item
        if len(row) < width:
            row = [*row, *[""] * (width - len(row))]
        if comments and width > 1 and str(row[0]).startswith("#") and not any(row[1:]):
            continue
        cells = extract_cells(row, column_indices, columns.verbatim)
        if len(row) > width and any(map(format_cell, row[width:])):
            cause = "it has more cells than the header; quote any cell that holds the separator"
            yield RejectedRecord(cause, row_number)
        elif any(cells.values()) and cells != header_cells:
            yield check_encoding(Record(row_number, cells, sheet), row, column_indices)
