"""Recognising that a source has moved, from the records that the store holds of both locations.

A source that no longer exists may instead have been deleted after delivery, and the store then has
its only copy. So names and sizes prove nothing: the new source must hold the same content.
"""

import logging
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from posixpath import basename
from typing import NamedTuple

from backnumber.engine.ingest.removals import is_large_removal
from backnumber.errors import StorageError
from backnumber.io.filesystem.listing import has_files
from backnumber.io.filesystem.locations import is_web, is_within

logger = logging.getLogger(__name__)

_COMPARED_CHARACTERS = 500
_MIN_SIMILARITY = 0.5


class RecordKeys(NamedTuple):
    """What identifies one record of a source, wherever its file is."""

    path: str
    # Equal for two versions of a record, and perhaps for unrelated records too.
    identity: Hashable
    # Two records that share any of these are the same record.
    contents: tuple[Hashable, ...]
    day: str = ""
    # A record with the same identity and a similar text is an edited version.
    text: str = ""


class Move(NamedTuple):
    old_prefix: str
    new_prefix: str

    def relocate(self, path: str) -> str:
        if not is_within(path, self.old_prefix):
            return path
        return self.new_prefix + path.removeprefix(self.old_prefix)


def has_vanished(source: str) -> bool:
    """False also if its storage does not answer."""
    try:
        return not is_web(source) and not has_files(source)
    except StorageError:
        return False


def sample_evenly[Item](items: Sequence[Item], max_count: int) -> list[Item]:
    """At most `max_count` items, including the first and the last."""
    if len(items) <= max_count:
        return list(items)
    return [items[index * (len(items) - 1) // (max_count - 1)] for index in range(max_count)]


def detect_move(
    old_source: str,
    new_source: str,
    old_records: Sequence[RecordKeys],
    new_records: Iterable[RecordKeys],
    allow_missing: bool = True,
) -> Move | None:
    """Decide whether `new_source` is the vanished `old_source`, of which `old_records` is a sample.

    At least half of `old_records` must recur, and few may be edited or missing. Any may be missing
    only with `allow_missing`, if the files kept their names and none lost a whole day, as a rolling
    export does.
    """
    old_contents = {content for record in old_records for content in record.contents}
    old_identities = {record.identity for record in old_records}
    new_paths: dict[Hashable, str] = {}
    new_texts: dict[Hashable, str] = {}
    days = set()
    for record in new_records:
        for content in old_contents.intersection(record.contents):
            new_paths.setdefault(content, record.path)
        days.add(record.day)
        if record.identity in old_identities:
            new_texts[record.identity] = record.text[:_COMPARED_CHARACTERS]

    path_pairs, changed_records = [], []
    for record in old_records:
        if new_path := next(filter(None, map(new_paths.get, record.contents)), None):
            path_pairs.append((record.path, new_path))
        else:
            changed_records.append(record)
    if is_large_removal(len(changed_records), len(old_records)):
        if len(path_pairs) >= len(changed_records):
            _warn_of_overlap(old_source, new_source)
        return None
    missing_records = [record for record in changed_records if not _is_edited(record, new_texts)]
    if len(missing_records) == len(old_records):
        return None

    matched_paths = {old_path for old_path, _ in path_pairs}
    renamed_count = sum(basename(old) != basename(new) for old, new in path_pairs)
    loses_data = missing_records and (
        not allow_missing
        or len(missing_records) >= len(path_pairs)
        or 2 * renamed_count > len(path_pairs)
        or any(
            record.path in matched_paths and record.day not in days for record in missing_records
        )
    )
    if loses_data or len(changed_records) > len(path_pairs):
        _warn_of_overlap(old_source, new_source)
        return None
    logger.warning("%s has moved to %s, which replaces it in the store.", old_source, new_source)
    moves = Counter(_derive_move(old_source, *pair) for pair in path_pairs)
    return moves.most_common(1)[0][0]


def _is_edited(record: RecordKeys, new_texts: Mapping[Hashable, str]) -> bool:
    if record.identity not in new_texts:
        return False
    old_text, new_text = record.text[:_COMPARED_CHARACTERS], new_texts[record.identity]
    return SequenceMatcher(None, old_text, new_text, autojunk=False).ratio() >= _MIN_SIMILARITY


def _warn_of_overlap(old_source: str, new_source: str) -> None:
    logger.warning(
        "%s no longer exists, and %s has only some of its records, so the store keeps both. "
        "If it was moved, withdraw it with `backnumber forget`.",
        old_source,
        new_source,
    )


def _derive_move(old_source: str, old_path: str, new_path: str) -> Move:
    """Remove the trailing components that the paths share, up to `old_source`."""
    while old_path not in (old_source, new_path) and basename(old_path) == basename(new_path):
        old_path, new_path = old_path.rpartition("/")[0], new_path.rpartition("/")[0]
    return Move(old_path, new_path)
