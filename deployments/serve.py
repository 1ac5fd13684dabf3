"""A Prefect server on loopback, a worker, and every deployment of prefect.yaml."""

import argparse
import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import httpx

from backnumber.errors import BacknumberError, InputError
from backnumber.io.filesystem.locations import make_absolute
from deployments.processes import run_process

_CHECKOUT = Path(__file__).resolve().parent.parent
_HOST, _POOL = "127.0.0.1", "backnumber"
_WORKER = f"prefect --no-prompt worker start --pool {_POOL} --type process"
_DEPLOY = "prefect --no-prompt deploy --all --prefect-file deployments/prefect.yaml"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_START_TIMEOUT = 180


def build_environment(home: Path, port: int, config: str | None) -> dict[str, str]:
    """Inherited Prefect settings are dropped: they may name another server or its database."""
    url = f"http://{_HOST}:{port}"
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    return inherited | {
        "BACKNUMBER_CONFIG": config or "",
        "DO_NOT_TRACK": "1",
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": f"{url}/api",
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # Relative, so that the UI also works through a tunnel to another port.
        "PREFECT_SERVER_UI_API_URL": "/api",
        # By default, any page open in the browser may call the API.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": url,
        # In-memory leases are lost on a restart, which blocks their deployments permanently.
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
            "prefect.server.concurrency.lease_storage.filesystem"
        ),
        "PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS": "5",
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "PREFECT_WORKER_PREFETCH_SECONDS": "1",
    }


def serve(home: Path, port: int, config: str | None) -> None:
    _require_free_port(port)
    summary = _format_schedules(config)
    with ExitStack() as stack:
        _lock_home(home, stack)
        api = stack.enter_context(httpx.Client(base_url=f"http://{_HOST}:{port}", trust_env=False))
        services: dict[str, subprocess.Popen[bytes]] = {}

        def start_module(name: str, *arguments: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", *arguments]
            environment, log = build_environment(home, port, config), home / f"{name}.log"
            return stack.enter_context(run_process(command, _CHECKOUT, environment, log))

        def wait_until(condition: Callable[[], object], timeout: float = _START_TIMEOUT) -> None:
            deadline = time.monotonic() + timeout
            while not condition():
                for name, process in services.items():
                    if process.poll() is not None:
                        raise BacknumberError(f"The {name} stopped. See {home / name}.log.")
                if time.monotonic() > deadline:
                    raise BacknumberError(f"Prefect did not start. See the logs in {home}.")
                time.sleep(0.2)

        print("Starting Prefect...", flush=True)
        services["server"] = start_module("server", "deployments.server", str(port))
        wait_until(lambda: _is_ready(api, "/api/health"))
        services["worker"] = start_module("worker", *_WORKER.split())
        wait_until(lambda: _is_ready(api, f"/api/work_pools/{_POOL}"))
        deploy = start_module("deploy", *_DEPLOY.split())
        wait_until(lambda: deploy.poll() is not None)
        if deploy.returncode:
            raise BacknumberError(f"The flows could not be deployed. See {home}/deploy.log.")
        print(f"{summary}\nOpen http://{_HOST}:{port}/deployments. Ctrl-C stops.", flush=True)
        wait_until(lambda: False, float("inf"))


def _format_schedules(config: str | None) -> str:
    from deployments.plan import read_plan

    if not config:
        return "No backnumber.toml, so schedules are off. The forms work without one."
    plan = read_plan(config)
    jobs = [job for job in ("align", "layout", "overview") if plan[job]["active"]]
    schedules = ", ".join(f"{job} '{plan[job]['cron']}'" for job in jobs)
    return f"Scheduled from {config}, in {plan['time_zone']}: {schedules or 'nothing'}."


def _require_free_port(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} is taken or not allowed. Choose another: make serve PORT=4300."
        ) from error


def _lock_home(home: Path, stack: ExitStack) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
        fcntl.flock(stack.enter_context((home / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another `make serve` is using {home}. Stop it first.") from None
    except OSError as error:
        raise InputError(f"{home}: {error.strerror}. Prefect keeps its history there.") from error


def _is_ready(api: httpx.Client, path: str) -> bool:
    with suppress(httpx.HTTPError):
        return api.get(path).is_success
    return False


def _raise_interrupt(*_: Any) -> None:
    # A second signal must not interrupt the shutdown.
    for signal_number in _STOP_SIGNALS:
        signal.signal(signal_number, lambda *_: None)
    raise KeyboardInterrupt


def main() -> int:
    parser = argparse.ArgumentParser("python -m deployments.serve", description=__doc__)
    parser.add_argument("--config", help="Default: $BACKNUMBER_CONFIG, or backnumber.toml if any.")
    parser.add_argument("--port", type=int, default=4200, help="Default: 4200.")
    parser.add_argument("--home", type=Path, default=_CHECKOUT / ".prefect", help="For its data.")
    options = parser.parse_args()
    for signal_number in _STOP_SIGNALS:
        signal.signal(signal_number, _raise_interrupt)
    try:
        from tasks.config import find_default_config

        config = options.config or find_default_config()
        serve(options.home.resolve(), options.port, config and make_absolute(config))
    except BacknumberError as error:
        print(f"backnumber: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("Stopped.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
