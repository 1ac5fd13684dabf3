"""Page numbers and date orders, inferred from all drafts of one title."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence

from backnumber.formats.dates import ParsedDate, infer_date_orders, resolve_date
from backnumber.formats.dates.written import AFTER_YEAR
from backnumber.layout.readers.catalogue.names import get_stem
from backnumber.layout.readers.catalogue.records import CatalogueEntry, Draft, NamingOptions

_SECTION_PAGE = re.compile(r"(?:^|[-_. ])(?:p|[Pp]age)?([A-OQ-Za-e])-?(\d\d?)$")


def number_pages(drafts: Sequence[Draft]) -> None:
    """Treat unlabelled numbers as pages if most issues start at 1, and otherwise as counters."""
    _number_sections(drafts)
    dated = [draft for draft in drafts if draft.date and not draft.status]
    numbered = [draft for draft in dated if draft.counter and draft.page is None]
    min_counters: dict[tuple[str, ParsedDate | None, str, str], int] = {}
    for draft in numbered:
        issue, number = (draft.title, draft.date, draft.edition, draft.issue), int(draft.counter)
        min_counters[issue] = min(number, min_counters.get(issue, number))
    votes: dict[str, int] = defaultdict(int)
    for (title, *_), number in min_counters.items():
        votes[title] += 1 if number == 1 else -1
    for draft in numbered:
        first = min_counters[draft.title, draft.date, draft.edition, draft.issue]
        # An issue that starts far beyond 1 is from a delivery with running numbers.
        if votes[draft.title] > 0 and 1 <= first <= 8:
            draft.page = int(draft.counter)
        elif draft.date and not draft.date.day and first > 1 and len(draft.counter) <= 2:
            draft.issue = f"{draft.issue}-{int(draft.counter)}".lstrip("-")  # 1956-08_14_8


def _number_sections(drafts: Sequence[Draft]) -> None:
    """A1 is a front page and B1 is not. Letters are sections only in a series with an A or B."""
    lettered = [
        (draft, match[1], int(match[2]))
        for draft in drafts
        if draft.date and draft.date.day and not draft.status
        if draft.page is None or "F" in draft.path
        if (match := _SECTION_PAGE.search(get_stem(draft.path)))
        # F1 was read as folio 1.
        if draft.page is None or (match[1] == "F" and not draft.line)
    ]
    sectioned_titles = {draft.title for draft, letter, _ in lettered if letter in "AaB"}
    for draft, letter, page in lettered:
        if draft.title in sectioned_titles and letter in "Aa":
            draft.page, draft.counter = page, ""
        elif draft.title in sectioned_titles:
            draft.reject("skipped", f"a page of section {letter.upper()}, not a front page")


def resolve_dates(drafts: list[Draft], naming: NamingOptions) -> list[CatalogueEntry]:
    """Convert `drafts` to entries. The list is emptied, so that both are not in memory at once."""
    series = defaultdict(set)
    for draft in drafts:
        if draft.date and draft.date.ambiguous_format:
            series[draft.title, draft.date.ambiguous_format].add(draft.date)
    series_orders = {key: infer_date_orders(dates) for key, dates in series.items()}
    for (title, spelling), orders in series_orders.items():
        if naming.default_order and not orders and spelling != AFTER_YEAR:
            series_orders[title, spelling] = {naming.default_order}

    entries = []
    previous: tuple[str, ParsedDate | None] = ("", None)
    date: datetime.date | None = None
    precision = reason = ""
    drafts.reverse()
    while drafts:
        draft = drafts.pop()
        title, written = draft.title, draft.date
        if (title, written) != previous:  # the pages of an issue are consecutive
            previous, date, precision, reason = (title, written), None, "", ""
            try:
                if written:
                    orders = series_orders.get((title, written.ambiguous_format), set())
                    date = resolve_date(written, naming.date_order, orders)
                    precision = written.precision
            except ValueError as error:
                reason = str(error)
        if reason:
            draft.reject("unreadable", reason)
        edition = draft.edition
        if precision in ("month", "year"):
            edition = "-".join(filter(None, (draft.issue, edition)))
        fields = draft.path, title, date, precision, edition, draft.page, draft.reel
        entries.append(CatalogueEntry(*fields, draft.status, draft.reason))
    return entries
