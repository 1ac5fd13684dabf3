"""`backnumber forget`."""

from typing import Any

from backnumber.engine.printing import print_line
from backnumber.engine.progress import terminal_progress
from backnumber.maintenance.rebuild import forget


def run_command(store: str, source: str, **settings: Any) -> int:
    forget(store, source, progress=terminal_progress, **settings)
    print_line(f"Withdrew {source} from {store}. Its own files were not touched.")
    return 0
