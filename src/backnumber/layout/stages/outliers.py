"""Fit a PCA to each era's single pages on the cluster, and list the pages that fit it least."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from math import ceil
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.layout.algorithms.arrays import Array
from backnumber.layout.algorithms.page_pca import PageModel, Sketch, fit_pages, sketch, unusualness
from backnumber.layout.algorithms.signature import coarse_pages
from backnumber.layout.schemas import COMPUTE_MEANS, DETECT_ERAS, DETECT_OUTLIERS, UNUSUAL
from backnumber.layout.stages.title_pages import Era, TitlePages, list_eras
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path

if TYPE_CHECKING:
    from distributed import Client

_MAX_OUTLIERS = 5
_MIN_PAGES_PER_OUTLIER = 3
_PAGES_PER_BATCH = 4000
_FIT_LOCK = Lock()


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    for era in list_eras(manifest):
        if era.page_count >= _MIN_PAGES_PER_OUTLIER:
            yield Partition(era.id, partial(_detect_outliers, era), weight=era.page_count)


def _detect_outliers(
    era: Era, objects: ObjectStore, client: Client
) -> PartitionResult[EmptySummary]:
    pages, indices = era.open_pages(objects)
    batch_count = ceil(era.page_count / _PAGES_PER_BATCH)
    edges = np.linspace(indices.start, indices.stop, batch_count + 1).astype(int).tolist()
    loaders = [partial(_load_batch, objects, era, start, stop) for start, stop in pairwise(edges)]
    sketches = deque(client.submit(partial(_sketch_batch, load), pure=False) for load in loaders)
    model = merge_sketches(sketches.popleft().result() for _ in loaders)
    futures = [client.submit(partial(_score_batch, model, load), pure=False) for load in loaders]
    # Rounded before ranking, so that the order does not depend on floating-point noise.
    scores = np.concatenate(client.gather(futures)).round(3)
    outlier_count = min(_MAX_OUTLIERS, era.page_count // _MIN_PAGES_PER_OUTLIER)
    rows, written = [], {}
    for rank, index in enumerate(np.argsort(-scores, kind="stable")[:outlier_count], 1):
        row = {"title": era.title, "era_start": era.start, "rank": rank, "score": scores[index]}
        rows.append(pages.read_row(indices[index]) | row)
        written[f"page {rank}"] = objects.put(pages.read_thumbnail(indices[index]), "jpg")
    reference = objects.put_table(pa.Table.from_pylist(rows, UNUSUAL))
    return PartitionResult(written | {get_table_path("unusual", " ".join(era.id)): reference}, {})


def merge_sketches(sketches: Iterable[Sketch]) -> PageModel:
    import dask.array as da
    import dask_ml.decomposition  # noqa: F401 - loads the libraries that are limited below
    from threadpoolctl import threadpool_limits

    # For matrices this small, more threads would only busy-wait on the workers' cores.
    with _FIT_LOCK, threadpool_limits(1):
        return fit_pages(batch._replace(rows=da.from_array(batch.rows)) for batch in sketches)


def _load_batch(objects: ObjectStore, era: Era, start: int, stop: int) -> Array:
    return coarse_pages(TitlePages(objects, era.years).read_signatures(start, stop))


def _sketch_batch(load: partial[Array]) -> Sketch:
    return sketch(load())


def _score_batch(model: PageModel, load: partial[Array]) -> Array:
    return unusualness(model, load())


STAGE = Stage(
    DETECT_OUTLIERS,
    _plan_partitions,
    upstream=(COMPUTE_MEANS, DETECT_ERAS),
    unit="pages",
    version=2,
    runs_on_driver=True,
)
