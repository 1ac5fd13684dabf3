"""The summaries of manifests from earlier walks, with validators for conditional requests."""

import json
import logging
import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import pyarrow as pa

from backnumber.errors import InputError, StorageError
from backnumber.formats.urls import remove_credentials
from backnumber.layout.readers.iiif.documents import Document, DocumentReader, Link
from backnumber.layout.readers.iiif.front_page import resolve_image
from backnumber.layout.readers.iiif.presentation import Image
from backnumber.layout.readers.iiif.server import Validator
from backnumber.layout.schemas import METS
from backnumber.store import compute_digest

logger = logging.getLogger(__name__)

# A walk that resumes within this time does not revalidate what the interrupted one did.
RESUME_SECONDS = 24 * 3600
_MANIFESTS_PER_SAVE = 200
_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')


class ManifestSummary(NamedTuple):
    label: str = ""
    date: str = ""
    problem: str = ""
    image: Image | None = None  # None if its URL is signed
    version: str = ""  # a digest of the manifest without credentials
    after_public: bool = False
    validator: Validator | None = None


def summarize_manifest(document: Document) -> ManifestSummary:
    resource, image, problem = document.resource, None, ""
    try:
        image = resolve_image(document)
    except InputError as error:
        problem = str(error)
    if image and remove_credentials(image.url) != image.url:
        image = None
    # Sorting the keys and removing credentials makes equivalent responses equal.
    text = json.dumps(resource.node, sort_keys=True)
    version = compute_digest(_JSON_STRING.sub(lambda match: remove_credentials(match[1]), text))
    fields = resource.label, resource.date, problem, image, version
    return ManifestSummary(*fields, document.after_public, document.validator)


class ManifestCache:
    """The `fingerprint` of a row is the time at which an unfinished walk saved it, or ""."""

    def __init__(self, table: pa.Table, save_table: Callable[[pa.Table], None]) -> None:
        rows = table.to_pylist()
        self._summaries: dict[str, str] = {row["path"]: row["issue"] for row in rows}
        self._validated = {
            row["path"]
            for row in rows
            if row["fingerprint"] and time.time() - float(row["fingerprint"]) < RESUME_SECONDS
        }
        self._save_table = save_table
        self._unsaved_count = 0
        self._has_saved = False

    def get(self, link: Link) -> ManifestSummary | None:
        if link.location not in self._summaries:
            return None
        summary = ManifestSummary(*json.loads(self._summaries[link.location]))
        return summary._replace(
            image=summary.image and Image(*summary.image),
            validator=summary.validator and Validator(*summary.validator),
        )

    def revalidate(self, link: Link, reader: DocumentReader) -> ManifestSummary:
        """Return the manifest's current summary. Raises InputError."""
        summary = self.get(link)
        if summary and link.location in self._validated:
            return summary
        try:
            document = reader.read_if_modified(link, summary.validator if summary else None)
        except InputError:
            self._summaries.pop(link.location, None)
            raise
        if document:
            previous, summary = summary, summarize_manifest(document)
            if previous and previous.version != summary.version:
                logger.info("The manifest %s has changed", link.location)
            self._summaries[link.location] = json.dumps(summary)
        assert summary  # only a conditional request gives no document
        self._validated.add(link.location)
        self._unsaved_count += 1
        if self._unsaved_count >= _MANIFESTS_PER_SAVE:
            self._save_progress()
        return summary

    @contextmanager
    def track_progress(self, locations: Collection[str]) -> Iterator[None]:
        """Save the progress of a walk that stops early, and clear that of one that finishes."""
        try:
            yield
        except StorageError, KeyboardInterrupt:
            with suppress(StorageError):
                self._save_progress()
            raise
        if self._has_saved:
            self._save_table(self.build_table(locations))

    def build_table(self, locations: Collection[str], saved_at: str = "") -> pa.Table:
        rows = []
        for path, text in self._summaries.items():
            if path in locations:
                fingerprint = saved_at if path in self._validated else ""
                rows.append({"path": path, "fingerprint": fingerprint, "issue": text})
        return pa.Table.from_pylist(rows, METS)

    def _save_progress(self) -> None:
        if self._unsaved_count:
            self._unsaved_count, self._has_saved = 0, True
            self._save_table(self.build_table(self._summaries, str(time.time())))
