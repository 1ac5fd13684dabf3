"""One month of one title: select its front pages, and decode those with no stored outcome."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any

import pyarrow as pa

from backnumber.engine.cluster.isolation import DecoderError, LazyFileContent, run_in_subprocess
from backnumber.engine.ingest.removals import require_reachable
from backnumber.engine.stage import PartitionResult
from backnumber.errors import ArchivedObjectError, CorruptObjectError
from backnumber.io.filesystem.listing import ABSENT
from backnumber.io.filesystem.locations import is_local
from backnumber.io.filesystem.prefetch import prefetch_files
from backnumber.layout.readers.catalogue import CatalogueEntry, choose_front_pages
from backnumber.layout.readers.iiif.documents import DocumentReader
from backnumber.layout.readers.iiif.front_page import fetch_front_page, is_iiif_fingerprint
from backnumber.layout.readers.iiif.server import IiifClient, UnusableResourceError
from backnumber.layout.readers.thumbnails import build_thumbnail
from backnumber.layout.schemas import SCANS, ScansSummary
from backnumber.layout.stages.catalogue_years import filter_months
from backnumber.store import ObjectStore

logger = logging.getLogger(__name__)

_MAX_EXAMPLES = 3
_OUTCOME_COLUMNS = ("status", "reason", "decoded", "thumbnail")
_MISSING = {"status": "unreadable", "reason": "no such file; restore it, or correct the listing"}
# Stores may hold this reason for a valid file that hit a bug, so such an outcome is not reused.
_INTERNAL_ERROR_REASON = "it breaks the decoder"

type Row = dict[str, Any]
type Outcomes = dict[tuple[str, str], Row]  # by path and fingerprint


def decode_month(
    title: str,
    month: str,
    listed: dict[str, str],
    all_editions: bool,
    decoder_version: int,
    objects: ObjectStore,
    *,
    catalogues: list[str],
    earlier: list[str],
    decode_seconds: float,
    requests_per_second: float,
    retry_unreadable: bool = False,
) -> PartitionResult[ScansSummary]:
    """`listed` identifies the month's rows in `catalogues`. `earlier` are results to reuse."""
    rows = _read_rows(objects, catalogues, title, month)
    outcomes = _read_outcomes(objects, earlier, retry_unreadable)
    issues = _select_front_pages(rows, all_editions)
    new_rows = [copies[0] for copies in issues if _is_new(copies[0], outcomes)]
    paths = [row["path"] for row in new_rows if not is_iiif_fingerprint(row["fingerprint"])]
    lost_rows = [row for row in rows if row["status"] == "unreadable"]
    decoded_count, is_provisional = 0, False
    with prefetch_files(paths) as read_file, closing(IiifClient(requests_per_second)) as servers:
        reader = DocumentReader(servers)
        for copies in issues:
            for index, row in enumerate(copies):
                if _is_new(row, outcomes):
                    outcome = _decode_scan(row, read_file, reader, decode_seconds)
                    outcomes[row["path"], row["fingerprint"]] = outcome
                    decoded_count += outcome["decoded"]
                    is_provisional |= not outcome["decoded"]
                row.update(outcomes.get((row["path"], row["fingerprint"]), _MISSING))
                if row["status"] == "used":
                    for duplicate in copies[index + 1 :]:
                        duplicate.update(status="skipped", reason=f"a copy of {row['path']}")
                    break
            else:
                lost_rows += [row for row in copies if row["status"] == "unreadable"]
    counts, examples = _summarize_sources(rows, lost_rows)
    summary = ScansSummary(
        listed=listed,
        all_editions=all_editions,
        decoder=decoder_version,
        used=sum(row["status"] == "used" for row in rows),
        sources=counts,
        lost=examples,
    )
    written = {"scans": objects.put_table(pa.Table.from_pylist(rows, SCANS))}
    return PartitionResult(written, summary, {"decoded": decoded_count}, is_provisional)


def preview_month(
    title: str,
    month: str,
    all_editions: bool,
    catalogues: list[str],
    earlier: list[str],
    objects: ObjectStore,
) -> dict[str, int]:
    issues = _select_front_pages(_read_rows(objects, catalogues, title, month), all_editions)
    outcomes = _read_outcomes(objects, earlier, retry_unreadable=False)
    return {"decoded": sum(_is_new(copies[0], outcomes) for copies in issues)}


