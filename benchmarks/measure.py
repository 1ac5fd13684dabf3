"""The wall time of a command, and the peak memory and CPU time of its processes."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_DECODER = "backnumber.engine.cluster.isolation"


class Measurement(NamedTuple):
    seconds: float
    driver_megabytes: int
    worker_megabytes: int  # of the largest worker or decoder
    cpu_seconds: float
    decoder_seconds: float
    output: str  # standard error

    @property
    def cells(self):
        return self.seconds, self.driver_megabytes, self.worker_megabytes or None


COLUMNS = ("Seconds", "Driver, MB", "Worker, MB")


class Growth(NamedTuple):
    """A small and a large run, which separate the fixed cost from the cost per item."""

    counts: tuple[int, int]
    small: Measurement
    large: Measurement

    @classmethod
    def measure(cls, run, *counts):
        return cls(counts, *map(run, counts))

    @property
    def seconds_per_item(self):
        return (self.large.seconds - self.small.seconds) / (self.counts[1] - self.counts[0])

    @property
    def cells(self):
        fixed = self.small.seconds - self.counts[0] * self.seconds_per_item
        counts = "{:,}; {:,}".format(*self.counts)
        return counts, self.small.seconds, *self.large.cells, fixed, 1000 * self.seconds_per_item


def get_growth_columns(item):
    sizes = (f"{item.capitalize()}s", "Small, s", "Large, s")
    return *sizes, *COLUMNS[1:], "Fixed, s", f"Added {item}, ms"


def measure_command(command, environment=None, accepted_statuses=(0,)):
    peaks, cpu, decoders, finished = {}, {}, set(), threading.Event()

    def sample_processes(process):
        while not finished.wait(0.1):
            for member in _list_process_tree(process):
                with suppress(psutil.Error):
                    cpu[member.pid] = sum(member.cpu_times()[:2])
                    peaks[member.pid] = max(peaks.get(member.pid, 0), _read_peak_kilobytes(member))
                    if _DECODER in member.cmdline():
                        decoders.add(member.pid)

    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=os.environ | (environment or {}),
        )
        sampler = threading.Thread(target=sample_processes, args=[psutil.Process(process.pid)])
        sampler.start()
        try:
            process.wait()
            seconds = time.perf_counter() - started
        finally:
            finished.set()
            sampler.join()
            process.terminate()
            process.wait()
        errors.seek(0)
        output = errors.read().decode(errors="replace")
    if process.returncode not in accepted_statuses:
        raise subprocess.SubprocessError(f"{output[-3000:]} (status {process.returncode})")
    driver, worker = peaks.pop(process.pid, 0), max(peaks.values(), default=0)
    decoder_seconds = sum(cpu[pid] for pid in decoders)
    return Measurement(
        seconds, driver // 1024, worker // 1024, sum(cpu.values()), decoder_seconds, output
    )


def measure_min_time(call, duration=0.3):
    """Repeat `call` in this process for `duration` seconds, and return its minimum time."""
    times = []
    while len(times) < 2 or sum(times) < duration:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def _list_process_tree(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def _read_peak_kilobytes(process):
    """Linux keeps the true peak; elsewhere, fall back to sampling."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return process.memory_info().rss // 1024
