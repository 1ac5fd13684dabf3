"""Draft entries from the file names in one directory and from that directory's fields."""

import re
from collections.abc import Sequence

from backnumber.formats.dates import FIRST_DIGITAL_YEAR, DateMatch, ParsedDate, complete_date
from backnumber.layout.readers.catalogue.names import (
    ParsedName,
    normalize_edition,
    normalize_name,
    parse_around_date,
    parse_name,
    split_name,
)
from backnumber.layout.readers.catalogue.patterns import parse_date_fields
from backnumber.layout.readers.catalogue.records import Draft
from backnumber.layout.readers.catalogue.tree import Directory
from backnumber.layout.readers.scan_formats import is_unsupported_image

_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")


def build_drafts(
    directory: Directory, paths: Sequence[str], date_pool: dict[ParsedDate, ParsedDate]
) -> list[Draft]:
    """`date_pool` interns the parsed dates, which are a third of a draft's memory."""
    parts = [split_name(path) for path in paths]
    stems = [normalize_name(stem) for stem, _ in parts]
    names = [_parse_stem(stem, directory) for stem in stems]
    if not (directory.date and directory.date.day):
        _reparse_counters(stems, names)
    drafts = []
    for path, (stem, extension), name in zip(paths, parts, names, strict=True):
        archive_id = name.archive_id or directory.archive_id
        date = name.date or directory.date
        if date and date is not directory.date:
            date = date_pool.setdefault(date, date)
        draft = Draft(
            path,
            archive_id or name.title or directory.title,
            "record" if archive_id else "name" if name.title else "directory",
            name.words or directory.words,
            date,
            name.edition or directory.edition,
            "-".join(filter(None, dict.fromkeys((directory.issue, name.issue)))),
            directory.page if name.page is None else name.page,
            name.counter,
            name.reel or directory.reel,
        )
        if stem.startswith(".") or not stem:
            draft.reject("skipped", "a hidden file or macOS resource fork, not a scan")
        elif is_unsupported_image(path):
            draft.reject("skipped", f".{extension} is not read; convert it to JPEG, PNG or TIFF")
        elif exclusion := name.exclusion or directory.exclusion:
            draft.reject("skipped", f"{exclusion}, not a front page")
        drafts.append(draft)
    return drafts


def apply_pattern_fields(draft: Draft, fields: dict[str, str]) -> None:
    """Override the draft's values with the `fields` that --pattern matched."""
    if title := fields.get("title", "").strip():
        draft.title, draft.title_source = title, "record"
    if "edition" in fields:
        draft.edition = normalize_edition(fields["edition"])
    if "page" in fields:
        draft.page, draft.counter = int(fields["page"]), ""
    draft.reel = fields.get("reel", draft.reel)
    try:
        date = parse_date_fields(fields)
    except ValueError as error:
        draft.reject("unreadable", str(error))
        return
    if date:
        draft.date = date
        if date.day and draft.counter == split_name(draft.path)[0] == str(date.day):
            draft.counter = ""


def _parse_stem(stem: str, directory: Directory) -> ParsedName:
    """Parse `stem`. Its date is retained only if it adds to the directory's date."""
    parent_date = directory.date
    if parent_date and parent_date.day and len(stem) < 8:
        return parse_around_date(stem)
    if directory.reel and not parent_date and len(stem) == 4 and stem.isdecimal():
        return parse_around_date(stem)  # frame 1850 of a reel
    name = parse_name(stem)
    date = name.date
    if not parent_date or date == parent_date:
        return name
    if date and date.day and date.year:
        chosen = _choose_date(date, parent_date)
        return name if chosen is date else name._replace(date=chosen)
    if date and 0 < date.year < FIRST_DIGITAL_YEAR <= parent_date.year:
        return name  # the directory has the date of a delivery
    if parent_date.day:
        if date and date.year not in (0, parent_date.year):
            return parse_around_date(stem)
        return name._replace(date=None) if date else name
    # 04.jpg is a day or a month, but 4.jpg is a page.
    may_complete = not (date and date.month and date.year) and not re.fullmatch(r"\d", stem)
    if may_complete and (match := complete_date(parent_date, stem)):
        return parse_around_date(stem, match)
    if date and not date.month and parent_date.year != date.year and not name.title:
        return parse_around_date(stem)  # scan 1850 in the directory 1921
    if date and parent_date.month and not date.month:
        return name._replace(date=parent_date)
    return name


def _choose_date(date: ParsedDate, parent_date: ParsedDate) -> ParsedDate:
    """Choose between the full `date` of a file name and the date of its directory."""
    if parent_date.day and date.year >= FIRST_DIGITAL_YEAR and date.year > parent_date.year + 1:
        return parent_date  # the file name has the date of scanning
    is_historic_day = parent_date.day and parent_date.year < FIRST_DIGITAL_YEAR
    if is_historic_day and date.text.isdigit() and date.year != parent_date.year:
        return parent_date  # a long counter
    if date.ambiguous_format and not parent_date.ambiguous_format and date.year == parent_date.year:
        for month, day in ((date.month, date.day), (date.day, date.month)):
            if month == parent_date.month and parent_date.day in (0, day):
                return ParsedDate(date.text, date.year, month, day)
    return date


def _reparse_counters(stems: list[str], names: list[ParsedName]) -> None:
    """Reparse counters: 1921.jpg is not a year beside 1599.jpg, nor 04.jpg a day beside 48.jpg."""
    dates = [name.date for name in names]
    candidates = [
        (index, date)
        for index, date in enumerate(dates)
        if date and not (date.day and date.text in stems[index])
    ]
    if not candidates:
        return
    shapes = [stem.translate(_DIGITS_TO_ZERO) for stem in stems]
    undated_shapes = {shape for shape, date in zip(shapes, dates, strict=True) if not date}
    year_shapes = {shapes[index] for index, date in enumerate(dates) if date and not date.month}
    for index, date in candidates:
        stem, shape = stems[index], shapes[index]
        if shape in undated_shapes:
            names[index] = parse_around_date(stem)
        elif shape in year_shapes and date.month and (start := stem.find(str(date.year))) >= 0:
            year = ParsedDate(str(date.year), date.year)
            names[index] = parse_around_date(stem, DateMatch(year, start, start + 4))
