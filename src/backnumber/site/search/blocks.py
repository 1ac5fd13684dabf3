"""Search documents, and the blocks that contain them."""

from collections.abc import Iterable
from typing import Any

from backnumber.site.downloads import encode_data_script
from backnumber.site.search.bloom_filter import build_filter
from backnumber.site.search.terms import normalize_text

type Document = dict[str, Any]


def build_document(
    kind: str, id: str, title: str, parts: Iterable[str | None], url: str
) -> Document:
    text = "\n".join(filter(None, parts))
    return {"kind": kind, "id": id, "title": title, "text": text, "page": url}


def encode_block(documents: list[Document]) -> tuple[bytes, bytes]:
    """Return the data script and the Bloom filter of `documents`."""
    texts = (normalize_text(document[key]) for document in documents for key in ("title", "text"))
    return encode_data_script(documents), build_filter("\n".join(texts))
