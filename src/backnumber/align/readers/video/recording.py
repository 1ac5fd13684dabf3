"""Decodes two frames a second and the subtitles of a recording, in one pass with PyAV."""

import logging
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import av
import numpy as np
import pysubs2

from backnumber.align.readers.segmentation import Line
from backnumber.align.readers.subtitles import read_subtitles
from backnumber.align.readers.video.integrity import (
    MAX_GAP_SECONDS,
    STREAM_FORMATS,
    IntegrityCheck,
    capture_errors,
)
from backnumber.align.readers.video.transcript import Sample
from backnumber.errors import InputError

logger = logging.getLogger(__name__)

STEP_SECONDS = 0.5
_MAX_HEIGHT, _MAX_WIDTH = 720, 2560
_MIN_VIDEO_FRACTION = 0.02
_MAX_BUFFERED_PACKETS = 1000
_HINT = "copy or export it again"
# Playlists and concat scripts refer to other files, so every protocol is disabled.
_CONTAINER_OPTIONS = {
    "format_whitelist": "mov,mpegts,matroska,mpeg,avi,asf,flv,mxf,ogg",
    "protocol_whitelist": "none",
}
_TEXT_CODECS = {"ass", "ssa", "srt", "subrip", "mov_text", "webvtt", "text"}


class _GuardedStream:
    """Defers the stream's exception, which FFmpeg would print and treat as corruption."""

    def __init__(self, stream: BinaryIO):
        self._stream = stream
        self.failure: BaseException | None = None

    def read(self, size: int) -> bytes:
        try:
            return b"" if self.failure else self._stream.read(size)
        except BaseException as error:
            self.failure = error
            return b""

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._stream.seek(offset, whence)
        except ValueError, OverflowError, OSError:  # a corrupt index may give any offset
            return -1
        except BaseException as error:
            self.failure = error
            return -1

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return self._stream.seekable()


