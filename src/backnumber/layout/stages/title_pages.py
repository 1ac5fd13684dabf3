"""Reading the mean pages and signatures that COMPUTE_MEANS stored, by title or by era."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from backnumber.formats.images.encoding import decode_pixels
from backnumber.io.concurrency import map_concurrently
from backnumber.layout import schemas
from backnumber.layout.algorithms.arrays import PAGE_SHAPE, Array, Pixels
from backnumber.layout.algorithms.signature import SIGNATURE_BYTES
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId


class Period(NamedTuple):
    name: str
    pages: int
    mean: str  # the reference of its mean page


def has_pages(
    period: str, entry: ManifestEntry[schemas.ScansSummary] | ManifestEntry[schemas.MeansSummary]
) -> bool:
    """True also for a dry run's placeholder, whose summary is empty."""
    return bool(period and entry.summary.get("used", 1))


def group_years_by_title(manifest: Manifest) -> dict[str, schemas.YearEntries]:
    """Return the years that have pages.

    The entries omit the object "pages", so that a skipped file changes no downstream key.
    """
    titles: dict[str, schemas.YearEntries] = {}
    for (title, year), entry in manifest.get_all(schemas.COMPUTE_MEANS).items():
        if has_pages(year, entry):
            objects = {name: value for name, value in entry.objects.items() if name != "pages"}
            titles.setdefault(title, {})[year] = replace(entry, objects=objects)
    return titles


def list_periods(years: Mapping[str, ManifestEntry[schemas.MeansSummary]]) -> list[Period]:
    return [
        Period(period, page_count, entry.objects[f"mean {period}"])
        for entry in years.values()
        for period, page_count in entry.summary["periods"].items()
    ]


def read_means(objects: ObjectStore, periods: list[Period]) -> Pixels:
    means = np.empty((len(periods), *PAGE_SHAPE), np.uint8)
    references = [period.mean for period in periods]
    for index, data in enumerate(map_concurrently(objects.get, references)):
        means[index] = decode_pixels(data)
    return means


class TitlePages:
    """The used pages of `years`, indexed in date order, with a few years in memory at a time."""

    def __init__(self, objects: ObjectStore, years: schemas.YearEntries) -> None:
        self._objects = objects
        references = [entry.objects["signatures"] for entry in years.values()]
        self._offsets = np.cumsum([0, *(entry.summary["used"] for entry in years.values())])
        # Caching a method would make a reference cycle, which only a rare full collection frees.
        self._read_year = lru_cache(maxsize=3)(partial(_read_year, objects, references))

    def __len__(self) -> int:
        return int(self._offsets[-1])

    def read_days(self) -> Array:
        """Return each page's date as days since 1970."""
        tables = (self._read_year(year)[0] for year in range(len(self._offsets) - 1))
        return np.concatenate([table["date"].to_numpy().astype(np.int64) for table in tables])

    def read_signatures(self, start: int, stop: int) -> Array:
        parts = []
        for year in range(self._find_year(start), self._find_year(stop - 1) + 1):
            offset = self._offsets[year]
            parts.append(self._read_year(year)[1][max(0, start - offset) : stop - offset])
        return np.concatenate(parts)

    def read_row(self, index: int) -> dict[str, Any]:
        """Return the page's row of SIGNATURES, without the signature."""
        year = self._find_year(index)
        return dict(self._read_year(year)[0].slice(index - self._offsets[year], 1).to_pylist()[0])

    def read_thumbnail(self, index: int) -> bytes:
        row = self.read_row(index)
        month = self._objects.get_table(row["scans"], ["date", "path", "thumbnail"])
        is_match = (pc.field("path") == row["path"]) & (pc.field("date") == row["date"])
        return bytes(month.filter(is_match)["thumbnail"].drop_null()[0].as_py())

    def _find_year(self, index: int) -> int:
        return int(np.searchsorted(self._offsets, index, side="right")) - 1


def _read_year(
    objects: ObjectStore, references: list[str], year_index: int
) -> tuple[pa.Table, Array]:
    table = objects.get_table(references[year_index])
    data = b"".join(table["signature"].to_pylist())
    signatures = np.frombuffer(data, np.int8).reshape(-1, SIGNATURE_BYTES)
    return table.drop_columns("signature"), signatures


@dataclass(frozen=True)
class Era:
    """The unit of work of the stages downstream of DETECT_ERAS."""

    title: str
    start: date
    end: date
    page_count: int
    # Only the years that it overlaps, so that a new scan does not invalidate the other eras.
    years: schemas.YearEntries

    @property
    def id(self) -> PartitionId:
        return self.title, self.start.isoformat()

    def open_pages(self, objects: ObjectStore) -> tuple[TitlePages, range]:
        """Return the pages of `years`, and the indices of those that are in the era."""
        first_year = min(self.years)
        days = TitlePages(objects, {first_year: self.years[first_year]}).read_days()
        offset = int(np.sum(days < np.datetime64(self.start).astype(np.int64)))
        return TitlePages(objects, self.years), range(offset, offset + self.page_count)


def list_eras(manifest: Manifest) -> Iterator[Era]:
    for title, years in group_years_by_title(manifest).items():
        entry = manifest.get(schemas.DETECT_ERAS, title)
        for start, end, count in entry.summary.get("eras", []) if entry else []:
            era_years = {year: years[year] for year in years if start[:4] <= year <= end[:4]}
            yield Era(title, date.fromisoformat(start), date.fromisoformat(end), count, era_years)
