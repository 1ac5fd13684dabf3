"""List a collection's issues, and revalidate the manifests of those that a run selects."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import pyarrow as pa

from backnumber.errors import InputError
from backnumber.formats.urls import remove_credentials
from backnumber.io.filesystem.locations import is_web
from backnumber.layout.readers.catalogue.labels import LabelledIssue
from backnumber.layout.readers.iiif.documents import MAX_DEPTH, Document, DocumentReader, Link
from backnumber.layout.readers.iiif.front_page import build_fingerprint
from backnumber.layout.readers.iiif.manifest_cache import (
    ManifestCache,
    ManifestSummary,
    summarize_manifest,
)
from backnumber.layout.readers.iiif.presentation import Resource
from backnumber.layout.readers.iiif.server import IiifClient

logger = logging.getLogger(__name__)

MAX_COLLECTIONS = 50_000

Issue = tuple[LabelledIssue, str]  # with its fingerprint
# For each issue of a source, whether the run's dates and titles include it.
IssueSelector = Callable[[Sequence[LabelledIssue]], Sequence[bool]]


class _Member(NamedTuple):
    """A manifest as its collection lists it."""

    link: Link
    label: str
    date: str
    collections: tuple[str, ...]
    # None until the manifest has been read in this walk.
    summary: ManifestSummary | None = None


class CollectionWalker:
    """`save_cache` receives the manifests read so far, because a large collection takes hours."""

    def __init__(
        self,
        requests_per_second: float,
        cached_manifests: pa.Table,
        save_cache: Callable[[pa.Table], None],
        select_issues: IssueSelector,
    ) -> None:
        self._reader = DocumentReader(IiifClient(requests_per_second))
        self._cache = ManifestCache(cached_manifests, save_cache)
        self._select_issues = select_issues
        self._visited: set[str] = set()
        self._collection_count = 0

    def list_issues(self, source: str) -> list[Issue]:
        with closing(self._reader.web):
            try:
                root = self._reader.read_document(Link(source))
            except InputError as error:
                raise InputError(
                    f"{source}: {error}. Give the URL or path of a IIIF collection or manifest."
                ) from None
            self._visited = {source, remove_credentials(root.base_url)}
            if not root.resource.is_collection:
                return [self._build_issue(_Member(root.link, "", "", (), summarize_manifest(root)))]
            with self._cache.track_progress(self._visited):
                members = list(self._walk_collection(root.resource, root, ()))
                selected = self._select_issues([self._build_issue(member)[0] for member in members])
                logger.info("%s: %d of %d manifests selected", source, sum(selected), len(members))
                return [
                    self._build_issue(self._read_manifest(member) if is_selected else member)
                    for member, is_selected in zip(members, selected, strict=True)
                ]

    def build_cache_table(self) -> pa.Table:
        """Return the manifest cache for the next walk."""
        return self._cache.build_table(self._visited)

    def _walk_collection(
        self, page: Resource, document: Document, outer_labels: tuple[str, ...], label: str = ""
    ) -> Iterator[_Member]:
        labels = (page.label or label, *outer_labels)
        while True:
            self._collection_count += 1
            if self._collection_count > MAX_COLLECTIONS:
                raise InputError(
                    f"{document.link.location}: over {MAX_COLLECTIONS:,} collections lead here. "
                    "Give one title's collection."
                )
            for member in page.list_members():
                yield from self._walk_member(member, document, labels)
            if not page.get_next_page():
                return
            try:
                link = self._reader.follow_link(document, page.get_next_page())
                if link.location in self._visited:
                    return
                self._visited.add(link.location)
                document = self._reader.read_document(link)
            except InputError as error:
                link = Link(remove_credentials(page.get_next_page()), document.after_public)
                problem = f"a collection's next page: {error}"
                yield _Member(link, "", "", labels, ManifestSummary(problem=problem))
                return
            page = document.resource

    def _walk_member(
        self, member: Resource, document: Document, labels: tuple[str, ...]
    ) -> Iterator[_Member]:
        link = Link(remove_credentials(member.id) or document.link.location, document.after_public)
        try:
            if member.is_collection and len(labels) >= MAX_DEPTH:
                raise InputError(f"it lies over {MAX_DEPTH} collections deep; give it directly")
            resource = member
            if not (member.is_collection and member.list_members()):  # else it is embedded
                link = self._reader.follow_link(document, member.id)
                if link.location in self._visited:
                    return
                self._visited.add(link.location)
                if not member.is_collection:
                    yield self._list_manifest(_Member(link, member.label, member.date, labels))
                    return
                document = self._reader.read_document(link)
                resource = document.resource
        except InputError as error:
            yield _Member(link, member.label, "", labels, ManifestSummary(problem=str(error)))
            return
        if resource.is_collection:
            yield from self._walk_collection(resource, document, labels, member.label)
        else:
            yield _Member(link, "", "", labels, summarize_manifest(document))

    def _list_manifest(self, member: _Member) -> _Member:
        """Read the manifest now if it is a file, or if nothing else can give its date."""
        is_deferred = is_web(member.link.location) and (member.date or self._cache.get(member.link))
        return member if is_deferred else self._read_manifest(member)

    def _read_manifest(self, member: _Member) -> _Member:
        if member.summary:
            return member
        try:
            if is_web(member.link.location):
                summary = self._cache.revalidate(member.link, self._reader)
            else:
                summary = summarize_manifest(self._reader.read_document(member.link))
        except InputError as error:
            logger.info("%s is unreadable: %s", member.link.location, error)
            summary = ManifestSummary(problem=str(error))
        return member._replace(summary=summary)

    def _build_issue(self, member: _Member) -> Issue:
        link = member.link
        summary = member.summary or self._cache.get(link) or ManifestSummary()
        # The collection's date has priority, so that a run can select without the manifest.
        label = (member.label or summary.label) if member.date else (summary.label or member.label)
        date = member.date or summary.date
        issue = LabelledIssue(link.location, label, date, member.collections, summary.problem)
        after_public = link.after_public or summary.after_public
        return issue, build_fingerprint(after_public, summary.image, summary.version, link.parents)
