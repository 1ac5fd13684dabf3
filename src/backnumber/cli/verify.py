"""`backnumber verify`."""

import shlex
import sys
from typing import Any

from backnumber.engine.printing import format_count, print_line
from backnumber.engine.progress import terminal_progress
from backnumber.maintenance.verify import verify


def run_command(store: str, heal: bool, **settings: Any) -> int:
    result = verify(store, heal=heal, progress=terminal_progress, **settings)
    for state, names in (("Healed", result.healed), ("Missing or corrupt", result.damaged)):
        for name, owner in names.items():
            print_line(f"{state}: {name} ({owner})")
    corrupt_count = len(result.damaged) or "none"
    print_line(f"Checked {format_count(result.objects, 'object')}: {corrupt_count} corrupt.")
    if result.damaged:
        command = f"backnumber verify {shlex.quote(store)} --heal"
        print_line(f"To repair: {'Restore them from a backup' if heal else command}", sys.stderr)
    return 1 if result.damaged else 0
