"""A record of each run, from which a figure can be cited and reproduced."""

import hashlib
import json
import os
import platform
import re
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import files
from backnumber.io.filesystem.errors import translate_os_errors
from backnumber.io.filesystem.listing import list_names
from backnumber.store.object_store import compute_digest
from backnumber.store.store import Store

_RECORD_NAME = re.compile(r"\d{8}T\d{12}-[0-9a-f]{6}\.json")


def format_current_time() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@cache
def describe_installation() -> dict[str, str]:
    """Return each library's version and a hash of our code, which changes between releases."""
    required = (line for line in metadata.requires("backnumber") or [] if "extra ==" not in line)
    names = ["backnumber", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    versions = {"python": platform.python_version(), "code": hashlib.sha256(code).hexdigest()[:12]}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _get_machine_id() -> str:
    """Hash the host name and the first process's start time, as containers can share a name."""
    start_time = round(psutil.Process(min(psutil.pids())).create_time())
    return compute_digest(platform.node(), start_time)[:12]


@dataclass
class RunRecord:
    job: str
    settings: dict[str, Any]
    id: str = field(
        default_factory=lambda: f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:6]}"
    )
    started: str = field(default_factory=format_current_time)
    ended: str | None = None
    state: str = "unfinished"
    # The manifest at this version names every input, with its fingerprint, and every result.
    manifest_version: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=describe_installation)
    process: list[Any] = field(default_factory=lambda: [_get_machine_id(), os.getpid()])

    def is_possibly_running(self) -> bool:
        """Check the pid, as a killed run records no end. On another machine, assume 7 days."""
        if self.ended:
            return False
        if self.process[0] == _get_machine_id():
            return bool(psutil.pid_exists(self.process[1]))
        return datetime.now(UTC) - datetime.fromisoformat(self.started) < timedelta(days=7)

    def save(self, store: Store) -> None:
        self.manifest_version = store.manifest.version
        data = json.dumps(asdict(self), indent=1, ensure_ascii=False).encode(errors="replace")
        files.write_file(f"{store.root}/runs/{self.id}.json", data, store.objects.scratch)


def list_recent_runs(store: Store, count: int | None = None) -> list[RunRecord]:
    """Return the last `count` records (default all), oldest first, skipping corrupt ones."""
    names = list(filter(_RECORD_NAME.fullmatch, list_names(f"{store.root}/runs")))
    locations = [f"{store.root}/runs/{name}" for name in names[-(count or 0) :]]
    records = []
    for data in map_concurrently(_read_record, locations):
        with suppress(ValueError, TypeError):
            records.append(RunRecord(**json.loads(data)))
    return records


def _read_record(location: str) -> bytes:
    with translate_os_errors(location):
        return files.read_file(location)
