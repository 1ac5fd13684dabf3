"""Detects that a recording is truncated or has a corrupt segment."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import av

# Their timestamps may jump at a splice, and they may begin in the middle of a group of pictures.
STREAM_FORMATS = ("mpegts", "mpeg")
MAX_GAP_SECONDS = 10
_MIN_GAP_SECONDS = 0.5
_MIN_SKIPPED_BYTES = 8 << 10
_LENGTH_TOLERANCE_SECONDS = 1
# The parser delays packets, so the continuity error of a splice precedes its timestamps.
_SPLICE_PACKETS = 4
_TS_SYNC_BYTE = 0x47
# The size of a transport packet, and the offset of its sync byte: plain, M2TS, and with parity.
_TS_LAYOUTS = ((188, 0), (192, 4), (204, 0))
_TS_TAIL_PACKETS = 4


@contextmanager
def capture_errors() -> Iterator[list[tuple[int, str, str]]]:
    """Collect FFmpeg's errors in this thread. Most demuxers report corruption in no other way."""
    level, skips_repeated = av.logging.get_level(), av.logging.get_skip_repeated()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as messages:
            yield messages
    finally:
        av.logging.set_level(level)
        av.logging.set_skip_repeated(skips_repeated)


class IntegrityCheck:
    """Observes the packets of `container`. `messages` comes from `capture_errors`."""

    def __init__(self, container: Any, video: Any, messages: list[tuple[int, str, str]]) -> None:
        self._container, self._video, self._messages = container, video, messages
        self._is_stream = container.format.name in STREAM_FORMATS
        self._fault_seconds: list[float] = []
        self._corrupt_packets: list[tuple[int, float]] = []
        self._packet_count = self._payload_bytes = 0
        self._gap_seconds: list[float] = []
        self._has_skipped_bytes = False
        self._previous: Any = None
        self._interval = self._end_seconds = 0.0
        messages.clear()  # those about the header are often harmless

    def record_fault(self, seconds: float) -> None:
        self._fault_seconds.append(seconds)

    def observe_packet(self, packet: Any, seconds: float) -> None:
        """`seconds` is the position in the recording of the last frame that was decoded."""
        if any(name == self._container.format.name for _, name, _ in self._messages):
            self.record_fault(seconds)
        self._messages.clear()
        timestamp = packet.dts if packet.pts is None else packet.pts
        if timestamp is not None and packet.time_base:
            end_seconds = float((timestamp + (packet.duration or 0)) * packet.time_base)
            self._end_seconds = max(self._end_seconds, end_seconds)
        if packet.stream is self._video:
            self._packet_count += 1
            if packet.is_corrupt:
                self._corrupt_packets.append((self._packet_count, seconds))
            if packet.dts is not None:
                if self._previous is not None:
                    self._check_continuity(packet, seconds)
                self._previous, self._payload_bytes = packet, 0
        self._payload_bytes += packet.size

    def describe_loss(self, seconds: float, stream: Any) -> str:
        """Return what is missing of a recording that was decoded up to `seconds`, or ""."""
        # A variable frame rate also leaves gaps in time, but none in the file.
        gap_seconds = self._gap_seconds if self._has_skipped_bytes else []
        faults = sorted(
            [*self._fault_seconds, *gap_seconds, *(offset for _, offset in self._corrupt_packets)]
        )
        start_seconds = (self._container.start_time or 0) / av.time_base
        stated_seconds = self._get_stated_seconds()
        causes = []
        if early_faults := [offset for offset in faults if offset < seconds - 1]:
            span = dict.fromkeys(f"{offset:.0f}" for offset in (early_faults[0], early_faults[-1]))
            causes.append(f"it is damaged at {' to '.join(span)} s")
        if self._end_seconds - start_seconds + _LENGTH_TOLERANCE_SECONDS < stated_seconds:
            causes.append(f"it breaks off after {seconds:.0f} of {stated_seconds:.0f} s")
        elif len(early_faults) < len(faults) or (
            self._container.format.name == "mpegts" and _ends_inside_packet(stream)
        ):
            causes.append(f"it breaks off after {seconds:.0f} s")
        return ", and ".join(causes)

    def _check_continuity(self, packet: Any, seconds: float) -> None:
        interval = float((packet.dts - self._previous.dts) * packet.time_base)
        # MP4 is read by its index, so not in the order of the file.
        is_sequential = not self._container.format.name.startswith("mov")
        if is_sequential and None not in (packet.pos, self._previous.pos):
            distance = packet.pos - self._previous.pos
            self._has_skipped_bytes |= distance - 2 * self._payload_bytes > _MIN_SKIPPED_BYTES
        if self._interval and interval > max(_MIN_GAP_SECONDS, 4 * self._interval):
            self._gap_seconds.append(seconds)
            if self._is_stream and interval < MAX_GAP_SECONDS:
                self.record_fault(seconds)
        elif interval < 0 and self._is_stream:
            last_index = self._packet_count - _SPLICE_PACKETS
            self._corrupt_packets = [
                entry for entry in self._corrupt_packets if entry[0] < last_index
            ]
        self._interval = max(interval, 0)

    def _get_stated_seconds(self) -> float:
        """Zero where FFmpeg may have estimated the length. Matroska reports its own truncation."""
        video, name = self._video, self._container.format.name
        if self._is_stream or name.startswith("matroska"):
            return 0
        if name == "avi":  # FFmpeg scales its duration down to the size of a truncated file
            return float(video.frames * video.time_base)
        if video.duration:
            return float(video.duration * video.time_base)
        duration = (self._container.duration or 0) - (self._container.start_time or 0)
        return float(duration / av.time_base)


def _ends_inside_packet(stream: Any) -> bool:
    """Whether the last bytes of a transport stream are anything but whole packets."""
    tail_size = _TS_TAIL_PACKETS * max(size for size, _ in _TS_LAYOUTS)
    stream.seek(max(stream.seek(0, io.SEEK_END) - tail_size, 0))
    tail = stream.read(tail_size)
    return not any(
        set(tail[-_TS_TAIL_PACKETS * size :][offset::size]) == {_TS_SYNC_BYTE}
        for size, offset in _TS_LAYOUTS
    )
