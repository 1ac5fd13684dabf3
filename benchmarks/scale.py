"""Each job at its full scale and at a tenth of it, through the CLI on disk."""

import os
import time
from datetime import timedelta
from itertools import count
from pathlib import Path

from benchmarks import inputs
from benchmarks.jobs import export_table, run_backnumber, run_job
from benchmarks.measure import COLUMNS
from benchmarks.overview import count_articles
from benchmarks.stage_times import parse_stage_seconds
from benchmarks.tables import print_header, print_row, report_failure
from tests.generators.news_days import write_news_tables

_TITLES, _DAYS_OF_SCANS, _DAYS_OF_NEWS = 14, 73_048, 7305
_SUBJECTS, _SOURCES = 10_000, 500_000


def run_layout(context):
    for trial in _generate_trials(context):
        days = trial.scale_size(_DAYS_OF_SCANS, 100)
        with report_failure(
            caption := f"{_TITLES * days:,} scans, {context.options.height} pixels high"
        ):
            expected = trial.prepare_input(
                caption, inputs.write_small_scans, _TITLES, days, context.options.height
            )
            settings = {"scans": trial.directory / "scans"}
            trial.run_first("layout", **settings)
            actual = {(era["title"], era["start"]) for era in export_table(trial.store, "eras")}
            trial.run_again("Unchanged rerun", "layout", **settings)
            _add_scans(trial.directory, days, inputs.generate_titles(1))
            trial.run_again("One new day", "layout", **settings)
            _add_scans(trial.directory, days, inputs.generate_titles(_TITLES))
            trial.run_again("One new day of every title", "layout", **settings)
            trial.report_store(
                "pages",
                f"{len(actual & expected) - _TITLES} of {len(expected) - _TITLES} boundaries "
                f"are dated to the day, and {len(actual - expected)} others are found.",
            )


def run_align(context):
    for trial in _generate_trials(context):
        days = trial.scale_size(_DAYS_OF_NEWS, 10)
        with report_failure(caption := f"{days:,} days as Parquet"):
            expected = trial.prepare_input(caption, inputs.write_tables, days)
            settings = inputs.get_news_locations(trial.directory)
            trial.run_first("align", **settings)
            f1 = inputs.compute_link_f1(expected, export_table(trial.store, "links"))
            trial.run_again("Unchanged rerun", "align", **settings)
            later_days = (inputs.FIRST_NEWS + timedelta(index) for index in count(days))
            day = next(
                day for day in later_days if not Path(settings["papers"], f"{day}.parquet").exists()
            )
            write_news_tables(trial.directory, [day], inputs.ROWS_PER_DAY, inputs.STORIES_PER_DAY)
            trial.run_again("One new day", "align", **settings)
            trial.report_store("links", f"Link F1 is {f1:.3f}.")


def run_overview(context):
    for trial in _generate_trials(context):
        subjects, sources = trial.scale_size(_SUBJECTS, 10), trial.scale_size(_SOURCES, 2000)
        with report_failure(caption := f"{subjects:,} subjects from {sources:,} sources"):
            trial.prepare_input(caption, inputs.write_collection, subjects + 1, sources)
            names = (trial.directory / "subjects.txt").read_text().splitlines()
            (subjects_file := trial.directory / "requested.txt").write_text("\n".join(names[:-1]))
            settings = {"sources": trial.directory / "sources"}
            trial.run_first("train", examples=trial.directory / "examples.jsonl", **settings)
            trial.run_first("write", subjects=subjects_file, **settings)
            articles = count_articles(trial.store)
            trial.run_again("Unchanged rerun", "write", subjects=subjects_file, **settings)
            subjects_file.write_text("\n".join(names))
            trial.run_again("One new subject", "write", subjects=subjects_file, **settings)
            trial.report_store("excerpts", f"{articles:,} subjects have an article.")


def _generate_trials(context):
    yield (tenth := _Trial(context, 0.1, {}))
    yield _Trial(context, 1, tenth.seconds)


def _add_scans(directory, days, titles):
    for title in titles:
        paths = (
            Path(inputs.get_scan_path(directory, title, inputs.FIRST_SCAN + timedelta(index)))
            for index in count(days - 1)
        )
        last, new = next(paths), next(path for path in paths if not path.exists())
        new.parent.mkdir(exist_ok=True)
        os.link(last, new)


class _Trial:
    """One size's table."""

    def __init__(self, context, fraction, tenth_seconds):
        self._context, self._fraction, self._tenth = context, fraction, tenth_seconds
        self.seconds = {}

    def scale_size(self, amount, minimum):
        return round(self._context.scale_size(amount, minimum) * self._fraction)

    def prepare_input(self, caption, write, *arguments):
        started = time.perf_counter()
        self.directory, answers = self._context.get_input(write, *arguments)
        self.store = self.directory.with_name(f"{self.directory.name}-store")
        caption += f", made in {time.perf_counter() - started:.0f} s."
        caption += " The store was kept, so no run is a first run." * self.store.exists()
        print_header(caption, "Run", *COLUMNS, "Times the tenth", "Stages, s")
        return answers

    def run_first(self, job, **settings):
        self._report_run(
            f"`{job}`", run_job(self._context, job, "CLI, by stage", **settings, out=self.store)
        )

    def run_again(self, label, job, **settings):
        with report_failure(label):
            self._report_run(
                label, run_job(self._context, job, "CLI, by stage", **settings, out=self.store)
            )

    def report_store(self, table, correctness):
        for name, *arguments in (["status"], ["export", table]):
            with report_failure(label := f"`{' '.join([name, *arguments])}`"):
                self._report_run(label, run_backnumber(name, self.store, *arguments))
        files = [
            Path(directory, name).stat()
            for directory, _, names in os.walk(self.store)
            for name in names
        ]
        size = sum({file.st_ino: file.st_size for file in files}.values())
        print(f"\nThe store has {len(files):,} files of {size / 1e6:,.0f} MB. {correctness}")

    def _report_run(self, label, measurement):
        self.seconds[label] = measurement.seconds
        growth = measurement.seconds / self._tenth[label] if label in self._tenth else None
        stages = parse_stage_seconds(measurement.output)
        if stages:
            stages["outside stages"] = measurement.seconds - stages.total()
        stage_list = ", ".join(
            f"{name} {duration:.1f}" for name, duration in stages.items() if duration >= 0.05
        )
        print_row(label, *measurement.cells, growth, stage_list)
