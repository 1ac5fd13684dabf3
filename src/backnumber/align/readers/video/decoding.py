"""Decodes a recording or a directory of frames, and runs OCR on it."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import BinaryIO

from backnumber.align.readers.video.extra import require_extra
from backnumber.align.readers.video.stills import decode_frame_samples
from backnumber.align.readers.video.tracking import transcribe_samples
from backnumber.align.readers.video.transcript import Loss, Sample, Transcript
from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord

VIDEO_EXTENSIONS: tuple[str, ...] = (
    *(".mp4", ".m4v", ".mov", ".ts", ".m2ts", ".mts", ".m2t", ".mkv", ".webm"),
    *(".mpg", ".mpeg", ".avi", ".wmv", ".flv", ".mxf"),
)

_PREFETCHED_SAMPLES = 16
_NO_TEXT = RejectedRecord(
    "it shows no legible text and has no text subtitles; give a copy with its telops, "
    "or its captions as SRT, WebVTT or ASS"
)


def read_video(stream: BinaryIO) -> Transcript | RejectedRecord:
    require_extra()
    from backnumber.align.readers.video.recording import STEP_SECONDS, Recording

    recording = Recording(stream)
    try:
        with closing(_prefetch_samples(recording.decode_samples())) as samples:
            transcript = transcribe_samples(samples, STEP_SECONDS)
    except InputError as error:
        return RejectedRecord(str(error))
    losses = (Loss(recording.loss),) if recording.loss else ()
    transcript = transcript._replace(subtitles=recording.get_subtitles(), losses=losses)
    if transcript.telops or transcript.subtitles:
        return transcript
    return RejectedRecord(recording.loss) if losses else _NO_TEXT


def read_frames(frames: Iterable[tuple[str, bytes]]) -> Transcript | RejectedRecord:
    """`frames` has each file's name and content, in chronological order."""
    require_extra()
    losses: list[Loss] = []
    try:
        transcript = transcribe_samples(decode_frame_samples(frames, losses), 1)
    except InputError as error:
        return RejectedRecord(str(error).encode(errors="replace").decode())
    return transcript._replace(losses=tuple(losses)) if transcript.telops else _NO_TEXT


def _prefetch_samples(samples: Generator[Sample]) -> Generator[Sample]:
    """Decode in a second thread while this one runs OCR; the two take about equally long."""
    with ThreadPoolExecutor(1) as decoder:
        futures = deque(decoder.submit(next, samples, None) for _ in range(_PREFETCHED_SAMPLES))
        try:
            while sample := futures.popleft().result():
                futures.append(decoder.submit(next, samples, None))
                yield sample
        finally:
            decoder.submit(samples.close)  # its log capture belongs to that thread
