"""A boundary in words: what changed, where, and whether the holdings change there too."""

from collections.abc import Sequence

import numpy as np

from backnumber.layout.algorithms.arrays import Array
from backnumber.layout.algorithms.change import Tally, view_strengths
from backnumber.layout.algorithms.signature import VIEWS

_SHORTEST_GAP_DAYS = 14
_GAP_IN_USUAL_INTERVALS = 3


def describe_change(before: Tally, after: Tally, old_columns: int, new_columns: int) -> str:
    """For instance "masthead (left); 6 to 4 columns"."""
    strengths = view_strengths(before, after)
    changed = {name for name, strength in strengths.items() if strength >= 1}
    if not changed and old_columns == new_columns:
        changed = {max(strengths, key=strengths.__getitem__)}
    masthead, body = (
        ((before.mean - after.mean)[view.part] ** 2).reshape(view.shape) for view in VIEWS[:2]
    )
    parts = []
    if "masthead" in changed:
        parts.append("masthead" + _where(masthead.mean(axis=0), ("left", "centre", "right")))
    if old_columns != new_columns:
        parts.append(f"{old_columns} to {new_columns} columns")
    elif "body" in changed and _is_at_edges(body):
        parts.append("frame")
    elif "body" in changed:
        place = _where(body.mean(axis=1), ("top", "middle", "foot"))
        parts.append("body" + (place or _where(body.mean(axis=0), ("left", "centre", "right"))))
    elif "gutters" in changed:
        parts.append("spacing of columns")
    return "; ".join(parts)


def gap_before(days: Array, page: int) -> int | None:
    """The days without issues before a page, if they are many for this part of the series."""
    intervals = np.diff(np.unique(days[max(0, page - 12) : page + 12]))
    gap = int(days[page] - days[page - 1])
    usual = float(np.median(intervals))
    return gap if gap > max(_SHORTEST_GAP_DAYS, _GAP_IN_USUAL_INTERVALS * usual) else None


def _is_at_edges(body: Array) -> bool:
    left, *inner, right = (strip.mean() for strip in np.array_split(body, 6, axis=1))
    return bool(min(left, right) > 2 * np.mean(inner))


def _where(change: Array, thirds: Sequence[str]) -> str:
    """The thirds that hold most of a change; nothing if it is everywhere."""
    amounts = [third.mean() for third in np.array_split(change, 3)]
    named = [name for name, each in zip(thirds, amounts, strict=True) if each > 0.6 * max(amounts)]
    return f" ({' and '.join(named)})" if 0 < len(named) < 3 else ""
