import datetime
import io
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from backnumber.align.readers.video import extra, tracking
from backnumber.align.readers.video.decoding import read_frames, read_video
from backnumber.align.readers.video.extra import require_extra
from backnumber.align.readers.video.spelling import correct_spelling
from backnumber.align.readers.video.stills import decode_frame_samples
from backnumber.align.readers.video.stories import build_stories
from backnumber.align.readers.video.transcript import deserialize_transcript, serialize_transcript
from backnumber.errors import InputError, StorageError
from backnumber.formats.dates.timestamps import BroadcastTime
from backnumber.formats.rejections import RejectedRecord
from generators.newscast_video import Script, write_newscast

av = pytest.importorskip("av", reason="needs the video extra")

AIRED = BroadcastTime(datetime.date(2024, 3, 4), 19 * 3600)
SCRIPTS = [
    Script("大雨で川があふれ住宅が浸水", ("青葉市",), ("各地で被害が出ています。",)),
    Script("新しい図書館が駅前に開館", ("山田館長",), ("朝から列ができました。",)),
]
SMALL = {"story_seconds": 5, "height": 480, "rate": 6}


@pytest.fixture(scope="module")
def font():
    names = ("MTLmr3m.ttf", "ipag.ttf", "NotoSansCJK-Bold.ttc")
    matches = (file for name in names for file in Path("/usr/share/fonts").rglob(name))
    return next(matches, None) or pytest.skip("needs a Japanese font: fonts-motoya-l-maruberi")


@pytest.fixture(scope="module")
def newscast(font, tmp_path_factory):
    file = tmp_path_factory.mktemp("video") / "news.mkv"
    truth = write_newscast(file, SCRIPTS, [font], 1, **SMALL)
    return file.read_bytes(), truth


def render_frame(font=None, *texts):
    image = Image.new("RGB", (1280, 720), "#406080")
    for text, position, size in texts:
        face = ImageFont.truetype(font, size)
        ImageDraw.Draw(image).text(position, text, "white", face, "ls")
    image.save(data := io.BytesIO(), "PNG", compress_level=1)
    return data.getvalue()


def encode_video(images, container="mp4", codec="libx264", first=0):
    with av.open(data := io.BytesIO(), "w", format=container) as target:
        track = target.add_stream(codec, 5)
        coder = track.codec_context
        coder.width, coder.height, coder.bit_rate = 640, 360, 2_000_000
        for index, image_data in enumerate(images, first):
            frame = av.VideoFrame.from_ndarray(
                np.asarray(Image.open(io.BytesIO(image_data))), "rgb24"
            )
            frame.pts = index
            target.mux(track.encode(frame))
        target.mux(track.encode())
    return data.getvalue()


def read(data):
    return read_video(io.BytesIO(data))


def test_read_video_checkpoint_round_trip_gives_stories(newscast):
    data, truth = newscast
    transcript = read(data)
    assert deserialize_transcript(serialize_transcript(transcript)) == transcript
    stories = build_stories(transcript, "news.mkv", AIRED)
    for story, (script, start, end) in zip(stories, truth, strict=True):
        assert (story.title, story.subtitles) == (script.title, script.subtitles[0])
        assert set(story.telops) - {"19:00"} == set(script.telops)
        assert (story.start, story.end) == pytest.approx((start, end), abs=1.1)
        assert Image.open(io.BytesIO(story.key_frame)).format == "JPEG"


@pytest.mark.parametrize(("container", "codec"), [("mp4", "libx264"), ("mpegts", "mpeg2video")])
def test_read_video_unchanged_line_is_recognized_once(font, monkeypatch, container, codec):
    calls, original = [], tracking.recognize_telops
    monkeypatch.setattr(
        tracking, "recognize_telops", lambda *arguments: calls.append(1) or original(*arguments)
    )
    before, after = (render_frame(font, (f"列車の事故で{n}人がけが", (100, 600), 56)) for n in "37")
    telops = read(encode_video([before] * 10 + [after] * 10, container, codec, first=500)).telops
    assert [telop.text for telop in telops] == ["列車の事故で3人がけが", "列車の事故で7人がけが"]
    assert [telop.start for telop in telops] == pytest.approx([0, 2], abs=0.5)
    assert len(calls) == 2


def test_read_video_scrolling_text_is_ignored(font):
    title = ("駅前の再開発が始まる", (100, 200), 56)
    frames = [
        render_frame(font, title, ("各地の交通情報です", (700 - 25 * n, 680), 44)) for n in range(8)
    ]
    assert [telop.text for telop in read(encode_video(frames)).telops] == [title[0]]


