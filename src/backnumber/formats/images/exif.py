"""The orientation in an image's EXIF data."""

import logging
import struct

from PIL import ExifTags, Image

logger = logging.getLogger(__name__)


def read_orientation(image: Image.Image) -> object:
    """Return the Orientation tag, or None if it is absent or the EXIF data is corrupt."""
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError, ValueError, IndexError, OSError, struct.error:
        logger.debug("Ignoring corrupt EXIF data", exc_info=True)
        return None
