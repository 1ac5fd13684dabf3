"""A page's signature: what of its design shows when you squint, in a few thousand bytes."""

from typing import NamedTuple

import cv2
import numpy as np

from backnumber.layout.algorithms.arrays import PAGE_SHAPE, Array, Pixels
from backnumber.layout.algorithms.columns import gutter_profile

GRID = (64, 48)
MASTHEAD_ROWS = 14
_CELLS = GRID[0] * GRID[1]
_MASTHEAD_CELLS = MASTHEAD_ROWS * GRID[1]
_GUTTER_MARGIN = 10
_GUTTER_SAMPLES = (PAGE_SHAPE[1] - 2 * _GUTTER_MARGIN) // 2
_FULL_INK = 90
_FAINT = 0.02
_LEVELS = 24  # steps of a signed byte for one standard deviation


class View(NamedTuple):
    """A part of the signature, of about unit length, that can change by itself."""

    name: str
    part: slice
    shape: tuple[int, int]
    # The least loss of correlation that counts as a redesign.
    least_change: float


VIEWS = (
    View("masthead", slice(0, _MASTHEAD_CELLS), (MASTHEAD_ROWS, GRID[1]), 0.12),
    View("body", slice(_MASTHEAD_CELLS, _CELLS), (GRID[0] - MASTHEAD_ROWS, GRID[1]), 0.15),
    View("gutters", slice(_CELLS, _CELLS + _GUTTER_SAMPLES), (1, _GUTTER_SAMPLES), 0.2),
)
_FEATURES = _CELLS + _GUTTER_SAMPLES
SIGNATURE_BYTES = _FEATURES + PAGE_SHAPE[1]
_SIZES = np.array([np.prod(view.shape) for view in VIEWS])
_TO_UNIT_LENGTH = np.repeat(1 / (_LEVELS * np.sqrt(_SIZES)), _SIZES).astype(np.float32)
# In a squared distance, these make the least change of each view count the same.
WEIGHTS = np.repeat([1 / view.least_change for view in VIEWS], _SIZES)


def signature(page: Pixels) -> Array:
    """The three views, then the gutter profile in percent, as signed bytes."""
    ink = cv2.resize(255 - page, GRID[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    # Whether a place is printed says more than how black it is, which the scanner decides.
    ink = np.tanh(ink / _FULL_INK)
    # Finer than this band is the day's text; coarser is lighting and stains.
    ink = _blurred(ink, 0.6)
    ink -= _blurred(ink, 8)
    # Every masthead is a stack of light and dark bands, so what lies along them counts for more.
    masthead = ink[:MASTHEAD_ROWS] - 0.6 * ink[:MASTHEAD_ROWS].mean(axis=1, keepdims=True)
    profile = gutter_profile(page)
    gutters = _blurred(profile[None], 2.5)[0, _GUTTER_MARGIN:-_GUTTER_MARGIN:2]
    views = [
        _scaled(masthead),
        _scaled(ink[MASTHEAD_ROWS:]),
        _scaled(gutters - gutters.mean()),
    ]
    values = np.concatenate([*views, 100 * profile])
    return np.asarray(np.rint(values).clip(-127, 127), dtype=np.int8)


def features(signatures: Array) -> Array:
    """The views, side by side."""
    return np.asarray(signatures[..., :_FEATURES] * _TO_UNIT_LENGTH)


def gutter_profiles(signatures: Array) -> Array:
    return signatures[..., _FEATURES:] / 100


def coarse_pages(signatures: Array) -> Array:
    """Masthead and body at half the grid's resolution, one row a page."""
    cells = signatures[:, :_CELLS].reshape(-1, *GRID)
    rows = cells[:, ::2].astype(np.int16) + cells[:, 1::2]
    return np.asarray((rows[..., ::2] + rows[..., 1::2]).reshape(len(cells), -1) / (4 * _LEVELS))


def _blurred(image: Array, radius: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), radius)


def _scaled(view: Array) -> Array:
    """To one standard deviation, unless there is nothing but noise to magnify."""
    return np.asarray(_LEVELS * view.ravel() / np.sqrt(np.mean(view**2) + _FAINT**2))
