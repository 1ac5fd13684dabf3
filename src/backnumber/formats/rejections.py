"""The value that a reader yields instead of a record that it cannot use."""

from enum import Enum, auto
from typing import Literal, NamedTuple


class RejectionCode(Enum):
    """The causes that callers branch on. A code is never stored or exported."""

    OPEN_FAILED = auto()
    ARCHIVED = auto()


class RejectedRecord(NamedTuple):
    """A row that gave no record or, if `row` is None, a whole file."""

    reason: str  # the cause and a hint, without the file's name
    row: int | None = None
    status: Literal["unreadable", "skipped"] = "unreadable"
    code: RejectionCode | None = None
