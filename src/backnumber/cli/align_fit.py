"""`backnumber align-fit`."""

import json
import sys
from typing import Any

from backnumber.engine.printing import print_line
from backnumber.engine.progress import terminal_progress
from backnumber.errors import InputError
from backnumber.evaluation import adopt_model, fit_links
from backnumber.io.filesystem.user_files import write_user_file


def run_command(store: str, links: str | None, to: str | None, reset: bool, **options: Any) -> int:
    if reset == bool(links):
        raise InputError("Give either LINKS, to fit to them, or --reset.")
    if not links:
        del options["only_listed"], options["from_scratch"]
        adopt_model(store, None, progress=terminal_progress, **options)
        return 0
    print_line("Fitting. For thousands of stories this takes a few minutes.", sys.stderr)
    model, metrics = fit_links(store, links, progress=terminal_progress, **options)
    if to:
        write_user_file(to, lambda file: file.write(json.dumps(model, indent=1).encode() + b"\n"))
    held_out = "Cross-validated by day:" if metrics else "One day is too few to cross-validate."
    print_line(f"The store now links with this model. {held_out}", sys.stderr)
    print_line(json.dumps(metrics))
    return 0
