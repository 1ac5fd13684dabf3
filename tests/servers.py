"""Real servers on loopback, for the tests and the benchmarks."""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN_DIRECTORY = Path(sys.executable).parent


# Below the kernel's ephemeral range, so that no outgoing connection takes a port before its server
# binds it. Each pytest-xdist worker has a range of its own.
_FIRST_PORT = 20_000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = cycle(random.Random(os.getpid()).sample(range(_FIRST_PORT, _FIRST_PORT + 500), 500))


def get_free_port():
    for port in islice(_PORTS, 500):
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError(f"No port is free from {_FIRST_PORT} on")


@contextmanager
def run_server(command, ready, log, environment=None, **options):
    """Run `command` until the block ends. `ready` is a URL that must respond, or a predicate."""
    with Path(log).open("ab") as output:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdout=output,
            stderr=output,
            start_new_session=True,
            **{"env": os.environ | (environment or {})} | options,
        )
    try:
        _wait_until_ready(ready, process, log)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _wait_until_ready(ready, process, log):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and process.poll() is None:
        if ready() if callable(ready) else _is_responding(ready):
            return
        time.sleep(0.1)
    raise RuntimeError(f"{process.args[:2]} did not start:\n{Path(log).read_text()[-2000:]}")


def _is_responding(url):
    with suppress(OSError), urllib.request.urlopen(url, timeout=2):
        return True
    return False


def get_s3_environment(port):
    """Without all of these, botocore would look for credentials beyond this machine."""
    return {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def run_moto(directory, port):
    command = [BIN_DIRECTORY / "moto_server", "-H", "127.0.0.1", "-p", port]
    return run_server(command, f"http://127.0.0.1:{port}/moto-api/", directory / "moto.log")


def run_seaweedfs(directory, port):
    command = ["weed", "server", f"-dir={directory}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=100"]
    command += ["-s3", f"-s3.port={port}", "-s3.port.iceberg=0", f"-s3.port.grpc={get_free_port()}"]
    command += get_seaweedfs_port_flags()
    ready = f"http://127.0.0.1:{port}/healthz"
    return run_server(command, ready, directory / "weed.log", get_s3_environment(port))


def get_seaweedfs_port_flags():
    parts = ("master", "volume", "filer")
    return [f"-{part}.{port}={get_free_port()}" for part in parts for port in ("port", "port.grpc")]


def get_prefect_environment(directory, port):
    return {
        "PREFECT_HOME": str(directory),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "DO_NOT_TRACK": "1",
    }


def run_prefect(directory, port):
    """The server of `make serve`, which retries a request while SQLite is locked."""
    environment = get_prefect_environment(directory, port) | {"PREFECT_SERVER_UI_ENABLED": "false"}
    command = [sys.executable, "-m", "deployments.server", port]
    health_url = environment["PREFECT_API_URL"] + "/health"
    return run_server(command, health_url, directory / "prefect.log", environment, cwd=ROOT)


def get_dask_address(port):
    return f"tcp://127.0.0.1:{port}"


def run_dask_scheduler(directory, port, environment=None):
    return _run_dask(["scheduler", "--port", port], "Scheduler at:", directory, environment)


def run_dask_worker(directory, port, environment=None):
    """One thread, under a nanny: the process that is yielded, whose child does the work."""
    arguments = ["worker", get_dask_address(port), "--nthreads", 1, "--memory-limit", 0]
    return _run_dask(arguments, "Registered to:", directory, environment)


def _run_dask(arguments, ready_line, directory, environment):
    """Run in a new directory, which is its cwd, HOME and TMPDIR, as if on another machine."""
    home = Path(tempfile.mkdtemp(prefix=f"dask-{arguments[0]}-", dir=directory))
    log = home / "dask.log"
    # Even without a dashboard, Dask serves HTTP on every interface unless given an address.
    command = [BIN_DIRECTORY / "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    environment = {"HOME": str(home), "TMPDIR": str(home)} | (environment or {})
    return run_server(command, lambda: ready_line in log.read_text(), log, environment, cwd=home)
