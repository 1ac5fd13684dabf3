"""Tracks the text on the screen from sample to sample, and runs OCR only on what has changed.

A telop is sharp and static, so the detector runs only when static edges appear in a region that
had none. A line is recognized once, and then tracked by its edge pixels.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.video.ocr import detect_lines
from backnumber.align.readers.video.segmentation import recognize_telops
from backnumber.align.readers.video.transcript import KeyFrame, Sample, Telop, Transcript

Mask = NDArray[np.bool_]
Grey = NDArray[np.int16]

_TRACKING_SIZE, _KEY_FRAME_WIDTH = (640, 360), 384
_MIN_EDGE_GRADIENT, _MAX_STATIC_DIFFERENCE, _MIN_CHANGE = 60, 16, 40  # grey levels
_PATCH, _TEXT_DENSITY = (32, 12), 0.2  # about two small characters
_MAX_STATIC_INTERVAL = 0.9  # beyond this interval, samples do not show what is static
_MAX_DROPOUT_SECONDS, _KEY_FRAME_SECONDS = 1.6, 30


@dataclass
class _Track:
    box: Box
    telops: list[Telop]
    grey: Grey
    edges: Mask

    def is_visible(self, grey: Grey) -> bool:
        """Test each character's window separately, since one changed character ends the track."""
        changed = self.edges & (np.abs(self.box.crop(grey) - self.grey) > _MIN_CHANGE)
        axis, side = int(np.argmin(changed.shape)), min(changed.shape)
        window = np.ones(max(1, side // 2))
        changed_counts, edge_counts = (
            np.convolve(mask.sum(axis), window) for mask in (changed, self.edges)
        )
        return (
            not (changed_counts > 0.3 * edge_counts + side / 2).any()
            and changed.sum() <= 0.4 * self.edges.sum()
        )


class _Tracker:
    def __init__(self) -> None:
        self.tracks: list[_Track] = []
        self.telops: list[Telop] = []
        self.key_frames: list[KeyFrame] = []
        self._searched: Grey | None = None  # each pixel's value at the last detection
        self._vacated: list[tuple[Box, float]] = []

    def end_lost_tracks(self, grey: Grey, seconds: float) -> None:
        for track in [track for track in self.tracks if not track.is_visible(grey)]:
            self.end_track(track, seconds)
            self._vacated.append((track.box, seconds))

    def process_sample(self, sample: Sample, grey: Grey, next_grey: Grey) -> None:
        sharp = (
            cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
            > _MIN_EDGE_GRADIENT
        )
        static = np.abs(grey - next_grey) < _MAX_STATIC_DIFFERENCE
        edges = sharp & static
        is_due = not self.key_frames or (
            sample.seconds - self.key_frames[-1].start >= _KEY_FRAME_SECONDS
        )
        has_new_text = False
        if is_due or self._has_changed(grey, edges, sample.seconds):
            has_new_text = self._start_tracks(sample, grey, sharp, edges)
            # Mark moving pixels, such as those of a title that fades in, as not yet searched.
            self._searched = np.where(static, grey, -255).astype(np.int16)
        if is_due or has_new_text:
            self.key_frames.append(_encode_key_frame(sample))

    def end_track(self, track: _Track, seconds: float) -> None:
        self.tracks = [other for other in self.tracks if other is not track]
        self.telops += [telop._replace(end=seconds) for telop in track.telops]

    def _has_changed(self, grey: Grey, edges: Mask, seconds: float) -> bool:
        # A changed digit, or a line that a flash hid, leaves too few new edges to be noticed.
        self._vacated = [
            entry for entry in self._vacated if seconds - entry[1] < _MAX_DROPOUT_SECONDS
        ]
        if self._searched is None or any(box.crop(edges).mean() > 0.1 for box, _ in self._vacated):
            return True
        new_edges = edges & (np.abs(grey - self._searched) > _MIN_CHANGE)
        for track in self.tracks:
            track.box.crop(new_edges)[:] = False
        return bool(cv2.blur(new_edges.astype(np.float32), _PATCH).max() > _TEXT_DENSITY)

    def _start_tracks(self, sample: Sample, grey: Grey, sharp: Mask, edges: Mask) -> bool:
        has_new_text = False
        for box in detect_lines(sample.image):
            if box.crop(edges).sum() < 0.45 * box.crop(sharp).sum() + 1:
                continue  # scrolling text, or text in the scene
            if any(box.fraction_inside(track.box) > 0.85 for track in self.tracks):
                continue
            same_row = [other for other in self.tracks if _are_same_row(other.box, box)]
            if sum(max(0, other.box.overlap_width(box)) for other in same_row) > 0.85 * box.width:
                continue
            for track in [track for track in same_row if track.box.fraction_inside(box) > 0.5]:
                self.end_track(track, sample.seconds)  # the line has grown
            if not (telops := recognize_telops(sample.image, box, sample.seconds)):
                continue  # tracking the background would hide telops that later cover it
            self.tracks.append(_Track(box, telops, box.crop(grey).copy(), box.crop(edges).copy()))
            self._vacated = [
                entry for entry in self._vacated if entry[0].fraction_inside(box) < 0.5
            ]
            has_new_text |= any(re.search(r"[^\W\d]{2}", telop.text) for telop in telops)
        return has_new_text


def transcribe_samples(samples: Iterable[Sample], step: float) -> Transcript:
    """`step` is how long the last sample lasts."""
    tracker, seconds = _Tracker(), 0.0
    for current, following in pairwise(
        chain(((sample, _convert_to_grey(sample)) for sample in samples), [None])
    ):
        assert current
        sample, grey = current
        is_near = following and following[0].seconds - sample.seconds < _MAX_STATIC_INTERVAL
        tracker.end_lost_tracks(grey, sample.seconds)
        if following or not seconds or step > _MAX_STATIC_INTERVAL:
            tracker.process_sample(sample, grey, following[1] if following and is_near else grey)
        seconds = sample.seconds + step
    for track in tracker.tracks:
        tracker.end_track(track, seconds)
    return Transcript(seconds, _merge_repeats(tracker.telops), (), tuple(tracker.key_frames))


def _are_same_row(first: Box, second: Box) -> bool:
    return first.overlap_height(second) > 0.5 * max(first.height, second.height)


def _convert_to_grey(sample: Sample) -> Grey:
    grey = cv2.cvtColor(sample.image, cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, _TRACKING_SIZE, interpolation=cv2.INTER_AREA).astype(np.int16)


def _encode_key_frame(sample: Sample) -> KeyFrame:
    height, width = sample.image.shape[:2]
    scale = min(1, _KEY_FRAME_WIDTH / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    resized = cv2.resize(sample.image, size, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", resized, [cv2.IMWRITE_JPEG_QUALITY, 70])
    return KeyFrame(sample.seconds, jpeg.tobytes())


def _merge_repeats(telops: list[Telop]) -> tuple[Telop, ...]:
    """Merge the recognitions of one telop, and keep the text with the highest confidence."""
    merged: list[Telop] = []
    recent: list[int] = []
    for telop in sorted(telops, key=lambda item: item.start):
        recent = [
            index for index in recent if telop.start - merged[index].end < _MAX_DROPOUT_SECONDS
        ]
        index = next((index for index in recent if _is_repeat(merged[index], telop)), None)
        if index is None:
            recent.append(len(merged))
            merged.append(telop)
        else:
            best = max(
                merged[index],
                telop,
                key=lambda candidate: (
                    candidate.confidence + 0.02 * candidate.box.width / candidate.size
                ),
            )
            merged[index] = best._replace(
                start=merged[index].start, end=max(merged[index].end, telop.end)
            )
    return tuple(merged)


def _is_repeat(first: Telop, second: Telop) -> bool:
    if first.box.fraction_inside(second.box) < 0.5 and second.box.fraction_inside(first.box) < 0.5:
        return False
    if first.end - first.start < _MAX_DROPOUT_SECONDS and second.text.startswith(first.text):
        return True  # a typewriter animation
    has_same_digits = re.findall(r"\d", first.text) == re.findall(r"\d", second.text)
    return has_same_digits and SequenceMatcher(None, first.text, second.text).ratio() >= 0.85
