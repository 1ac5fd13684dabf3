"""Headings that share their words, found by repeated bisection (Zhao and Karypis, 2005)."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backnumber.text.words import extract_stems

TIGHT_COSINE = 0.5
_REFINEMENTS = 5


class Use(NamedTuple):
    """One section of one example."""

    article: int
    place: float  # in its article, from 0 to 1
    heading: str
    title: str
    text: str


class Cluster:
    """The uses of one or more forms of heading."""

    def __init__(self, uses: Mapping[str, list[Use]]):
        self.forms = sorted(uses, key=lambda form: (-len(uses[form]), form))
        self.uses = {form: uses[form] for form in self.forms}
        self.articles = {use.article for form in self.forms for use in uses[form]}
        self.mean_place = fmean(use.place for form in self.forms for use in uses[form])

    def only(self, forms: Iterable[str]) -> Cluster:
        return Cluster({form: self.uses[form] for form in forms})


def largest_first(clusters: Iterable[Cluster]) -> list[Cluster]:
    """Among equals, as with few examples, the one with more to say comes first."""
    return sorted(
        clusters,
        key=lambda one: (
            -len(one.articles),
            -sum(len(use.text) for use in one.uses[one.forms[0]]),
            one.forms,
        ),
    )


def bisected_clusters(uses: Mapping[str, list[Use]], wanted: int) -> list[Cluster]:
    """The largest cluster is cut in two until `wanted` are tight. The loose rest is dropped.

    In a tight cluster every heading has a cosine of TIGHT_COSINE or more with the commonest.
    """
    forms = sorted(uses, key=lambda form: (-len(uses[form]), form))
    counts = np.array([len(uses[form]) for form in forms], dtype=float)
    vectors = tf_idf([extract_stems(uses[form][0].heading) or [form] for form in forms], counts)[0]
    tight: list[Cluster] = []
    queue = [(0.0, 0, np.arange(len(forms)))]
    while queue and len(tight) < wanted:
        rows = heapq.heappop(queue)[2]
        members = vectors[rows]
        near = members @ members[[0]].toarray()[0] >= TIGHT_COSINE
        if near.all():
            tight.append(Cluster({forms[row]: uses[forms[row]] for row in rows}))
            continue
        side = _two_means(members, counts[rows], near)
        for half in rows[side], rows[~side]:
            heapq.heappush(queue, (-counts[half].sum(), half[0], half))
    return largest_first(tight)


def _two_means(vectors: Any, counts: NDArray[Any], side: NDArray[np.bool_]) -> NDArray[np.bool_]:
    for _ in range(_REFINEMENTS):
        centres = [vectors.T @ (counts * half) for half in (side, ~side)]
        one, other = (vectors @ centre / np.linalg.norm(centre) for centre in centres)
        moved = one > other
        if moved.all() or not moved.any() or (moved == side).all():
            break
        side = moved
    return side


def tf_idf(
    documents: Sequence[Iterable[str]], counts: NDArray[Any] | None = None
) -> tuple[Any, list[str]]:
    """Sparse unit rows and their terms. A term counts once in a document; idf = ln(1 + N / df).

    `counts` says how often each document occurs.
    """
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    rows = [[columns.setdefault(term, len(columns)) for term in Counter(one)] for one in documents]
    row = np.repeat(np.arange(len(rows)), [len(one) for one in rows])
    column = np.array([at for one in rows for at in one], dtype=int)
    counts = np.ones(len(rows)) if counts is None else counts
    weights = np.log1p(counts.sum() / np.bincount(column, counts[row])[column])
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    return csr_array((weights, (row, column)), shape=(len(rows), len(columns))), list(columns)
