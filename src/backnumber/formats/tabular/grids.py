"""Parses delimited text and spreadsheets into numbered rows, before the header is known."""

import csv
import io
import re
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.errors import CorruptTableError, convert_library_errors

Grid = Iterator[tuple[int, Sequence[object]] | RejectedRecord]

MAX_ROWS_ABOVE_HEADER = 50
MAX_UNCOMPRESSED_BYTES = 512 << 20
MAX_SHEET_CELLS = 50_000_000
_SEPARATORS = ",\t;|"
_SENTINEL = "\uffff"  # a sentinel line, which an unclosed quote would consume
_MAX_ROW_CHARACTERS = 32 << 20  # beyond this, a quote counts as never closed
_MAX_OPEN_QUOTES = 100  # each may cost a pass over the rest of the file
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,6})(\d{1,10})"[^<>]*(?<!/)>')

_ODS_ROW_OR_CELL = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})')


def check_uncompressed_size(size: int) -> None:
    if size > MAX_UNCOMPRESSED_BYTES:
        raise InputError(
            f"it unpacks to more than {MAX_UNCOMPRESSED_BYTES >> 20} MiB; "
            "split it into smaller files"
        )


def parse_delimited(
    text: str | Iterator[str],
    count_headings: Callable[[Sequence[object]], int],
    keep_spaces: bool = False,
) -> Grid:
    """Split a text, or its lines, by the separator that shows the most known headings in one line.

    With `keep_spaces`, a space after a separator is the cell's, unless the header has them too.
    """
    csv.field_size_limit(2**31 - 1)  # the limit is the process's, and bodies exceed the default
    if isinstance(text, str):  # a StringIO would take four bytes for each character
        text = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    lines = chain(text, [_SENTINEL])
    lookahead = deque(islice(lines, MAX_ROWS_ABOVE_HEADER))
    declared = re.match(r'"?sep=([^\w"\n])', lookahead[0], re.I)
    separator, header = max(
        product(declared[1] if declared else _SEPARATORS, [line[:50_000] for line in lookahead]),
        key=lambda pair: count_headings(pair[1].split(pair[0])),
    )
    skips_spaces = not keep_spaces or f"{separator} " in header
    row_number = 1
    row_lines: list[str] = []  # the lines of the row that is being read

    def feed_lines() -> Iterator[str]:
        size = 0
        while size < _MAX_ROW_CHARACTERS or not row_lines:
            if (line := lookahead.popleft() if lookahead else next(lines, None)) is None:
                return
            size = size + len(line) if row_lines else 0
            row_lines.append(line)
            yield line

    for _ in range(_MAX_OPEN_QUOTES):
        with convert_library_errors():  # a declared separator may be invalid
            rows = csv.reader(feed_lines(), delimiter=separator, skipinitialspace=skips_spaces)
        for cells in rows:
            if row_lines == [_SENTINEL]:
                return
            if len(row_lines) > 1 and _has_stray_quote(row_lines, separator):
                break
            yield row_number, cells
            row_number += len(row_lines)
            row_lines.clear()
        yield RejectedRecord("a quotation mark is never closed; close it, or double it", row_number)
        row_number += 1
        lookahead.extendleft(reversed(row_lines[1:]))
        row_lines.clear()
    raise InputError(f"{_MAX_OPEN_QUOTES} quotation marks are never closed; save it again as CSV")


def _has_stray_quote(lines: list[str], separator: str) -> bool:
    """Return whether a stray quote extends into later rows, up to the next quoted cell."""
    padding = re.compile(rf'" +(?={re.escape(separator)}|\r?$)')
    unpadded = (padding.sub('"', line) for line in lines)
    try:
        next(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def parse_workbook(data: bytes) -> Iterator[tuple[str, Grid]]:
    """The visible sheets of an Excel or OpenDocument file, with their names."""
    if data.startswith(b"PK"):
        _check_archive(data)
    try:
        with convert_library_errors():
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
            for sheet in workbook.sheets_metadata:
                if (
                    sheet.typ == SheetTypeEnum.WorkSheet
                    and sheet.visible == SheetVisibleEnum.Visible
                ):
                    cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    yield sheet.name, enumerate(cells.to_python(skip_empty_area=False), 1)
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
            raise
        raise CorruptTableError(str(error)) from error


def _check_archive(data: bytes) -> None:
    # zipfile warns of overlapping members, which the size check covers.
    with warnings.catch_warnings(action="ignore"):
        with convert_library_errors():
            archive = zipfile.ZipFile(io.BytesIO(data))
        check_uncompressed_size(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with convert_library_errors():
                content = archive.read(member)  # fails if the member understates its size
            # calamine allocates a sheet's whole rectangle, and its own limit is gigabytes.
            measure_area = (
                _measure_ods_area if member.filename == "content.xml" else _measure_xlsx_area
            )
            if measure_area(content) > MAX_SHEET_CELLS:
                raise InputError(
                    f"a sheet spans more than {MAX_SHEET_CELLS:,} cells; "
                    "delete the stray cells far below or to the right of the table"
                )


def _measure_xlsx_area(sheet_xml: bytes) -> int:
    last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(sheet_xml)}
    widths = (
        sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(column)))
        for column in last_rows
    )
    return int(max(widths, default=0) * max(map(int, last_rows.values()), default=0))


def _measure_ods_area(content_xml: bytes) -> int:
    """The rectangles of all sheets, which calamine reads at once."""
    previous_area = row = column = height = width = 0
    for tag in _ODS_ROW_OR_CELL.finditer(content_xml):
        count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"-row":
            row, column = row + count, 0
        elif tag[1] == b"-cell":
            column += count
            if b"value-type" in tag[2]:
                height, width = row, max(width, column)
        else:
            previous_area, row, height, width = previous_area + height * width, 0, 0, 0
    return previous_area + height * width
