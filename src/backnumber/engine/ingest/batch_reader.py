"""Reading a batch of files, and recording the status of each file and each rejected row."""

import io
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any, BinaryIO

from backnumber import errors
from backnumber.engine.ingest.batching import parse_size
from backnumber.engine.ingest.inputs import BatchSummary, Row, report_inputs
from backnumber.engine.ingest.inventory import Inventory
from backnumber.engine.ingest.removals import require_reachable
from backnumber.engine.stage import PartitionResult
from backnumber.formats.rejections import RejectedRecord, RejectionCode
from backnumber.io.filesystem.prefetch import prefetch_files
from backnumber.io.filesystem.streams import open_stream
from backnumber.store import ManifestEntry, ObjectStore, PartitionId

logger = logging.getLogger(__name__)

_MIN_STREAMED_BYTES = 8 << 20
_OPEN_FAILED = RejectedRecord(
    "the file cannot be opened; check its permissions, and that its name is UTF-8",
    code=RejectionCode.OPEN_FAILED,
)
_ARCHIVED = RejectedRecord(errors.ArchivedObjectError.reason, code=RejectionCode.ARCHIVED)

type Parser[Record] = Callable[[str, BinaryIO], Iterable[Record | RejectedRecord]]


class BatchReader:
    def __init__(
        self, inventory: Inventory[Any], id: PartitionId, batch: ManifestEntry, objects: ObjectStore
    ) -> None:
        self._inventory, self._id, self._objects = inventory, id, objects
        self.kind, self.source, _ = id
        rows = objects.get_table(batch.objects["files"]).to_pylist()
        self.files = {row["path"]: row["fingerprint"] for row in rows}
        self._input_rows: list[Row] = []
        self._rejected_paths: defaultdict[RejectionCode | None, set[str]] = defaultdict(set)
        self._record_count = 0

    def get_relative_stem(self, path: str) -> str:
        """Return `path` relative to its source, without its extension."""
        prefix = path.rpartition("/")[0] if path == self.source else self.source
        return path.removeprefix(f"{prefix}/").rpartition(".")[0]

    def read_records[Record](self, parse: Parser[Record]) -> Iterator[Record]:
        small_paths = [
            path
            for path, fingerprint in self.files.items()
            if fingerprint and parse_size(fingerprint) < _MIN_STREAMED_BYTES
            if self._inventory.is_readable(self.kind, path)
        ]
        with prefetch_files(small_paths) as read:
            for path in self.files:
                parsed = zip(repeat(path), self._parse_file(path, read, parse))
                yield from (record for _, record in self._record_statuses([path], parsed))

    def read_group[Record](
        self, parsed: Iterable[tuple[str, Record | RejectedRecord | None]]
    ) -> Iterator[tuple[str, Record]]:
        """Take the paths and records of files that are read as one. None marks a file as used."""
        first_path = next(iter(self.files))
        with _report_reader_bugs(first_path):
            try:
                records = list(parsed)
            except errors.ArchivedObjectError:
                records = [(path, _ARCHIVED) for path in self.files]
            except OSError:
                logger.debug("Cannot open %s or a file read with it", first_path, exc_info=True)
                require_reachable(first_path, self.source)
                records = [(path, _OPEN_FAILED) for path in self.files]
        return self._record_statuses(self.files, records)

    def restore_archived_rows(
        self, earlier_tables: Iterable[Iterable[str]], path_column: str
    ) -> Iterator[Row]:
        """Yield the stored rows of the files that were archived since they were last read.

        Iterate after the batch's records. `earlier_tables` has each earlier result's references.
        """
        paths = set(self._rejected_paths[RejectionCode.ARCHIVED])
        for references in earlier_tables if paths else ():
            restored_paths = set()
            for reference in references:
                with suppress(errors.CorruptObjectError):
                    for row in self._objects.get_table(reference).to_pylist():
                        if row[path_column] in paths:
                            restored_paths.add(row[path_column])
                            self._record_count += 1
                            yield row
            paths -= restored_paths

    def build_result[Summary](
        self, written: dict[str, str], summarize: Callable[[BatchSummary], Summary]
    ) -> PartitionResult[Summary]:
        """Write the batch's rows of `inputs`. `summarize` adds the job's own fields."""
        inputs, summary = report_inputs(" ".join(self._id), self._input_rows, self._objects)
        transient_codes = (RejectionCode.OPEN_FAILED, RejectionCode.ARCHIVED)
        return PartitionResult(
            inputs | written,
            summarize({**summary, "records": self._record_count}),
            {"read": len(self.files)},
            is_provisional=any(self._rejected_paths[code] for code in transient_codes),
        )

    def _parse_file[Record](
        self, path: str, read: Callable[[str], bytes], parse: Parser[Record]
    ) -> Iterator[Record | RejectedRecord]:
        if not self._inventory.is_readable(self.kind, path):
            extensions = self._inventory.format_extensions(self.kind)
            reason = f"its ending is not one of {extensions}; rename or convert it"
            yield RejectedRecord(reason, status="skipped")
        elif not self.files[path]:
            yield _OPEN_FAILED
        else:
            is_small = parse_size(self.files[path]) < _MIN_STREAMED_BYTES
            try:
                stream = io.BytesIO(read(path)) if is_small else open_stream(path)
            except errors.ArchivedObjectError:
                yield _ARCHIVED
            except OSError:
                require_reachable(path, self.source)
                yield _OPEN_FAILED
            else:
                with stream, _report_reader_bugs(path):
                    yield from parse(path, stream)

    def _record_statuses[Record](
        self, paths: Iterable[str], parsed: Iterable[tuple[str, Record | RejectedRecord | None]]
    ) -> Iterator[tuple[str, Record]]:
        used_paths, rejections = set(), defaultdict(list)
        for path, record in parsed:
            if isinstance(record, RejectedRecord):
                level = logging.INFO if record.status == "unreadable" else logging.DEBUG
                origin = path if record.row is None else f"{path}, row {record.row}"
                logger.log(level, "%s is %s: %s", origin, record.status, record.reason)
                row = {"row": record.row, "status": record.status, "reason": record.reason}
                rejections[path].append(row | {"path": path})
                self._rejected_paths[record.code].add(path)
                continue
            used_paths.add(path)
            if record is not None:
                self._record_count += 1
                yield path, record
        for path in paths:
            if path in used_paths:
                self._input_rows.append(_build_file_row(path, rejections[path]))
            elif all(row["row"] is not None for row in rejections[path]):
                reason = "it has no usable rows"
                self._input_rows.append({"path": path, "status": "skipped", "reason": reason})
            self._input_rows += rejections[path]


def _build_file_row(path: str, rejections: list[Row]) -> Row:
    """The row of a file that gave records. Skipped rows, such as blank ones, are no loss."""
    if not any(row["status"] == "unreadable" or row["row"] is None for row in rejections):
        return {"path": path, "status": "used", "reason": ""}
    reason = "only part of it was read; the other rows for this path say what was not"
    return {"path": path, "status": "partial", "reason": reason}


@contextmanager
def _report_reader_bugs(path: str) -> Iterator[None]:
    """Readers yield RejectedRecord for bad input, so any other exception is reported as a bug."""
    logger.debug("Reading %s", path)
    try:
        yield
    except errors.BacknumberError, MemoryError, OSError:
        raise
    except Exception as error:
        raise errors.InternalError.from_exception(error, path) from None
