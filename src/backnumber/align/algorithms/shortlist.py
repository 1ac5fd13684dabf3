"""The few articles that share most with a story."""

import numpy as np
from numpy.typing import NDArray

from backnumber.align.algorithms.query import Query
from backnumber.align.algorithms.window import Window

SHORTLIST = 4
_BY_DEPTH = np.array([0, 1, 1.5, 1.8])

Mask = NDArray[np.bool_]


def shortlist(query: Query, window: Window, eligible: Mask) -> list[int]:
    """Places in the window, best first."""
    terms = query.terms.words + query.terms.pairs
    rows = window.rows(terms)
    shared = (window.weights[rows] * query.emphasis(terms)) @ _BY_DEPTH[window.depth[rows]]
    # Rounded, so that equal articles tie whatever their place in the product.
    shared = np.where(eligible, shared.round(6), 0)
    ranked = np.argsort(-shared, kind="stable")[: 5 * SHORTLIST]
    # A second copy of an article is no rival to the first.
    firsts: dict[str, int] = {}
    for article in ranked[shared[ranked] > 0].tolist():
        firsts.setdefault(window.articles[article].whole, article)
    return list(firsts.values())[:SHORTLIST]
