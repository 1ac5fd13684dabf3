"""Catalogue the rows of a CSV listing."""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from backnumber.errors import InputError
from backnumber.formats.dates import parse_date
from backnumber.formats.tabular.tables import Row, read_table
from backnumber.layout.readers.catalogue.names import normalize_edition, parse_page, split_name
from backnumber.layout.readers.catalogue.paths import apply_pattern_fields, build_drafts
from backnumber.layout.readers.catalogue.patterns import PathPattern
from backnumber.layout.readers.catalogue.records import CatalogueEntry, Draft, NamingOptions
from backnumber.layout.readers.catalogue.series import number_pages, resolve_dates
from backnumber.layout.readers.catalogue.titles import resolve_titles
from backnumber.layout.readers.catalogue.tree import DirectoryTree
from backnumber.layout.readers.scan_formats import is_unsupported_image

_COLUMNS = {
    "path": ("file path", "file", "file name", "image path", "image", "scan", "url"),
    "date": ("issue date", "date issued", "publication date", "datum", "year"),
    "title": ("newspaper", "publication", "paper"),
    "page": ("page number", "page no", "seq", "sequence"),
    "edition": ("ed",),
    "reel": ("roll", "reel number"),
    "month": (),
    "day": (),
}
_MAX_CELL_LENGTH = 4096  # PATH_MAX; the name parsers rely on this bound
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_NULL_VALUES = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"})
# Dates repeat across pages and titles. The cache fits every day of 350 years.
_read_date_cached = lru_cache(maxsize=1 << 17)(parse_date)


def read_listed_paths(location: str, data: bytes) -> Iterator[str]:
    """Yield the path of each row, without the cost of cataloguing it."""
    return map(_get_path, _read_rows(location, data))


def catalogue_listing(location: str, data: bytes, naming: NamingOptions) -> list[CatalogueEntry]:
    """Return one entry for each row, in order. Raises InputError if there are no rows."""
    pattern = PathPattern(naming.pattern) if naming.pattern is not None else None
    tree = DirectoryTree(location.replace("\\", "/").rpartition("/")[0])
    drafts, titles, has_page = [], set(), []
    for row in _read_rows(location, data):
        drafts.append(draft := _build_draft(row, tree, pattern))
        titles.add(_get_title(row))
        has_page.append(bool(_get_cell(row, "page") or (pattern and draft.page)))
    if not drafts:
        raise InputError(f"{location} has a header but no rows; list one scan on each line")

    _reject_conflicting_dates(drafts)
    _fill_titles(drafts, titles - {""}, tree.parse_directory("").title)
    resolve_titles(drafts, tree.root_name, naming.title)
    _mark_single_rows_as_front_pages(drafts, has_page)
    number_pages(drafts)
    return resolve_dates(drafts, naming)


def _read_rows(location: str, data: bytes) -> Iterator[Row]:
    return map(_limit_cell_length, read_table(location, data, _COLUMNS, required=("path", "date")))


def _get_path(row: Row) -> str:
    return row.cells["path"].replace("\\", "/")


def _get_title(row: Row) -> str:
    return sys.intern(" ".join(_get_cell(row, "title").split()))


def _mark_single_rows_as_front_pages(drafts: list[Draft], has_page: list[bool]) -> None:
    # Nested, because a tuple key for each of a million issues would double the memory.
    row_counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for draft in drafts:
        row_counts[draft.title, draft.edition][_get_date_key(draft)] += 1
    for draft, is_numbered in zip(drafts, has_page, strict=True):
        if not is_numbered and row_counts[draft.title, draft.edition][_get_date_key(draft)] == 1:
            draft.page = 1


def _limit_cell_length(row: Row) -> Row:
    if max(map(len, row.cells.values())) <= _MAX_CELL_LENGTH:
        return row
    reason = f"a cell is longer than {_MAX_CELL_LENGTH:,} characters; correct it"
    return Row(row.line, {name: cell[:100] for name, cell in row.cells.items()}, reason)


def _get_cell(row: Row, column: str) -> str:
    cell = row.cells.get(column, "")
    return "" if cell.lower() in _NULL_VALUES else cell


def _get_date_key(draft: Draft) -> int:
    date = draft.date
    return date.year * 10_000 + date.month * 100 + date.day if date else 0


def _build_draft(row: Row, tree: DirectoryTree, pattern: PathPattern | None) -> Draft:
    path = _get_path(row)
    directory = path.rpartition("/")[0]
    (draft,) = build_drafts(tree.parse_directory(directory), [path], {})
    draft.line, draft.words, draft.date = row.line, "", None
    # The user listed this file, so a word in its name does not exclude it.
    reason, draft.status, draft.reason = draft.reason, "", ""
    if row.problem:
        draft.reject("unreadable", row.problem)
    elif not path or "\n" in path:
        draft.reject("unreadable", "the path is empty or spans lines; name one scan's file")
    elif os.name != "nt" and _WINDOWS_PATH.match(row.cells["path"]):
        reason = "the path is of another machine; make it relative to the listing"
        draft.reject("unreadable", reason)
    elif is_unsupported_image(path):
        draft.reject("skipped", reason)
    if pattern and (fields := pattern.match(path)):
        apply_pattern_fields(draft, fields)

    if title := _get_title(row):
        draft.title, draft.title_source = title, "record"
    if edition := _get_cell(row, "edition"):
        draft.edition = normalize_edition(edition) or draft.edition
    draft.reel = _get_cell(row, "reel") or draft.reel
    try:
        if (date := _get_date_text(row)) or not draft.date:
            draft.date = _read_date_cached(date)
        if page := _get_cell(row, "page"):
            draft.page = parse_page(page)
    except ValueError as error:
        draft.reject("unreadable", str(error))
    if draft.date and not draft.date.day:
        # Without a day, the path distinguishes the issues.
        issue = split_name(path)[0] if draft.page == 1 else draft.issue
        draft.issue = "/".join(filter(None, (directory, issue)))
    return draft


def _get_date_text(row: Row) -> str:
    """Return the date, joining the year, month and day columns where the listing has those."""
    date = _get_cell(row, "date")
    if len(date) == 4 and _get_cell(row, "month"):
        return "-".join(filter(None, (date, _get_cell(row, "month"), _get_cell(row, "day"))))
    return date


def _reject_conflicting_dates(drafts: list[Draft]) -> None:
    """Reject every row of a path that is listed with different dates."""
    row_counts = Counter(draft.path for draft in drafts)
    by_path = defaultdict(list)
    for draft in drafts:
        if not draft.status and row_counts[draft.path] > 1:
            by_path[draft.path].append(draft)
    for duplicates in by_path.values():
        if len({draft.date[1:4] for draft in duplicates if draft.date}) > 1:
            lines = ", ".join(str(draft.line) for draft in duplicates[:5])
            reason = f"lines {lines} give this file different dates; keep one"
            for draft in duplicates:
                draft.reject("unreadable", reason)


def _fill_titles(drafts: list[Draft], listed_titles: set[str], directory_title: str) -> None:
    """Assign a title to the rows whose title cell is blank."""
    untitled = [draft for draft in drafts if draft.title_source != "record"]
    # Archives without dates in their paths name each issue's directory by its id.
    titles = {draft.title for draft in untitled}
    are_ids = len(titles) > 2 and 2 * len(titles) > len({draft.date for draft in untitled})
    for draft in untitled:
        if len(listed_titles) == 1:
            (draft.title,) = listed_titles
        elif are_ids and draft.title_source == "directory":
            draft.title = directory_title
