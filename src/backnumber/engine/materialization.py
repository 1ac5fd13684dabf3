"""Executing a stage: plan its partitions, compute those whose key changed, and commit them."""

import logging
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from backnumber.engine.backfill import SliceBatch, SliceRunner, run_slices_in_threads, split_slices
from backnumber.engine.cluster.fan_out import fan_out
from backnumber.engine.progress import ProgressCallback
from backnumber.engine.run import Run
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.errors import StorageError
from backnumber.io.filesystem.listing import list_names
from backnumber.store import ManifestEntry, PartitionId

logger = logging.getLogger(__name__)

_COMMIT_INTERVAL_SECONDS = 1.0


def materialize_stage(
    stage: Stage[Any], run: Run, run_slices: SliceRunner = run_slices_in_threads
) -> None:
    with run.store.lock:
        inputs = stage.select_inputs(run.view)
    name, entries, planned = stage.ref.name, inputs.get_all(stage.ref), list(stage.plan(inputs))
    pending, should_retry = [], run.retries_unreadable and name not in run.materialized_stages
    for partition in planned:
        entry = entries.get(partition.id)
        if partition.in_scope and partition.retry_hints is not None and should_retry:
            pending.append(replace(partition, hints={**partition.hints, **partition.retry_hints}))
        elif (entry and run.is_corrupt(entry)) or (
            partition.in_scope and not (entry and entry.key == stage.compute_key(partition))
        ):
            pending.append(partition)
    logger.info("Stage %s: %d of %d partitions pending", name, len(pending), len(planned))
    if pending:
        run.computed[name] += len(pending)
        if run.store.dry_run:
            _simulate_commit(stage, run, pending, entries)
        else:
            run.start_cluster()
            total_weight = sum(partition.weight for partition in pending)
            with run.progress(name, total_weight, stage.unit) as advance:
                compute = partial(_compute_partitions, stage, run, advance)
                if run.backfill and stage.slice_by:
                    slices = split_slices(stage, pending, run.backfill)
                    SliceBatch(run, slices, compute, run.backfill.concurrency).execute(run_slices)
                else:
                    compute(pending)
    # Removed last, because new partitions may have reused the objects of obsolete ones.
    obsolete_ids = entries.keys() - {partition.id for partition in planned}
    run.commit({(stage.ref, id): None for id in obsolete_ids}, if_unchanged=inputs)
    run.materialized_stages.add(name)


def _simulate_commit(
    stage: Stage[Any],
    run: Run,
    partitions: list[Partition[Any]],
    entries: Mapping[PartitionId, ManifestEntry],
) -> None:
    """Commit placeholders, so that downstream stages see what would change.

    A placeholder has only the object "pending", and the previous summary or an empty one.
    """
    for partition in partitions:
        counts = partition.preview(run.store.objects) if partition.preview else {}
        key, entry = stage.compute_key(partition), entries.get(partition.id)
        placeholder = ManifestEntry[Any](key, {"pending": key}, entry.summary if entry else {})
        with run.store.lock:
            run.counts.update(counts)
            run.uncommitted[stage.ref, partition.id] = placeholder
    run.commit_partitions()


def _compute_partitions(
    stage: Stage[Any], run: Run, advance: ProgressCallback, partitions: list[Partition[Any]]
) -> None:
    labels = [" ".join((stage.ref.name, *part.id)) for part in partitions]
    computations = [partial(part.compute, run.store.objects, **part.hints) for part in partitions]
    calls = list(zip(labels, computations, strict=True))
    commit_time = time.monotonic()
    try:
        with closing(fan_out(run.cluster, calls, stage.runs_on_driver)) as completions:
            for completion in completions:
                run.require_running()
                if completion:
                    index, result = completion
                    _record_result(stage, run, partitions[index], result, advance)
                if time.monotonic() - commit_time > _COMMIT_INTERVAL_SECONDS:
                    run.commit_partitions()
                    commit_time = time.monotonic()
    except Exception as error:
        with suppress(StorageError):
            # The retry timeout has expired: probe once, and skip the commit if that fails.
            if isinstance(error, StorageError):
                list_names(run.store.objects.scratch, timeout=0)
            run.commit_partitions()
        raise
    run.commit_partitions()


def _record_result(
    stage: Stage[Any],
    run: Run,
    partition: Partition[Any],
    result: PartitionResult[Any],
    advance: ProgressCallback,
) -> None:
    logger.debug("Stage %s computed %s: %s", stage.ref.name, partition.id, result.counts)
    key = "" if result.is_provisional else stage.compute_key(partition)
    entry = ManifestEntry(key, result.objects, result.summary, run.record.id)
    with run.store.lock:
        # A repaired result keeps the id of the run that first computed it.
        previous = run.view.get(stage.ref, *partition.id)
        run.uncommitted[stage.ref, partition.id] = previous if previous == entry else entry
        run.corrupt_objects.difference_update(result.objects.values())
        run.counts.update(result.counts)
        advance(partition.weight)
