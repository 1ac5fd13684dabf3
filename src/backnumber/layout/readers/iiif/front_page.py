"""Fetch a small image of one manifest's front page."""

import json
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from backnumber.errors import InputError
from backnumber.formats.images.encoding import THUMBNAIL_SIDE
from backnumber.layout.readers.iiif import sizes
from backnumber.layout.readers.iiif.documents import Document, DocumentReader, Link, resolve_web_url
from backnumber.layout.readers.iiif.presentation import Image
from backnumber.layout.readers.iiif.server import IiifClient, UnusableResourceError

_PREFIX = "iiif:"
_BAD_SIZE_STATUSES = (400, 501)


class _Fingerprint(NamedTuple):
    after_public: bool
    image: Image | None = None
    version: str = ""
    parents: Sequence[str] = ()


def build_fingerprint(
    after_public: bool, image: Image | None = None, version: str = "", parents: Sequence[str] = ()
) -> str:
    """Encode what a worker needs to fetch a front page, as the manifest's fingerprint.

    It is stored, so it contains no signed URL. Without `image`, the worker reads the manifest,
    and recovers a signed link to it through `parents`.
    """
    fields = _Fingerprint(after_public, image, version, parents)
    return _PREFIX + quote(json.dumps(fields), safe='/:[]", ')


def is_iiif_fingerprint(fingerprint: str) -> bool:
    return fingerprint.startswith(_PREFIX)


def resolve_image(manifest: Document) -> Image:
    """Raises InputError."""
    image = manifest.resource.get_front_image()
    return image._replace(url=resolve_web_url(manifest.base_url, image.url))


def fetch_front_page(reader: DocumentReader, manifest: str, fingerprint: str) -> bytes:
    """Raises UnusableResourceError or StorageError."""
    parts = [unquote(part.removeprefix(_PREFIX)) for part in fingerprint.split("|")]
    first, *others = (_Fingerprint(*json.loads(part)) for part in parts)
    # Each source that lists the manifest contributes a fingerprint, and one may be stale.
    if first.image and all(other.image == first.image for other in others):
        return _fetch_image(reader.web, Image(*first.image), first.after_public)
    try:
        link = Link(manifest, first.after_public, first.parents)
        document = reader.read_document(link, "the manifest")
        image = resolve_image(document)
    except InputError as error:
        raise UnusableResourceError(str(error)) from None
    return _fetch_image(reader.web, image, document.after_public)


def _fetch_image(web: IiifClient, image: Image, after_public: bool) -> bytes:
    url = sizes.build_scaled_url(image, THUMBNAIL_SIDE) if image.has_service else image.url
    if url:
        try:
            return web.get(url, after_public, "its image").data
        except UnusableResourceError as error:
            # A manifest may misstate the image's size or the service's features.
            if not (image.has_service and error.status in _BAD_SIZE_STATUSES):
                raise
    info_url = sizes.build_service_url(image.url, "info.json")
    info = web.get(info_url, after_public, "its image's info.json")
    try:
        url = sizes.choose_offered_url(image.url, info.data, THUMBNAIL_SIDE)
    except InputError as error:
        raise UnusableResourceError(f"its image's info.json: {error}") from None
    return web.get(url, after_public, "its image").data
