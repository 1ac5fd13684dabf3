"""Conflicts as cliques: one row Σ x ≤ 1 says more than a row for each of its pairs."""

from collections.abc import Iterable, Sequence


def covering_cliques(count: int, pairs: Iterable[Sequence[int]]) -> list[list[int]]:
    """Maximal cliques, grown greedily, that hold every pair and each of `count` vertices."""
    neighbours = [0] * count  # sets, as bits
    for a, b in pairs:
        if a != b:
            neighbours[a] |= 1 << b
            neighbours[b] |= 1 << a
    uncovered = neighbours.copy()
    cliques = [[vertex] for vertex in range(count) if not neighbours[vertex]]
    for vertex in range(count):
        while uncovered[vertex]:
            clique, members, common = [vertex], 1 << vertex, neighbours[vertex]
            while common:
                joining = (common & uncovered[vertex] or common).bit_length() - 1
                clique.append(joining)
                members |= 1 << joining
                common &= neighbours[joining]
            for member in clique:
                uncovered[member] &= ~members
            cliques.append(clique)
    return cliques
