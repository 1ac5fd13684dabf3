"""The image encodings of the store: JPEG for thumbnails, and PNG for mean pages."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

THUMBNAIL_SIDE = 448
# The extensions of image files that are read as frames of a recording.
FRAME_EXTENSIONS: tuple[str, ...] = (".png", ".jpg", ".jpeg")


def encode_jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=75)
    return buffer.getvalue()


def encode_png(page: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(page).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def decode_pixels(data: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(data)))
