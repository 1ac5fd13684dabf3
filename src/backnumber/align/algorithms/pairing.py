"""Which papers a newscast is matched with.

Editions lie on one line: position 0 is the broadcast day's morning paper, 1 its evening paper,
2 the next morning's, and so on.
"""

from typing import NamedTuple

# From these minutes on, a newscast's first paper is at position 0, 1 and 2.
_STARTS = (4 * 60, 11 * 60, 28 * 60)


class CandidateWindow(NamedTuple):
    days_before: int = 0
    days_after: int = 1

    def positions(self, minutes: int | None) -> range:
        """By default, the paper that comes out with a newscast and the one after it."""
        if minutes is None:
            return range(-2 * self.days_before, 2 * self.days_after + 2)
        first = sum(minutes >= start for start in _STARTS) - 1
        return range(first - 2 * self.days_before, first + max(2 * self.days_after, 1))

    def days(self, minutes: int | None) -> range:
        """The same in days from the broadcast day, for papers of unknown edition."""
        positions = self.positions(minutes)
        return range(
            min(positions[0] // 2, -self.days_before), max(positions[-1] // 2, self.days_after) + 1
        )

    def allows(self, minutes: int | None, days_later: int, edition: str) -> bool:
        if not edition:
            return days_later in self.days(minutes)
        return 2 * days_later + (edition == "evening") in self.positions(minutes)
