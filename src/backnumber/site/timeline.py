"""Monthly counts and eras on an axis of fractional years."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

_MAX_YEARS_BY_MONTH = 12
_MAX_TICKS = 7
_TICK_INTERVALS: list[int] = [factor * 10**power for power in range(5) for factor in (1, 2, 5)]


class Bar(NamedTuple):
    period: str
    start: float
    amount: int


class Timeline:
    def __init__(self, months: Mapping[str, int], eras: Sequence[tuple[date, date]] = ()) -> None:
        self.start, self.end = int(min(months)[:4]), int(max(months)[:4]) + 1
        year_count = self.end - self.start
        is_monthly = year_count <= _MAX_YEARS_BY_MONTH
        self.unit, self.step = ("month", 1 / 12) if is_monthly else ("year", 1.0)
        counts: Counter[str] = Counter()
        for month in sorted(months):
            counts[month if is_monthly else month[:4]] += months[month]
        self.bars = [
            Bar(period, int(period[:4]) + (int(period[5:] or 1) - 1) / 12, count)
            for period, count in counts.items()
        ]
        self.max_amount = max(counts.values()) or 1
        self.eras = [(_to_fractional_year(start), _to_fractional_year(end)) for start, end in eras]
        # A gap shorter than two bars is only the interval between two issues, and is closed.
        for index, ((start, end), (next_start, _)) in enumerate(pairwise(self.eras[:])):
            if next_start - end < 2 * self.step:
                self.eras[index] = (start, next_start)
        interval = next(years for years in _TICK_INTERVALS if year_count <= years * _MAX_TICKS)
        self.ticks = [year for year in range(self.start, self.end + 1) if year % interval == 0]

    def format_offset(self, year: float) -> str:
        return self.format_width(year - self.start)

    def format_width(self, years: float) -> str:
        return f"{years / (self.end - self.start):.2%}"


def _to_fractional_year(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / 366
