"""Failures that a user can act on. Each message names the location, the cause and the fix."""

import traceback
from typing import Self


class BacknumberError(Exception):
    """The work failed."""

    exit_status = 1


class InputError(BacknumberError):
    """Wrong usage or unusable input."""

    exit_status = 2


class InternalError(BacknumberError):
    """An unexpected exception, which no input is blamed for. The message holds its traceback."""

    @classmethod
    def from_exception(cls, error: BaseException, path: str = "") -> Self:
        """`path` is the file that was being read, if any."""
        context = f" while reading {path}" if path else ""
        return cls(
            f"Unexpected {type(error).__name__}{context}. This is a bug in Backnumber or in a "
            "library; please report it with this traceback.\n"
            + "".join(traceback.format_exception(error)).rstrip()
        )


class StorageError(BacknumberError):
    """A disk or bucket failed. The input is not the cause."""


class CorruptObjectError(StorageError):
    """An object is missing, or differs from what was written. A run repairs it by recomputing."""

    def __init__(self, root: str, reference: str) -> None:
        super().__init__(root, reference)
        self.root, self.reference = root, reference

    def __str__(self) -> str:
        return (
            f"{self.root}/{self.reference} is corrupt or missing. "
            "Run `backnumber verify --heal` on the store, or restore the file from a backup."
        )


class ArchivedObjectError(PermissionError):
    """An S3 object is in an archive storage class, such as Glacier, and has not been restored."""

    reason = "it is archived (S3 Glacier) and must be restored; the next run then reads it"
