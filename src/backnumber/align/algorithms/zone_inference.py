"""Infer the time zone of a source's UTC timestamps from the offsets of its other timestamps.

The evidence is summed over batches, so the result does not depend on how files are batched.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from backnumber.formats.dates.zones import ZoneResolver, list_city_zones

# The share of the stated offsets that a zone must explain.
_MIN_AGREEMENT = 0.9
_QUARTER_HOURS_PER_DAY = 96

# The number of timestamps for each UTC day (YYYY-MM-DD) and offset in minutes.
OffsetCounts = Counter[tuple[str, int]]


def summarize_evidence(zones: ZoneResolver) -> dict[str, Any]:
    """Return what `zones` recorded while a batch was read, as JSON values for its summary."""
    return {
        "has_timestamps": zones.has_timestamps,
        "offsets": {
            publisher: [[str(day), offset, count] for (day, offset), count in sorted(rows.items())]
            for publisher, rows in zones.offset_counts.items()
        },
        "utc_days": {
            publisher: sorted(map(str, days)) for publisher, days in zones.utc_days.items()
        },
    }


def collect_utc_days(summaries: Iterable[Mapping[str, Any]]) -> dict[str, set[str]]:
    """Return, by publisher, the days of the UTC timestamps in the batches' `summaries`."""
    utc_days = defaultdict(set)
    for summary in summaries:
        for publisher, days in summary.get("utc_days", {}).items():
            utc_days[publisher].update(days)
    return utc_days


def infer_zones(
    summaries: Collection[Mapping[str, Any]], utc_days: Mapping[str, Collection[str]]
) -> dict[str, str]:
    """Return a zone for each publisher in `utc_days` for which the batches' `summaries` show one.

    A publisher's own offsets decide. Without any, those of the whole source do.
    """
    if not utc_days:
        return {}
    # The key "" stands for the whole source.
    counts: dict[str, OffsetCounts] = defaultdict(Counter)
    for summary in summaries:
        for publisher, rows in summary.get("offsets", {}).items():
            for day, offset, count in rows:
                for key in {publisher, ""}:
                    counts[key][day, offset] += count
    keys = {publisher: publisher if publisher in counts else "" for publisher in utc_days}
    days_by_key: dict[str, set[str]] = defaultdict(set)
    for publisher, key in keys.items():
        days_by_key[key].update(utc_days[publisher])
    zones = {
        key: _select_zone(tuple(sorted(counts[key].items())), tuple(sorted(days)))
        for key, days in days_by_key.items()
    }
    return {publisher: zone for publisher, key in keys.items() if (zone := zones[key])}


def list_offsets(zone: str, day: str) -> tuple[int, ...]:
    """Return the offset of `zone` in minutes on the UTC `day`.

    On a day with a transition, return one for each quarter of an hour.
    """
    rules, midnight = ZoneInfo(zone), datetime.combine(date.fromisoformat(day), time(), UTC)

    def get_offset(quarter_hours: int) -> int:
        local = (midnight + timedelta(minutes=15 * quarter_hours)).astimezone(rules)
        return (local.utcoffset() or timedelta()) // timedelta(minutes=1)

    if (first := get_offset(0)) == get_offset(_QUARTER_HOURS_PER_DAY):
        return (first,)
    return tuple(map(get_offset, range(_QUARTER_HOURS_PER_DAY + 1)))


@lru_cache(maxsize=1024)
def _select_zone(
    counts: tuple[tuple[tuple[str, int], int], ...], utc_days: tuple[str, ...]
) -> str | None:
    """Return the tz database zone that explains the most `counts`, if it explains enough.

    Tied zones may differ on `utc_days`. The one in which most of these days are already local
    wins, as London does over Lagos after a summer at +01:00; then the most common rules.
    """
    max_misses = round((1 - _MIN_AGREEMENT) * sum(count for _, count in counts), 6)
    candidates: list[str] = []
    for zone in list_city_zones() if counts else ():
        misses = 0
        for (day, offset), count in counts:
            if offset not in list_offsets(zone, day) and (misses := misses + count) > max_misses:
                break
        else:
            if misses < max_misses:
                max_misses, candidates = misses, []
            candidates.append(zone)
    zones_by_rules = defaultdict(list)
    for zone in candidates:
        zones_by_rules[tuple(list_offsets(zone, day) for day in utc_days)].append(zone)
    if not zones_by_rules:
        return None
    rules = max(zones_by_rules, key=lambda rules: (rules.count((0,)), len(zones_by_rules[rules])))
    return zones_by_rules[rules][0]
