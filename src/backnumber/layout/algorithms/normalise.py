"""Take the scanner out of a scan: skew, film borders, margins, lighting and tone."""

from typing import NamedTuple

import cv2
import numpy as np

from backnumber.layout.algorithms.arrays import (
    PAGE_SHAPE,
    Array,
    Pixels,
    centre,
    column_means,
    quantile,
)
from backnumber.layout.algorithms.skew import skew_degrees

# Print is enclosed by paper within this share of the page, both across and down.
_REACH = 0.6
_FAINTEST_INK = 16
_MEAN_INK = 0.26
_VIVID = 35
_BLOCKS = (8, 6)
_Y, _X = np.mgrid[-1 : 1 : _BLOCKS[0] * 1j, -1 : 1 : _BLOCKS[1] * 1j].reshape(2, -1)
_QUADRATIC = np.column_stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y])


class Normalised(NamedTuple):
    page: Pixels
    # Width over height of the printed area, which `page` no longer shows.
    aspect: float


def grey(scan: Pixels) -> Pixels:
    return scan if scan.ndim == 2 else np.asarray(cv2.cvtColor(scan, cv2.COLOR_RGB2GRAY))


def is_blank(scan: Pixels) -> bool:
    darkest, lightest = _levels(centre(grey(scan), 0.08), 0.002, 0.9)
    return lightest - darkest < 12


def as_scanned(scan: Pixels) -> Normalised:
    """The paper's treatment: resizing alone."""
    return Normalised(_resized(grey(scan)), scan.shape[1] / scan.shape[0])


def normalise(scan: Pixels) -> Normalised:
    """The printed area, upright, on white paper and at one mean density of ink."""
    page = grey(scan)
    height, width = page.shape
    lines, gutters = np.radians(skew_degrees(page))
    linear = np.array([[np.cos(gutters), np.sin(gutters)], [-np.sin(lines), np.cos(lines)]])
    middle = np.array([width, height]) / 2
    turn = np.column_stack([linear, middle - linear @ middle])

    def upright(image: Array) -> Array:
        return cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)

    page = upright(page)
    top, bottom, left, right = _printed_area(page)
    if scan.ndim == 3:
        # A coloured frame reaches the edge as a film border does, but it is design.
        vivid = upright(_vivid(scan)) > 127
        rows = [top, bottom - 1, *np.flatnonzero(vivid.mean(axis=1) > 0.6)]
        columns = [left, right - 1, *np.flatnonzero(vivid.mean(axis=0) > 0.6)]
        top, bottom, left, right = min(rows), max(rows) + 1, min(columns), max(columns) + 1
    printed = _resized(page[top:bottom, left:right])
    return Normalised(_even_tone(printed), (right - left) / (bottom - top))


