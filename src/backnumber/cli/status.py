"""`backnumber status`."""

from backnumber import registry
from backnumber.engine.printing import print_line, print_table
from backnumber.store import Store
from backnumber.store.run_records import list_recent_runs

_MAX_RUNS = 5


def run_command(store: str) -> int:
    opened = Store(store)
    versions = f"format {opened.format_version}, manifest version {opened.manifest.version}"
    print_line(f"Store {opened.root}, {versions}\n")
    for job in registry.list_jobs():
        job.print_status(opened)
    print_line("Last runs")
    rows = (
        [
            record.started[:19].replace("T", " "),
            record.job,
            record.state,
            sum(record.counts.values()) if record.ended else None,
            f"runs/{record.id}.json",
        ]
        for record in list_recent_runs(opened, _MAX_RUNS)
    )
    print_table(["started (UTC)", "job", "state", "files read", "record"], rows)
    return 0
