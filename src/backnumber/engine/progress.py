"""Reporting the progress of a stage."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console
from rich.text import Text

ProgressCallback = Callable[[int], None]
# Called with a stage's name, its amount of work and the unit of that amount.
Progress = Callable[[str, int, str], AbstractContextManager[ProgressCallback]]

_LINE_INTERVAL_SECONDS = 10


@contextmanager
def no_progress(stage: str, total: int, unit: str) -> Iterator[ProgressCallback]:
    yield lambda amount: None


@contextmanager
def terminal_progress(stage: str, total: int, unit: str) -> Iterator[ProgressCallback]:
    """A bar on standard error or, when that is a log file, a line at intervals."""
    console = Console(stderr=True, highlight=False)
    if not console.is_interactive:
        with report_progress_lines(stage, total, unit, console.out) as advance:
            yield advance
        return
    with progress.Progress(
        progress.TextColumn(f"{stage:<26}"),
        progress.BarColumn(28),
        progress.MofNCompleteColumn(),
        _RateColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(unit, total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def report_progress_lines(
    stage: str, total: int, unit: str, write_line: Callable[[str], object]
) -> Iterator[ProgressCallback]:
    start_time = line_time = time.monotonic()
    done = 0

    def advance(amount: int) -> None:
        nonlocal done, line_time
        done += amount
        now = time.monotonic()
        if amount and (done == total or now - line_time > _LINE_INTERVAL_SECONDS):
            line_time = now
            rate = done / max(now - start_time, 1e-3)
            remaining = timedelta(seconds=round((total - done) / rate))
            write_line(
                f"{stage}: {done:,}/{total:,} {unit}, {rate:,.1f} a second, {remaining} left"
            )

    yield advance


class _RateColumn(progress.ProgressColumn):
    def render(self, task: progress.Task) -> Text:
        return Text(f"{task.description}, {task.completed / (task.elapsed or 1):,.1f}/s")
