"""Convert a scan's bytes to a status, a reason and a thumbnail."""

import logging
from typing import Any

import numpy as np

from backnumber.formats.images.encoding import THUMBNAIL_SIDE, encode_jpeg
from backnumber.layout.algorithms.normalise import is_blank

logger = logging.getLogger(__name__)

_MIN_SIDE = 32


def build_thumbnail(data: bytes | None) -> dict[str, Any]:
    if data is None:
        return {}
    # Imported here, because only the decoding process needs OpenCV.
    from backnumber.formats.images.pixels import UnreadableImageError
    from backnumber.layout.readers.scans import decode_first_page

    try:
        image = decode_first_page(data, THUMBNAIL_SIDE)
    except UnreadableImageError as error:
        logger.debug("The decoder rejected the image", exc_info=True)
        return {"status": "unreadable", "reason": str(error)}
    if min(image.size) < _MIN_SIDE:
        return {"status": "skipped", "reason": "too small or narrow to be a page"}
    if is_blank(np.asarray(image)):
        return {"status": "skipped", "reason": "the page is blank"}
    return {"status": "used", "reason": "", "thumbnail": encode_jpeg(image)}
