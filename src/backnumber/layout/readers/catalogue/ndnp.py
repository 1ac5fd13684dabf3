"""NDNP issues. Their file names are scan counters, so the page order comes from the METS."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain

from backnumber.formats.dates import YEAR, parse_date
from backnumber.formats.mets import IssueMets
from backnumber.layout.readers.catalogue.names import get_stem, normalize_edition
from backnumber.layout.readers.catalogue.records import Draft
from backnumber.layout.readers.scan_formats import is_scan

# YYYYMMDDEE.xml, or its validated copy YYYYMMDDEE_1.xml.
_ISSUE_METS = re.compile(rf"((?:.*/)?{YEAR}[01]\d[0-3]\d\d\d)(?:_1)?\.xml", re.I)


def find_issue_mets_paths(paths: Sequence[str]) -> list[str]:
    """Return one METS path for each NDNP issue that has scans."""
    issues: dict[str, str] = {}
    for path in sorted(path for path in paths if path[-4:].lower() == ".xml"):
        if match := _ISSUE_METS.fullmatch(path):
            issues.setdefault(match[1], path)
    if not issues:
        return []
    scan_stems = {path.rpartition(".")[0] for path in paths if is_scan(path)}
    directories = {scan.rpartition("/")[0] for scan in scan_stems}
    # An XML file with the stem of a scan is that page's ALTO.
    return [
        path
        for issue, path in issues.items()
        if issue.rpartition("/")[0] in directories and path[:-4] not in scan_stems
    ]


def apply_mets(drafts: Sequence[Draft], mets: Mapping[str, IssueMets | str]) -> None:
    """Update one directory's `drafts` from its METS files. A str in `mets` is a read error."""
    unmatched: dict[str, list[Draft]] = {}
    for draft in drafts:
        unmatched.setdefault(get_stem(draft.path).lower(), []).append(draft)
    read_error = ""
    for path, issue in sorted(mets.items()):
        if isinstance(issue, str):
            read_error = f"{path} cannot be read, so the order of pages is unknown: {issue}"
            continue
        date = parse_date(issue.date) if issue.date else None
        edition = normalize_edition(issue.edition)
        for page, files in enumerate(issue.pages, 1):
            for draft in chain(*(unmatched.pop(get_stem(file).lower(), ()) for file in files)):
                draft.page, draft.counter = page, ""
                draft.date = date or draft.date
                draft.edition = edition or draft.edition
                draft.reel = draft.reel or issue.reel
                if issue.lccn:
                    draft.title, draft.title_source = issue.lccn, "record"
    for draft in (draft for group in unmatched.values() for draft in group if draft.page is None):
        if read_error:
            draft.reject("unreadable", f"{read_error}; repair it, or give the pages in a listing")
        else:
            draft.reject("skipped", "the issue's METS does not name it as a page")
