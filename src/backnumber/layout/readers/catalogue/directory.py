"""Catalogue the scans under a directory."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter

from backnumber.errors import InputError
from backnumber.formats.dates import FIRST_DIGITAL_YEAR, ParsedDate
from backnumber.formats.mets import IssueMets
from backnumber.layout.readers.catalogue.days import resolve_days
from backnumber.layout.readers.catalogue.ndnp import apply_mets
from backnumber.layout.readers.catalogue.paths import apply_pattern_fields, build_drafts
from backnumber.layout.readers.catalogue.patterns import PathPattern
from backnumber.layout.readers.catalogue.records import CatalogueEntry, Draft, NamingOptions
from backnumber.layout.readers.catalogue.series import number_pages, resolve_dates
from backnumber.layout.readers.catalogue.titles import resolve_titles
from backnumber.layout.readers.catalogue.tree import Directory, DirectoryTree
from backnumber.layout.readers.scan_formats import is_scan


def catalogue_directory(
    root: str, paths: Sequence[str], mets: Mapping[str, IssueMets | str], naming: NamingOptions
) -> list[CatalogueEntry]:
    """Return one entry for each scan in `paths`, sorted by path.

    `mets` maps each path from `find_issue_mets_paths` to its content or its read error.
    """
    pattern = PathPattern(naming.pattern) if naming.pattern is not None else None
    paths_by_directory: dict[str, list[str]] = defaultdict(list)
    for path in filter(is_scan, paths):
        paths_by_directory[path.rpartition("/")[0]].append(path)
    mets_by_directory: dict[str, dict[str, IssueMets | str]] = defaultdict(dict)
    for path, issue in mets.items():
        mets_by_directory[path.rpartition("/")[0]][path] = issue

    tree = DirectoryTree(root, paths_by_directory)
    groups = []
    date_pool: dict[ParsedDate, ParsedDate] = {}
    for path, files in paths_by_directory.items():
        directory = tree.parse_directory(path)
        group = build_drafts(directory, files, date_pool)
        if path in mets_by_directory:
            apply_mets(group, mets_by_directory[path])
        groups.append((directory, group))
    _remove_delivery_dates(groups)
    drafts = [draft for _, group in groups for draft in group]
    if pattern:
        _apply_pattern(pattern, root, drafts)
    for directory, group in groups:
        _skip_undated(directory, group)

    resolve_titles(drafts, tree.root_name, naming.title)
    if not any(f"{{{field}}}" in (naming.pattern or "") for field in ("date", "day")):
        resolve_days(groups)
    number_pages(drafts)
    groups.clear()
    drafts.sort(key=attrgetter("path"))
    return resolve_dates(drafts, naming)


def _remove_delivery_dates(groups: list[tuple[Directory, list[Draft]]]) -> None:
    """Remove a directory's recent date if it contains much older issues: it dates the delivery."""
    deliveries = {
        date
        for directory, group in groups
        if (date := directory.date) and date.year >= FIRST_DIGITAL_YEAR
        if any(draft.date and draft.date.year < date.year - 1 for draft in group)
    }
    for directory, group in groups:
        if directory.date in deliveries:
            for draft in group:
                if draft.date is directory.date:
                    draft.date = None


def _apply_pattern(pattern: PathPattern, root: str, drafts: list[Draft]) -> None:
    root, matched = root.replace("\\", "/").rstrip("/"), False
    for draft in drafts:
        if fields := pattern.match(f"{root}/{draft.path}"):
            apply_pattern_fields(draft, fields)
            matched = True
        else:
            draft.date = None
            draft.reject("skipped", "its path does not match --pattern")
    if drafts and not matched:
        raise InputError(
            f"--pattern matches no scan in {root}; it must match the end of a path such as "
            f"'{min(draft.path for draft in drafts)}'"
        )


def _skip_undated(directory: Directory, drafts: list[Draft]) -> None:
    if not (undated := [draft for draft in drafts if not draft.date]):
        return
    reason = "no date in its name or folders; give --pattern, or a listing with path and date"
    if directory.archive_id and directory.reel == directory.name:
        reason = "a reel target: it lies in the reel's folder, outside any issue"
    titles = {draft.title for draft in drafts if draft.date}
    for draft in undated:
        draft.reject("skipped", reason)
        if len(titles) == 1 and draft.title_source == "directory":
            (draft.title,) = titles
