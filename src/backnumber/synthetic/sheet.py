"""A sheet of paper to print on, addressed in thousandths of its height."""

from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from backnumber.synthetic.typesetting import Ink, render_body_text, render_headline, resize_ink

WIDTH, HEIGHT = 700, 1000
_LINE_PITCH = 7


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def inset(self, margin: float) -> Box:
        return Box(self.left + margin, self.top + margin, self.right - margin, self.bottom - margin)

    def with_y_range(self, top: float, bottom: float) -> Box:
        return Box(self.left, top, self.right, bottom)

    def get_column(self, index: int, count: int, gutter: float) -> Box:
        step = (self.width + gutter) / count
        left = self.left + index * step
        return Box(left, self.top, left + step - gutter, self.bottom)


PRINTED_AREA = Box(32, 34, WIDTH - 32, HEIGHT - 36)


class Sheet:
    """No method's use of `random` depends on the resolution, so a page is the same at any size."""

    def __init__(self, height: int, random: Random) -> None:
        self.scale = height / HEIGHT
        self.random = random
        self.ink: Ink = np.zeros((height, self.to_pixels(WIDTH)), np.uint8)

    def to_pixels(self, length: float) -> int:
        return round(length * self.scale)

    def get_region(self, box: Box) -> Ink:
        left, top, right, bottom = (max(round(edge * self.scale), 0) for edge in box)
        return self.ink[top:bottom, left:right]

    def draw_ink(self, ink: Ink, box: Box, centred: bool = False, knock_out: bool = False) -> None:
        """Draw `ink` at the top of `box`, clipped to it."""
        region = self.get_region(box)
        indent = max(region.shape[1] - ink.shape[1], 0) // 2 if centred else 0
        region = region[: ink.shape[0], indent : indent + ink.shape[1]]
        if region.size:
            combine = cv2.subtract if knock_out else cv2.add
            combine(region, ink[: region.shape[0], : region.shape[1]], dst=region)

    def draw_stretched(self, ink: Ink, box: Box, knock_out: bool = False) -> None:
        fitted = resize_ink(ink, self.to_pixels(box.width), self.to_pixels(box.height))
        self.draw_ink(fitted, box, knock_out=knock_out)

    def fill(self, box: Box, tone: int = 255) -> None:
        """A rule thinner than a pixel is drawn one pixel wide, with `tone` scaled to match."""
        width, height = box.width * self.scale, box.height * self.scale
        rows, columns = max(round(height), 1), max(round(width), 1)
        top, left = self.to_pixels(box.top), self.to_pixels(box.left)
        tone = min(round(tone * width * height / (rows * columns)), 255)
        self.ink[top : top + rows, left : left + columns] = tone

    def draw_rule(self, box: Box, y: float, thickness: float = 1) -> None:
        self.fill(box.with_y_range(y, y + thickness))

    def draw_frame(self, box: Box, thickness: float) -> None:
        self.draw_rule(box, box.top, thickness)
        self.draw_rule(box, box.bottom - thickness, thickness)
        self.fill(Box(box.left, box.top, box.left + thickness, box.bottom))
        self.fill(Box(box.right - thickness, box.top, box.right, box.bottom))

    def draw_headline(
        self,
        box: Box,
        size: float,
        lines: int = 1,
        centred: bool = True,
        capitals: bool = False,
        knock_out: bool = False,
    ) -> Box:
        """Draw `lines` lines at the top of `box`, and return the remaining box."""
        width, height = max(self.to_pixels(box.width), 1), max(self.to_pixels(size), 2)
        for _ in range(lines):
            words = render_headline(self.random.random(), width, height, capitals)
            self.draw_ink(words, box, centred, knock_out)
            box = box.with_y_range(box.top + size, box.bottom)
        return box.with_y_range(box.top + size / 4, box.bottom)

    def draw_text(self, box: Box) -> None:
        width, pitch = max(self.to_pixels(box.width), 4), max(self.to_pixels(_LINE_PITCH), 2)
        self.draw_ink(
            render_body_text(self.random.random(), width, self.to_pixels(box.height), pitch), box
        )
