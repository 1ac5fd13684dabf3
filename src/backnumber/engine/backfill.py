"""A backfill: a stage's partitions in slices, which run concurrently and can fail separately."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from backnumber.engine.run import Run
from backnumber.engine.settings import BackfillOptions
from backnumber.engine.stage import Partition, Stage
from backnumber.errors import BacknumberError, CorruptObjectError, InternalError

logger = logging.getLogger(__name__)

_UNDATED_PARTITIONS_PER_SLICE = 500
_MAX_LISTED_SLICES = 10

# Calls `compute_slice` for each of the batch's slices, until the batch `is_aborted`.
type SliceRunner = Callable[[SliceBatch], None]


@dataclass
class SliceBatch:
    run: Run
    slices: Mapping[str, list[Partition[Any]]]
    compute: Callable[[list[Partition[Any]]], None]
    concurrency: int
    _fatal_error: Exception | None = None

    @property
    def is_aborted(self) -> bool:
        return self._fatal_error is not None or self.run.stop_event.is_set()

    def execute(self, run_slices: SliceRunner) -> None:
        run_slices(self)
        self.run.require_running()
        if self._fatal_error:
            raise self._fatal_error

    def compute_slice(self, name: str) -> None:
        """Record a failure before raising it, so that a runner need only report it."""
        try:
            self.compute(self.slices[name])
        except CorruptObjectError as error:
            self._fatal_error = error
            raise
        except Exception as error:
            logger.info("Slice %s failed", name, exc_info=error)
            self.run.failed_slices[name] = error
            try:
                # No other slice could succeed without the store or the cluster.
                self.run.require_running()
                self.run.store.require_writable()
                self.run.cluster.require_alive()
            except BacknumberError as fatal_error:
                self._fatal_error = fatal_error
            raise


def split_slices(
    stage: Stage[Any], partitions: Sequence[Partition[Any]], options: BackfillOptions
) -> dict[str, list[Partition[Any]]]:
    slices = defaultdict(list)
    for index, partition in enumerate(partitions):
        if stage.slice_by == "count":
            label = f"part {index // _UNDATED_PARTITIONS_PER_SLICE + 1:04}"
        elif day := partition.id[-1]:
            label = {"month": day[:7], "year": day[:4], "decade": f"{day[:3]}0s"}[options.slice]
        else:
            label = "undated"
        slices[f"{stage.ref.name} {label}"].append(partition)
    return dict(sorted(slices.items()))


def run_slices_in_threads(batch: SliceBatch) -> None:
    pool = ThreadPoolExecutor(batch.concurrency)
    try:
        for future in [pool.submit(batch.compute_slice, name) for name in batch.slices]:
            future.exception()
            if batch.is_aborted:
                break
        pool.shutdown(cancel_futures=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # an interruption does not wait


def require_all_slices(run: Run) -> None:
    if not (names := sorted(run.failed_slices)):
        return
    listed_names = ", ".join(names[:_MAX_LISTED_SLICES])
    if len(names) > _MAX_LISTED_SLICES:
        listed_names += ", …"
    error = run.failed_slices[names[0]]
    cause = error if isinstance(error, BacknumberError) else InternalError.from_exception(error)
    raise BacknumberError(
        f"The run finished except for these slices, which a rerun retries: {listed_names}. "
        f"The first: {cause}"
    ) from error
