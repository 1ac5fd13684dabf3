"""Select each issue's front page, and rank its copies."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence

from backnumber.layout.readers.catalogue.names import get_stem, parse_name, split_name
from backnumber.layout.readers.catalogue.records import CatalogueEntry
from backnumber.layout.readers.scan_formats import get_decode_cost

NaturalKey = tuple[tuple[int, str], ...]

_THUMBNAIL = re.compile(r"(?<![a-z])(?:thumb(?:nail)?s?|previews?|low[-_ ]?res)(?![a-z])", re.I)
_SECOND_EXTENSION = re.compile(r"\.(?:tiff?|jp2|pdf|png|jpe?g)$|[-_. ]thumb(?:nail)?$")
_TIMES_OF_DAY = {"midday": 1, "evening": 2}


def choose_front_pages(
    entries: Sequence[CatalogueEntry], all_editions: bool
) -> tuple[list[list[int]], dict[int, str]]:
    """Select the front pages among the usable `entries` of one title.

    Returns the indices of each front page's copies, best first, with the issues in date order,
    and the reason for skipping each other index.
    """
    dates: dict[tuple[datetime.date, str], dict[str, list[int]]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        edition = entry.edition or ("1" if entry.precision == "day" else "")
        editions = dates[entry.date or datetime.date.min, entry.precision]
        editions.setdefault(edition, []).append(index)

    issues: list[list[int]] = []
    reasons: dict[int, str] = {}
    for (_, precision), editions in sorted(dates.items()):
        has_edition = False
        for edition in sorted(editions, key=_get_edition_key):
            files = {index: entries[index] for index in editions[edition]}
            copies = _find_front_page_copies(files)
            for index in files.keys() - copies:
                reasons[index] = _get_skip_reason(files[index], bool(copies) or precision != "day")
            if copies and has_edition:
                reasons |= dict.fromkeys(copies, "a later edition; --all-editions uses it too")
            elif copies:
                issues.append(sorted(copies, key=lambda index: _get_copy_rank(entries[index])))
                # Without a day, each edition value is a separate issue.
                has_edition = precision == "day" and not all_editions
    return issues, reasons


def _find_front_page_copies(files: dict[int, CatalogueEntry]) -> list[int]:
    pages = {entry.page for entry in files.values() if entry.page is not None}
    first_page = 0 if 0 in pages else 1  # some scanners count from 0
    explicit = [index for index, entry in files.items() if entry.page == first_page]
    stems = {index: _get_base_stem(entry) for index, entry in files.items() if entry.page is None}
    if not stems:
        return explicit
    issue_files = {index for index, stem in stems.items() if _is_issue_name(stem)}
    if pages:
        front_stems = {_get_base_stem(files[index]) for index in explicit}
        issue_files |= {index for index, stem in stems.items() if stem in front_stems}
        return explicit + sorted(issue_files)
    # Beside numbered scans, a name without a number is the whole issue or its first page.
    page_stems = [stem for index, stem in stems.items() if index not in issue_files]
    first = min(page_stems, key=_get_natural_key, default=None)
    if any(split_name(files[index].path)[1] != "pdf" for index in issue_files):
        first = first if first and re.search(r"(?<!\d)0*1$", first) else None
    copies = [index for index in stems if index in issue_files or stems[index] == first]
    # Without an original, "x (1)" and "x (2)" are pages from a bulk rename.
    names = {index: split_name(files[index].path)[0] for index in copies}
    if all(re.search(r"\(\d+\)$", name) for name in names.values()):
        first_name = min(names.values(), key=_get_natural_key)
        return [index for index in copies if names[index] == first_name]
    return copies


def _get_base_stem(entry: CatalogueEntry) -> str:
    return _SECOND_EXTENSION.sub("", get_stem(entry.path).lower())


def _is_issue_name(stem: str) -> bool:
    name = parse_name(stem)
    if not (name.date and name.date.day) or name.counter or name.issue:
        return False
    return bool(name.archive_id) or not re.search(r"\d", stem.partition(name.date.text)[0])


def _get_skip_reason(entry: CatalogueEntry, has_front_page: bool) -> str:
    if entry.page is None:
        if has_front_page:
            return "taken for an inner page: another file of its issue comes first"
        return "its page number is unknown, and the issue's front page is absent"
    reason = f"inner page (page {entry.page})"
    return reason if has_front_page else f"{reason}; the issue's front page is absent"


def _get_natural_key(text: str) -> tuple[NaturalKey, str]:
    """Return a sort key by which 2 precedes 10."""
    parts = re.split(r"([0-9]+)", text.lower())
    numbers = [part.lstrip("0") if index % 2 else part for index, part in enumerate(parts)]
    return tuple((len(part) * (index % 2), part) for index, part in enumerate(numbers)), text


def _get_edition_key(edition: str) -> tuple[bool, int, tuple[NaturalKey, str]]:
    return not edition.isdigit(), _TIMES_OF_DAY.get(edition, 3), _get_natural_key(edition)


def _get_copy_rank(entry: CatalogueEntry) -> tuple[object, ...]:
    """Full-size before thumbnails, then the cheapest to decode, then originals before copies."""
    return (
        bool(_THUMBNAIL.search("/".join(entry.path.split("/")[-2:]))),
        get_decode_cost(entry.path),
        entry.page is None,
        get_stem(entry.path) != split_name(entry.path)[0],
        _get_natural_key(entry.path),
        entry.edition,
        entry.reel,
    )
