"""Type as arrays of ink, where 0 is bare paper and 255 is solid.

Drawing glyphs is slow, so all text is sliced from one long line of pseudo-words.
"""

from bisect import bisect_right
from functools import cache, lru_cache
from itertools import accumulate
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Ink = NDArray[np.uint8]

_MASTER_SIZE = 48
_WORD_COUNT = 120
_GALLEY_LINES = 400
_ONSETS = "b ch d f g l l m n p pr r s t t tr v qu"
_RHYMES = "a e e i o u ai ou en on es er al it"


def resize_ink(ink: Ink, width: int, height: int) -> Ink:
    interpolation = cv2.INTER_AREA if height < ink.shape[0] else cv2.INTER_LINEAR
    size = (max(width, 1), max(height, 1))
    return np.asarray(cv2.resize(ink, size, interpolation=interpolation), np.uint8)


@lru_cache(maxsize=32)
def render_display_type(text: str, weight: int, italic: bool = False) -> Ink:
    """Large letters with no margin around them."""
    font = ImageFont.load_default(160)
    image = Image.new("L", (round(font.getlength(text)) + 20 * len(text) + 120, 240))
    left = 60.0
    for letter in text:
        ImageDraw.Draw(image).text((left, 20), letter, 255, font)
        left += font.getlength(letter) + 4 * weight
    image = Image.fromarray(_embolden(np.asarray(image), 5 * weight))
    if italic:
        shear = (1, 0.25, -30, 0, 1, 0)
        image = image.transform(
            image.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR
        )
    return np.asarray(image.crop(image.getbbox()))


def render_headline(position: float, width: int, height: int, capitals: bool = False) -> Ink:
    """Return the bold words that fit `width`, starting at `position` (0 to 1) of the word line."""
    return _slice_words(*_render_word_line(height, capitals, 5), position, width)


def render_body_text(position: float, width: int, height: int, pitch: int) -> Ink:
    """Whole lines of justified paragraphs, `pitch` pixels apart."""
    lines = min(max(height // pitch, 0), _GALLEY_LINES)
    first = int(position * (_GALLEY_LINES - lines))
    return _render_galley(width, pitch)[first * pitch : (first + lines) * pitch]


@lru_cache(maxsize=8)
def _render_galley(width: int, pitch: int) -> Ink:
    random = Random(0)
    size = max(pitch, 16)  # smaller words are set large and then reduced
    measure = round(width * size / pitch)
    galley = np.zeros((_GALLEY_LINES, size, measure), np.uint8)
    ends_paragraph = True
    for line in galley:
        indent = min(size, measure // 4) if ends_paragraph else 0
        ends_paragraph = not ends_paragraph and random.random() < 0.14
        length = round((measure - indent) * (random.uniform(0.2, 0.8) if ends_paragraph else 1))
        words = _slice_words(*_render_word_line(size, False, 3), random.random(), length + size)
        line[:, indent : indent + length] = resize_ink(words, length, size)
    return resize_ink(galley.reshape(-1, measure), width, _GALLEY_LINES * pitch)


def _slice_words(line: Ink, starts: list[int], position: float, width: int) -> Ink:
    first = int(position * max(bisect_right(starts, line.shape[1] - width) - 1, 0))
    last = max(bisect_right(starts, starts[first] + width) - 1, first + 1)
    return line[:, starts[first] : starts[last]][:, :width]


@lru_cache(maxsize=24)
def _render_word_line(height: int, capitals: bool, boldness: int) -> tuple[Ink, list[int]]:
    master, starts = _render_master_line(capitals)
    scale = height / master.shape[0]
    line = resize_ink(_embolden(master, boldness), round(master.shape[1] * scale), height)
    return line, [round(start * scale) for start in starts]


@cache
def _render_master_line(capitals: bool) -> tuple[Ink, list[int]]:
    """Return the concatenated words and their start offsets."""
    random = Random(0)
    onsets, rhymes = _ONSETS.split(), _RHYMES.split()
    words = []
    for _ in range(_WORD_COUNT):
        syllables = random.choice((1, 1, 1, 2, 2, 3))
        word = "".join(random.choice(onsets) + random.choice(rhymes) for _ in range(syllables))
        word = word.capitalize() if random.random() < 0.2 else word
        words.append(
            np.hstack(
                [_render_glyph(letter) for letter in (word.upper() if capitals else word) + " "]
            )
        )
    return np.hstack(words), [0, *accumulate(word.shape[1] for word in words)]


@cache
def _render_glyph(letter: str) -> Ink:
    font = ImageFont.load_default(_MASTER_SIZE)
    image = Image.new("L", (round(font.getlength(letter)) + 3, _MASTER_SIZE * 9 // 8))
    ImageDraw.Draw(image).text((1, -4), letter, 255, font)
    return np.asarray(image)


def _embolden(ink: Ink, pixels: int) -> Ink:
    """Stems grow more than hairlines, as in a printing type."""
    return np.asarray(cv2.dilate(ink, np.ones((1 + pixels // 2, 1 + pixels), np.uint8)), np.uint8)
