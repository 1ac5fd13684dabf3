"""The order of topics that agrees with the most pairs of sections in the examples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from backnumber.overview.algorithms.heading_clusters import Cluster

EXACT_TOPICS = 14


def precedence(topics: Sequence[Cluster]) -> NDArray[np.int64]:
    """[a, b] counts the articles in which a comes before b."""
    places = np.full((len(topics), 1 + max(max(topic.articles) for topic in topics)), np.nan)
    for row, topic in zip(places, topics, strict=True):
        for uses in topic.uses.values():
            np.fmin.at(row, [use.article for use in uses], [use.place for use in uses])
    return np.array([(row < places).sum(axis=1) for row in places])


def greedy_order(before: NDArray[np.int64]) -> list[int]:
    """Next comes the topic that most outweighs the rest (Cohen, Schapire and Singer, 1998)."""
    margins, left, order = before - before.T, list(range(len(before))), []
    while left:
        order.append(left.pop(int(margins[np.ix_(left, left)].sum(axis=1).argmax())))
    return order


def best_order(before: NDArray[np.int64]) -> list[int]:
    """Maximises Σ before[a, b] over a ahead of b. Among equals, the given order stands.

    Past EXACT_TOPICS, each run of that many in the greedy order is put right in turn.
    """
    if len(before) <= EXACT_TOPICS:
        return _exact_order(before)
    order = np.array(greedy_order(before))
    for start in range(0, len(order) - EXACT_TOPICS // 2, EXACT_TOPICS // 2):
        run = order[start : start + EXACT_TOPICS]
        run[:] = run[_exact_order(before[np.ix_(run, run)])]
    return [int(at) for at in order]


def _exact_order(before: NDArray[np.int64]) -> list[int]:
    """best(S) = max over a in S of best(S − a) + Σ before[a, S], with sets as bits."""
    count = len(before)
    gains = (((np.arange(1 << count)[:, None] >> np.arange(count)) & 1) @ before.T).tolist()
    best, first = [0], [0]
    for subset in range(1, 1 << count):
        members = [at for at in range(count) if subset >> at & 1]
        totals = [best[subset ^ 1 << at] + gains[subset][at] for at in members]
        best.append(max(totals))
        first.append(members[totals.index(best[-1])])
    order, subset = [], (1 << count) - 1
    while subset:
        order.append(first[subset])
        subset ^= 1 << first[subset]
    return order
