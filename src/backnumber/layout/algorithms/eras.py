"""Where a series of front pages divides into eras."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from backnumber.layout.algorithms.arrays import Array
from backnumber.layout.algorithms.change import Tally, strength
from backnumber.layout.algorithms.signature import WEIGHTS, features

# The signatures of the pages from one position up to another, fetched when asked for.
Signatures = Callable[[int, int], Array]

_MOST_BLOCKS = 1500
_MOST_CANDIDATES = 150
_NEAR_PAGES, _NEAR_DAYS = 12, 2 * 365
# Two pages make an era only when they stand for this long, or the series is tiny.
_SPARSE_ERA_DAYS = 3 * 365
_SHORTEST_ERA_DAYS = (14, 90)


class Series:
    """Pages in date order, summed in blocks of equal time so that memory is bounded."""

    def __init__(self, days: Array, signatures: Signatures) -> None:
        self.days = days
        self.signatures = signatures
        block_days = (days[-1] - days[0]) // _MOST_BLOCKS + 1
        blocks = (days - days[0]) // block_days
        self.edges: Array = np.r_[0, np.flatnonzero(np.diff(blocks)) + 1, len(days)]
        self._running = [Tally.of(signatures(0, 1)[:0])]
        for start, stop in pairwise(self.edges):
            self._running.append(self._running[-1] + Tally.of(signatures(start, stop)))

    def blocks(self, start: int, stop: int) -> Tally:
        return self._running[stop] - self._running[start]

    def pages(self, start: int, stop: int) -> Tally:
        return self._before(stop) - self._before(start)

    def sides(self, earlier: int, cut: int, later: int) -> tuple[Tally, Tally]:
        """The pages near a cut. Comparing only these keeps slow drift from passing for a break."""
        since = min(cut - _NEAR_PAGES, np.searchsorted(self.days, self.days[cut - 1] - _NEAR_DAYS))
        until = max(cut + _NEAR_PAGES, np.searchsorted(self.days, self.days[cut] + _NEAR_DAYS))
        # Out to whole blocks, whose sums are at hand.
        since = self.edges[np.searchsorted(self.edges, max(since, 0), side="right") - 1]
        until = self.edges[np.searchsorted(self.edges, min(until, len(self.days)))]
        return self.pages(max(since, earlier), cut), self.pages(cut, min(until, later))

    def best_cut(self, earlier: int, later: int) -> int:
        """The cut that leaves the least squared distance from pages to their side's mean.

        With running sums R, and a share s of the pages before the cut, it is where
        |R(cut) − (1−s)·R(earlier) − s·R(later)|² / (s·(1−s)) is largest.
        """
        cuts, products = np.arange(earlier + 1, later), self._products
        before = (self.edges[cuts] - self.edges[earlier]) / (
            self.edges[later] - self.edges[earlier]
        )
        after = 1 - before
        excess = (
            products[cuts, cuts]
            + after * (after * products[earlier, earlier] - 2 * products[earlier, cuts])
            + before * (before * products[later, later] - 2 * products[later, cuts])
            + 2 * before * after * products[earlier, later]
        )
        return int(cuts[np.argmax(excess / (before * after))])

    @cached_property
    def _products(self) -> Array:
        """Of every two running sums. Taking out the mean page keeps their digits."""
        mean = self._running[-1].mean
        sums = np.array([each.features - each.pages * mean for each in self._running])
        sums *= np.sqrt(WEIGHTS)
        return np.asarray(sums @ sums.T)

    def _before(self, page: int) -> Tally:
        block = int(np.searchsorted(self.edges, page, side="right")) - 1
        if self.edges[block] == page:
            return self._running[block]
        return self._running[block] + Tally.of(self.signatures(self.edges[block], page))


def era_starts(series: Series, count: int | None = None, least_strength: float = 1) -> list[int]:
    """The position of each era's first page.

    Cut too often, then give up the weakest cut until all that remain are redesigns or, if a
    count is given, until that many eras remain.
    """
    blocks = len(series.edges) - 1
    candidates = max(min(_MOST_CANDIDATES, (blocks + 1) // 2), 2 * (count or 1))
    cuts = _pruned(series, _merge_alike(series, candidates), count, least_strength)
    starts = [0]
    for earlier, cut, later in zip(cuts, cuts[1:], cuts[2:], strict=False):
        starts.append(_first_page(series, earlier, cut, later, after=starts[-1]))
    return starts


def threshold_starts(
    distances: Sequence[float], count: int | None = None, threshold: float | None = None
) -> tuple[list[int], float]:
    """The paper's cuts: each period whose distance from the one before passes a threshold.

    The paper leaves the threshold open; ours is the mean distance plus one standard deviation.
    Returns the index of each era's first period, and the threshold.
    """
    if not len(distances):
        return [0], 0.0
    if threshold is None:
        threshold = float(np.mean(distances) + np.std(distances))
    ranked = np.argsort(-np.asarray(distances), kind="stable")
    cuts = ranked[: count - 1] if count else [i for i in ranked if distances[i] > threshold]
    return [0, *sorted(int(cut) + 1 for cut in cuts)], threshold


def _merge_alike(series: Series, count: int) -> list[int]:
    """Ward's merging of neighbours, down to `count` runs of blocks."""
    cuts = list(range(len(series.edges)))

    def cost(index: int) -> float:
        left = series.blocks(cuts[index - 1], cuts[index])
        right = series.blocks(cuts[index], cuts[index + 1])
        difference = left.mean - right.mean
        return float(difference**2 @ WEIGHTS) / (1 / left.pages + 1 / right.pages)

    costs = [np.inf, *map(cost, range(1, len(cuts) - 1)), np.inf]
    while len(cuts) - 1 > count:
        cheapest = costs.index(min(costs))
        del cuts[cheapest], costs[cheapest]
        for index in (cheapest - 1, cheapest):
            if 0 < index < len(cuts) - 1:
                costs[index] = cost(index)
    return cuts


