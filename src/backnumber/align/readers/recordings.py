"""Reads recordings and directories of frames, with a checkpoint of the OCR results."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from backnumber.align.readers.interface import FileGroup, GroupItem, ReadContext
from backnumber.align.readers.records import Story
from backnumber.align.readers.video.decoding import read_frames, read_video
from backnumber.align.readers.video.extra import require_extra
from backnumber.align.readers.video.stories import build_stories
from backnumber.align.readers.video.transcript import (
    TRANSCRIPT_VERSION,
    Transcript,
    deserialize_transcript,
    serialize_transcript,
)
from backnumber.engine.cluster.isolation import DecoderError, run_in_subprocess
from backnumber.engine.ingest.batching import parse_size
from backnumber.engine.ingest.inventory import IGNORED_FINGERPRINT
from backnumber.errors import CorruptObjectError
from backnumber.formats.dates.timestamps import BroadcastTime, TimestampParser
from backnumber.formats.rejections import RejectedRecord
from backnumber.io.filesystem import files
from backnumber.io.filesystem.streams import open_stream
from backnumber.store import compute_digest

CHECKPOINT_PREFIX = "screening "  # stored in manifests
_UNDATED = RejectedRecord(
    "its path gives no broadcast day; put the day and time in it, as in news_1998-03-04_1900"
)
_MIXED_DIRECTORY = RejectedRecord(
    "it lies beside other newscasts; if it is a frame, give the frames a folder of their own",
    status="skipped",
)
# Only a hung decoder reaches this timeout.
_BASE_TIMEOUT, _TIMEOUT_PER_MEGABYTE = 900, 20

type _Decoder = Callable[[Sequence[str]], Transcript | RejectedRecord]


def get_checkpoint_name(fingerprints: Mapping[str, str]) -> str:
    return CHECKPOINT_PREFIX + compute_digest(fingerprints, TRANSCRIPT_VERSION)


def read_recording(group: FileGroup, context: ReadContext) -> Iterator[GroupItem[Story]]:
    (path,) = group.fingerprints
    aired = _parse_broadcast_time([path], context) or _UNDATED
    if isinstance(aired, RejectedRecord):
        yield path, aired
    elif isinstance(transcript := _load_or_decode(group, [path], _decode_video), RejectedRecord):
        yield path, transcript
    else:
        yield from ((path, story) for story in build_stories(transcript, path, aired))
        if transcript.losses:
            yield path, RejectedRecord(transcript.losses[-1].reason)


def read_frame_directory(group: FileGroup, context: ReadContext) -> Iterator[GroupItem[Story]]:
    paths = sorted(group.fingerprints, key=_get_natural_sort_key)
    if IGNORED_FINGERPRINT in group.fingerprints.values():
        yield from ((path, _MIXED_DIRECTORY) for path in paths)
        return
    programme = paths[0].rpartition("/")[0] if len(paths) > 1 else paths[0]
    # Undated images are more often logos than frames.
    undated = _UNDATED._replace(status="skipped")
    aired = _parse_broadcast_time([programme, paths[0]], context) or undated
    if isinstance(aired, RejectedRecord):
        yield from ((path, aired) for path in paths)
    elif isinstance(transcript := _load_or_decode(group, paths, _decode_frames), RejectedRecord):
        yield from ((path, transcript) for path in paths)
    else:
        reasons = {loss.frame_name: loss.reason for loss in transcript.losses}
        readable_paths = [path for path in paths if path.rpartition("/")[2] not in reasons]
        for story in build_stories(transcript, programme, aired):
            yield readable_paths[0], story
        yield from ((path, None) for path in readable_paths[1:])
        for path in paths:
            if reason := reasons.get(path.rpartition("/")[2]):
                yield path, RejectedRecord(reason)


def _parse_broadcast_time(
    paths: Sequence[str], context: ReadContext
) -> BroadcastTime | RejectedRecord | None:
    """Return the time in the first of `paths` that contains a date."""
    calendar = TimestampParser(context.zones, context.date_order)
    try:
        return next(filter(None, map(calendar.parse_path, paths)), None)
    except ValueError as error:
        return RejectedRecord(str(error))


def _load_or_decode(
    group: FileGroup, paths: Sequence[str], decode: _Decoder
) -> Transcript | RejectedRecord:
    name = get_checkpoint_name(group.fingerprints)
    with suppress(KeyError, CorruptObjectError):
        return deserialize_transcript(group.objects.get_table(group.checkpoints[name]))
    group.checkpoints.pop(name, None)
    require_extra()
    byte_count = sum(map(parse_size, group.fingerprints.values()))
    timeout = _BASE_TIMEOUT + _TIMEOUT_PER_MEGABYTE * byte_count / 1e6
    try:
        result = run_in_subprocess(timeout, _call_decoder, decode, paths, path=paths[0])
    except DecoderError as error:
        # The error's hint names --decode-seconds, which does not apply to recordings.
        return RejectedRecord(f"{error.cause}; replace or convert the file")
    if isinstance(result, OSError):
        raise result
    if not isinstance(result, RejectedRecord):
        group.checkpoints[name] = group.objects.put_table(serialize_transcript(result))
    return result


def _call_decoder(decode: _Decoder, paths: Sequence[str]) -> Transcript | RejectedRecord | OSError:
    """Return an OSError as a value, because the subprocess reports an exception as a bug."""
    try:
        return decode(paths)
    except OSError as error:
        return error


def _decode_video(paths: Sequence[str]) -> Transcript | RejectedRecord:
    with open_stream(paths[0]) as stream:
        return read_video(stream)


def _decode_frames(paths: Sequence[str]) -> Transcript | RejectedRecord:
    return read_frames((path.rpartition("/")[2], files.read_file(path)) for path in paths)


def _get_natural_sort_key(path: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path)]
