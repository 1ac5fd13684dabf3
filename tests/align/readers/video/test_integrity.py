import io
from functools import cache

import numpy as np
import pytest

from backnumber.errors import InputError
from fuzz.mutation import mutate_bytes

av = pytest.importorskip("av", reason="needs the video extra")

FORMATS = [
    *(("mpegts", "libx264"), ("mpegts", "mpeg2video"), ("mpeg", "mpeg2video")),
    *(("matroska", "libx264"), ("mp4", "libx264"), ("avi", "mpeg4"), ("flv", "flv")),
    *(("asf", "wmv2"), ("mxf", "mpeg2video")),
]


@cache
def encode_recording(container, codec, pause_frames=0):
    """Six seconds of moving noise, of which the middle frame is held for `pause_frames`."""
    noise = np.random.default_rng(0).integers(0, 255, (96, 280, 3), np.uint8)
    options = {"movflags": "frag_keyframe+empty_moov"} if container == "mp4" else {}
    with av.open(data := io.BytesIO(), "w", format=container, options=options) as target:
        track = target.add_stream(codec, 25)
        coder = track.codec_context
        coder.width, coder.height, coder.gop_size = 128, 96, 25
        for index in range(150):
            frame = av.VideoFrame.from_ndarray(noise[:, index : index + 128].copy(), "rgb24")
            frame.pts = index + (pause_frames if index > 75 else 0)
            target.mux(track.encode(frame))
        target.mux(track.encode())
    return data.getvalue()


def read_loss(data):
    from backnumber.align.readers.video.recording import Recording

    recording = Recording(io.BytesIO(data))
    assert list(recording.decode_samples())
    return recording.loss


@pytest.mark.parametrize(("container", "codec"), FORMATS)
def test_recording_reports_loss_only_if_truncated_or_corrupt(container, codec):
    data = encode_recording(container, codec)
    middle, length = len(data) // 2 + 77, len(data) // 4
    assert read_loss(data) == ""
    assert "breaks off" in read_loss(data[:middle])
    assert "may be missing" in read_loss(data[:middle] + bytes(length) + data[middle + length :])


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_recording_spliced_or_joined_late_reports_no_loss(codec):
    data = encode_recording("mpegts", codec)
    assert read_loss(data + data) == ""
    assert read_loss(data[len(data) // 376 * 188 :]) == ""


def test_recording_cut_between_transport_packets_reports_loss():
    data = encode_recording("mpegts", "libx264")
    with av.open(io.BytesIO(data)) as container:
        packets = [packet for packet in container.demux() if packet.size > 600]
    for packet in packets[2:8]:
        assert "breaks off" in read_loss(data[: packet.pos + 2 * 188])


@pytest.mark.parametrize("container", ["matroska", "mp4"])
def test_recording_with_variable_frame_rate_reports_no_loss(container):
    assert read_loss(encode_recording(container, "libx264", pause_frames=100)) == ""


@pytest.mark.parametrize(("container", "codec"), FORMATS)
def test_recording_mutated_raises_only_input_error(container, codec):
    reasons = set()
    for seed in range(12):
        try:
            reasons.add(read_loss(mutate_bytes(encode_recording(container, codec), seed)))
        except InputError as error:
            reasons.add(str(error))
    assert reasons - {""}
