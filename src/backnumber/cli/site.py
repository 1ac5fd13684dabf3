"""`backnumber site`."""

from typing import Any

from backnumber.engine.printing import print_line
from backnumber.engine.progress import terminal_progress
from backnumber.maintenance.rebuild import build_site


def run_command(store: str, **settings: Any) -> int:
    print_line(build_site(store, progress=terminal_progress, **settings))
    return 0
