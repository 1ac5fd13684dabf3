"""The URL of a reduced image, for Image API 2 and 3: https://iiif.io/api/image/"""

import math

from backnumber.errors import InputError
from backnumber.formats.urls import remove_credentials
from backnumber.layout.readers.iiif import presentation

# The acceptable range of a precomputed size, as multiples of the requested side.
_MIN_SCALE, _MAX_SCALE = 0.3, 4


def build_scaled_url(image: presentation.Image, side: int) -> str | None:
    """Return the URL if the manifest determines it, which saves the request for info.json."""
    if image.is_scalable and image.width and image.height and max(image.width, image.height) > side:
        return _build_image_url(image.url, f"{_scale_width(image.width, image.height, side)},")
    return None


def choose_offered_url(service: str, info_json: bytes, side: int) -> str:
    """Return the URL of the best size that `info_json` offers. Raises InputError."""
    info = presentation.read_json(info_json)
    width, height = presentation.get_size(info)
    if not (width and height):
        raise InputError("it gives no width and height")
    is_version_3 = "/image/3" in str(info.get("@context")) or info.get("type") == "ImageService3"
    if max(width, height) <= side:
        return _build_image_url(service, "max" if is_version_3 else "full")
    if presentation.supports_scaling(info):
        parts = info, *presentation.list_nodes(info.get("profile"))
        limit = min(side, *(presentation.get_integer(part, "maxWidth") or side for part in parts))
        return _build_image_url(service, f"{_scale_width(width, height, limit)},")
    sizes = [presentation.get_size(node) for node in presentation.list_nodes(info.get("sizes"))]
    # A pyramid level that consists of one tile is also a reduced image.
    for tiles in presentation.list_nodes(info.get("tiles")):
        tile_width, tile_height = presentation.get_size(tiles)
        factors = tiles.get("scaleFactors")
        for factor in factors if isinstance(factors, list) else []:
            if isinstance(factor, int) and factor > 1:
                size = math.ceil(width / factor), math.ceil(height / factor)
                if size[0] <= tile_width and size[1] <= (tile_height or tile_width):
                    sizes.append(size)
    sizes = [size for size in sizes if 0 < size[0] < width]
    sizes = [size for size in sizes if _MIN_SCALE <= max(size) / side <= _MAX_SCALE]
    if not sizes:
        raise InputError("the service offers no small copy; download the scans instead")
    best = min(sizes, key=lambda size: (max(size) < side, abs(max(size) - side)))
    return _build_image_url(service, f"{best[0]},{best[1] if is_version_3 else ''}")


def _scale_width(width: int, height: int, side: int) -> int:
    return max(side * width // max(width, height), 1)


def _build_image_url(service: str, size: str) -> str:
    return build_service_url(service, f"full/{size}/0/default.jpg")


def build_service_url(service: str, path: str) -> str:
    """Append `path` to the URL of an image service, before the credentials in its query.

    Any other query is the end of the service's own path, as in `iipsrv.fcgi?IIIF=scan.tif`.
    """
    base, separator, query = service.partition("?")
    if remaining := remove_credentials(f"?{query}").removeprefix("?"):
        if not query.startswith(remaining):
            return f"{service}/{path}"
        return f"{base}?{remaining}/{path}{query.removeprefix(remaining)}"
    return f"{base.removesuffix('/info.json').rstrip('/')}/{path}{separator}{query}"