def test_read_frames_size_change_splits_line(font):
    frame = render_frame(font, ("沖縄県", (100, 600), 36), ("大田知事", (210, 600), 58))
    small, large = read_frames([("a.png", frame)]).telops
    assert (small.text, large.text) == ("沖縄県", "大田知事")
    assert large.size > 1.3 * small.size


def test_read_frames_repeated_frames_give_one_telop(font):
    frame = render_frame(font, ("駅前の再開発が始まる", (100, 600), 56))
    (telop,) = read_frames((f"{n}.png", frame) for n in range(3)).telops
    assert (telop.start, telop.end) == (0, 3)


@pytest.mark.parametrize(
    ("names", "seconds"),
    [
        (["frame_0100", "frame_0200"], [0, 1]),
        (["00-00-05", "00-01-10.500"], [5, 70.5]),
        (["news_19-00-00", "news_19-00-30"], [0, 30]),
        (["t2.5s", "t1m30s", "95000ms"], [2.5, 90, 95]),
        (["2024-03-04", "2024-03-05"], [0, 1]),
    ],
)
def test_decode_frame_samples_timecode_in_name_gives_time(names, seconds):
    samples = decode_frame_samples((f"{name}.png", render_frame()) for name in names)
    assert [sample.seconds for sample in samples] == seconds


def test_read_video_invalid_input_is_rejected_with_cause(newscast):
    with wave.open(sound := io.BytesIO(), "w") as target:
        target.setparams((1, 2, 8000, 0, "NONE", ""))
        target.writeframes(bytes(800))
    for result, cause in [
        (read(b""), "damaged"),
        (read(bytes(range(256)) * 50), "damaged"),
        (read(sound.getvalue()), "no recording"),
        (read(encode_video([render_frame()] * 3)), "no legible text"),
        (read_frames([("a.png", render_frame()[:200])]), "a.png"),
        (read_frames([]), "no frames"),
    ]:
        assert isinstance(result, RejectedRecord)
        assert cause in result.reason


def test_read_video_audio_only_is_rejected():
    with av.open(data := io.BytesIO(), "w", format="mp4") as target:
        track = target.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        target.mux(track.encode(frame))
        target.mux(track.encode())
    assert "no video track" in read(data.getvalue()).reason


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.mkv\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.mkv\n#EXT-X-ENDLIST\n",
    ],
)
def test_read_video_playlist_opens_no_other_file(newscast, tmp_path, monkeypatch, script):
    monkeypatch.chdir(tmp_path)
    Path("other.mkv").write_bytes(newscast[0])
    assert "no recording" in read(script.encode()).reason


@pytest.mark.parametrize("share", [0, 0.3])
def test_read_video_storage_failure_propagates(newscast, share):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            if self.tell() >= share * len(newscast[0]):
                raise StorageError("the bucket is away")
            return super().read(min(size, 4096))

    with pytest.raises(StorageError):
        read_video(Failing(newscast[0]))


def test_require_extra_missing_package_gives_install_hint(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'backnumber\[video\]'"):
        require_extra()


def test_import_video_package_loads_no_optional_dependency():
    code = "import sys, backnumber.align.readers.video\n"
    code += "assert not {'av', 'rapidocr'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_read_video_splice_keeps_time_monotonic(font):
    part = encode_video(
        [render_frame(font, ("駅前の再開発", (100, 600), 56))] * 10, "mpegts", "mpeg2video"
    )
    assert read(part + part).seconds == pytest.approx(4, abs=0.6)


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ("式典に口シア", "式典にロシア"),
        ("4力所", "4カ所"),
        ("人口データ",) * 2,
        ("トヨタ一色",) * 2,
    ],
)
def test_correct_spelling_confusable_characters_use_context(seen, expected):
    assert correct_spelling(seen) == expected


def test_align_truncated_recording_and_corrupt_frame_keep_stories(font, run_align_job, tmp_path):
    frame = render_frame(font, ("駅前の再開発が始まる", (100, 600), 56))
    (frames := tmp_path / "news/2024-03-05_1900").mkdir(parents=True)
    for index in range(5):
        (frames / f"{index}.png").write_bytes(frame if index else frame[:200])
    data = encode_video([frame] * 40, "mpegts", "mpeg2video")
    (tmp_path / "news/2024-03-04_1900.ts").write_bytes(data[: len(data) // 376 * 188 + 50])
    result = run_align_job(newscasts=tmp_path / "news", out=tmp_path / "store")
    assert result.stories["title"].to_pylist() == ["駅前の再開発が始まる"] * 2
    rows = [(Path(row["path"]).name, row["status"]) for row in result.inputs.to_pylist()]
    assert sorted(row for row in rows if row[1] != "used") == [
        ("0.png", "unreadable"),
        ("2024-03-04_1900.ts", "partial"),
        ("2024-03-04_1900.ts", "unreadable"),
    ]
    assert len(rows) == 7
