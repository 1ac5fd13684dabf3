"""`backnumber demo`."""

import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from backnumber.api import run_align, run_layout, train_overviews, write_overviews
from backnumber.cli.job import print_result
from backnumber.engine.cluster.fan_out import fan_out
from backnumber.engine.cluster.lifecycle import Cluster
from backnumber.engine.printing import print_line
from backnumber.engine.progress import terminal_progress
from backnumber.engine.result import Result
from backnumber.engine.settings import RunSettings
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem import files
from backnumber.io.filesystem.listing import list_names
from backnumber.io.filesystem.locations import is_local
from backnumber.store import Store
from backnumber.synthetic import (
    GDL,
    JDG,
    list_issue_dates,
    write_issues,
    write_news_week,
    write_overview_set,
)

_ISSUES_PER_YEAR = 4
_ISSUES_PER_BATCH = 20


def run_command(out: str | None, **options: Any) -> int:
    settings = RunSettings.parse({"out": out or "backnumber-demo", **options})
    store = Store(settings.out, create=True)
    store.initialise()
    generated = f"{store.root}/generated"
    scans, news, islands = (f"{generated}/{name}" for name in ("scans", "news", "islands"))
    print_line(
        f"Generating two newspapers, a week of news and some islands in {generated}", sys.stderr
    )
    if list_names(generated):
        print_line("The files already there are kept, and are read as they are.", sys.stderr)
    with closing(Cluster(settings.workers)) as cluster:
        if is_local(generated):
            _generate_inputs(cluster, Path(generated))
        else:
            with tempfile.TemporaryDirectory() as directory:
                _generate_inputs(cluster, Path(directory))
                list(
                    map_concurrently(
                        partial(_upload_file, generated, directory), Path(directory).rglob("*.*")
                    )
                )
        common: dict[str, Any] = {"scheduler": cluster.address, "progress": terminal_progress}
        results: dict[str, Result] = {
            "layout": run_layout(scans, store.root, **common),
            "align": run_align(f"{news}/newscasts", f"{news}/papers", store.root, **common),
        }
        sources = f"{islands}/sources.jsonl"
        train_overviews(f"{islands}/examples", sources, store.root, **common)
        results["overview"] = write_overviews(
            f"{islands}/subjects.txt", sources, store.root, **common
        )
    return max(print_result(job, result) for job, result in results.items())


def _generate_inputs(cluster: Cluster, directory: Path) -> None:
    calls: list[tuple[str, Callable[[], None]]] = []
    batch_sizes = []
    write_news_week(directory / "news")
    write_overview_set(directory / "islands")
    for title in (JDG, GDL):
        days = list_issue_dates(title, _ISSUES_PER_YEAR)
        for start in range(0, len(days), _ISSUES_PER_BATCH):
            batch = days[start : start + _ISSUES_PER_BATCH]
            calls.append(
                (f"generate {title.name}", partial(write_issues, directory / "scans", title, batch))
            )
            batch_sizes.append(len(batch))
    with terminal_progress("generate", sum(batch_sizes), "pages") as advance:
        for index, _ in filter(None, fan_out(cluster, calls)):
            advance(batch_sizes[index])


def _upload_file(target: str, directory: str, file: Path) -> None:
    location = f"{target}/{file.relative_to(directory).as_posix()}"
    files.write_if_absent(location, file.read_bytes(), scratch="")
