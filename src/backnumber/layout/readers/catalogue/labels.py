"""Catalogue the issues of a IIIF collection by their labels and dates."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from backnumber.formats.dates import parse_date
from backnumber.layout.readers.catalogue.names import parse_name
from backnumber.layout.readers.catalogue.records import CatalogueEntry, Draft, NamingOptions
from backnumber.layout.readers.catalogue.series import resolve_dates
from backnumber.layout.readers.catalogue.titles import resolve_titles


class LabelledIssue(NamedTuple):
    path: str
    label: str
    date: str
    collections: tuple[str, ...] = ()  # their labels, the nearest first
    problem: str = ""


def catalogue_labelled_issues(
    issues: Sequence[LabelledIssue], naming: NamingOptions
) -> list[CatalogueEntry]:
    drafts = [_build_draft(issue) for issue in issues]
    resolve_titles(drafts, "Untitled", naming.title)
    # Manifests with the same date and no edition are numbered in the collection's order.
    counts: Counter[object] = Counter()
    for draft in drafts:
        if draft.date and not draft.status:
            counts[key := (draft.title, draft.date[1:4])] += 1
            draft.edition = draft.edition or (str(counts[key]) if counts[key] > 1 else "")
    return resolve_dates(drafts, naming)


def _build_draft(issue: LabelledIssue) -> Draft:
    name = parse_name(issue.label)
    # Words without a date after them may describe the issue, as "Coronation number" does.
    parent_titles = (parent.title or parent.words for parent in map(parse_name, issue.collections))
    title = name.title or next(filter(None, parent_titles), name.words or name.archive_id)
    if title.count("(") > title.count(")"):
        title += ")"
    draft = Draft(issue.path, title, "record", "", name.date, name.edition, name.issue, 1, "", "")
    try:
        draft.date = parse_date(issue.date) if issue.date else name.date
    except ValueError as error:
        draft.date = None
        draft.reject("unreadable", f"its navDate is unusable: {error}")
    if issue.problem:
        draft.reject("unreadable", issue.problem)
    elif not draft.date:
        draft.reject("skipped", "it has no navDate, and no date in its label")
    elif name.exclusion:
        draft.reject("skipped", f"no issue proper, by its label ({name.exclusion})")
    return draft
