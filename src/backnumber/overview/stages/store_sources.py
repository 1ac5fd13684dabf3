"""A store as a source: its published articles and stories, in one partition for each month."""

import json
import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import cast

import pyarrow as pa

from backnumber.engine.ingest.inputs import Row
from backnumber.engine.ingest.inventory import SourceRef
from backnumber.engine.run import Run
from backnumber.engine.stage import Partition, PartitionResult
from backnumber.errors import InputError
from backnumber.formats.images.encoding import FRAME_EXTENSIONS
from backnumber.io.concurrency import map_concurrently
from backnumber.io.filesystem.directory_walk import STORE_MARKER_NAME
from backnumber.io.filesystem.listing import get_fingerprints
from backnumber.io.filesystem.locations import is_local
from backnumber.overview.schemas import SELF_SOURCE, SOURCES, STORE_SOURCES, DocumentsSummary
from backnumber.store import Changes, Manifest, ObjectStore, Store
from backnumber.store.publication import get_table_path, list_published

_DAY_TABLE = re.compile(r"tables/(articles|stories|links)/(\d{4}-\d\d)-\d\d")


def is_store(location: str) -> bool:
    marker = f"{location}/{STORE_MARKER_NAME}"
    return bool(get_fingerprints([marker])[marker])


def list_months(run: Run, location: str, may_be_empty: bool = False) -> Changes:
    """Return the changes that replace the saved listing of the store at `location`."""
    source = run.store if location == run.store.root else Store(location)
    months: dict[str, dict[str, list[str]]] = {}
    for name, reference in list_published(source.manifest).items():
        if match := _DAY_TABLE.match(name):
            months.setdefault(match[2], {}).setdefault(match[1], []).append(reference)
    if not months and not may_be_empty:
        raise InputError(f"{location} holds no articles or stories. Run `backnumber align` first.")
    saved_months = run.store.manifest.get_grouped(STORE_SOURCES).get(location, {})
    changes: Changes = {
        (STORE_SOURCES, (location, month)): months.get(month) for month in saved_months | months
    }
    return {**changes, **SELF_SOURCE.assign(True, location)} if source is run.store else changes


def plan_months(
    source_refs: Collection[SourceRef], manifest: Manifest
) -> Iterator[Partition[DocumentsSummary]]:
    for (location, month), tables in manifest.get_all(STORE_SOURCES).items():
        ref, compute = ("sources", location), partial(_read_month, location, month, tables)
        yield Partition((*ref, month), compute, in_scope=ref in source_refs)


def _read_month(
    location: str, month: str, tables: dict[str, list[str]], objects: ObjectStore
) -> PartitionResult[DocumentsSummary]:
    def read_rows(table: str) -> list[Row]:
        parts = map_concurrently(ObjectStore(location).get_table, tables.get(table, []))
        return [row for part in parts for row in part.to_pylist()]

    events = {
        (link["date"], link["story_id"]): f"{link['article_date']} {link['article_id']}"
        for link in read_rows("links")
        if link["article_id"] is not None
    }
    sources = [_convert_article(article) for article in read_rows("articles")]
    sources += [
        _convert_story(location, story, events.get((story["date"], story["id"]), ""))
        for story in read_rows("stories")
    ]
    key = get_table_path("sources", f"{location} {month}")
    block = [key, month, len(sources), sum(len(source["text"]) for source in sources)]
    # A month has no rows in `inputs`, so its summary lacks the keys of InputsSummary.
    summary = cast(DocumentsSummary, {"blocks": [block], "records": len(sources)})
    return PartitionResult(
        {key: objects.put_table(pa.Table.from_pylist(sources, SOURCES))}, summary
    )


def _convert_article(article: Row) -> Row:
    text = "\n\n".join(filter(None, (article[part] for part in ("headline", "lead", "rest"))))
    issue = ", ".join(filter(None, (article["outlet"], str(article["date"]))))
    regions = []
    for offset, region in _find_region_offsets(text, article["regions"]):
        box = ",".join(f"{100 * region[side]:.1f}" for side in ("left", "top", "width", "height"))
        scan = f"{article['source'].rpartition('/')[0]}/{region['image']}"
        url = _build_fragment_url(scan, f"xywh=percent:{box}") if region["image"] else ""
        regions.append((offset, url, f"{issue}, page {region['page']}, region {box} %"))
    _, url, citation = regions[0] if regions else (0, article["url"], issue)
    event = f"{article['date']} {article['id']}"
    row = _build_source_row(article, article["headline"], text, url, event, citation)
    return row | {"continued": json.dumps(regions[1:]) if regions[1:] else ""}


def _find_region_offsets(text: str, regions: list[Row]) -> Iterator[tuple[int, Row]]:
    """Match each region's opening by its alphanumeric characters, as `text` is dehyphenated."""
    offsets = [offset for offset, char in enumerate(text) if char.isalnum()] if regions[1:] else []
    letters, previous_start = "".join(text[offset] for offset in offsets), 0
    if regions:
        yield 0, regions[0]
    for region in regions[1:]:
        # A word that was split across two columns may have been respelled, so also try skipping it.
        for skip in (0, 12) if region["opening"] else ():
            start = letters.find(region["opening"][skip:], previous_start) - skip
            if previous_start <= start < len(offsets):
                yield offsets[start], region
                previous_start = start
                break


def _convert_story(store: str, story: Row, event: str) -> Row:
    citation_parts, url = ["TV", story["outlet"], str(story["date"])], ""
    if story["timecode"]:
        citation_parts.append(f"at {story['timecode']}")
        # A directory of frames has no file to seek in, so link to the key frame.
        is_frames = story["source"].lower().endswith(FRAME_EXTENSIONS) and story["key_frame"]
        target = f"{store}/{story['key_frame']}" if is_frames else story["source"]
        url = _build_fragment_url(target, f"t={story['start']:g}")
    telops = [telop["text"] for telop in story["telops"] if telop["kind"] != "title"]
    text = "\n\n".join(filter(None, [story["title"], *telops, story["subtitles"]]))
    citation = ", ".join(filter(None, citation_parts))
    return _build_source_row(story, story["title"], text, url, event, citation)


def _build_source_row(row: Row, title: str, text: str, url: str, event: str, citation: str) -> Row:
    origin = {"id": row["id"], "path": row["source"], "date": str(row["date"]), "event": event}
    return origin | {"title": title, "text": text, "url": url, "place": citation}


def _build_fragment_url(location: str, fragment: str) -> str:
    """`fragment` is a time or a region, in the syntax of W3C Media Fragments."""
    return f"{Path(location).as_uri() if is_local(location) else location}#{fragment}"
