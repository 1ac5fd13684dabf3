"""Conversion of timestamps with a UTC offset to local time."""

import datetime
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

# CST and IST are left out: each names zones on several continents.
OFFSET_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "JST": 9, "KST": 9, "BST": 1, "CET": 1, "CEST": 2}
OFFSET_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

# "NEW YORK, March 4 (Reuters) -" or "Tokyo (AP) —". A state or country after the city does not
# match, because "PARIS, Texas" is not in Europe/Paris.
_CITY_DATELINE = re.compile(
    r"(?P<city>[^\W\d_][^\d,(:–—]{1,30}?)(?:,[^(–—]{0,12}\d[^(–—]{0,16}?)?"
    r"(?: ?\([^()]{1,30}\) ?[-–—:]| --? | ?[–—])"
)


class ZoneResolver:
    """Converts timestamps to local time, and records the evidence for inferring a zone.

    With `zone`, every timestamp is converted to it. Without, a timestamp with a nonzero offset is
    already local, and one in UTC takes its publisher's entry in `inferred_zones`, if there is one.
    A publisher is a host name, the value of an outlet column, or "".
    """

    def __init__(self, zone: str | None = None, inferred_zones: Mapping[str, str] = {}) -> None:
        self.zone = ZoneInfo(zone) if zone else None
        self._inferred_zones = inferred_zones
        self.has_timestamps = False
        # By publisher: the number of timestamps for each UTC day and offset in minutes.
        self.offset_counts: dict[str, Counter[tuple[datetime.date, int]]] = defaultdict(Counter)
        # By publisher: the days of the UTC timestamps, whose local day depends on the inference.
        self.utc_days: dict[str, set[datetime.date]] = defaultdict(set)

    def localize(
        self, timestamp: datetime.datetime, publisher: str = "", lead: str = ""
    ) -> datetime.datetime:
        """Return `timestamp` in local time. A city that opens `lead` is the last resort for UTC."""
        offset = timestamp.utcoffset()
        if offset is None:
            return timestamp
        self.has_timestamps = True
        if self.zone:
            return timestamp.astimezone(self.zone)
        utc_day = timestamp.astimezone(datetime.UTC).date()
        if offset:
            self.offset_counts[publisher][utc_day, offset // datetime.timedelta(minutes=1)] += 1
            return timestamp
        self.utc_days[publisher].add(utc_day)
        name = self._inferred_zones.get(publisher) or find_dateline_zone(lead)
        return timestamp.astimezone(ZoneInfo(name)) if name else timestamp


@cache
def list_city_zones() -> tuple[str, ...]:
    """Return the tz database's `Area/Location` names, sorted."""
    names = available_timezones()
    return tuple(sorted(name for name in names if "/" in name and not name.startswith("Etc/")))


def find_dateline_zone(lead: str) -> str | None:
    """Return the zone of the city in a dateline that opens `lead`, if the tz database names it."""
    dateline = _CITY_DATELINE.match(lead)
    return _index_zones_by_city().get(_normalize_city(dateline["city"])) if dateline else None


@cache
def _index_zones_by_city() -> dict[str, str]:
    """Aliases such as US/Central and Australia/West name regions, and are left out."""
    continents = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/")
    regions = {"north", "south", "west"}
    names = (name for name in list_city_zones() if name.startswith(continents))
    zones = {_normalize_city(name.rpartition("/")[2]): name for name in names}
    return {city: name for city, name in zones.items() if city not in regions}


def _normalize_city(city: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", city).lower())
