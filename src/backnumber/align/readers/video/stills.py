"""Decodes image files as the samples of a recording."""

import io
import logging
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from backnumber.align.readers.video.transcript import Loss, Pixels, Sample
from backnumber.errors import InputError
from backnumber.formats.images.exif import read_orientation
from backnumber.formats.images.pixels import apply_orientation

logger = logging.getLogger(__name__)

_MAX_SIZE = (1920, 1080)
_CORRUPT_FRAME_REASON = "the frame is damaged or is no PNG or JPEG; export it again"
_CORRUPT_IMAGE_ERRORS = (
    *(OSError, ValueError, SyntaxError, IndexError, struct.error),
    *(Image.DecompressionBombWarning, Image.DecompressionBombError),
)
_TIMECODE = re.compile(
    r"(?<![\d-])(\d\d?)[-_:.h]([0-5]\d)[-_:.m]([0-5]\d)(?:[.,_-](\d{3}))?s?$", re.ASCII
)
_DURATION = re.compile(r"(?<![\d.])(?:(\d{1,4})m)?(\d{1,9}(?:\.\d+)?)(ms|s|sec)$", re.ASCII)


def decode_frame_samples(
    frames: Iterable[tuple[str, bytes]], losses: list[Loss] | None = None
) -> Iterator[Sample]:
    """Append each unreadable file to `losses`. Raises InputError if no file is readable."""
    seconds, origin, frame_count = -1.0, None, 0
    corrupt_names: list[str] = []
    for name, data in frames:
        frame_count += 1
        timecode = _parse_timecode(PurePosixPath(name).stem)
        if timecode is not None and origin is None:
            # A first offset of an hour or more is a time of day.
            origin = timecode if timecode >= 3600 else 0
        offset = -1 if timecode is None else timecode - (origin or 0)
        seconds = offset if offset > seconds else seconds + 1
        if (image := _decode_image(data)) is None:
            corrupt_names.append(name)
            if losses is not None:
                losses.append(Loss(_CORRUPT_FRAME_REASON, name))
        else:
            yield Sample(seconds, image)
    if not frame_count:
        raise InputError("it holds no frames; add PNG or JPEG files")
    if len(corrupt_names) == frame_count:
        example_name = PurePosixPath(corrupt_names[0]).name
        raise InputError(
            f"{len(corrupt_names)} of its {frame_count} frames, such as {example_name}, "
            "are damaged or are no PNG or JPEG; export them again"
        )


def _parse_timecode(stem: str) -> float | None:
    if match := _TIMECODE.search(stem):
        hours, minutes, seconds, milliseconds = (int(part or 0) for part in match.groups())
        return 3600 * hours + 60 * minutes + seconds + milliseconds / 1000
    if match := _DURATION.search(stem):
        return 60 * int(match[1] or 0) + float(match[2]) / (1000 if match[3] == "ms" else 1)
    return None


def _decode_image(data: bytes) -> Pixels | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of malformed EXIF
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            image.load()
            orientation = read_orientation(image)
        if image.mode == "I;16":  # converting would clip it to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGB")
        image.thumbnail(_MAX_SIZE[::-1] if orientation in (5, 6, 7, 8) else _MAX_SIZE)
    except _CORRUPT_IMAGE_ERRORS:
        logger.debug("A frame cannot be decoded", exc_info=True)
        return None
    return apply_orientation(np.asarray(image)[..., ::-1], orientation)