class Recording:
    def __init__(self, stream: BinaryIO):
        self._stream = _GuardedStream(stream)
        self._cues = pysubs2.SSAFile()
        # Set when `decode_samples` is exhausted: what could not be read, or "".
        self.loss = ""

    def decode_samples(self) -> Generator[Sample]:
        """Raises InputError for a bad recording, and whatever the stream raised."""
        try:
            with (
                capture_errors() as messages,
                av.open(self._stream, "r", container_options=_CONTAINER_OPTIONS) as container,
            ):
                yield from self._decode_container(container, messages)
        except av.FFmpegError as error:
            raise InputError(
                f"it is damaged, or is no recording ({error.strerror}); {_HINT} as MP4, "
                "MPEG-TS or MKV"
            ) from None
        finally:
            if self._stream.failure:
                raise self._stream.failure

    def get_subtitles(self) -> tuple[Line, ...]:
        """The result is complete only when `decode_samples` is exhausted."""
        with suppress(InputError):
            return tuple(read_subtitles(self._cues.to_string("ass").encode()))
        return ()

    def _decode_container(
        self, container: Any, messages: list[tuple[int, str, str]]
    ) -> Iterator[Sample]:
        video, text_tracks = _select_video_track(container), _select_text_tracks(container)
        integrity = IntegrityCheck(container, video, messages)
        origin = (container.start_time or 0) / av.time_base
        may_jump = container.format.name in STREAM_FORMATS
        video_bytes, next_sample_seconds, seconds = 0, 0.0, 0.0
        has_key_frame = not may_jump
        try:
            for packet, is_last in _demux_packets(container, video):
                integrity.observe_packet(packet, seconds)
                if packet.stream is not video:
                    if packet.stream in text_tracks:
                        self._append_cue(packet, origin)
                    continue
                video_bytes += packet.size
                if is_last:  # only decoding shows whether it is truncated
                    video.codec_context.skip_frame = "DEFAULT"
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    if has_key_frame:
                        integrity.record_fault(seconds)
                    continue
                for frame in frames:
                    timestamp = seconds + 0.04 if frame.time is None else frame.time - origin
                    # A splice or a timestamp wraparound.
                    if may_jump and not -1 < timestamp - seconds < MAX_GAP_SECONDS:
                        origin, timestamp = origin + timestamp - seconds, seconds
                    seconds = max(seconds, timestamp)
                    has_key_frame |= bool(frame.key_frame)
                    if frame.is_corrupt and has_key_frame:
                        integrity.record_fault(seconds)
                    if seconds >= next_sample_seconds:
                        next_sample_seconds = (seconds // STEP_SECONDS + 1) * STEP_SECONDS
                        yield _build_sample(seconds, frame, float(video.sample_aspect_ratio or 1))
        except av.FFmpegError:
            if not next_sample_seconds:
                raise
            logger.debug("Reading stopped after %.1f seconds", seconds, exc_info=True)
            integrity.record_fault(seconds)
        if not next_sample_seconds:
            raise InputError(f"its pictures are damaged or scrambled; {_HINT}")
        # The transport stream demuxer skips corrupt segments silently.
        is_mostly_corrupt = may_jump and video_bytes < _MIN_VIDEO_FRACTION * self._stream.tell()
        cause = integrity.describe_loss(seconds, self._stream)
        if cause := cause or ("most of it is damaged or scrambled" if is_mostly_corrupt else ""):
            self.loss = f"{cause}, so stories may be missing or incomplete; {_HINT}"

    def _append_cue(self, packet: Any, origin: float) -> None:
        if packet.pts is None or not packet.size:
            return
        start = max(0, round(1000 * (packet.pts * packet.time_base - origin)))
        end = start + round(1000 * (packet.duration or 0) * packet.time_base)
        with suppress(av.FFmpegError):  # a corrupt cue is skipped
            for cue in packet.decode():
                # FFmpeg gives every text format as the nine fields of an ASS event.
                fields = cue.ass.decode(errors="replace").split(",", 8)
                if len(fields) == 9:
                    self._cues.append(pysubs2.SSAEvent(start, end, fields[8], style=fields[2]))


def _select_video_track(container: Any) -> Any:
    cover = av.stream.Disposition.attached_pic
    tracks = [track for track in container.streams.video if not track.disposition & cover]
    if not tracks:
        raise InputError("it has no video track; give the recording with its pictures")
    if not (tracks := [track for track in tracks if track.codec_context]):
        raise InputError("its video is in an unknown codec; export it again as H.264")
    video = max(tracks, key=lambda track: track.codec_context.height)
    video.codec_context.thread_count = 1
    if (video.average_rate or 0) >= 20:  # skip non-reference frames
        video.codec_context.skip_frame = "NONREF"
    return video


def _select_text_tracks(container: Any) -> list[Any]:
    """At most one: Japanese if there is a choice, or else the first."""
    tracks = [
        track
        for track in container.streams.subtitles
        if track.codec_context and track.codec_context.name in _TEXT_CODECS
    ]
    return sorted(tracks, key=lambda track: track.language not in ("jpn", "ja"))[:1]


def _demux_packets(container: Any, video: Any) -> Iterator[tuple[Any, bool]]:
    """Yield the packets in order, each with whether no packet of `video` with data follows it."""
    buffered: list[Any] = []
    for packet in container.demux():
        is_video = packet.stream is video and packet.size
        if is_video or len(buffered) >= _MAX_BUFFERED_PACKETS:
            yield from ((entry, False) for entry in buffered)
            buffered.clear()
        buffered.append(packet)
    yield from ((entry, True) for entry in buffered)


def _build_sample(seconds: float, frame: Any, aspect: float) -> Sample:
    height = min(frame.height, _MAX_HEIGHT)
    width = min(_MAX_WIDTH, max(2, round(frame.width * aspect * height / frame.height)))
    image = frame.to_ndarray(width=width, height=height, format="bgr24")
    return Sample(seconds, np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90))))
