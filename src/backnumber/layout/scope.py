"""The part of a store that one run may change."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from backnumber.engine.ingest.nesting import ResolvedSource
from backnumber.engine.settings import DECODE_SECONDS
from backnumber.layout.readers.catalogue import get_title_key
from backnumber.layout.settings import REQUESTS_PER_SECOND, LayoutSettings


@dataclass(frozen=True)
class Scope:
    source: str
    title_keys: frozenset[str] = frozenset()  # empty for every title
    from_date: date = date.min
    to_date: date = date.max
    subdirectory: str = ""  # a location in the source; "" is all of it
    decode_seconds: float = field(default=DECODE_SECONDS, compare=False)
    requests_per_second: float = field(default=REQUESTS_PER_SECOND, compare=False)

    @classmethod
    def from_settings(cls, settings: LayoutSettings, resolved: ResolvedSource) -> Scope:
        titles = (settings.only_title, settings.title) if settings.only_title else ()
        return cls(
            resolved.source,
            frozenset(get_title_key(title) for title in titles if title),
            settings.from_date or date.min,
            settings.to_date or date.max,
            "" if resolved.location == resolved.source else resolved.location,
            settings.decode_seconds,
            settings.requests_per_second,
        )

    @property
    def is_whole_source(self) -> bool:
        return self == Scope(self.source)

    def has_title(self, title: str | None) -> bool:
        return not self.title_keys or get_title_key(title or "") in self.title_keys

    def has_year(self, title: str, year: str) -> bool:
        in_range = not year or self.from_date.year <= int(year) <= self.to_date.year
        return in_range and self.has_title(title)

    def has_month(self, title: str, month: str, sources: Collection[str]) -> bool:
        """Undated files, whose month is "", belong to every range."""
        in_range = not month or str(self.from_date)[:7] <= month <= str(self.to_date)[:7]
        return in_range and self.source in sources and self.has_title(title)

    def build_row_mask(self, rows: pa.Table) -> pa.ChunkedArray:
        dates, titles = rows["date"], rows["title"]
        in_range = pc.and_(
            pc.greater_equal(dates, self.from_date), pc.less_equal(dates, self.to_date)
        )
        selected = pa.array(filter(self.has_title, pc.unique(titles).to_pylist()), pa.string())
        mask = pc.and_(pc.fill_null(in_range, True), pc.is_in(titles, selected))
        return pc.and_(mask, self.build_path_mask(rows)) if self.subdirectory else mask

    def build_path_mask(self, rows: pa.Table) -> pa.ChunkedArray:
        return pc.starts_with(rows["path"], self.subdirectory and f"{self.subdirectory}/")
