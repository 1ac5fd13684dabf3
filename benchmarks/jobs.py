"""One way to run any job through any interface. Its locations choose the storage."""

import json
import subprocess
import sys

from benchmarks.measure import measure_command
from benchmarks.tables import format_percent
from tests.servers import BIN_DIRECTORY

WORKERS = 2
INTERFACES = ("CLI", "Python", "flow")
BACKNUMBER = BIN_DIRECTORY / "backnumber"
# The command's words, the Python call, and the flow's module and name.
_JOBS = {
    "layout": (["layout"], "run_layout", "layout", "layout"),
    "align": (["align"], "run_align", "align", "align"),
    "train": (["overview", "train"], "train_overviews", "overview", "overview_train"),
    "write": (["overview", "write"], "write_overviews", "overview", "overview_write"),
}
_POSITIONAL = ("scans", "subjects")


def build_command(job, interface, settings):
    subcommand, call, module, flow = _JOBS[job]
    values = {
        name: value if isinstance(value, int) else str(value)
        for name, value in ({"workers": WORKERS} | settings).items()
    }
    flags = [
        value if name in _POSITIONAL else f"--{name}={value}" for name, value in values.items()
    ]
    return {
        "CLI": [BACKNUMBER, *subcommand, *flags],
        "CLI, by stage": [sys.executable, "-m", "benchmarks.stage_times", *subcommand, *flags],
        "Python": [sys.executable, "-c", f"from backnumber import {call}; {call}(**{values!r})"],
        "flow": [sys.executable, "-c", f"from flows.{module} import {flow}; {flow}({values!r})"],
    }[interface]


def run_job(context, job, interface="CLI", **settings):
    environment = context.get_prefect_environment() if interface == "flow" else None
    # Real data may have a few unreadable rows, for which the status is 3.
    accepted_statuses = (
        (0, 3) if context.options.overview_data and job in ("train", "write") else (0,)
    )
    return measure_command(build_command(job, interface, settings), environment, accepted_statuses)


def run_backnumber(*arguments):
    return measure_command([BACKNUMBER, *arguments])


def export_table(store, table):
    output = subprocess.check_output([BACKNUMBER, "export", store, table, "--format", "jsonl"])
    return map(json.loads, output.splitlines())


def profile_cpu_shares(context, job, groups, **settings):
    """For each group of paths, the share of a run's busy samples within it, imports aside."""
    profile = context.create_location()
    spy = [
        BIN_DIRECTORY / "py-spy",
        "record",
        "--subprocesses",
        "--nonblocking",
        "--full-filenames",
    ]
    spy += ["--rate", 40, "--format", "raw", "--output", profile, "--"]
    # py-spy may fail to reap a command that has ended, after it has written the profile.
    measure_command([*spy, *build_command(job, "CLI", settings)], accepted_statuses=(0, 1))
    lines = (line.rpartition(" ") for line in profile.read_text().splitlines())
    samples = [(stack, int(count)) for stack, _, count in lines if "_find_and_load" not in stack]
    return [
        format_percent(
            sum(count for stack, count in samples if any(path in stack for path in paths)),
            sum(count for _, count in samples),
        )
        for paths in groups
    ]
