"""READ_DOCUMENTS: parse batches of files into blocks of example articles or of sources."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, chain
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from backnumber.engine.ingest.batch_reader import BatchReader
from backnumber.engine.ingest.inputs import Row
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.ingest.nesting import find_innermost
from backnumber.engine.stage import Partition, PartitionResult, Stage
from backnumber.formats.rejections import RejectedRecord
from backnumber.io.filesystem.locations import is_within
from backnumber.overview import checkpoints
from backnumber.overview.locations import INVENTORY, list_sources
from backnumber.overview.readers.records import Example
from backnumber.overview.readers.registry import read_examples, read_sources
from backnumber.overview.schemas import (
    LIST_FILES,
    READ_DOCUMENTS,
    SOURCES,
    STORE_SOURCES,
    DocumentsSummary,
)
from backnumber.overview.scope import Scope
from backnumber.overview.stages import store_sources
from backnumber.store import Manifest, ManifestEntry, ObjectStore, PartitionId
from backnumber.store.publication import get_table_path

_SOURCES_PER_BLOCK = 1000
_CHARACTERS_PER_BLOCK = 16 << 20
_EXAMPLES_PER_BLOCK = 500

type Batch = ManifestEntry[DocumentsSummary]


class Block(NamedTuple):
    reference: str
    name: str
    record_count: int
    character_count: int


def build_stage(scope: Scope) -> Stage[DocumentsSummary]:
    plan = partial(_plan, scope)
    return Stage(READ_DOCUMENTS, plan, (LIST_FILES,), "files", (STORE_SOURCES,), version=5)


def list_batches(manifest: Manifest, requested_ref: SourceRef) -> list[Batch]:
    """Return the results for a source, or for a requested location inside one."""
    kind, location = requested_ref
    source = find_innermost(location, list_sources(manifest, kind))
    return [
        entry
        for id, entry in manifest.get_all(READ_DOCUMENTS).items()
        if id[:2] == (kind, source) and (location == source or is_within(id[2], location))
    ]


def list_blocks(batch: Batch) -> list[Block]:
    """For a dry run's placeholder, its key stands in for each reference."""
    blocks = batch.summary.get("blocks", [])
    return [Block(batch.objects.get(key, batch.key), *fields) for key, *fields in blocks]


def _plan(scope: Scope, manifest: Manifest) -> Iterator[Partition[DocumentsSummary]]:
    for partition in INVENTORY.plan_reading(scope.source_refs, _read_batch, manifest):
        yield replace(partition, hints={**partition.hints, "timeout": scope.decode_seconds})
    yield from store_sources.plan_months(scope.source_refs, manifest)


def _read_batch(
    id: PartitionId,
    listing: ManifestEntry,
    objects: ObjectStore,
    earlier_results: Sequence[Batch],
    timeout: float,
) -> PartitionResult[DocumentsSummary]:
    reader = BatchReader(INVENTORY, id, listing, objects)
    written: dict[str, str] = {}
    blocks: list[list[object]] = []
    if reader.kind == "examples":
        paths: list[str] = []
        examples = reader.read_records(partial(_parse_examples, paths))
        for block in batched(examples, _EXAMPLES_PER_BLOCK, strict=False):
            written[key := str(len(blocks))] = checkpoints.put_examples(objects, block)
            blocks.append([key, "", len(block), 0])
        written["paths"] = objects.put_table(pa.table({"path": pa.array(paths, pa.string())}))
    else:
        tables = ([block.reference for block in list_blocks(batch)] for batch in earlier_results)
        new_rows = reader.read_records(partial(_parse_sources, reader, timeout))
        for rows in _split_blocks(chain(new_rows, reader.restore_archived_rows(tables, "path"))):
            name = f"{rows[0]['path']} {rows[0]['id']}"
            while (key := get_table_path("sources", f"{reader.source} {name}")) in written:
                name += "+"
            written[key] = objects.put_table(pa.Table.from_pylist(rows, SOURCES))
            blocks.append([key, name, len(rows), sum(len(row["text"]) for row in rows)])
    result = reader.build_result(
        written, lambda summary: DocumentsSummary(**summary, blocks=blocks)
    )
    if reader.kind == "examples":
        # REPORT_EXAMPLES publishes these rows, once training has shown which files it used in full.
        result.objects["inputs"] = result.objects.pop(get_table_path("inputs", " ".join(id)))
    return result


def _parse_examples(
    paths: list[str], path: str, stream: BinaryIO
) -> Iterator[Example | RejectedRecord]:
    """Append `path` to `paths` once for each example."""
    for example in read_examples(path, stream):
        if not isinstance(example, RejectedRecord):
            paths.append(path)
        yield example


def _parse_sources(
    reader: BatchReader, timeout: float, path: str, stream: BinaryIO
) -> Iterator[Row | RejectedRecord]:
    """Reject an id that repeats within the file, as a citation of it would be ambiguous."""
    text_hashes: dict[str, int] = {}
    # The extension distinguishes a page from its PDF.
    default_id = f"{reader.get_relative_stem(path)}.{path.rpartition('.')[2]}"
    for source in read_sources(path, stream, default_id, timeout):
        if isinstance(source, RejectedRecord):
            yield source
        elif (id := source.id) not in text_hashes:
            text_hashes[id] = hash(source.text)
            yield source._asdict() | {"path": path}
        elif text_hashes[id] == hash(source.text):
            yield RejectedRecord("it repeats an earlier row's id and text", source.row, "skipped")
        else:
            reason = f"an earlier row has the id {id!r} and another text; give each its own id"
            yield RejectedRecord(reason, source.row)


def _split_blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Split by hashes of the ids, so that a changed source changes only its own block."""
    block: list[Row] = []
    character_count = 0
    for row in rows:
        is_boundary = zlib.crc32(row["id"].encode()) % _SOURCES_PER_BLOCK == 0
        if block and (is_boundary or character_count > _CHARACTERS_PER_BLOCK):
            yield block
            block, character_count = [], 0
        block.append(row)
        character_count += len(row["text"])
    if block:
        yield block
