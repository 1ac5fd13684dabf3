"""The shapes that the method's modules share."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = NDArray[np.uint8]

# Every page is brought to this many rows and columns, whatever its size and shape.
PAGE_SHAPE = (320, 240)


def centre(image: Array, margin: float) -> Array:
    rows, columns = (int(side * margin) for side in image.shape)
    return image[rows : image.shape[0] - rows, columns : image.shape[1] - columns]


def quantile(values: Array, share: float) -> float:
    """As numpy's, which takes ten times as long for a few hundred values."""
    below, beyond = divmod(share * (len(values) - 1), 1)
    pair = np.sort(values)[int(below) : int(below) + 2]
    return float(pair[0] + beyond * (pair[-1] - pair[0]))


def column_means(image: Array) -> Array:
    return np.asarray(cv2.reduce(image, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)[0] / len(image))
