"""The part of a store that one run may change."""

from dataclasses import dataclass
from datetime import date, timedelta

from backnumber.align.settings import AlignSettings
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.io.filesystem.locations import make_absolute


@dataclass(frozen=True)
class Scope:
    sources: frozenset[SourceRef] = frozenset()
    from_date: date | None = None
    to_date: date | None = None
    # The days before and after that range whose papers its stories can be linked to.
    paper_margin_days: tuple[int, int] = (0, 0)

    @classmethod
    def from_settings(cls, settings: AlignSettings) -> Scope:
        sources = frozenset(
            (kind, make_absolute(location))
            for kind in settings.source_fields
            if (location := getattr(settings, kind))
        )
        margin_days = (settings.days_before + 1, settings.days_after)
        return cls(sources, settings.from_date, settings.to_date, margin_days)

    def has_day(self, kind: str, day: str) -> bool:
        days_before, days_after = self.paper_margin_days if kind == "papers" else (0, 0)
        return not day or (
            (self.from_date is None or day >= str(self.from_date - timedelta(days_before)))
            and (self.to_date is None or day <= str(self.to_date + timedelta(days_after)))
        )
