"""Mean pages, as the paper defines them."""

from collections.abc import Iterable

import numpy as np

from backnumber.layout.algorithms.arrays import PAGE_SHAPE, Array, Pixels


def mean_page(pages: Iterable[Array]) -> Array:
    """The mean of pages that pass by one at a time.

    A month is the mean of its issues, P(y,m) = Σ_d P(y,m,d) / N(y,m), and a year the mean of its
    months, P(y) = Σ_m P(y,m) / N(y), so a month that survives whole does not outweigh the rest.
    """
    total, count = np.zeros(PAGE_SHAPE), 0
    for page in pages:
        total += page
        count += 1
    return total / count


def as_pixels(mean: Array) -> Pixels:
    return np.asarray(np.rint(mean), dtype=np.uint8)
