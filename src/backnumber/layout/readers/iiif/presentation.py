"""Collections and manifests, of Presentation 2 and 3: https://iiif.io/api/presentation/"""

import json
import re
from typing import Any, NamedTuple

from backnumber.errors import InputError

Node = dict[str, Any]


class Image(NamedTuple):
    """It is stored as a JSON array, so the order of the fields is fixed."""

    url: str  # of the service, if there is one
    has_service: bool = False
    is_scalable: bool = False  # whether the service is known to support any width
    width: int = 0
    height: int = 0


class Resource(NamedTuple):
    """A collection or a manifest, or a reference to one."""

    id: str
    is_collection: bool
    label: str
    date: str
    node: Node

    def list_members(self) -> list[Resource]:
        """Empty for a collection that is only referenced."""
        return [
            _parse_resource(node, key == "collections")
            for key in ("items", "members", "collections", "manifests")
            for node in list_nodes(self.node.get(key))
        ]

    def get_next_page(self) -> str:
        """Presentation 2 may paginate a collection."""
        return _get_id(_get_first(self.node.get("next") or self.node.get("first")))

    def get_front_image(self) -> Image:
        """Return the image of the first canvas. Raises InputError."""
        sequence = _get_first(self.node.get("sequences"))
        canvas = _get_first(self.node.get("items") or sequence.get("canvases"))
        painting = _get_first(canvas.get("images") or _get_first(canvas.get("items")).get("items"))
        body = _get_first(painting.get("body") or painting.get("resource"))
        # A choice of images, or a part of one.
        for key in ("default", "items", "item", "source", "full"):
            body = _get_first(body.get(key)) or body
        size = get_size(body) if all(get_size(body)) else get_size(canvas)
        for service in list_nodes(body.get("service")):
            types = str([service.get(key) for key in ("type", "@type", "@context", "profile")])
            if _get_id(service) and re.search(r"ImageService|/image/|image-api|level\d", types):
                url = _get_id(service).removesuffix("/info.json").rstrip("/")
                return Image(url, True, supports_scaling(service), *size)
        if not _get_id(body) or _get_type(body) in ("sound", "video", "text"):
            raise InputError("its first canvas has no image")
        return Image(_get_id(body))


def read_resource(data: bytes) -> Resource:
    """Raises InputError."""
    node = read_json(data)
    if _get_type(node) not in ("collection", "manifest"):
        raise InputError("it is JSON, but no IIIF collection or manifest")
    return _parse_resource(node)


def read_json(data: bytes) -> Node:
    try:
        node = json.loads(data)
    except ValueError, RecursionError:
        raise InputError("it is not JSON, as IIIF is") from None
    return node if isinstance(node, dict) else {}


def supports_scaling(service: Node) -> bool:
    features = str([service.get("profile"), service.get("extraFeatures")])
    return bool(re.search("level[12]|sizeByW'", features))


def list_nodes(value: object) -> list[Node]:
    """JSON-LD allows a single value instead of a list, and an id instead of a node."""
    values = value if isinstance(value, list) else [value]
    values = [{"id": item} if isinstance(item, str) else item for item in values]
    return [item for item in values if isinstance(item, dict)]


def _get_first(value: object) -> Node:
    return next(iter(list_nodes(value)), {})


def _get_id(node: Node) -> str:
    return _get_text(node.get("id") or node.get("@id"))


def get_size(node: Node) -> tuple[int, int]:
    return get_integer(node, "width"), get_integer(node, "height")


def get_integer(node: Node, key: str) -> int:
    text = str(node.get(key)).removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 8 else 0


def _parse_resource(node: Node, is_collection: bool = False) -> Resource:
    is_collection = is_collection or _get_type(node) == "collection"
    # Use the date as written: a time zone conversion would shift an issue dated at midnight.
    date = _get_text(node.get("navDate")).partition("T")[0]
    return Resource(_get_id(node), is_collection, _parse_label(node.get("label")), date, node)


def _get_type(node: Node) -> str:
    return _get_text(node.get("type") or node.get("@type")).rpartition(":")[2].lower()


def _parse_label(value: object) -> str:
    for _ in range(3):  # a language map, its list, and a value with a language
        if isinstance(value, dict):
            value = value.get("@value") or value.get("none") or list(value.values())
        if isinstance(value, list):
            value = value[0] if value else ""
    return " ".join(_get_text(value).split())[:300]


def _get_text(value: object) -> str:
    """JSON allows a lone surrogate, which Arrow cannot store."""
    return value.strip().encode(errors="replace").decode() if isinstance(value, str) else ""
