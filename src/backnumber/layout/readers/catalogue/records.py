"""The catalogue's options, intermediate records and results."""

import datetime
from dataclasses import dataclass
from typing import Literal, NamedTuple

from backnumber.formats.dates import DateOrder, ParsedDate


@dataclass(frozen=True)
class NamingOptions:
    title: str | None = None
    pattern: str | None = None
    date_order: DateOrder | None = None
    # For a series in which no date determines the order.
    default_order: DateOrder | None = None


class CatalogueEntry(NamedTuple):
    """The catalogue entry of one scan, or of one row of a listing."""

    path: str
    title: str | None
    date: datetime.date | None  # the first of the month or year if there is no day
    precision: str  # "day", "month" or "year"; "" when undated
    edition: str  # without a day, this distinguishes the issues of a period
    page: int | None
    reel: str
    status: str  # "" for a usable page, else "skipped" or "unreadable"
    reason: str


@dataclass(slots=True)
class Draft:
    """The fields parsed from one path, before the rest of its series resolves ambiguities."""

    path: str
    title: str
    title_source: Literal["directory", "name", "record"]  # record: archive id, pattern or listing
    words: str
    date: ParsedDate | None
    edition: str
    issue: str
    page: int | None
    counter: str
    reel: str
    status: str = ""
    reason: str = ""
    line: int = 0  # in a listing

    def reject(self, status: str, reason: str) -> None:
        """Only the first rejection takes effect."""
        if not self.status:
            self.status = status
            self.reason = f"line {self.line}: {reason}" if self.line else reason
