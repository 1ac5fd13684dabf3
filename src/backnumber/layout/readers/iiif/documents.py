"""Open collections and manifests by their URLs without credentials.

A signed link is held in memory only. Any process recovers it by reading its parent document.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from backnumber.errors import ArchivedObjectError, InputError
from backnumber.formats.urls import remove_credentials
from backnumber.io.filesystem import files
from backnumber.io.filesystem.locations import get_parent, is_web, join_location
from backnumber.layout.readers.iiif.presentation import Resource, read_resource
from backnumber.layout.readers.iiif.server import (
    FetchResult,
    IiifClient,
    UnusableResourceError,
    Validator,
)

logger = logging.getLogger(__name__)

MAX_DEPTH = 12
_EXPIRED_STATUSES = (400, 401, 403, 410)


class Link(NamedTuple):
    """A reference to a document. It holds no credentials, so it can be stored."""

    location: str
    after_public: bool = False
    # For a signed link, the documents that lead to it, starting at one that needs no signature.
    parents: Sequence[str] = ()


class Document(NamedTuple):
    resource: Resource
    link: Link
    base_url: str  # after redirects; it may hold credentials
    after_public: bool
    validator: Validator | None = None


class DocumentReader:
    def __init__(self, web: IiifClient) -> None:
        self.web = web
        self._signed_urls: dict[str, str] = {}

    def follow_link(self, document: Document, reference: str) -> Link:
        """Resolve `reference` against `document`. Raises InputError."""
        url = _resolve_reference(document.base_url, reference)
        location = remove_credentials(url) if is_web(url) else url
        if location == url:
            return Link(location, document.after_public)
        self._signed_urls[location] = url
        parents = (*document.link.parents, document.link.location)
        return Link(location, document.after_public, parents)

    def read_document(self, link: Link, description: str = "it") -> Document:
        """`description` names the document in the message of the InputError that this raises."""
        if not is_web(link.location):
            resource = read_resource(_read_file(link.location))
            return Document(resource, link, link.location, link.after_public)
        return _parse_document(link, self._fetch(link, description))

    def read_if_modified(self, link: Link, validator: Validator | None) -> Document | None:
        """Return the manifest, or None if its server confirms `validator`. Raises InputError."""
        fetched = self._fetch(link, "the manifest", validator)
        return _parse_document(link, fetched) if fetched.is_modified else None

    def _fetch(
        self, link: Link, description: str, validator: Validator | None = None
    ) -> FetchResult:
        try:
            if not link.parents:
                return self.web.get(link.location, link.after_public, description, validator)
            if url := self._signed_urls.get(link.location):
                try:
                    return self.web.get(url, link.after_public, description, validator)
                except UnusableResourceError as error:
                    if error.status not in _EXPIRED_STATUSES:
                        raise
            return self.web.get(self._renew_url(link), link.after_public, description, validator)
        except UnusableResourceError as error:
            raise InputError(str(error)) from None

    def _renew_url(self, link: Link) -> str:
        """Read the parents again for a current signature. The first is an unsigned location."""
        logger.debug("Renewing the signed link to %s from %s", link.location, link.parents[-1])
        current = Link(link.parents[0])
        for location in [*link.parents[1:], link.location]:
            if current.parents:
                url = self._signed_urls[current.location]
                fetched = self.web.get(url, current.after_public, "its collection")
                document = _parse_document(current, fetched)
            else:
                document = self.read_document(current, "its collection")
            children = {}
            for reference in _list_references(document.resource, MAX_DEPTH):
                with suppress(InputError):  # the walk gives a malformed link its own row
                    child = self.follow_link(document, reference)
                    children[child.location] = child
            if location not in children:
                raise InputError("its collection no longer lists it")
            current = children[location]
        return self._signed_urls[link.location] if current.parents else link.location


def resolve_web_url(base: str, reference: str) -> str:
    """Resolve `reference` against `base`. Raises InputError unless the result is an HTTP(S) URL."""
    try:
        url = urljoin(base, reference)
    except ValueError:
        url = ""
    if not (reference and is_web(url)):
        raise InputError(f"'{remove_credentials(reference)[:100]}' is no http or https address")
    return url


def _resolve_reference(base: str, reference: str) -> str:
    """Only a local document may refer to local files."""
    if is_web(base) or is_web(reference) or not reference:
        return resolve_web_url(base, reference)
    return join_location(get_parent(base), reference)


def _list_references(collection: Resource, depth: int) -> Iterator[str]:
    yield collection.get_next_page()
    for member in collection.list_members():
        yield member.id
        if member.is_collection and depth:
            yield from _list_references(member, depth - 1)


def _parse_document(link: Link, fetched: FetchResult) -> Document:
    resource = read_resource(fetched.data)
    return Document(resource, link, fetched.url, fetched.after_public, fetched.validator)


def _read_file(location: str) -> bytes:
    try:
        return files.read_file(location)
    except ArchivedObjectError as error:
        raise InputError(error.reason) from None
    except OSError:
        raise InputError("it cannot be opened; check its name and permissions") from None
