"""JPEG, reduced up to eight times inside the decoder.

libjpeg only warns of corrupt data, and fills the rest with grey. Pillow drops the warning, so
simplejpeg decodes, and Pillow is the fallback for warnings that do not affect the pixels.
"""

import re
import warnings
from io import BytesIO
from threading import Lock

import numpy as np
import simplejpeg
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from backnumber.formats.images.exif import read_orientation
from backnumber.formats.images.pixels import (
    Pixels,
    apply_orientation,
    build_corrupt_image_error,
    check_size,
    get_reduction_level,
)

_FATAL = re.compile("premature end|corrupt|progression|memory", re.IGNORECASE)
# Some scanners pad before a marker. 100 bytes or more mean that the decoder lost synchronization.
_PADDING = re.compile(r"\b\d{1,2} extraneous bytes before marker 0x(?!d[0-7])")
_PIXEL_LIMIT_LOCK = Lock()


def decode_jpeg(data: bytes, long_side: int, use_exif: bool = True) -> Pixels:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of malformed EXIF
            image = _read_header(data)
            check_size(*image.size)
            pixels = _decode_reduced(data, image, long_side)
            orientation = read_orientation(image) if use_exif else 1
    except (OSError, SyntaxError, ValueError) as error:
        if "memory" in str(error):
            raise MemoryError from error
        raise build_corrupt_image_error("JPEG") from error
    return apply_orientation(pixels, orientation)


def _read_header(data: bytes) -> JpegImageFile:
    """Parse the header without Pillow's process-wide pixel limit; `check_size` applies ours."""
    with _PIXEL_LIMIT_LOCK:
        pixel_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return JpegImageFile(BytesIO(data))
        finally:
            Image.MAX_IMAGE_PIXELS = pixel_limit


def _decode_reduced(data: bytes, image: JpegImageFile, long_side: int) -> Pixels:
    reduction = min(get_reduction_level(*image.size, long_side), 3)
    width, height = (-(-side >> reduction) for side in image.size)
    colorspace = {"L": "GRAY", "RGB": "RGB", "CMYK": "CMYK"}[image.mode]
    try:
        pixels = simplejpeg.decode_jpeg(data, colorspace, min_width=width, min_height=height)
        if image.mode != "CMYK":  # Pillow decodes CMYK again, for Adobe's inverted channels
            return np.asarray(pixels[..., 0] if image.mode == "L" else pixels, np.uint8)
    except ValueError as error:
        if _FATAL.search(str(error)) and not _PADDING.search(str(error)):
            raise
    image.draft(None, (max(image.width >> reduction, 1), max(image.height >> reduction, 1)))
    return np.asarray(image if image.mode == "L" else image.convert("RGB"))
