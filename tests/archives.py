"""Small generated archives, and helpers that inspect a store."""

import gzip
import io
import re
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from backnumber import registry
from backnumber.engine import materialization
from backnumber.store import Store
from backnumber.store.publication import read_table
from backnumber.synthetic import JDG, render_page
from servers import BIN_DIRECTORY

TABLES = {name: schema for job in registry.list_jobs() for name, schema in job.tables.items()}
# Six columns, then four from 1916.
DAYS = [date(year, month, 5) for year in range(1914, 1918) for month in (2, 6, 10)]
_RUN_CITATION = re.compile(rb"<dt>Run</dt>.*")
REDESIGN_DATE = date(1916, 2, 5)


@cache
def render_page_jpeg(day, variant=0):
    buffer = io.BytesIO()
    render_page(replace(JDG, name=f"JDG{variant}"), day, 400).save(buffer, "JPEG")
    return buffer.getvalue()


def write_pages(directory, days=DAYS, title="Herald"):
    directory.mkdir(parents=True, exist_ok=True)
    for day in days:
        (directory / f"{title}-{day}.jpg").write_bytes(render_page_jpeg(day))
    return directory


def read_tables(store):
    opened_store = Store(str(store))
    return {
        name: read_table(opened_store, name, schema).to_pylist() for name, schema in TABLES.items()
    }


def get_page_statuses(result):
    return {row["path"].rpartition("/")[2]: row["status"] for row in result.pages.to_pylist()}


def build_command(*arguments):
    return [str(BIN_DIRECTORY / "backnumber"), *map(str, arguments)]


def run_cli(*arguments, **options):
    return subprocess.run(
        build_command(*arguments), capture_output=True, text=True, timeout=300, **options
    )


def build_interrupting_progress(partition_count):
    completed_counts = count(1)

    @contextmanager
    def report_progress(stage, total, unit):
        def advance(amount):
            if next(completed_counts) >= partition_count:
                raise KeyboardInterrupt

        yield advance

    return report_progress


@contextmanager
def fail_slice(year, error):
    """Make a backfill's slice of the scans of `year` raise `error`."""
    fan_out = materialization.fan_out

    def fan_out_or_fail(cluster, calls, *arguments):
        if calls[0][0].startswith("layout.decode_scans") and f" {year}-" in calls[0][0]:
            raise error
        return fan_out(cluster, calls, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(materialization, "fan_out", fan_out_or_fail)
        yield


def read_published_files(store):
    """Return the tables and the site by path, without the home page and the run ids."""
    paths = {*store.glob("tables/*/*"), *store.glob("site/**/*.*")} - {store / "site/index.html"}
    return {path.relative_to(store): _RUN_CITATION.sub(b"", path.read_bytes()) for path in paths}


def find_in_store(store, text):
    """Return the files of `store` that contain `text`, also inside Parquet and gzip."""
    paths = []
    for path in filter(Path.is_file, Path(store).rglob("*")):
        data = path.read_bytes()
        if data.startswith(b"PAR1"):
            data = repr(pq.read_table(path).to_pylist()).encode()
        elif data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        if text.encode() in data:
            paths.append(path)
    return paths
