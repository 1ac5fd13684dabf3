"""Checks that an external cluster's workers have the driver's versions and can read its files."""

import os
import socket
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from backnumber.errors import BacknumberError, InputError
from backnumber.formats.urls import redact_urls
from backnumber.io.filesystem.backend import open_filesystem
from backnumber.io.filesystem.locations import is_local, is_web
from backnumber.store.run_records import describe_installation

if TYPE_CHECKING:
    from distributed import Client

_WORKER_TIMEOUT_SECONDS = 30
_CONNECT_TIMEOUT_SECONDS = 8
# These determine the format of pickled results, or their floating-point values.
_LIBRARIES = ("dask", "numpy", "pyarrow", "pillow", "pydantic", "highspy")


def require_same_versions(client: Client) -> None:
    def get_worker_versions() -> dict[str, str]:
        # A nested function is pickled by value, so it runs on a worker without this package.
        try:
            from backnumber.store.run_records import describe_installation
        except ImportError:
            return {}
        return describe_installation()

    try:
        client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_SECONDS)
    except TimeoutError:
        address = redact_urls(str(client.scheduler.address))  # type: ignore[union-attr]
        raise BacknumberError(
            f"The scheduler at {address} has no workers. Start one: "
            "dask worker ADDRESS --nthreads 1 --nworkers auto"
        ) from None
    expected = _select_versions(describe_installation())
    for worker, versions in client.run(get_worker_versions).items():
        if not versions:
            raise InputError(f"The worker {worker} lacks this Backnumber. Install it there.")
        for name, version in _select_versions(versions).items():
            if version != expected[name]:
                label = "Backnumber's code" if name == "code" else name
                raise InputError(
                    f"The worker {worker} has {label} {version}, and this program has "
                    f"{expected[name]}. Install the same versions on both, and restart the workers."
                )


def require_visible(client: Client, locations: Iterable[str], name: str = "") -> None:
    """Raise InputError if a worker cannot access one of `locations` that this process can."""
    for location in locations:
        if not _probe_access(location):
            for worker, cause in client.run(partial(_probe_access, location)).items():
                if cause:
                    message = f"The worker {worker} cannot see {name or location} ({cause})."
                    raise InputError(f"{message} {_get_hint(location)}")


def _get_hint(location: str) -> str:
    if is_local(location):
        return "Put it on S3, or mount it there under the same path."
    if is_web(location):
        return "Let the workers connect to that server."
    return "Give the workers the same endpoint and credentials."


def _select_versions(versions: dict[str, str]) -> dict[str, str]:
    names = "backnumber", "code", *_LIBRARIES
    minor_version = versions["python"].rpartition(".")[0]
    return {"python": minor_version} | {name: versions.get(name, "none") for name in names}


def _probe_access(location: str) -> str:
    """Return why this process cannot access `location`, or "" if it can."""
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        if is_web(location):
            # Only a connection: a request from every worker at once would break the rate limit.
            url = urlsplit(location)
            port = url.port or (443 if url.scheme == "https" else 80)
            socket.create_connection((url.hostname or "", port), _CONNECT_TIMEOUT_SECONDS).close()
        elif not is_local(location):
            filesystem, path = open_filesystem(location)
            filesystem.info(path)
        elif not Path(location).is_file():
            with os.scandir(location) as entries:
                return "" if any(entries) else "the directory is empty there"
    except FileNotFoundError:
        return "no such file or directory"
    except (OSError, ValueError, InputError, BotoCoreError, ClientError) as error:
        return redact_urls(str(getattr(error, "strerror", None) or error))
    return ""
