"""Fit a PCA to each title's period means, and to those of several titles in one space."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.formats.images.encoding import encode_png
from backnumber.layout import schemas
from backnumber.layout.algorithms.arrays import PAGE_SHAPE, Array
from backnumber.layout.algorithms.eigenpages import consecutive_distances, eigenpages
from backnumber.layout.stages.title_pages import group_years_by_title, list_periods, read_means
from backnumber.store import Manifest, ObjectStore
from backnumber.store.publication import get_table_path

_COMPONENT_COUNT = 4
_MAX_SHARED_TITLES = 12


def _plan_partitions(manifest: Manifest) -> Iterator[Partition[schemas.EigenpagesSummary]]:
    titles = group_years_by_title(manifest)
    for title, years in titles.items():
        yield Partition((title,), partial(_fit_space, title, {title: years}))
    if len(titles) > 1:
        longest = sorted(titles, key=lambda title: -len(titles[title]))[:_MAX_SHARED_TITLES]
        shared_titles = {title: titles[title] for title in sorted(longest)}
        yield Partition(
            (schemas.SHARED_SPACE,), partial(_fit_space, schemas.SHARED_SPACE, shared_titles)
        )


def _fit_space(
    space: str, titles: dict[str, schemas.YearEntries], objects: ObjectStore
) -> PartitionResult[schemas.EigenpagesSummary]:
    periods = [(title, period) for title, years in titles.items() for period in list_periods(years)]
    means = read_means(objects, [period for _, period in periods])
    pca = eigenpages(means, _COMPONENT_COUNT)
    columns: dict[str, Any] = {
        "title": [title for title, _ in periods],
        "period": [period.name for _, period in periods],
        "pages": [period.pages for _, period in periods],
        "pc1": _round_values(pca.coordinates[:, 0]),
        "pc2": _round_values(pca.coordinates[:, 1]),
    }
    if space != schemas.SHARED_SPACE:
        columns["distance"] = [None, *_round_values(consecutive_distances(means))]
    table_name = "shared_space" if space == schemas.SHARED_SPACE else "periods"
    variances = [share for share in _round_values(pca.explained_variance) if share]
    variance_rows = [
        {"title": space or None, "component": number, "explained_variance": share}
        for number, share in enumerate(variances, 1)
    ]
    tables = {
        table_name: pa.table(columns, schemas.TABLES[table_name]),
        "eigenpages": pa.Table.from_pylist(variance_rows, schemas.EIGENPAGES),
    }
    written = {
        get_table_path(name, space): objects.put_table(rows) for name, rows in tables.items()
    }
    for number, component in enumerate(pca.components[: len(variances)], 1):
        written[f"eigenpage {number}"] = objects.put(_render_component(component), "png")
    return PartitionResult(written, {"explained_variance": variances})


def _render_component(component: Array) -> bytes:
    """Mid-grey is zero. The most extreme pixels are clipped, to keep contrast in the others."""
    scaled = component / max(np.quantile(np.abs(component), 0.995), 1e-12)
    pixels = np.rint(127.5 * (1 + scaled.clip(-1, 1))).astype(np.uint8)
    return encode_png(pixels.reshape(PAGE_SHAPE))


def _round_values(values: Iterable[float]) -> list[float]:
    """Digits beyond six decimals depend on the processor. Adding 0.0 turns -0.0 into 0.0."""
    return [round(float(value), 6) + 0.0 for value in values]


STAGE = Stage(
    schemas.FIT_EIGENPAGES, _plan_partitions, upstream=(schemas.COMPUTE_MEANS,), unit="spaces"
)
