"""Everything on a page that is not type: photographs, the logo, stamps and stains."""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from backnumber.synthetic.typesetting import Ink, render_display_type, resize_ink

PHOTOGRAPH_COUNT = 24
_SIDE = 160


@cache
def render_photograph(seed: int) -> Ink:
    """A skyline, hills or people, at low detail."""
    random = np.random.default_rng(seed)
    sky = np.linspace(random.uniform(40, 130), 25, _SIDE)[:, None].repeat(_SIDE, axis=1)
    image = Image.fromarray(sky.astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for depth in range(3):
        horizon = 60 + 30 * depth
        if seed % 2:
            for left in range(0, _SIDE, 14):
                roof, tone = horizon + random.uniform(-35, 15), random.integers(50, 110)
                draw.rectangle((left, roof, left + 12, _SIDE), int(tone) + 45 * depth)
        else:
            ridge = [(x, horizon + random.uniform(-18, 12)) for x in range(0, _SIDE + 1, 20)]
            draw.polygon([*ridge, (_SIDE, _SIDE), (0, _SIDE)], 90 + 45 * depth)
    for x in random.uniform(25, _SIDE - 25, seed % 3):
        y = random.uniform(72, 86)
        draw.ellipse((x - 32, y + 16, x + 32, y + 170), int(random.integers(190, 245)))
        draw.polygon([(x - 8, y + 17), (x + 8, y + 17), (x, y + 48)], 20)
        draw.ellipse((x - 15, y - 22, x + 15, y + 10), 225)
        draw.ellipse((x - 12, y - 13, x + 12, y + 19), 70)
    grain = cv2.resize(random.normal(0, 12, (24, 24)), (_SIDE, _SIDE))
    return np.asarray(np.clip(cv2.blur(np.asarray(image), (2, 2)) + grain, 0, 255), np.uint8)


def crop_photograph(seed: int, width: int, height: int) -> Ink:
    scale = _SIDE / max(width, height, 1)
    rows, columns = max(round(height * scale), 1), max(round(width * scale), 1)
    top, left = (_SIDE - rows) // 2, (_SIDE - columns) // 2
    return resize_ink(
        render_photograph(seed)[top : top + rows, left : left + columns], width, height
    )


@cache
def render_logo(initial: str) -> Ink:
    image = Image.new("L", (240, 240))
    ImageDraw.Draw(image).rounded_rectangle((0, 0, 239, 239), 30, 255)
    ImageDraw.Draw(image).ellipse((20, 20, 219, 219), outline=0, width=8)
    ink = np.array(image)
    ink[65:175, 75:165] = 255 - resize_ink(render_display_type(initial, 3), 90, 110)
    return ink


@cache
def render_stamp() -> Ink:
    image = Image.new("L", (240, 240))
    image.paste(Image.fromarray(resize_ink(render_display_type("ARCHIVES", 2), 160, 36)), (40, 102))
    ImageDraw.Draw(image).ellipse((4, 50, 235, 190), outline=255, width=7)
    return np.asarray(image.rotate(18, Image.Resampling.BILINEAR).point(lambda ink: ink * 0.65))


@cache
def render_stain() -> Ink:
    """A pale blot that is darker where its edge dried."""
    y, x = np.mgrid[-1:1:160j, -1:1:160j]
    angle = np.arctan2(y, x)
    radius = np.hypot(x, y) / (0.75 + 0.08 * np.sin(3 * angle) + 0.05 * np.cos(5 * angle))
    ink: Ink = (35 * (radius < 1) + 40 * np.exp(-(((radius - 1) / 0.06) ** 2))).astype(np.uint8)
    return ink
