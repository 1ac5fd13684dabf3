"""The angles at which a page lay on the scanner."""

from functools import lru_cache

import cv2
import numpy as np

from backnumber.layout.algorithms.arrays import Array, Pixels, centre

_ANGLES = np.radians(np.linspace(-6, 6, 121))
_MOST_SHEAR = np.radians(1.2)
_STRIPS = 12


def skew_degrees(page: Pixels) -> tuple[float, float]:
    """The angles at which lines, and gutters, are sharpest when summed along themselves.

    They differ a little on a bound or filmed page, by enough to blur a hairline gutter away.
    """
    middle = centre(page, 0.1).astype(np.float32)
    if min(middle.shape) < 2 * _STRIPS:
        return 0.0, 0.0
    across, down = _sharpness(middle), _sharpness(middle.T)[::-1]
    if not (across + down).any():
        return 0.0, 0.0
    distance = np.abs(_ANGLES - _ANGLES[np.argmax(across + down)]) / _MOST_SHEAR
    # Where one direction shows nothing, it follows the other.
    lines, gutters = (
        float(np.degrees(_ANGLES[np.argmax(each - 0.1 * distance**2 - 9 * (distance > 1))]))
        for each in (across, down)
    )
    return lines, gutters


def _sharpness(image: Array) -> Array:
    """For each angle, the energy of the row profile's slope after shearing by that angle.

    That is the sum of the strips' correlations, each pair at the lag that the angle gives it.
    """
    height, width = image.shape
    strip = width // _STRIPS
    profiles = cv2.resize(
        image[:, : strip * _STRIPS], (_STRIPS, height), interpolation=cv2.INTER_AREA
    )
    # The finest stripes are often moiré, whose slant is not the page's.
    profiles = cv2.GaussianBlur(profiles, (1, 5), 0)
    apart, lags, beyond = _lags(strip)
    slopes = np.zeros((2 * _STRIPS, cv2.getOptimalDFTSize(height + lags[-1, -1] + 2)), np.float32)
    slopes[:_STRIPS, : height - 1] = (profiles[1:] - profiles[:-1]).T
    spectrum = cv2.dft(slopes)
    agreement = cv2.idft(cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True))
    energy = (agreement[apart, lags] * (1 - beyond) + agreement[apart, lags + 1] * beyond).sum(
        axis=0
    )
    return np.asarray(energy / max(float(np.abs(energy).max()), 1e-9))


@lru_cache(64)
def _lags(strip: int) -> tuple[Array, Array, Array]:
    """For strips so many apart and each angle, the lag in whole rows, and the fraction beyond."""
    apart = np.arange(1, _STRIPS)[:, None]
    lags, beyond = np.divmod(apart * strip * np.tan(_ANGLES), 1)
    return apart, lags.astype(np.intp), beyond
