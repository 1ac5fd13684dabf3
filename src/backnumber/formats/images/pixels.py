"""The errors, size limit, depth conversion and resizing that all image decoders share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# Rows × columns of grey, or rows × columns × 3 of RGB.
Pixels = NDArray[np.uint8]

# An open broadsheet, 1200 × 750 mm, has 500 million at 600 dpi.
MAX_PIXELS = 600_000_000
# Each reduction level saves up to 75% of the work, which justifies a slightly smaller result.
MIN_SCALE = 0.85


class UnreadableImageError(Exception):
    """The data cannot be decoded. The message gives the cause and the fix."""


def build_corrupt_image_error(
    name: str, cause: str = "truncated or corrupt"
) -> UnreadableImageError:
    return UnreadableImageError(
        f"the {name} data is {cause}; replace the file with a complete copy"
    )


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableImageError(
            f"it declares {width} × {height} pixels, above the limit of {MAX_PIXELS // 10**6} "
            "megapixels; replace the file if it is corrupt, or else supply a smaller copy"
        )


def get_reduction_level(width: int, height: int, long_side: int) -> int:
    """Return the number of times that a decoder may halve the image."""
    return max(int(max(width, height) / (MIN_SCALE * long_side)).bit_length() - 1, 0)


def convert_to_8_bit(samples: NDArray[Any]) -> Pixels:
    """Scanners store 8 or 12 bits in 16 undeclared, so the maximum sample determines the depth."""
    if samples.dtype == np.uint8:
        return samples
    samples = np.nan_to_num(samples)
    depths = (1, 8, 12, 16, 32) if samples.dtype.kind == "f" else (8, 12, 16, 32)
    whites = [2**bits - 1 for bits in depths]
    # A wavelet reduction overshoots white beside sharp edges.
    white = next((white for white in whites if float(samples.max()) < 2 * white), whites[-1])
    return np.asarray((samples.astype(float) * (255 / white)).round().clip(0, 255), np.uint8)


def downscale_image(pixels: Pixels, long_side: int) -> Pixels:
    """Resize by area averaging to at most `long_side`. A smaller image is not enlarged."""
    height, width = pixels.shape[:2]
    scale = long_side / max(width, height)
    if scale >= 1:
        return pixels
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def apply_orientation(pixels: Pixels, orientation: object) -> Pixels:
    """Apply an EXIF or TIFF orientation, from 1 to 8. Any other value changes nothing."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)