def _decode_scan(
    row: Row, read_file: Callable[[str], bytes], reader: DocumentReader, timeout: float
) -> Row:
    path = row["path"]
    decode = partial(run_in_subprocess, timeout, build_thumbnail, path=path)
    logger.debug("Decoding %s", path)
    try:
        if is_iiif_fingerprint(row["fingerprint"]):
            outcome = decode(fetch_front_page(reader, path, row["fingerprint"]))
        else:
            # If the subprocess cannot open a local file, `read_file` raises the cause.
            outcome = (is_local(path) and decode(LazyFileContent(path))) or decode(read_file(path))
    except (UnusableResourceError, DecoderError) as error:
        outcome = {"status": "unreadable", "reason": str(error)}
    except ArchivedObjectError as error:
        return {"status": "unreadable", "reason": error.reason, "decoded": False}
    except OSError:
        logger.info("Cannot open %s", path, exc_info=True)
        require_reachable(path, row["source"])
        reason = "the file cannot be opened; check that it is there, and its permissions"
        return {"status": "unreadable", "reason": reason, "decoded": False}
    if outcome["status"] == "unreadable":
        logger.info("%s is unreadable: %s", path, outcome["reason"])
    return outcome | {"decoded": True}


def _read_rows(objects: ObjectStore, catalogues: list[str], title: str, month: str) -> list[Row]:
    """A file that is in several sources gets one row."""
    rows: dict[tuple[object, ...], Row] = {}
    for reference in catalogues:
        for row in filter_months(objects.get_table(reference), [month]).to_pylist():
            merged = rows.setdefault((row["path"], row["date"], row["reason"]), row)
            merged["title"] = title or None
            merged.setdefault("sources", set()).add(row["source"])
            # A change to the file must change this, whichever source was listed last.
            fingerprints = {*merged["fingerprint"].split("|"), row["fingerprint"]} - {ABSENT}
            merged["fingerprint"] = "|".join(sorted(fingerprints))
    return sorted(rows.values(), key=lambda row: (row["date"], row["edition"], row["path"]))


def _select_front_pages(rows: list[Row], all_editions: bool) -> list[list[Row]]:
    """Return the copies of each front page, best first. Mark all other usable rows as skipped."""
    usable = [row for row in rows if not row["status"]]
    placements = [CatalogueEntry(*(row[name] for name in CatalogueEntry._fields)) for row in usable]
    issues, reasons = choose_front_pages(placements, all_editions)
    for index, reason in reasons.items():
        usable[index].update(status="skipped", reason=reason)
    return [[usable[index] for index in copies] for copies in issues]


def _read_outcomes(objects: ObjectStore, references: list[str], retry_unreadable: bool) -> Outcomes:
    rows = []
    for reference in references:
        with suppress(CorruptObjectError):
            rows += objects.get_table(reference).to_pylist()
    return {
        (row["path"], row["fingerprint"]): {name: row[name] for name in _OUTCOME_COLUMNS}
        for row in rows
        if row["decoded"] and not (retry_unreadable and row["status"] == "unreadable")
        if not row["reason"].startswith(_INTERNAL_ERROR_REASON)
    }


def _is_new(row: Row, outcomes: Outcomes) -> bool:
    return row["fingerprint"] != ABSENT and (row["path"], row["fingerprint"]) not in outcomes


def _summarize_sources(
    rows: list[Row], lost_rows: list[Row]
) -> tuple[dict[str, dict[str, int]], dict[str, list[str]]]:
    """Return each source's file counts by status, and its examples of `lost_rows`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    examples = defaultdict(list)
    for row in rows:
        for source in row["sources"]:
            counts[source][row["status"]] += 1
    for row in lost_rows:
        for source in row["sources"]:
            counts[source]["lost"] += 1
            if counts[source]["lost"] <= _MAX_EXAMPLES:
                examples[source].append(f"{row['path']}: {row['reason']}")
    return {source: dict(counter) for source, counter in counts.items()}, dict(examples)
