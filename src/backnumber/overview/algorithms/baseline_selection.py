"""The paper's program: one excerpt a topic, with the least summed rank.

    minimise    Σⱼ Σₗ l · xⱼₗ  +  E · (topics left empty)
    subject to  Σₗ xⱼₗ ≤ 1                         exclusivity
                (xⱼₗ + xⱼ′ₗ′) · cos(eⱼₗ, eⱼ′ₗ′) ≤ 1    redundancy

The paper has Σₗ xⱼₗ = 1, which real candidates often cannot meet. Here a topic may stay empty,
at a cost E above every rank. As x is 0 or 1, redundancy forbids the pairs with a cosine over ½.
"""

from typing import NamedTuple

import numpy as np

from backnumber.overview.algorithms.arrays import Integers, Mask
from backnumber.overview.algorithms.cliques import covering_cliques
from backnumber.overview.algorithms.solver import OPTIMAL, Program, Solution, maximise


class Ranking(NamedTuple):
    orders: list[Integers]  # for each topic, its excerpts from rank 1 down; topics may share them
    conflicts: Mask  # excerpts × excerpts, true on the diagonal too


def cost_of_empty(ranking: Ranking) -> int:
    return max(map(len, ranking.orders), default=0) + 1


def select_by_rank(ranking: Ranking) -> Solution:
    """`chosen` holds (excerpt, topic), and `objective` the summed rank."""
    orders, empty = ranking.orders, cost_of_empty(ranking)
    greedy = _greedy_ranks(ranking, empty)
    # No topic of a better choice can fall further below rank 1 than the greedy ones do together.
    slack = sum(rank - 1 for rank, order in zip(greedy, orders, strict=True) if len(order))
    if slack <= 1:  # the first ranks conflict, or the greedy choice would have taken them all
        picks = [(int(orders[t][rank - 1]), t) for t, rank in enumerate(greedy) if rank < empty]
        return Solution(sorted(picks), float(sum(greedy)), OPTIMAL, 0.0)
    heads = [order[: slack + 1] for order in orders]
    excerpts = np.concatenate(heads)
    topics = np.repeat(np.arange(len(heads)), [len(head) for head in heads])
    ranks = np.concatenate([np.arange(1, len(head) + 1) for head in heads])
    exclusive = topics == np.arange(len(heads))[:, None]
    matrix = np.vstack([exclusive, _redundancy_rows(excerpts, ranking.conflicts)])
    rows, columns = np.nonzero(matrix)
    gains = (empty - ranks).astype(np.float64)
    program = Program(gains, len(gains), rows, columns, np.ones(len(rows)), np.ones(len(matrix)))
    answer = maximise(program)
    taken = answer.x > 0.5
    chosen = sorted(zip(excerpts[taken].tolist(), topics[taken].tolist(), strict=True))
    objective = float(empty * len(orders) - gains[taken].sum())
    return Solution(chosen, objective, answer.status, answer.headroom / objective)


def _greedy_ranks(ranking: Ranking, empty: int) -> list[int]:
    """Each topic in turn takes its best excerpt that no earlier choice rules out."""
    ranks, free = [], np.ones(len(ranking.conflicts), np.bool_)
    for order in ranking.orders:
        places = free[order].nonzero()[0]
        ranks.append(int(places[0]) + 1 if len(places) else empty)
        if len(places):
            free &= ~ranking.conflicts[order[places[0]]]
    return ranks


def _redundancy_rows(excerpts: Integers, conflicts: Mask) -> Mask:
    distinct, places = np.unique(excerpts, return_inverse=True)
    pairs = np.argwhere(conflicts[distinct][:, distinct])
    cliques = covering_cliques(len(distinct), pairs[pairs[:, 0] < pairs[:, 1]].tolist())
    members = np.zeros((len(cliques), len(distinct)), np.bool_)
    for row, clique in zip(members, cliques, strict=True):
        row[clique] = True
    rows = members[:, places]
    binding: Mask = rows[rows.sum(axis=1) > 1]
    return binding
