"""Group drafts by publication, and select the spelling of each title."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from backnumber.errors import InputError
from backnumber.formats.dates import ParsedDate
from backnumber.layout.readers.catalogue.records import Draft
from backnumber.layout.readers.catalogue.title_words import extract_title, get_title_key

Day = tuple[int, int, int]

# A separate number, or a word that contains five digits. "paper2" does not match.
_NUMBER = re.compile(r"(?<![^\W_])(?:\d+|[^\W_]*\d{5}[^\W_]*)(?![^\W_])")
_SUN = re.compile(r"[\W_]+sun$", re.I)
# Newspapers.com always writes the weekday: Title_Sun__Mar_6__1921_.
_WEEKDAY_SLOT = re.compile(r"_Sun__[A-Z][a-z]{2}_\d\d?__\d{4}")


def resolve_titles(drafts: Sequence[Draft], fallback: str, override: str | None) -> None:
    _promote_words(drafts)
    _strip_sunday_suffixes(drafts)
    _strip_counters(drafts)
    counts = Counter(draft.title or fallback for draft in drafts)
    spellings: dict[str, str] = {}
    for title in sorted(counts, key=lambda title: (-counts[title], title)):
        spellings.setdefault(get_title_key(title), title)
    canonical = {title: spellings[get_title_key(title)] for title in counts}
    for draft in drafts:
        draft.title = canonical[draft.title or fallback]
    if override:
        _require_single_title(drafts, override)
        for draft in drafts:
            draft.title = override


def _group_days(drafts: Iterable[Draft], by_words: bool = False) -> dict[str, set[Day]]:
    days = defaultdict(set)
    for draft in drafts:
        if draft.date and not draft.status:
            days[get_title_key(draft.words) if by_words else draft.title].add(draft.date[1:4])
    return days


def _has_overlap[Bound: (int, Day)](spans: Iterable[tuple[Bound, Bound]]) -> bool:
    return any(later[0] <= earlier[1] for earlier, later in pairwise(sorted(spans)))


def _promote_words(drafts: Sequence[Draft]) -> None:
    """Words after the date are titles when they recur, unlike "1912-04-16 Titanic"."""
    by_title = defaultdict(list)
    for draft in drafts:
        if draft.title_source == "directory" and not draft.status:
            by_title[draft.title].append(draft)
    for title, group in by_title.items():
        described = [draft for draft in group if len(draft.words) > 1]
        if len(described) < 0.9 * len(group):
            continue
        days = _group_days(described, by_words=True)
        recurring_count = sum(len(dates) > 1 for dates in days.values())
        if recurring_count >= (2 if title else 1) and 2 * recurring_count > len(days):
            for draft in described:
                draft.title, draft.title_source = draft.words, "name"


def _strip_sunday_suffixes(drafts: Sequence[Draft]) -> None:
    """Rename `Globe Sun` to `Globe` if it appears only on Sundays and `Globe` on other days."""
    groups = defaultdict(list)
    for draft in drafts:
        if draft.title_source == "name" and _SUN.search(draft.title):
            groups[get_title_key(draft.title)].append(draft)
    existing_keys = set(map(get_title_key, {draft.title for draft in drafts})) if groups else set()
    for group in groups.values():
        key = get_title_key(_SUN.sub("", group[0].title))
        has_weekday = all(_WEEKDAY_SLOT.search(draft.path) for draft in group)
        is_on_sundays = sum(_may_be_sunday(draft.date) for draft in group) >= 0.9 * len(group)
        if (key in existing_keys or has_weekday) and key != "the" and is_on_sundays:
            for draft in group:
                draft.title = _SUN.sub("", draft.title)


def _may_be_sunday(date: ParsedDate | None) -> bool:
    if not date:
        return False
    month_days = [(date.month, date.day)]
    if date.ambiguous_format:
        month_days.append((date.day, date.month))
    return any(
        1 <= month <= 12
        and 1 <= day <= calendar.monthrange(date.year, month)[1]
        and calendar.weekday(date.year, month, day) == calendar.SUNDAY
        for month, day in month_days
    )


def _strip_counters(drafts: Sequence[Draft]) -> None:
    """Merge `Herald 1` and `Herald 2` into one title, unless their date ranges overlap."""
    titles = {draft.title for draft in drafts if draft.title_source != "record"}
    if not any(_NUMBER.search(title) for title in titles):
        return
    days = _group_days(draft for draft in drafts if draft.title_source != "record")
    variants = defaultdict(list)
    for title in days:
        variants[get_title_key(extract_title(_NUMBER.sub("", title)))].append(title)
    renamed: dict[str, str] = {}
    for key, group in variants.items():
        spans = [(min(days[title]), max(days[title])) for title in group if len(days[title]) > 1]
        are_parts = not _has_overlap(spans) if key else 2 * len(spans) < len(group)
        if len({get_title_key(title) for title in group}) > 1 and are_parts:
            renamed |= {title: extract_title(_NUMBER.sub("", title)) for title in group}
    for draft in drafts:
        if draft.title in renamed and draft.title_source != "record":
            draft.title = renamed[draft.title]


def _require_single_title(drafts: Sequence[Draft], override: str) -> None:
    """Raise InputError unless the titles are consecutive directories or per-file descriptions."""
    days = _group_days(drafts)
    if len(days) < 2:
        return
    usable = (draft for draft in drafts if draft.date and not draft.status)
    sources = {(draft.title_source, draft.title) for draft in usable}
    recorded = {title for source, title in sources if source == "record"}
    named = {title for source, title in sources if source != "directory"}
    years = [(min(dates)[0], max(dates)[0]) for dates in days.values()]
    single_day_count = sum(len(dates) == 1 for dates in days.values())
    are_descriptions = len(days) > 3 and 2 * single_day_count > len(days)
    if len(recorded) > 1 or (not are_descriptions and (len(named) > 1 or _has_overlap(years))):
        titles = ", ".join(sorted(days)[:8]) + (", ..." if len(days) > 8 else "")
        raise InputError(
            f"--title '{override}' names one publication, but the input has {len(days)}: {titles}. "
            "Leave out --title to keep them apart, or choose one with --only-title; if they are "
            "one, mark the title's position in the path with --pattern"
        )
