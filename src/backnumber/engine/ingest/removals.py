"""Telling a deliberate removal of files from storage that is unreachable."""

from collections.abc import Collection

from backnumber.errors import InputError, StorageError
from backnumber.io.filesystem.listing import list_names
from backnumber.io.filesystem.locations import get_parent

_MAX_REMOVED_SHARE = 0.3
_ALWAYS_ALLOWED_REMOVALS = 3


def require_reachable(file: str, source: str) -> None:
    """Raise StorageError if `file`, which cannot be opened, has lost its whole directory."""
    if not list_names(directory := get_parent(file)):
        raise StorageError(
            f"{directory} cannot be reached. Reconnect it and run the same command again, "
            f"or remove {source} with `backnumber forget`."
        )


def is_large_removal(removed_count: int, known_count: int) -> bool:
    return removed_count > max(_ALWAYS_ALLOWED_REMOVALS, _MAX_REMOVED_SHARE * known_count)


def refuse_large_removal(
    source: str, removed: Collection[str], known_count: int, unit: str = "files"
) -> None:
    """A partly mounted drive cannot be told from a deliberate removal, so the user must confirm."""
    if is_large_removal(len(removed), known_count):
        raise InputError(
            f"{source}: {len(removed):,} of {known_count:,} {unit} have vanished since the last "
            f"run, such as {min(removed)}. Nothing was changed. Restore them or, if they are meant "
            "to go, add --allow-removals."
        )
