"""Reads the list of subjects: one on each line, with any other names after `|` or a tab."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from backnumber.errors import InputError
from backnumber.formats.decoding import decode_text
from backnumber.formats.tabular.tables import normalize_heading
from backnumber.overview.readers.records import Subject

MAX_NAME_CHARACTERS = 300
_HEADER = re.compile(
    "(?:subject|name|title|topic)s?|subjectnames?|主題|項目名?|題名|名前|名称|件名"
)
_OTHER_NAMES = re.compile(r"(?:other(?:names?)?|alias(?:es)?|synonyms?|aka|別名|別称)\d*")
_ROWS_ABOVE_HEADER = 5
_BEYOND_HEADER = -1
_NAME_SEPARATOR = re.compile("[|｜\t\n]")
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')


def read_subjects(location: str, data: bytes) -> list[Subject]:
    """Raises InputError."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b", b"%PDF")):
        raise InputError(f"{location} is not a text file; save it as text, one subject a line")
    try:
        text = decode_text(data)
    except UnicodeError:
        raise InputError(f"{location} is not text in a known encoding; save it as UTF-8") from None
    lines = [
        (number, line)
        for number, raw_line in enumerate(io.StringIO(text, newline=None), 1)
        if (line := raw_line.replace("\0", "").strip("\ufeff\n")).strip().strip(' \t\xa0　,;|"')
        and not line.lstrip().startswith(("#", '"# ', "sep="))
    ]
    rows = _split_rows(location, lines)
    start, columns = _find_header([cells for _, cells in rows[:_ROWS_ABOVE_HEADER]])
    names: dict[str, list[str]] = {}
    for number, cells in rows[start:]:
        try:
            subject = _build_subject(_select_cells(cells, columns))
        except InputError as error:
            raise InputError(f"{location}, line {number}: {error}") from None
        names.setdefault(_normalize_name(subject.name), []).extend(
            (subject.name, *subject.other_names)
        )
    if not names:
        raise InputError(f"{location} names no subject; write one on each line")
    return [_build_subject(merged) for merged in names.values()]


def parse_subject(line: str) -> Subject:
    """Raises InputError."""
    return _build_subject(_split_cells(line))


def _split_rows(location: str, lines: list[tuple[int, str]]) -> list[tuple[int, list[str]]]:
    if not location.lower().endswith(".csv"):
        return [(number, _split_cells(line)) for number, line in lines]
    # Where commas mark decimals, spreadsheets separate by semicolons.
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(line for _, line in lines)).split("\n")
    separator = next((char for char in ";\t" if all(char in line for line in unquoted)), ",")
    texts = (line.rstrip() + "\n" for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    rows, start = [], 0
    with suppress(csv.Error):
        # A cell may span lines, but in the first column that indicates an unclosed quote.
        for cells in takewhile(lambda cells: "\n" not in "".join(cells[:1]), reader):
            rows.append((lines[start][0], cells or [""]))
            start = reader.line_num
    if start < len(lines):
        raise InputError(
            f"{location}, line {lines[start][0]}: a quotation mark is misplaced; "
            "close it, or double it"
        )
    return rows


def _split_cells(line: str) -> list[str]:
    if line_match := _QUOTED.fullmatch(line):
        return [line_match[1].replace('""', '"')]
    return [
        quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell
        for cell in _NAME_SEPARATOR.split(line)
    ]


def _find_header(rows: list[list[str]]) -> tuple[int, list[int]]:
    """Return the first data row's index and, for a table, the indices of the name columns."""
    for row_index, row in enumerate(rows):
        keys = [normalize_heading(cell) for cell in row]
        name_indices = [index for index, key in enumerate(keys) if _HEADER.fullmatch(key)][:1]
        alias_indices = [index for index, key in enumerate(keys) if _OTHER_NAMES.fullmatch(key)]
        # Below the first line, "Name" alone is a subject.
        if name_indices and (alias_indices or not row_index):
            overflow = [_BEYOND_HEADER] if len(keys) - 1 in alias_indices else []
            return row_index + 1, name_indices + alias_indices + overflow if len(keys) > 1 else []
    return 0, []


def _select_cells(cells: list[str], columns: list[int]) -> list[str]:
    if not columns:
        return cells
    selected = [
        cells[index] if index < len(cells) else "" for index in columns if index != _BEYOND_HEADER
    ]
    return selected + cells[max(columns) + 1 :] if _BEYOND_HEADER in columns else selected


def _build_subject(cells: Iterable[str]) -> Subject:
    name, *aliases = (
        part.replace("\xa0", " ").strip() for cell in cells for part in _NAME_SEPARATOR.split(cell)
    )
    if not any(map(str.isalnum, name)):
        raise InputError("the subject has no name; write it first, before any other names")
    if max(map(len, (name, *aliases))) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"a name is longer than {MAX_NAME_CHARACTERS} characters; write one subject a line"
        )
    distinct: dict[str, str] = {}
    for spelling in filter(None, (name, *aliases)):
        distinct.setdefault(_normalize_name(spelling), spelling)
    return Subject(name, tuple(distinct.values())[1:])


def _normalize_name(name: str) -> str:
    return " ".join(name.casefold().split())
