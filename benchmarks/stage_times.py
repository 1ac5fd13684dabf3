"""The `backnumber` command, printing each stage's duration when the stage ends."""

import re
import sys
import time
from collections import Counter
from contextlib import contextmanager


def parse_stage_seconds(output):
    seconds = Counter()
    for stage, duration in re.findall(r"^Stage (.+) took ([\d.]+)$", output, re.MULTILINE):
        seconds[stage] += float(duration)
    return seconds


@contextmanager
def _time_stage(stage, total, unit):
    started = time.perf_counter()
    yield lambda amount: None
    print(f"Stage {stage} took {time.perf_counter() - started:.3f}", file=sys.stderr)


if __name__ == "__main__":
    from backnumber.cli.main import main
    from backnumber.engine import progress

    progress.terminal_progress = _time_stage  # before the command's own module imports it
    sys.exit(main(sys.argv[1:]))
