"""Eigenpages: the exact principal components of mean pages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from backnumber.layout.algorithms.arrays import Array, Pixels

# So many products of two signed bytes sum to at most 2²⁴, which a 32-bit float holds exactly.
_PIXELS_AT_A_TIME = 1024


class Eigenpages(NamedTuple):
    # One row of unit length for each component; zeros for one that the pages do not span.
    components: Array
    # One row for each page, in the units of pixels that run from 0 to 1.
    coordinates: Array
    explained_variance: Array


def eigenpages(pages: Pixels, count: int) -> Eigenpages:
    """With far fewer pages than pixels, the eigenvectors u of X·Xᵀ give the components Xᵀu / σ."""
    from scipy.linalg import eigh

    gram = _gram(pages)
    variances, vectors = eigh(gram, subset_by_index=[max(len(gram) - count, 0), len(gram) - 1])
    variances, vectors = variances[::-1], vectors[:, ::-1]
    rank = min(count, int(np.sum(variances > max(variances[0] * 1e-10, 1e-10))))
    spread = np.sqrt(variances[:rank])
    # The first page lies on the negative side, so signs are fixed and time tends rightwards.
    first = np.argmax(np.abs(vectors[:, :rank]) > 1e-6, axis=0)
    vectors = -vectors[:, :rank] * np.sign(vectors[first, np.arange(rank)])
    # Each u sums to zero, so the mean page drops out by itself.
    components = np.hstack([(vectors / spread).T @ block for block in _blocks(pages)]) / 255
    missing = (0, count - rank)
    return Eigenpages(
        np.pad(components, (missing, (0, 0))),
        np.pad(vectors * spread, ((0, 0), missing)),
        np.pad(variances[:rank] / max(float(np.trace(gram)), 1e-10), missing),
    )


def consecutive_distances(pages: Pixels) -> list[float]:
    """The unprojected Euclidean distance from each page to the next."""
    return [
        float(np.linalg.norm(pages[index].astype(np.float64) - pages[index - 1]) / 255)
        for index in range(1, len(pages))
    ]


def _gram(pages: Pixels) -> Array:
    """X·Xᵀ of the centred pages, in whole numbers until the last step."""
    count = len(pages)
    sums = np.zeros((count, count))
    for block in _blocks(pages):
        sums += block @ block.T
    totals = sums.sum(axis=1).astype(np.int64)
    for row, total in zip(sums, totals, strict=True):
        row[:] = count * (count * row.astype(np.int64) - totals - total) + totals.sum()
    sums /= (255 * count) ** 2
    return sums


def _blocks(pages: Pixels) -> Iterator[Array]:
    rows = pages.reshape(len(pages), -1)
    for start in range(0, rows.shape[1], _PIXELS_AT_A_TIME):
        yield np.subtract(rows[:, start : start + _PIXELS_AT_A_TIME], 128, dtype=np.float32)
