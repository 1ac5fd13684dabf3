"""PCA of single pages, in batches, and the pages that it explains least."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from backnumber.layout.algorithms.arrays import Array

COMPONENTS = 8
# Carrying far more components from batch to batch than are wanted keeps the wanted ones accurate.
_CARRIED = 64


class PageModel(NamedTuple):
    mean: Array
    components: Array
    # The variance along each component, and what is left in all other directions together.
    variances: Array
    residual_variance: float


class Sketch(NamedTuple):
    """A few rows with the mean of many pages, and their variance along its leading directions."""

    rows: Any
    pages: int
    # The variance in all other directions.
    left_out: float


def sketch(pages: Array) -> Sketch:
    """The rows are the mean plus and minus each of the batch's own leading components."""
    mean = pages.mean(axis=0)
    centred = (pages - mean) / np.sqrt(len(pages))
    if len(pages) < pages.shape[1]:
        leading = np.linalg.eigh(centred @ centred.T)[1][:, -_CARRIED:].T @ centred
    else:
        variances, directions = np.linalg.eigh(centred.T @ centred)
        leading = (directions * np.sqrt(np.maximum(variances, 0)))[:, -_CARRIED:].T
    spread = np.pad(leading, ((0, _CARRIED - len(leading)), (0, 0))) * np.sqrt(_CARRIED)
    left_out = float(np.vdot(centred, centred) - np.vdot(leading, leading))
    return Sketch(np.vstack([mean + spread, mean - spread]), len(pages), left_out)


def fit_pages(sketches: Iterable[Sketch]) -> PageModel:
    """Merge the sketches of batches of one size, whose rows are Dask arrays, one at a time."""
    from dask_ml.decomposition import IncrementalPCA

    # dask-ml's running variance divides zero by zero on its first batch, and discards the result.
    warnings.filterwarnings("ignore", "invalid value encountered in divide", module="dask")
    pca, pages, left_out = IncrementalPCA(_CARRIED, svd_solver="full"), 0, 0.0
    for each in sketches:
        pca.partial_fit(each.rows, check_input=False)
        pages, left_out = pages + each.pages, left_out + each.pages * each.left_out
    # With few pages, an odd one would be given a component of its own and so look well explained.
    count = min(COMPONENTS, pages // 10)
    variances = np.asarray(pca.singular_values_[:count]) ** 2 / int(pca.n_samples_seen_)
    residual = float(np.sum(pca.var_) + left_out / pages - variances.sum())
    return PageModel(np.asarray(pca.mean_), pca.components_[:count], variances, residual)


def unusualness(model: PageModel, pages: Array) -> Array:
    """About 1 for a typical page.

    A page is unusual by lying far along the directions in which its era varies, or by what those
    directions leave unexplained. Both are squared distances over their expected values.
    """
    floor = 1e-6
    centred = pages - model.mean
    coordinates = centred @ model.components.T
    residual = np.sum(centred**2, axis=1) - np.sum(coordinates**2, axis=1)
    off = np.maximum(residual, 0) / max(model.residual_variance, floor)
    if not len(model.variances):
        return np.asarray(np.sqrt(off))
    along = np.mean(coordinates**2 / np.maximum(model.variances, floor), axis=1)
    return np.asarray(np.sqrt((along + 3 * off) / 4))
