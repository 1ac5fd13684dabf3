"""Calls as plain Dask futures, a bounded number at a time."""

import logging
import queue
import time
import uuid
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any

from backnumber.engine.cluster import log_forwarding
from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.engine.cluster.log_forwarding import LogRequest, drain_logs, replay_logs
from backnumber.errors import BacknumberError

_FUTURES_PER_THREAD = 4
_POLL_SECONDS = 0.5
# A future has milliseconds of overhead, so short calls are batched up to this duration.
_SECONDS_PER_BATCH = 0.2
_MAX_BATCH_SIZE = 32


def fan_out[Result](
    cluster: Cluster, calls: Sequence[tuple[str, Callable[..., Result]]], on_driver: bool = False
) -> Generator[tuple[int, Result] | None]:
    """Yield each labelled call's index and result as it finishes, and None while all are busy.

    With `on_driver`, the calls run in the driver's threads and receive the Dask client.
    """
    from distributed import KilledWorker

    client, thread_count = cluster.client, cluster.thread_count
    pool = ThreadPoolExecutor(thread_count)
    in_flight: dict[Any, range] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    capacity, next_index, batch_size = thread_count * _FUTURES_PER_THREAD, 0, 1
    log_request = log_forwarding.build_log_request()

    def submit_batch(indices: range) -> Any:
        batch = [calls[index][1] for index in indices]
        if on_driver:
            return pool.submit(_run_batch, [partial(call, client) for call in batch], log_request)
        # A unique key prevents Dask from reusing a cached result.
        key = f"{calls[indices[0]][0].split()[0]}-{uuid.uuid4().hex}"
        return client.submit(partial(_run_batch, batch, log_request), key=key)

    try:
        while True:
            while next_index < len(calls) and len(in_flight) < capacity:
                # Batches shrink towards the end, so that the workers finish together.
                count = max(1, min(batch_size, (len(calls) - next_index) // (2 * capacity)))
                indices = range(next_index, next_index + count)
                in_flight[future := submit_batch(indices)] = indices
                future.add_done_callback(finished.put)
                next_index = indices.stop
            if not in_flight:
                return
            try:
                future = finished.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                yield None
                cluster.require_alive()
                continue
            indices = in_flight.pop(future)
            try:
                results, seconds, log_records = future.result()
            except (KilledWorker, CancelledError) as error:
                cluster.require_alive()
                labels = "', '".join(calls[index][0] for index in indices)
                raise BacknumberError(
                    f"The workers died while computing '{labels}'. "
                    "Check the memory and that input, then run the same command again."
                ) from error
            except Exception as error:
                replay_logs(vars(error).pop("log_records", ()))
                raise
            replay_logs(log_records)
            target_size = int(_SECONDS_PER_BATCH * len(indices) / max(seconds, 1e-6))
            batch_size = min(target_size, 2 * batch_size + 1, _MAX_BATCH_SIZE)
            yield from zip(indices, results, strict=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        if in_flight and not on_driver and client.status == "running":
            client.cancel(list(in_flight))


def _run_batch(
    calls: Sequence[Callable[[], Any]], log_request: LogRequest
) -> tuple[list[Any], float, list[logging.LogRecord]]:
    log_forwarding.capture_logs(log_request)
    started = time.perf_counter()
    try:
        results = [call() for call in calls]
    except Exception as error:
        vars(error)["log_records"] = drain_logs()
        raise
    return results, time.perf_counter() - started, drain_logs()