def _pruned(series: Series, cuts: list[int], count: int | None, least: float) -> list[int]:
    shortest = np.clip((series.days[-1] - series.days[0]) / 12, *_SHORTEST_ERA_DAYS)

    def is_episode(start: int, stop: int) -> bool:
        """Too brief for an era, counting half of the time to the pages on either side."""
        first, last = series.edges[start], series.edges[stop] - 1
        around = series.days[np.clip([first - 1, first, last, last + 1], 0, len(series.days) - 1)]
        days = (around[2:].sum() - around[:2].sum()) / 2
        fewest = 2 if days > _SPARSE_ERA_DAYS or len(series.edges) <= 8 else 3
        return bool(stop - start < fewest or days < shortest)

    @cache
    def standing(earlier: int, cut: int, later: int) -> tuple[bool, float]:
        lasting = not (is_episode(earlier, cut) or is_episode(cut, later))
        return lasting, strength(*series.sides(*series.edges[[earlier, cut, later]]))

    while len(cuts) > 2 and len(cuts) - 1 != count:
        weakest, index = min(
            (standing(*cuts[index - 1 : index + 2]), index) for index in range(1, len(cuts) - 1)
        )
        if len(cuts) - 1 < (count or 0) or (count is None and weakest >= (True, least)):
            break
        del cuts[index]
        if weakest >= (True, 1):
            continue  # giving up a real redesign is no reason to date its neighbours differently
        for moved in (index - 1, index):
            if 0 < moved < len(cuts) - 1:
                cuts[moved] = series.best_cut(cuts[moved - 1], cuts[moved + 1])
    return cuts


def _first_page(series: Series, earlier: int, cut: int, later: int, after: int) -> int:
    """Among the single pages around a cut, the first that goes with the later design."""
    old, new = (side.mean for side in series.sides(*series.edges[[earlier, cut, later]]))
    start, stop = max(int(series.edges[cut - 1]), after), int(series.edges[cut + 1])
    pages = features(series.signatures(start, stop))
    gains = np.cumsum((pages - (old + new) / 2) @ ((old - new) * WEIGHTS))[:-1]
    # Editions of one day stay together.
    gains[np.diff(series.days[start:stop]) == 0] = -np.inf
    return start + 1 + int(np.argmax(gains))
