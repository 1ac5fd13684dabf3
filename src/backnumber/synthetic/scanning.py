"""Scanner artefacts: background, skew, shift, tone, blur and noise."""

from functools import lru_cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from backnumber.synthetic.parameters import Scanner
from backnumber.synthetic.typesetting import Ink, resize_ink

# Below this height a threshold would erase the type, so a bitonal scan is shown as it looks
# after reduction: pure paper, pure ink, and grey where they mix.
_MIN_THRESHOLD_HEIGHT = 1400
_NOISE_PERIOD = 500_009  # a prime, so that the noise never repeats in phase with the rows


def get_sheet_height(scanner: Scanner, height: int) -> int:
    return round(height * scanner.size * (1 - 2 * scanner.margins[1]))


def simulate_scan(ink: Ink, scanner: Scanner, height: int, random: Random) -> NDArray[np.uint8]:
    rows, columns = round(height * scanner.size), round(ink.shape[1] / (1 - 2 * scanner.margins[0]))
    tones = _build_tone_table(scanner, random)
    centre = (ink.shape[1] / 2, ink.shape[0] / 2)
    transform = cv2.getRotationMatrix2D(centre, random.triangular(-1, 1) * scanner.skew, 1)
    for axis, extent in enumerate((columns, rows)):
        shift = random.triangular(-1, 1) * scanner.shift * rows
        transform[axis, 2] += extent / 2 - centre[axis] + shift
    background = 14 if scanner.film_border else min(int(tones[0]) + 10, 255)
    grey = cv2.warpAffine(
        cv2.LUT(ink, tones), transform, (columns, rows), borderValue=(background,)
    )
    if scanner.blur:
        grey = cv2.GaussianBlur(grey, (0, 0), scanner.blur * rows / 1000)
    if not scanner.bitonal:
        grey = cv2.multiply(grey, _build_vignette(scanner.vignette, columns, rows), scale=1 / 255)
        noise = np.resize(
            np.roll(_generate_noise(scanner.noise), random.getrandbits(20)), grey.shape
        )
        grey = cv2.add(grey, noise, dtype=cv2.CV_8U)
    elif rows >= _MIN_THRESHOLD_HEIGHT:
        grey = cv2.threshold(grey, 140, 255, cv2.THRESH_BINARY)[1]
    return np.asarray(grey, np.uint8)


def _build_tone_table(scanner: Scanner, random: Random) -> NDArray[np.uint8]:
    """The grey level for each amount of ink. Inking and exposure differ a little every day."""
    paper, ink = scanner.paper + random.uniform(-6, 6), scanner.ink + random.uniform(-8, 8)
    if scanner.bitonal:
        paper, ink = 255, 0
    light = np.linspace(1, 0, 256) ** (scanner.gamma * random.uniform(0.88, 1.12))
    return np.clip(ink + (paper - ink) * light, 0, 255).astype(np.uint8)


@lru_cache(maxsize=2)
def _build_vignette(vignette: float, columns: int, rows: int) -> NDArray[np.uint8]:
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    return resize_ink((255 * (1 - vignette * (x**2 + y**2) / 2)).astype(np.uint8), columns, rows)


@lru_cache(maxsize=4)
def _generate_noise(deviation: float) -> NDArray[np.int8]:
    noise = np.random.default_rng(0).normal(0, deviation, _NOISE_PERIOD)
    return np.clip(noise.round(), -127, 127).astype(np.int8)
