"""Splits a line of text into telops where the characters' size or spacing changes."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median

import cv2
import numpy as np

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.video.ocr import Glyph, recognize_line
from backnumber.align.readers.video.spelling import correct_spelling
from backnumber.align.readers.video.transcript import Pixels, Telop

_MIN_CONFIDENCE, _HIGH_CONFIDENCE = 0.75, 0.9
_WIDE_GAP, _PITCH_STEP, _HEIGHT_STEP = 1.8, 1.25, 1.2
_FULL_WIDTH = re.compile("[ぁ-ヺー-鿿々]")
_WORD = re.compile(r"[^\W_]{2}|\d\W\d|(?![一二三十口])[一-鿿]")  # excludes background strokes
_KANJI = re.compile("[\u3400-\u9fff]")
# Margins along and across the line, in line heights. The detector clips brackets and periods.
_MARGINS = ((0.25, 0.0), (0.0, -0.08), (0.5, 0.08))


def recognize_telops(image: Pixels, box: Box, seconds: float) -> list[Telop]:
    height, width = box.crop(image).shape[:2]
    is_vertical = height > 1.5 * width
    box, line, glyphs = _recognize_best_crop(image, box, is_vertical)
    if not glyphs:
        return []
    heights = _measure_ink_heights(line, glyphs)
    cuts = [0, len(glyphs)] if is_vertical else [0, *_find_cuts(glyphs, heights), len(glyphs)]
    edges = [0, *((glyphs[index - 1].centre + glyphs[index].centre) / 2 for index in cuts[1:-1]), 1]
    telops = []
    for (start, end), (left, right) in zip(pairwise(cuts), pairwise(edges), strict=True):
        text = correct_spelling("".join(glyph.character for glyph in glyphs[start:end]))
        confidence = fmean(glyph.confidence for glyph in glyphs[start:end])
        if confidence >= _MIN_CONFIDENCE and _WORD.search(text):
            telop_box = box._replace(
                left=box.left + left * box.width, right=box.left + right * box.width
            )
            size = _estimate_size(glyphs[start:end], heights[start:end], line) / len(image)
            telops.append(Telop(text, seconds, seconds, telop_box, size, confidence))
    return telops


def _recognize_best_crop(
    image: Pixels, box: Box, is_vertical: bool
) -> tuple[Box, Pixels, list[Glyph]]:
    """Retry a low-confidence line with other crop margins, and return the best result."""
    results = []
    side, length = sorted(box.crop(image).shape[:2])
    for margins in _MARGINS:
        along, across = margins[0] * (length > 2.5 * side), margins[1]
        x, y = (across, along) if is_vertical else (along, across)
        crop_box = box.expand(x * side / image.shape[1], y * side / image.shape[0])
        line = np.ascontiguousarray(np.rot90(crop_box.crop(image), int(is_vertical)))
        glyphs = recognize_line(line)
        confidences = [glyph.confidence for glyph in glyphs if not glyph.character.isspace()]
        # Only a likely character raises the score, so neither deletions nor insertions do.
        results.append((sum(confidences) - 0.7 * len(confidences), (crop_box, line, glyphs)))
        if min(confidences, default=1) >= _HIGH_CONFIDENCE:
            break
    return max(results, key=lambda result: result[0])[1]


def _estimate_size(glyphs: list[Glyph], heights: list[int], line: Pixels) -> float:
    """Return the ink's height, capped by the pitch, as a border or background may inflate it."""
    height = float(max(1, np.percentile(heights, 70)))
    pitches = _measure_pitches(glyphs)
    return min(height, 1.1 * fmean(pitches) * line.shape[1]) if len(pitches) > 2 else height


def _measure_ink_heights(line: Pixels, glyphs: list[Glyph]) -> list[int]:
    """Use horizontal contrast only, which the border of a caption box lacks."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY).astype(np.int16)
    contrast = np.abs(grey - np.roll(grey, 2, axis=1))
    ink = contrast > 0.5 * np.percentile(contrast, 98)
    heights = []
    for glyph in glyphs:
        centre, radius = int(glyph.centre * line.shape[1]), len(line) // 4 + 1
        rows = np.flatnonzero(ink[:, max(0, centre - radius) : centre + radius].any(axis=1))
        heights.append(int(rows[-1] - rows[0] + 1) if len(rows) else 0)
    return heights


def _measure_pitches(glyphs: list[Glyph]) -> list[float]:
    return [pair[1].centre - pair[0].centre for pair in pairwise(glyphs) if _are_full_width(*pair)]


def _are_full_width(*glyphs: Glyph) -> bool:
    return all(_FULL_WIDTH.match(glyph.character) for glyph in glyphs)


def _find_cuts(glyphs: list[Glyph], heights: list[int]) -> Iterator[int]:
    pitches = _measure_pitches(glyphs)
    gaps = [
        index
        for index, (left, right) in enumerate(pairwise(glyphs), 1)
        if _are_full_width(left, right) and right.centre - left.centre > _WIDE_GAP * median(pitches)
    ]
    spaces = [index for index, glyph in enumerate(glyphs) if glyph.character.isspace()]
    for start, end in pairwise([0, *gaps, len(glyphs)]):
        if start:
            yield start
        scores = {
            index: _score_size_change(glyphs[start:end], heights[start:end], index - start)
            * (1 + (index in spaces))
            for index in range(start + 2, end - 1)
        }
        if any(scores.values()):
            yield max(scores, key=scores.__getitem__)


def _score_size_change(glyphs: list[Glyph], heights: list[int], index: int) -> float:
    """Score a change of size at `index`, or return 0. Only kanji count, as kana vary in size."""
    sides = []
    for side in (slice(index), slice(index, None)):
        pairs = zip(glyphs[side], heights[side], strict=True)
        kanji_heights = [height for glyph, height in pairs if _KANJI.match(glyph.character)]
        if len(kanji_heights) < 2 or not (pitches := _measure_pitches(glyphs[side])):
            return 0
        sides.append(
            (fmean(pitches), median(kanji_heights), fmean(kanji_heights), len(kanji_heights))
        )
    small, large = sorted(sides)
    if large[0] < _PITCH_STEP * small[0] or large[1] < _HEIGHT_STEP * small[1]:
        return 0
    return (large[2] - small[2]) ** 2 * small[3] * large[3] / (small[3] + large[3])
