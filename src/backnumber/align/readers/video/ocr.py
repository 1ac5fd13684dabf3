"""Detects and recognizes lines of text in an image, with the two PP-OCR models of rapidocr.

The models run separately, so that a line that is already tracked is not recognized again.
"""

import re
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.video.extra import find_model_file
from backnumber.align.readers.video.transcript import Pixels

_DETECTION_HEIGHT, _LINE_HEIGHT, _MAX_LINE_WIDTH = 384, 48, 2400
_MARGIN = 1.6  # the detector marks a line's core, inset by this times area / perimeter
# The model also knows Chinese and old forms, which resemble those in daily use: 搜 and 捜.
_FOREIGN_PRIOR, _RARE_PRIOR = 0.01, 0.1
_FIRST_RARE_CODE = b"\x98\x9f"  # where the second level of JIS begins
_MIN_SPACE_PROBABILITY = 0.15
_HAN = re.compile("[\u3400-\u9fff]")


class Glyph(NamedTuple):
    character: str
    centre: float  # as a fraction of the line's length
    confidence: float


def detect_lines(image: Pixels) -> list[Box]:
    height = _DETECTION_HEIGHT
    width = 32 * min(40, max(1, round(height * image.shape[1] / image.shape[0] / 32)))
    resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    scores = _run_model("det", resized)[0]
    _, labels, cores, _ = cv2.connectedComponentsWithStats((scores > 0.3).astype(np.uint8))
    boxes = []
    for label, (x, y, w, h, area) in enumerate(cores.tolist()):
        core = np.s_[y : y + h, x : x + w]
        if label and min(w, h) >= 3 and scores[core][labels[core] == label].mean() > 0.55:
            margin = _MARGIN * area / (2 * (w + h))
            box = Box(x / width, y / height, (x + w) / width, (y + h) / height)
            boxes.append(box.expand(margin / width, margin / height))
    return sorted((_split_overlaps(box, boxes) for box in boxes), key=lambda box: -box.width)


def _split_overlaps(box: Box, boxes: list[Box]) -> Box:
    """Split the overlap of adjacent lines, so that neither includes the other's strokes."""
    top, bottom = box.top, box.bottom
    for other in boxes:
        overlap = box.overlap_height(other)
        is_stacked = box.overlap_width(other) > 0.5 * box.width
        if is_stacked and 0 < overlap < 0.4 * min(box.height, other.height):
            if other.top < box.top:
                top = box.top + overlap / 2
            else:
                bottom = box.bottom - overlap / 2
    return box._replace(top=top, bottom=bottom)


def recognize_line(line: Pixels) -> list[Glyph]:
    width = min(_MAX_LINE_WIDTH, max(16, round(_LINE_HEIGHT * line.shape[1] / line.shape[0])))
    interpolation = cv2.INTER_AREA if len(line) > _LINE_HEIGHT else cv2.INTER_CUBIC
    scores = _run_model("rec", cv2.resize(line, (width, _LINE_HEIGHT), interpolation=interpolation))
    characters, prior = _load_alphabet()
    labels = scores.argmax(1)
    nonblank = np.flatnonzero(labels)  # 0 is the blank, which must not win over a rare character
    labels[nonblank] = (scores[nonblank, 1:] * prior[1:]).argmax(1) + 1
    # In Japanese text the model underpredicts spaces, which compete only with the blank.
    labels[(labels == 0) & (scores[:, -1] > _MIN_SPACE_PROBABILITY)] = len(characters) - 1
    starts = np.flatnonzero(np.diff(labels, prepend=-1)).tolist()
    length = len(labels)
    return [
        Glyph(characters[labels[start]], (start + end) / 2 / length, float(scores[start:end].max()))
        for start, end in zip(starts, [*starts[1:], len(labels)], strict=True)
        if labels[start]
    ]


def _run_model(task: str, image: NDArray[Any]) -> NDArray[np.float32]:
    batch = image.transpose(2, 0, 1)[None].astype(np.float32, order="C") / 127.5 - 1
    return np.asarray(_load_model(task).run(None, {"x": batch})[0][0])


@cache
def _load_model(task: str) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.enable_mem_pattern = False  # it would cache a memory plan for every line width
    return onnxruntime.InferenceSession(find_model_file(task), options, ["CPUExecutionProvider"])


@cache
def _load_alphabet() -> tuple[list[str], NDArray[np.float32]]:
    metadata = _load_model("rec").get_modelmeta().custom_metadata_map["character"]
    characters = ["", *metadata.splitlines(), " "]
    return characters, np.array([_get_prior(character) for character in characters], np.float32)


def _get_prior(character: str) -> float:
    if not _HAN.match(character):
        return 1
    code = character.encode("cp932", "ignore")
    return _FOREIGN_PRIOR if not code else _RARE_PRIOR if code >= _FIRST_RARE_CODE else 1
