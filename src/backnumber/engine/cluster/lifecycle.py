"""The Dask cluster: local unless a scheduler is named, and started only when there is work."""

import gc
import logging
import os
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from multiprocessing import resource_tracker
from tempfile import TemporaryDirectory
from threading import RLock
from typing import TYPE_CHECKING, Any

from backnumber.engine.cluster.worker_checks import require_same_versions
from backnumber.errors import BacknumberError
from backnumber.formats.urls import remove_credentials

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger(__name__)

# Long enough to replace a lost worker's machine.
_NO_WORKERS_TIMEOUT_SECONDS = 120
_LOCAL_CONFIG = {
    # Unlike "spawn", loky does not run the user's script again in every worker.
    "distributed.worker.multiprocessing-method": "loky",
    "distributed.worker.preload": [__name__],
    "distributed.worker.profile.enabled": False,
    # One large scan may exceed a worker's share of memory, and a paused worker never resumes.
    "distributed.worker.memory.pause": False,
    # At their default intervals these use 3% of a core per worker, half of that in the driver.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.nanny.pre-spawn-environ.OPENCV_FOR_THREADS_NUM": 1,
    # Dask's default returns every freed page buffer to the kernel, at a cost for each scan.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 128 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 32 << 20,
}


def dask_setup(worker: Any) -> None:
    """Preload hook of local workers. Ctrl-C reaches the process group; the driver handles it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Parsing makes many short-lived objects and few cycles, so collect less often.
    gc.set_threshold(20_000)


def _start_resource_trackers() -> None:
    """Start the trackers that free a killed driver's semaphores, with their warnings disabled."""
    from loky.backend import resource_tracker as loky_tracker  # type: ignore[import-untyped]

    sys.warnoptions.append(option := "ignore:resource_tracker")
    try:
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
    finally:
        sys.warnoptions.remove(option)


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Block SIGINT. Threads started in the block inherit the mask, as do their subprocesses."""
    if sys.platform == "win32":
        yield
        return
    _start_resource_trackers()  # starting a tracker unblocks SIGINT
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _kill_workers(cluster: Any) -> None:
    """Send SIGKILL: workers hold no state, and a graceful close would wait for their tasks."""
    from distributed.core import Status

    for nanny in cluster.workers.values():
        nanny.status = Status.closing_gracefully  # prevents a restart
        if pid := nanny.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def redact_address(address: str) -> str:
    """Return a scheduler's `address` without credentials. Dask accepts one that has no scheme."""
    if "://" in address:
        return remove_credentials(address)
    return remove_credentials(f"//{address}").removeprefix("//")


class Cluster:
    """Starts and connects on first use. Any number of threads may share an instance."""

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._workers = workers
        self._scheduler = self._address = scheduler
        self._client: Client | None = None
        self._resources, self._lock = ExitStack(), RLock()
        self._is_closed = False
        self._no_workers_since: float | None = None

    @property
    def address(self) -> str:
        with self._lock:
            self._address = self._address or self._start_local()
            return self._address

    @property
    def client(self) -> Client:
        with self._lock:
            self._client = self._client or self._connect()
            return self._client

    @property
    def _public_address(self) -> str:
        return redact_address(self.address)

    def _connect(self) -> Client:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning

        address = self.address
        try:
            with warnings.catch_warnings():
                # The versions that matter are checked below, with a shorter message.
                warnings.simplefilter("ignore", VersionMismatchWarning)
                client = Client(address, set_as_default=False, timeout=15)
        except (OSError, ValueError) as error:
            message = f"No Dask scheduler answers at {self._public_address}."
            # Dask's own message quotes the address, or only a part of it.
            cause = error if address == self._public_address else None
            raise BacknumberError(f"{message} Start it, or leave out --scheduler.") from cause
        logger.info("Connected to the Dask scheduler at %s", self._public_address)
        self._resources.callback(client.close)
        if self._is_closed:  # `close` does not wait for a connection to an external scheduler
            self._resources.close()
            raise BacknumberError("The cluster was closed before it connected.")
        if self._scheduler:
            require_same_versions(client)
        return client

    @property
    def thread_count(self) -> int:
        return max(1, self.require_alive())

    def require_alive(self) -> int:
        """Return the number of worker threads. Raises if it stays 0, or the scheduler is gone."""
        thread_count = None
        if (client := self.client).status == "running":
            try:
                thread_count = sum(client.nthreads().values())
            except Exception as error:
                # A client that closes during the call fails with any type of exception.
                if client.status == "running" and not isinstance(error, OSError | CancelledError):
                    raise
                logger.debug("The scheduler did not answer", exc_info=True)
        if thread_count is None:
            raise BacknumberError(
                f"The Dask scheduler at {self._public_address} is gone. "
                "Start it and its workers, then run the same command to resume."
            )
        since = self._no_workers_since = (
            None if thread_count else self._no_workers_since or time.monotonic()
        )
        if since and time.monotonic() - since > _NO_WORKERS_TIMEOUT_SECONDS:
            raise BacknumberError(
                f"The scheduler at {self._public_address} has no workers left. "
                "Start them, then run the same command to resume."
            )
        return int(thread_count)

    @property
    def is_in_use(self) -> bool:
        return self._client is not None

    def close(self) -> None:
        # Wait for a local start in another thread, which would otherwise leave workers running.
        with nullcontext() if self._scheduler else self._lock:
            self._is_closed = True
            self._resources.close()

    def _start_local(self) -> str:
        import dask
        import loky  # noqa: F401 - registers the "loky" start method
        from dask.system import CPU_COUNT
        from distributed import LocalCluster

        if self._is_closed:
            raise BacknumberError("The cluster was closed before it started.")
        self._resources.enter_context(dask.config.set(_LOCAL_CONFIG))
        directory = self._resources.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        with _block_sigint():
            cluster = LocalCluster(
                local_directory=directory,
                n_workers=0,
                threads_per_worker=1,
                memory_limit=0,
                # Without all four of these, Dask listens on every interface.
                host="127.0.0.1",
                protocol="tcp://",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
            self._resources.callback(cluster.close)
            self._resources.callback(_kill_workers, cluster)
        # Scale after registering the callbacks, so that an interrupt kills the new workers.
        cluster.scale(self._workers or CPU_COUNT)
        cluster.sync(lambda: cluster)
        return str(cluster.scheduler_address)
