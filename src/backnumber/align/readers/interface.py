"""The signatures of this job's readers. A reader yields a RejectedRecord for bad input."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from backnumber.formats.dates import DateOrder
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import File
from backnumber.store import ObjectStore


class ReadContext(NamedTuple):
    zones: ZoneResolver
    date_order: DateOrder | None = None
    file_id: str = ""  # the id of a record that is a whole file


class FileGroup(NamedTuple):
    fingerprints: Mapping[str, str]  # by path
    checkpoints: dict[str, str]  # references into `objects` by name; a reader may add to them
    objects: ObjectStore


# Takes a file's path, and its bytes or a seekable stream.
type FileReader[Record] = Callable[[str, File, ReadContext], Iterable[Record | RejectedRecord]]
# A path with its record or rejection. None marks a file that was used but starts no record.
type GroupItem[Record] = tuple[str, Record | RejectedRecord | None]
# Opens the files itself, and yields at least one item for each.
type GroupReader[Record] = Callable[[FileGroup, ReadContext], Iterable[GroupItem[Record]]]


class FileFormat[Record](NamedTuple):
    read: FileReader[Record]
    is_dense: bool = False  # a few hundred kilobytes are enough work for a batch


class GroupFormat[Record](NamedTuple):
    read: GroupReader[Record]
    get_group_key: Callable[[str], str]  # paths with equal keys are read together


type Format[Record] = FileFormat[Record] | GroupFormat[Record]


def group_by_file(path: str) -> str:
    return path


def group_by_directory(path: str) -> str:
    return path.rpartition("/")[0]
