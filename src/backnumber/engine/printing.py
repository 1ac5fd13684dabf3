"""Plain text for a terminal."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

MAX_EXAMPLES = 5
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_line(text: str = "", stream: TextIO | None = None) -> None:
    """Print `text` with "?" for control characters, and for those that `stream` cannot encode."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(_CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding), file=stream)


def format_count(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def print_unreadable(examples: Sequence[str], store: str, table: str) -> None:
    for example in examples[:MAX_EXAMPLES]:
        print_line(f"Unreadable: {example}", sys.stderr)
    print_line(f"For every reason: backnumber export {shlex.quote(store)} {table}", sys.stderr)


def print_unused_inputs(count: int, examples: Sequence[str], store: str) -> None:
    if count:
        print_line(f"Files and rows that could not be used: {count:,}", sys.stderr)
        print_unreadable(examples, store, "inputs")


def print_pending_work(computed: Mapping[str, int]) -> None:
    work = ", ".join(f"{stage} {count:,}" for stage, count in computed.items())
    print_line(f"Would recompute, in partitions: {work}." if work else "Would recompute nothing.")
    print_line("This was a dry run: nothing was written.")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [header, *([str("" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print_line("  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
