"""The blocks' Bloom filters, grouped by period and sharded by hash, so a page loads few bytes."""

import base64
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from backnumber.engine.stage import Partition, PartitionResult
from backnumber.io.concurrency import map_concurrently
from backnumber.site.downloads import encode_data_script
from backnumber.site.schemas import (
    BUILD_SEARCH_INDEX,
    EXTRACT_ARTICLE_TEXTS,
    RENDER_DAYS,
    IndexSummary,
)
from backnumber.site.search.bloom_filter import MIN_FILTER_BYTES
from backnumber.site.stage import build_site_stage, store_files
from backnumber.store import Manifest, ManifestEntry, ObjectStore
from backnumber.store.publication import slugify

_BYTES_PER_SHARD = 256 << 10


class Block(NamedTuple):
    day: str  # "" for overviews
    url: str
    filter_reference: str


def list_blocks(manifest: Manifest) -> dict[Block, str]:
    """Return the blocks of the overviews, then of each day, with the references of their text."""
    entries: list[tuple[str, ManifestEntry]] = [
        *(("", entry) for entry in manifest.get_all(EXTRACT_ARTICLE_TEXTS).values()),
        *((day, entry) for (day,), entry in manifest.get_all(RENDER_DAYS).items()),
    ]
    return {
        Block(day, path.removeprefix("site/"), entry.objects["sieve"]): reference
        for day, entry in entries
        for path, reference in entry.objects.items()
        if path.endswith(".js")
    }


def _plan(manifest: Manifest) -> Iterator[Partition[IndexSummary]]:
    """Partition by year, but keep the last month separate, so that a new day rewrites little."""
    blocks = list(list_blocks(manifest))
    periods: dict[str, list[Block]] = {}
    for block in blocks:
        month = block.day[:7]
        period = month if month == blocks[-1].day[:7] else month[:4]
        periods.setdefault(period or "overviews", []).append(block)
    for period, period_blocks in periods.items():
        yield Partition((period,), partial(_build_shards, period, period_blocks))


def _build_shards(
    period: str, blocks: list[Block], objects: ObjectStore
) -> PartitionResult[IndexSummary]:
    filters = list(map_concurrently(objects.get, [block.filter_reference for block in blocks]))
    total_bytes = sum(map(len, filters))
    shard_count = min(MIN_FILTER_BYTES, 1 << (total_bytes // _BYTES_PER_SHARD).bit_length())
    directory, references = f"search/{slugify(period)}", {}
    for index in range(shard_count):
        rows = []
        for block, bits in zip(blocks, filters, strict=True):
            shard = bits[len(bits) * index // shard_count : len(bits) * (index + 1) // shard_count]
            rows.append([block.day, block.url, base64.b64encode(shard).decode()])
        reference = objects.put(encode_data_script(rows), "js", durable=False)
        references[f"{directory}/{index}-of-{shard_count}.js"] = reference
    first_day, last_day = blocks[0].day, blocks[-1].day
    summary = IndexSummary(folder=directory, parts=shard_count, first=first_day, last=last_day)
    return store_files(objects, references, summary)


STAGE = build_site_stage(BUILD_SEARCH_INDEX, _plan, (RENDER_DAYS, EXTRACT_ARTICLE_TEXTS), "periods")
