"""Columns, from the gutters between them."""

import cv2
import numpy as np

from backnumber.layout.algorithms.arrays import Array, Pixels, column_means, quantile

_MASTHEAD_SHARE = 0.22
_WIDEST_GUTTER = 0.07
_NARROWEST_COLUMN = 0.06
_MOST_COLUMNS = 12
_BANDS = 5


def gutter_profile(page: Pixels) -> Array:
    """For each pixel column, 0 in text and towards 1 in a gutter.

    Going down a page, text flickers and a gutter does not, even where a rule makes it dark.
    """
    body = page[int(len(page) * _MASTHEAD_SHARE) :]
    flicker = np.minimum(cv2.absdiff(body[1:], body[:-1]), 30)
    # Where a scan is too small to show lines of type, a gutter is still lighter.
    texture = flicker if quantile(column_means(flicker), 0.5) > 4 else 255 - body
    bands = [column_means(band) for band in np.array_split(texture, _BANDS)]
    # Paper is rarely flat, so follow the gutters from the middle band as they bend.
    total = bands[_BANDS // 2]
    for side in (bands[_BANDS // 2 + 1 :], bands[_BANDS // 2 - 1 :: -1]):
        shift = 0
        for band in side:
            so_far, dips = _dips(total) ** 2, _dips(band)
            fits = {each: so_far @ _rolled(dips, each) for each in (shift, shift - 1, shift + 1)}
            shift = max(fits, key=fits.__getitem__)
            total = total + _rolled(band, shift)
    return _dips(total / _BANDS)


def count_columns(profile: Array) -> int:
    """From a mean profile: the finest grid of equal columns that fits, else gutters plus one."""
    reach = int(len(profile) * _NARROWEST_COLUMN)
    depth = np.convolve(profile, [0.2, 0.6, 0.2], mode="same")
    depth[:reach] = depth[-reach:] = usual = np.median(depth)
    depth -= usual
    clear = max(0.25, depth.max() / 2)
    for count in range(_MOST_COLUMNS, 1, -1):
        lines = np.arange(1, count) * len(depth) / count
        away = np.abs(np.arange(len(depth)) - lines[:, None])
        on_grid = (depth * (away <= 3.5)).max(axis=1)
        off_grid = depth[away.min(axis=0) > 6.5]
        faintest = max(0.05, 0.25 * on_grid.max(), 1.3 * np.quantile(off_grid, 0.9))
        if on_grid.min() > faintest and on_grid.max() > 0.15 and off_grid.max() < clear:
            return count
    gutters, shallowest = 0, max(0.25, 0.4 * depth.max())
    while depth.max() > shallowest:
        deepest = int(depth.argmax())
        depth[deepest - reach : deepest + reach + 1] = 0
        gutters += 1
    return gutters + 1


def _rolled(profile: Array, shift: int) -> Array:
    return np.concatenate([profile[-shift:], profile[:-shift]])


def _dips(profile: Array) -> Array:
    window = np.ones((1, int(len(profile) * _WIDEST_GUTTER) | 1), np.uint8)
    around = cv2.morphologyEx(profile[None], cv2.MORPH_CLOSE, window)[0]
    return np.asarray((around - profile) / np.maximum(around, 1))
