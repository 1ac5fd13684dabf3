"""Time Backnumber beside its peers, and print Markdown tables.

The parts that read S3 need SeaweedFS's `weed` on the PATH.
"""

import argparse
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.context import BenchmarkContext
from benchmarks.inputs import SCAN_KINDS, get_scan_kind
from benchmarks.tables import failures, report_failure

DEFAULT_PARTS = ("scans", "align", "overview", "readers", "interfaces", "commands")
PARTS = (*DEFAULT_PARTS, "scale-layout", "scale-align", "scale-overview")


def parse_arguments():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add_argument = parser.add_argument
    add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}. Default: all but scale-*."
    )
    add_argument(
        "--size", type=float, default=1, metavar="FACTOR", help="Multiplies the inputs' sizes."
    )
    add_argument(
        "--originals",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="Real scans, used in place of the generated ones with the same extension.",
    )
    add_argument(
        "--overview-data",
        type=Path,
        metavar="FOLDER",
        help="For `overview`: examples.jsonl, sources.jsonl and subjects.txt.",
    )
    add_argument(
        "--height", type=int, default=160, help="Of the scans of `scale-layout`, in pixels."
    )
    add_argument(
        "--keep", type=Path, metavar="FOLDER", help="Keep and reuse inputs, and scale-* stores."
    )
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    if options.size <= 0:
        parser.error("--size must be above 0")
    for path in options.originals:
        if not path.is_file() or get_scan_kind(path) not in SCAN_KINDS:
            parser.error(f"{path} is not a file with one of the extensions {', '.join(SCAN_KINDS)}")
    return options


def main():
    options = parse_arguments()
    # The servers run in separate process groups, so only unwinding the stack stops them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="benchmarks-"))
        context = BenchmarkContext(options, Path(scratch), stack)
        for part in options.parts or DEFAULT_PARTS:
            print(f"\n## {part}", flush=True)
            started = time.perf_counter()
            with report_failure(part):
                module, _, function = part.partition("-")
                getattr(
                    import_module(f"benchmarks.{module}"), f"run_{function}" if function else "run"
                )(context)
            print(f"\nThis part took {time.perf_counter() - started:.0f} s.", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
