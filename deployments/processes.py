"""Child processes that are stopped together with their descendants."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_STOP_TIMEOUT = 15


@contextmanager
def run_process(
    command: Sequence[str], directory: Path, environment: Mapping[str, str], log: Path
) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        # In its own session it does not receive Ctrl-C's SIGINT, so we control the stop order.
        process = subprocess.Popen(
            command,
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            _stop_process_tree(psutil.Process(process.pid))
        process.wait()


def _stop_process_tree(parent: psutil.Process) -> None:
    """Stop the children first: a flow run needs its worker to record its final state."""
    descendants = parent.children(recursive=True)
    _terminate_processes(parent.children())
    with suppress(psutil.NoSuchProcess):
        descendants += parent.children(recursive=True)
    _terminate_processes([parent])
    for process in (parent, *descendants):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _terminate_processes(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            # A flow run is a process group, whose leader ignores the signal and waits for the rest.
            send_signal = os.killpg if os.getpgid(process.pid) == process.pid else os.kill
            send_signal(process.pid, signal.SIGTERM)
    psutil.wait_procs(processes, timeout=_STOP_TIMEOUT)
