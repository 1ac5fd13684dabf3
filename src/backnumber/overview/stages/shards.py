"""BUILD_INDEX: build a shard of the search index from each sequence of blocks."""

import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from backnumber.engine.ingest.inputs import Row
from backnumber.engine.ingest.nesting import contains, find_innermost
from backnumber.engine.stage import EmptySummary, Partition, PartitionResult, Stage
from backnumber.overview.index import build_shard
from backnumber.overview.locations import list_requested_refs, list_sources
from backnumber.overview.schemas import BUILD_INDEX, MODEL_SOURCES, READ_DOCUMENTS, TRAININGS
from backnumber.overview.stages.documents import Block, list_blocks
from backnumber.store import Manifest, ObjectStore

_SOURCES_PER_SHARD = 8000
_CHARACTERS_PER_SHARD = 96 << 20


def list_shards(manifest: Manifest, locations: Collection[str]) -> list[str]:
    sources = list_sources(manifest, "sources")
    return [
        entry.objects.get("shard", entry.key)
        for indexed_location, entries in manifest.get_grouped(BUILD_INDEX).items()
        if any(contains(location, indexed_location, sources) for location in locations)
        for entry in entries.values()
    ]


def put_shard(objects: ObjectStore, sources: Iterable[Row]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        build_shard(file := Path(directory, "shard"), sources)
        return objects.put(file.read_bytes(), "sqlite")


def _plan(manifest: Manifest) -> Iterator[Partition[EmptySummary]]:
    shards: dict[tuple[str, str], list[Block]] = {}
    shard_id, character_count = ("", ""), 0
    requested = [location for kind, location in list_requested_refs(manifest) if kind == "sources"]
    for (kind, source, first_path), batch in manifest.get_all(READ_DOCUMENTS).items():
        # A subdirectory that a model uses separately gets separate shards.
        location = max(source, find_innermost(first_path, requested), key=len)
        for block in list_blocks(batch) if kind == "sources" else ():
            name_hash = zlib.adler32(block.name.encode()) * 7919
            is_boundary = name_hash % _SOURCES_PER_SHARD < block.record_count
            is_full = character_count + block.character_count > _CHARACTERS_PER_SHARD
            if location != shard_id[0] or is_boundary or is_full:
                shard_id, character_count = (location, block.name), 0
            shards.setdefault(shard_id, []).append(block)
            character_count += block.character_count
    for id, blocks in shards.items():
        compute = partial(_index_blocks, [block.reference for block in blocks])
        yield Partition(id, compute, weight=sum(block.record_count for block in blocks))


def _index_blocks(references: list[str], objects: ObjectStore) -> PartitionResult[EmptySummary]:
    rows = (row for reference in references for row in objects.get_table(reference).to_pylist())
    return PartitionResult({"shard": put_shard(objects, rows)}, {})


STAGE = Stage(
    BUILD_INDEX, _plan, (READ_DOCUMENTS,), "sources", (MODEL_SOURCES, TRAININGS), version=2
)
