"""`backnumber gc`."""

from typing import Any

from backnumber.engine.printing import format_count, print_line
from backnumber.engine.progress import terminal_progress
from backnumber.maintenance.garbage_collection import collect_garbage


def run_command(store: str, dry_run: bool = False, **settings: Any) -> int:
    result = collect_garbage(store, dry_run=dry_run, progress=terminal_progress, **settings)
    verb = "Would delete" if dry_run else "Deleted"
    print_line(
        f"{verb} {format_count(result.deleted, 'superseded object')}, "
        f"{result.bytes_freed / 1e6:,.1f} MB."
    )
    if result.kept:
        print_line(f"Kept {result.kept:,} that a run which has not ended may need.")
    return 0
