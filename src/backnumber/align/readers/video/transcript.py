"""The text and key frames of one recording, and their checkpoint table."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.segmentation import Line

TRANSCRIPT_VERSION = 2  # increment it when the same recording would give a different transcript

Pixels = NDArray[np.uint8]


class Sample(NamedTuple):
    seconds: float
    image: Pixels  # BGR, with square pixels


class Telop(NamedTuple):
    """A telop: a run of characters of one size, for as long as it stayed on the screen."""

    text: str
    start: float
    end: float
    box: Box
    size: float  # of a character, as a fraction of the image's height
    confidence: float = 1.0


class KeyFrame(NamedTuple):
    start: float
    jpeg: bytes


class Loss(NamedTuple):
    """A part of the input that could not be read."""

    reason: str
    frame_name: str = ""  # in a directory of frames, the file


class Transcript(NamedTuple):
    seconds: float
    telops: tuple[Telop, ...]  # telops, subtitles and key frames are in chronological order
    subtitles: tuple[Line, ...] = ()
    key_frames: tuple[KeyFrame, ...] = ()
    losses: tuple[Loss, ...] = ()


# The field names of Telop, Line, KeyFrame, Loss and Box are stored as column names.
_SCHEMA = pa.schema(
    {"kind": pa.string(), "text": pa.string(), "is_title": pa.bool_(), "jpeg": pa.binary()}
    | dict.fromkeys(Loss._fields, pa.string())
    | dict.fromkeys(("start", "end", "size", "confidence", *Box._fields), pa.float64())
)


def serialize_transcript(transcript: Transcript) -> pa.Table:
    rows = [
        {"kind": "recording", "end": transcript.seconds},
        *({"kind": "telop"} | item._asdict() | item.box._asdict() for item in transcript.telops),
        *({"kind": "subtitle"} | item._asdict() for item in transcript.subtitles),
        *({"kind": "key frame"} | item._asdict() for item in transcript.key_frames),
        *({"kind": "loss"} | item._asdict() for item in transcript.losses),
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


def deserialize_transcript(table: pa.Table) -> Transcript:
    rows = defaultdict(list)
    for row in table.to_pylist():
        rows[row["kind"]].append(row | {"box": Box._make(map(row.get, Box._fields))})
    return Transcript(
        rows["recording"][0]["end"],
        tuple(Telop._make(map(row.get, Telop._fields)) for row in rows["telop"]),
        tuple(Line._make(map(row.get, Line._fields)) for row in rows["subtitle"]),
        tuple(KeyFrame(row["start"], row["jpeg"]) for row in rows["key frame"]),
        tuple(Loss(row["reason"], row["frame_name"]) for row in rows["loss"]),
    )
