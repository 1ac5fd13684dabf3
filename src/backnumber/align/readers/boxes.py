"""A bounding box on a printed page or in a video frame."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Box(NamedTuple):
    """Coordinates are fractions of the image's width and height."""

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

    def edges(self, vertical: bool) -> tuple[float, float]:
        return (self.top, self.bottom) if vertical else (self.left, self.right)

    def overlap_width(self, other: Box) -> float:
        """Negative where there is a gap."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def fraction_inside(self, other: Box) -> float:
        intersection = max(0, self.overlap_width(other)) * max(0, self.overlap_height(other))
        return intersection / (self.width * self.height)

    def union(self, other: Box) -> Box:
        return Box(
            *map(min, self[:2], other[:2], strict=True), *map(max, self[2:], other[2:], strict=True)
        )

    def expand(self, x: float, y: float) -> Box:
        left, top = max(0, self.left - x), max(0, self.top - y)
        return Box(left, top, min(1, self.right + x), min(1, self.bottom + y))

    def crop(self, image: NDArray[Any]) -> NDArray[Any]:
        height, width = image.shape[:2]
        top, left = int(self.top * height), int(self.left * width)
        return image[top : int(self.bottom * height) + 1, left : int(self.right * width) + 1]
