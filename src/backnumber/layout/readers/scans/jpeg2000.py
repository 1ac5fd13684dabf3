"""JPEG 2000, of which only the low resolutions and the first quality layers are decoded."""

import struct
from io import BytesIO

import numpy as np
from PIL import Image
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from backnumber.formats.images.pdf_rendering import render_jpeg2000
from backnumber.formats.images.pixels import (
    Pixels,
    build_corrupt_image_error,
    convert_to_8_bit,
    get_reduction_level,
)
from backnumber.layout.readers.scans.codestream import Codestream, read_codestream

_MIN_LAYERS_TO_SKIP = 16


def decode_jpeg2000(data: bytes, long_side: int) -> Pixels:
    stream = read_codestream(data)
    if not _is_pillow_compatible(stream):
        return render_jpeg2000(data, stream.size, long_side)
    reduction = _choose_reduction(stream, long_side)
    try:
        image = Jpeg2KImageFile(BytesIO(stream.limit_resolutions(data, reduction)))
        # Pillow rounds the reduced size to nearest, but OpenJPEG rounds up, and the decode fails.
        width, height = (-(-side >> reduction) << reduction for side in stream.size)
        image._size = (width, height)
        image.reduce, image.layers = reduction, _choose_layer_count(stream, reduction)
        image.load()
    except (OSError, SyntaxError, ValueError, struct.error) as error:
        if "memory" in str(error):
            raise MemoryError from error
        raise build_corrupt_image_error("JPEG 2000") from error
    return convert_to_8_bit(np.asarray(_flatten_alpha(image)))


def _is_pillow_compatible(stream: Codestream) -> bool:
    """Pillow cannot reduce a stream unless `is_plain`, and decodes 16-bit colour white as black."""
    is_16_bit_grey = len(stream.depths) == 1 and 8 < stream.depths[0] <= 16
    return stream.is_plain and (set(stream.depths) == {8} or is_16_bit_grey)


def _choose_reduction(stream: Codestream, long_side: int) -> int:
    reduction = min(get_reduction_level(*stream.size, long_side), stream.levels)
    # Pillow misplaces tiles whose edges fall between the reduced pixels.
    edges = [tile for tile, side in zip(stream.tile_size, stream.size, strict=True) if tile < side]
    while any(edge % 2**reduction for edge in edges):
        reduction -= 1
    return reduction


def _choose_layer_count(stream: Codestream, reduction: int) -> int:
    """Late layers mostly encode fine detail. With few layers, the first may be too coarse."""
    if stream.layers < _MIN_LAYERS_TO_SKIP or reduction < 3:
        return 0  # all
    return stream.layers // (2 if reduction == 3 else 3)


def _flatten_alpha(image: Image.Image) -> Image.Image:
    if image.mode in ("LA", "RGBA"):
        background = Image.new(image.mode[:-1], image.size, "white")
        background.paste(image, mask=image)
        return background
    return image.convert("RGB") if image.mode == "CMYK" else image
