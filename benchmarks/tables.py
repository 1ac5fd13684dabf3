"""Markdown tables, printed row by row. A failed row shows its error, and the rest continue."""

import traceback
from contextlib import contextmanager

failures = []


def print_header(caption, *columns):
    print(f"\n{caption}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns), flush=True)


def print_row(*cells):
    print("|", " | ".join(map(_format_cell, cells)), "|", flush=True)


@contextmanager
def report_failure(label):
    try:
        yield
    except Exception as error:
        failures.append(label)
        message = " ".join(f"{type(error).__name__}: {error}".replace("|", "/").split())
        print_row(label, f"FAILED: {message[-400:]}")
        traceback.print_exc()


def format_percent(part, whole):
    return f"{part / whole:.0%}" if whole > 0 else None


def _format_cell(cell):
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "" if cell is None else str(cell)