def _printed_area(page: Array) -> tuple[int, int, int, int]:
    """Print is what paper encloses. A border, a shadow or the sheet's edge runs on and on."""
    height, width = page.shape
    (paper,) = _levels(centre(page, 0.15), 0.97)
    page = np.minimum(page, paper)
    for reach in (_REACH, 1):  # the second for pages whose columns are solid grey
        down = _closed_columns(page, int(height * reach))
        ink = _ink(page, down, int(width * reach), paper)
        # A light band sets the standard, so that a dark picture does not make text look faint.
        bands = np.array_split(centre(ink, 0.1), min(5, height // 2 + 1))
        typical = sorted(_levels(band, 0.75)[0] for band in bands)[len(bands) // 4]
        if typical > _FAINTEST_INK:
            break
    as_marks = np.clip(np.arange(256) / max(typical, _FAINTEST_INK) * 2 - 0.6, 0, 1)
    as_marks = np.rint(255 * as_marks).astype(np.uint8)
    left, right = _extent(column_means(cv2.LUT(ink, as_marks)), share=0.35, narrowest=0.05)
    # A solid banner is print too, being no wider than the columns below it.
    ink = _ink(page, down, int((right - left) * 1.03), paper)[:, left:right]
    top, bottom = _extent(cv2.LUT(ink, as_marks).mean(axis=1), share=0.15, narrowest=0.015)
    return top, bottom, left, right


def _ink(page: Array, down: Array, across: int, paper: int) -> Array:
    """How much darker each pixel is than the paper that encloses it, as a share of that paper."""
    around = np.minimum(down, _closed_columns(page.T, across).T)
    ink = cv2.divide(around - page, np.maximum(around, 1), scale=255)
    return np.asarray(ink * (around > paper // 2))


def _closed_columns(page: Array, reach: int) -> Array:
    """The grey closing of each column, with darkness beyond its ends; by doubling, for speed."""
    lines = np.zeros((len(page) + 2 * reach, page.shape[1]), np.uint8)
    lines[reach : reach + len(page)] = page
    for combine in (np.maximum, np.minimum):
        covered = 0
        while covered < reach:
            step = min(covered + 1, reach - covered)
            lines = combine(lines[:-step], lines[step:])
            covered += step
    return lines


def _vivid(scan: Pixels) -> Array:
    """255 where the colour is far from the paper's."""
    _, *chroma = cv2.split(cv2.cvtColor(scan, cv2.COLOR_RGB2YCrCb))
    red, blue = (cv2.absdiff(each, np.full_like(each, _levels(each, 0.5)[0])) for each in chroma)
    return np.where(cv2.add(red, blue) > _VIVID, 255, 0).astype(np.uint8)


def _extent(profile: Array, share: float, narrowest: float) -> tuple[int, int]:
    """From the first to the last stretch of print, passing over specks and the sheet's edge."""
    size = len(profile)
    inked = profile > share * quantile(profile, 0.6)
    inked = np.concatenate([[False], inked, [False]])
    edges = np.flatnonzero(inked[1:] != inked[:-1])
    if not len(edges):
        return 0, size
    starts, ends = edges[::2], edges[1::2]
    apart = starts[1:] - ends[:-1] > 0.01 * size
    apart = np.concatenate([[True], apart, [True]])
    starts, ends = starts[apart[:-1]], ends[apart[1:]]
    broad = np.flatnonzero(ends - starts > narrowest * size)
    if not len(broad) or ends[broad[-1]] - starts[broad[0]] < 0.3 * size:
        return 0, size
    return int(starts[broad[0]]), int(ends[broad[-1]])


def _even_tone(page: Pixels) -> Pixels:
    ink = np.maximum(1 - page / _lighting(page), 0)
    ink *= _MEAN_INK / max(cv2.mean(ink)[0], 0.02)
    # Saturating gently keeps the detail in headlines and pictures.
    return np.asarray(cv2.convertScaleAbs(np.tanh(ink), alpha=-255, beta=255), dtype=np.uint8)


def _lighting(page: Pixels) -> Array:
    """The paper's brightness everywhere: a quadratic surface through the lightest pixels."""
    rows, columns = _BLOCKS
    blocks = page.reshape(rows, PAGE_SHAPE[0] // rows, columns, -1)
    lightest = blocks.max(axis=1).max(axis=2).ravel().astype(np.float64)
    weighted = _QUADRATIC.T
    for _ in range(4):
        surface = _QUADRATIC @ np.linalg.solve(weighted @ _QUADRATIC, weighted @ lightest)
        # A block that shows no bare paper says little about the light.
        weighted = _QUADRATIC.T * np.where(lightest < surface - 3, 0.01, 1.0)
    surface = np.maximum(surface, 1).reshape(_BLOCKS).astype(np.float32)
    return np.asarray(cv2.resize(surface, PAGE_SHAPE[::-1], interpolation=cv2.INTER_LINEAR))


def _resized(page: Array) -> Pixels:
    shrinks = page.shape[1] >= PAGE_SHAPE[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(page, PAGE_SHAPE[::-1], interpolation=method), dtype=np.uint8)


def _levels(image: Array, *shares: float) -> list[int]:
    """Quantiles of 8-bit pixels."""
    counts = cv2.calcHist([image], [0], None, [256], [0, 256]).cumsum()
    return [int(counts.searchsorted(share * float(counts[-1]))) for share in shares]
