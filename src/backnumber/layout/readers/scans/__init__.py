"""Decode the first page of a scan at a reduced size."""

import cv2
from PIL import Image

from backnumber.formats.images.pixels import UnreadableImageError, downscale_image
from backnumber.layout.readers.scan_formats import FORMAT_NAMES, find_decoder


def decode_first_page(data: bytes, long_side: int) -> Image.Image:
    """Return the first page, oriented, in mode "L", or "RGB" if it has any colour.

    Its longer side is between 0.85 and 1 times `long_side`, or less if the original is smaller.
    """
    if long_side < 1:
        raise ValueError("long_side must be at least 1")
    if not data:
        raise UnreadableImageError("the file is empty; replace it with a complete copy")
    if not (decode := find_decoder(data)):
        raise UnreadableImageError(
            f"the content is not {FORMAT_NAMES}; "
            "convert the file to one of these, or replace it if it is corrupt"
        )
    try:
        pixels = downscale_image(decode(data, long_side), long_side)
    except cv2.error as error:
        if error.code == cv2.Error.StsNoMem:
            raise MemoryError from error
        raise
    if pixels.ndim == 3 and (pixels[..., 1:] == pixels[..., :-1]).all():
        pixels = pixels[..., 0]
    return Image.fromarray(pixels)
