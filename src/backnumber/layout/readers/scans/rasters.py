"""TIFF, PNG and WebP, streamed through libvips so that the full page is never in memory."""

from typing import Any, Literal

import numpy as np
import pyvips
from numpy.typing import NDArray

from backnumber.formats.images.pixels import (
    MIN_SCALE,
    Pixels,
    apply_orientation,
    build_corrupt_image_error,
    check_size,
    convert_to_8_bit,
    downscale_image,
)
from backnumber.layout.readers.scans.tiff_structure import prepare_tiff

_PNG_END = b"IEND\xaeB`\x82"
_SAMPLE_TYPES = {"uchar": "u1", "ushort": "u2", "uint": "u4"}
_ROWS_PER_FETCH = 16


def decode_tiff(data: bytes, long_side: int) -> Pixels:
    data, page, subifd = prepare_tiff(data)
    # libtiff only warns of a corrupt Group 4 line. `unlimited` allows a single large strip.
    return _decode("TIFF", data, long_side, "warning", page=page, subifd=subifd, unlimited=True)


def decode_png(data: bytes, long_side: int) -> Pixels:
    if data.rfind(_PNG_END) < 0:
        raise build_corrupt_image_error("PNG", "truncated")
    return _decode("PNG", data, long_side, "error", unlimited=True)


def decode_webp(data: bytes, long_side: int) -> Pixels:
    if 8 + int.from_bytes(data[4:8], "little") > len(data):
        raise build_corrupt_image_error("WebP", "truncated")
    return _decode("WebP", data, long_side, "error")


def _decode(
    name: str, data: bytes, long_side: int, fail_on: Literal["warning", "error"], **options: Any
) -> Pixels:
    pyvips.cache_set_max(0)  # or it retains the last 100 operations and their data
    load = getattr(pyvips.Image, f"{name.lower()}load_source")
    source = pyvips.Source.new_from_memory(data)  # the buffer loaders would copy the file
    try:
        image = load(source, access="sequential", fail_on=fail_on, **options)
        check_size(image.width, image.height)
        orientation = image.get("orientation") if image.get_typeof("orientation") else 1
        factor = _choose_shrink_factor(max(image.width, image.height), long_side)
        if name == "WebP" and factor > 1:  # it does not stream, but averages as it decodes
            scale = max(1 / factor, 1 / image.width, 1 / image.height)
            image, factor = load(source, fail_on=fail_on, scale=scale), 1
        samples = _read_samples(_convert_to_grey_or_rgb(image), factor)
    except pyvips.Error as error:
        if "out of memory --" in str(error):  # without the dashes, libtiff means a corrupt count
            raise MemoryError from error
        cause = "truncated, corrupt or in an unusual encoding"
        raise build_corrupt_image_error(name, cause) from error
    return apply_orientation(downscale_image(convert_to_8_bit(samples), long_side), orientation)


def _choose_shrink_factor(side: int, long_side: int) -> int:
    """Return the box filter size to apply while streaming, which is faster than resizing."""
    if side // (exact_factor := -(-side // long_side)) >= MIN_SCALE * long_side:
        return exact_factor
    # A resize follows, so stay at twice `long_side` to avoid blurring twice.
    return max(side // (2 * long_side), 1)


def _convert_to_grey_or_rgb(image: pyvips.Image) -> pyvips.Image:
    if image.interpretation in ("cmyk", "lab", "labq", "labs"):
        image = image.colourspace("srgb")
    if image.hasalpha():
        image = image.flatten(background=[65535 if image.format == "ushort" else 255])
    image = image.extract_band(0, n=3 if image.bands >= 3 else 1) if image.bands > 1 else image
    return image if image.format in _SAMPLE_TYPES else image.cast("float")


def _read_samples(image: pyvips.Image, factor: int) -> NDArray[Any]:
    """Fetching regions runs in this thread, whereas writing the image would start a pool."""
    if factor > 1:
        image = image.shrink(min(factor, image.width), min(factor, image.height))
    region, width, height = pyvips.Region.new(image), image.width, image.height
    rows = b"".join(
        region.fetch(0, top, width, min(_ROWS_PER_FETCH, height - top))
        for top in range(0, height, _ROWS_PER_FETCH)
    )
    samples = np.frombuffer(rows, _SAMPLE_TYPES.get(image.format, "f4"))
    return samples.reshape((height, width, 3) if image.bands == 3 else (height, width))
