"""The fields that files inherit from their ancestor directories. Each directory is parsed once."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from backnumber.formats.dates import FIRST_DIGITAL_YEAR, YEAR, ParsedDate, complete_date, find_date
from backnumber.layout.readers.catalogue.names import (
    ParsedName,
    normalize_edition,
    normalize_name,
    parse_around_date,
    parse_name,
)
from backnumber.layout.readers.catalogue.title_words import extract_title

_BARCODE = re.compile(r"\d{10}[0-9A-Z]")
_NUMERIC_LCCN = re.compile(r"\d{8}|\d{10}")
_DELIVERY = re.compile(
    r"(?<![a-z])(?:blip|batch|deliver|download|upload|export|import|transfer|backup|received"
    r"|scan|digiti[sz]|shipment|ingest|lieferung|livraison|drop|dump|sync)",
    re.I,
)
_NDNP_BATCH = re.compile(r"batch_[a-z]+_\w+|[a-z]+_[a-z0-9]+_ver\d\d")
_SYSTEM_DIRECTORY = re.compile(r"\.[^.].*|__MACOSX|@eaDir|\$RECYCLE\.BIN", re.I)
# No directory at or above one of these names a publication.
_USER_DIRECTORY = re.compile(
    r".*/(?:home/[^/]+|Users/[^/]+|Desktop|Documents|Downloads|Pictures|tmp|temp)(?=/|$)"
    r"|/(?:root|mnt|media|srv|var|opt|work|Volumes)(?=/|$)|[a-z]:|[a-z0-9+]+:/(?=/)",
    re.I,
)
_ISSUE_NUMBER = re.compile(rf"(.*{YEAR})/(?:1[3-9]|[2-9]\d)(?:/|$)")


class Directory(NamedTuple):
    name: str = ""
    archive_id: str = ""
    title: str = ""
    words: str = ""
    date: ParsedDate | None = None
    edition: str = ""
    issue: str = ""
    page: int | None = None
    reel: str = ""
    exclusion: str = ""
    numeric_id: str = ""  # a numeric ancestor, which a descendant may identify as an archive id


class DirectoryTree:
    """The directories under `root`, and the components of `root` that belong to the archive."""

    def __init__(self, root: str, paths: Iterable[str] = ()) -> None:
        root = root.replace("\\", "/").rstrip("/")
        prefix = _USER_DIRECTORY.match(root)
        names = [name for name in root[prefix.end() if prefix else 0 :].split("/") if name]
        lettered = (name for name in reversed(root.split("/")) if re.search(r"[^\W\d_]", name))
        self.root_name = next(lettered, root.rpartition("/")[2] or "untitled")
        self._directories = {"": _parse_root(names)}
        # Beside 1921/37, the directory 1921/03 is an issue number and not March.
        self._numbered_years = {match[1] for path in paths if (match := _ISSUE_NUMBER.match(path))}

    def parse_directory(self, path: str) -> Directory:
        unparsed = []
        while path not in self._directories:
            unparsed.append(path)
            path = path.rpartition("/")[0]
        directory = self._directories[path]
        for path in reversed(unparsed):
            parent_path, _, name = path.rpartition("/")
            directory = _parse_child(directory, name, parent_path not in self._numbered_years)
            if _SYSTEM_DIRECTORY.fullmatch(name):
                directory = directory._replace(exclusion="in a hidden or system folder")
            self._directories[path] = directory
        return directory


def _parse_root(names: list[str]) -> Directory:
    """Above the root, a date is inherited only by directories that name the same issue."""
    directory = Directory()
    for name in names:
        parent, directory = directory, _parse_child(directory, name, True)
        is_inherited = directory.date is parent.date and not (directory.edition or directory.page)
        has_new_title = directory.title != parent.title
        if parent.date and is_inherited:
            is_recent = parent.date.year >= FIRST_DIGITAL_YEAR
            if is_recent or (has_new_title and not parent.date.day):
                directory = directory._replace(date=None, issue="")
        if has_new_title and not directory.date:
            directory = directory._replace(words="", edition="", issue="", page=None, numeric_id="")
    return directory._replace(exclusion="")


def _parse_child(parent: Directory, text: str, may_be_month: bool) -> Directory:
    text = normalize_name(text)
    date, archive_id, numeric_id = parent.date, parent.archive_id, parent.numeric_id
    if _BARCODE.fullmatch(text):
        lccn = parent.name if _NUMERIC_LCCN.fullmatch(parent.name) else archive_id
        keeps_date = date and date.day and date.year < FIRST_DIGITAL_YEAR and lccn != parent.name
        return Directory(text, lccn, parent.title, date=date if keeps_date else None, reel=text)
    if parent.name == "lccn" and text.isalnum():
        return Directory(text, text, parent.title)
    if _NDNP_BATCH.fullmatch(text):
        return Directory(text, archive_id, parent.title, reel=parent.reel)

    name = _parse_directory_name(text, date, may_be_month)
    if name.date and len(parent.name) == 7 and parent.name == numeric_id and not name.date.month:
        archive_id = numeric_id  # the British Library's 0002088/1832
    elif name.edition and len(numeric_id) in (8, 10) and text.startswith("ed-"):
        archive_id = numeric_id  # Chronicling America's 2010270501/1898-11-10/ed-1
    title, words = name.title, name.words
    if not name.date:
        is_issue_id = date and re.search(r"\d{3}", words)  # an issue id, below its date
        title, words = "" if is_issue_id else words, ""
        if date and date.day and len(text) == 1 and text.isalpha():
            title, name = "", ParsedName(edition=normalize_edition(text))
        if date and date.year >= FIRST_DIGITAL_YEAR and name.archive_id:
            date = None
    issue = [] if name.date else [parent.issue]
    if name.date or (date and not title):
        issue += [name.issue, name.counter.lstrip("0")]
    return Directory(
        text,
        name.archive_id or archive_id,
        title or parent.title,
        words or ("" if title else parent.words),
        name.date or date,
        name.edition or parent.edition,
        "-".join(filter(None, issue)),
        name.page if date and date.day and text[-1:].isdigit() else None,
        name.reel or parent.reel,
        name.exclusion or parent.exclusion,
        text if text.isdecimal() and len(text) > 6 and not name.date else numeric_id,
    )


def _parse_directory_name(
    text: str, parent_date: ParsedDate | None, may_be_month: bool
) -> ParsedName:
    # Most directories of a large archive are short numbers, which need no date search.
    is_number = len(text) < 4 and text.isdecimal()
    name = parse_around_date(text) if is_number else parse_name(text)
    date = name.date
    if parent_date and not parent_date.day and not date and may_be_month:
        match = complete_date(parent_date, text)
        return parse_around_date(text, match) if match else name
    if not date:
        return name
    if text.isdecimal():
        # A bare year is a counter in an issue's directory, but not in a delivery's.
        in_issue = parent_date and parent_date.month and parent_date.year < FIRST_DIGITAL_YEAR
        return ParsedName(counter=text) if in_issue and not date.month else name
    before, _, after = text.partition(date.text)
    is_range = False
    if (range_end := find_date(after)) and range_end.start <= 5:
        is_range = range_end.date.year >= date.year and range_end.date.precision == date.precision
    has_delivery_words = _DELIVERY.search(text) or (name.words and not name.title)
    is_delivery = not date.year or (date.year >= FIRST_DIGITAL_YEAR and has_delivery_words)
    if is_range or is_delivery:
        return ParsedName(archive_id=name.archive_id, words=extract_title(before), reel=name.reel)
    return name
