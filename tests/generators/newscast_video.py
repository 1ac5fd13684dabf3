"""A newscast as a video file, whose telops and stories are known. Needs the video extra."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Pixels = NDArray[np.uint8]

LOGO = "BNN 7"
_FADE_SECONDS, _SHOT_SECONDS, _PAN_PIXELS, _MAX_LINE_LENGTH = 0.3, 6, 200, 20
# Ink, outline and plate.
_STYLES = (
    ("white", "black", None),
    ("yellow", "navy", None),
    ("black", "white", None),
    ("white", "darkred", None),
    ("black", None, "#f4f4f4"),
    ("white", None, "#102060"),
    ("white", None, "#000000b0"),
)


class Script(NamedTuple):
    title: str
    telops: tuple[str, ...] = ()
    subtitles: tuple[str, ...] = ()


class AiredStory(NamedTuple):
    script: Script
    start: float
    end: float


class _Overlay(NamedTuple):
    start: float
    end: float
    left: int
    top: int
    colour: Pixels
    opacity: NDArray[np.float32]


def write_newscast(
    file: Path,
    stories: Sequence[Script],
    fonts: Sequence[Path],
    seed: int = 0,
    *,
    story_seconds: float = 12,
    height: int = 720,
    rate: int = 30,
    quality: int = 28,
    codec: str = "libx264",
) -> list[AiredStory]:
    """The extension selects the container; subtitles need .mkv. `quality` is x264's CRF."""
    import av

    random = Random(seed)
    weights = np.cumsum([0, *(random.uniform(0.7, 1.3) for _ in stories)])
    edges = (weights / weights[-1] * story_seconds * len(stories)).tolist()
    aired = [AiredStory(story, *edges[index : index + 2]) for index, story in enumerate(stories)]
    with av.open(str(file), "w") as container:
        video: Any = container.add_stream(codec, rate)
        encoder, width = video.codec_context, height * 16 // 9 // 2 * 2
        encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
        if codec == "libx264":
            encoder.options = {"crf": str(quality), "preset": "superfast", "g": str(2 * rate)}
        else:
            encoder.bit_rate = width * height * rate // 4
        cues = list(_generate_cues(container, aired))
        images = _render_frames(aired, fonts, random, (width, height), rate)
        for frame_index, image in enumerate(images):
            planes = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420), np.uint8)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts = frame_index
            container.mux(video.encode(frame))
            while cues and cues[0].pts <= 1000 * frame_index / rate:
                container.mux(cues.pop(0))
        container.mux(video.encode())
    return aired


def _generate_cues(container: Any, aired: list[AiredStory]) -> Iterator[Any]:
    import av

    if not any(story.script.subtitles for story in aired):
        return
    track = container.add_mux_stream("subrip")
    track.time_base = Fraction(1, 1000)
    for script, start, end in aired:
        for index, text in enumerate(script.subtitles):
            slot_seconds = (end - start - 1) / len(script.subtitles)
            cue = av.Packet(text.encode())
            cue.stream, cue.time_base = track, track.time_base
            cue.pts = cue.dts = round(1000 * (start + 0.5 + index * slot_seconds))
            cue.duration = round(900 * slot_seconds)
            yield cue


def _render_frames(
    aired: list[AiredStory], fonts: Sequence[Path], random: Random, size: tuple[int, int], rate: int
) -> Iterator[Pixels]:
    width, height = size
    title_position = random.choice(((0.06, 0.76), (0.5, 0.76), (0.96, 0.12)))
    title_size, title_persists = random.uniform(0.056, 0.068), random.random() < 0.5
    tag_top = 0.6 if title_position[1] > 0.5 else 0.8

    def create_overlay(
        text: str, em: float, x: float, y: float, start: float, end: float
    ) -> _Overlay:
        image = _render_text(text, random.choice(fonts), round(em * height), random)
        image.thumbnail((round(0.92 * width), round(0.23 * height)))
        pixels = np.asarray(image)
        left, opacity = (
            round(x * (width - image.width)),
            np.asarray(pixels[..., 3] / 255, np.float32),
        )
        return _Overlay(start, end, left, round(y * height), pixels[..., :3].copy(), opacity)

    duration = aired[-1].end
    overlays = [create_overlay(LOGO, 0.04, 0.97, 0.03, -1, duration + 1)]
    for minute in range(int(duration // 60) + 1):
        clock = f"{19 + minute // 60}:{minute % 60:02}"
        overlays.append(
            create_overlay(clock, 0.05, 0.03, 0.03, 60 * minute - 0.3, 60 * minute + 60)
        )
    for script, start, end in aired:
        if title := script.title:
            if len(title) > _MAX_LINE_LENGTH:
                title = f"{title[: len(title) // 2]}\n{title[len(title) // 2 :]}"
            title_end = end - 0.5 if title_persists else min(end - 0.5, start + 8)
            overlays.append(create_overlay(title, title_size, *title_position, start, title_end))
        for index, text in enumerate(script.telops):
            slot_seconds = (end - start - 1.5) / len(script.telops)
            telop_start, x = start + 1 + index * slot_seconds, random.choice((0.06, 0.94))
            em = random.uniform(0.036, 0.048)
            overlays.append(
                create_overlay(
                    text, em, x, tag_top, telop_start, telop_start + min(5, slot_seconds - 0.2)
                )
            )
    cuts, shot_start, shot_end = [story.end for story in aired], 0.0, 0.0
    for frame_index in range(round(duration * rate)):
        if (seconds := frame_index / rate) >= shot_end:
            shot_start = seconds
            shot_end = min(seconds + _SHOT_SECONDS, *(cut for cut in cuts if cut > seconds))
            scene = _render_scene(width + _PAN_PIXELS, height + _PAN_PIXELS, random)
            pan = [random.choice((0, random.random())) * _PAN_PIXELS / _SHOT_SECONDS for _ in "xy"]
            shot_overlays = [
                overlay
                for overlay in overlays
                if overlay.end > seconds and overlay.start < shot_end
            ]
        x, y = (int(speed * (seconds - shot_start)) for speed in pan)
        image = scene[y : y + height, x : x + width].copy()
        head = round(width * (0.5 + 0.05 * np.sin(seconds))), height // 2  # moves in every shot
        cv2.circle(image, head, height // 7, (205, 160, 130), -1)
        for overlay in shot_overlays:
            if (
                fade := min(1, (seconds - overlay.start) / _FADE_SECONDS)
            ) > 0 and seconds < overlay.end:
                rows, columns = overlay.opacity.shape
                region = image[
                    overlay.top : overlay.top + rows, overlay.left : overlay.left + columns
                ]
                opacity = overlay.opacity * np.float32(fade)
                region[:] = cv2.blendLinear(overlay.colour, region, opacity, 1 - opacity)
        yield image


def _render_text(text: str, font_file: Path, size: int, random: Random) -> Image.Image:
    ink, outline, plate = random.choice(_STYLES)
    stroke = max(1, round(size * random.uniform(0.05, 0.1))) if outline else 0
    style: dict[str, Any] = {"font": ImageFont.truetype(font_file, size), "stroke_width": stroke}
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(
        (0, 0), text, **style
    )
    pad = size // 4
    extent = round(right - left) + 2 * pad, round(bottom - top) + 2 * pad
    image = Image.new("RGBA", extent, plate or (0, 0, 0, 0))
    ImageDraw.Draw(image).text((pad - left, pad - top), text, ink, stroke_fill=outline, **style)
    return image


def _render_scene(width: int, height: int, random: Random) -> Pixels:
    """Colour gradients, hard-edged shapes and grain."""
    generator = np.random.default_rng(random.getrandbits(32))
    wash = generator.integers(20, 236, (4, 6, 3), np.uint8)
    scene = cv2.resize(wash, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(random.randint(10, 60)):
        x, y, colour = random.randrange(width), random.randrange(height), random.randbytes(3)
        corner = x + random.randint(4, height // 4), y + random.randint(4, height // 4)
        random.choice((cv2.rectangle, cv2.line))(scene, (x, y), corner, tuple(colour), 3)
        if random.random() < 0.4:
            cv2.circle(scene, corner, random.randint(4, height // 8), tuple(colour), -1)
    grain = generator.integers(0, 256, (height // 4, width // 4, 3), np.uint8)
    grain_scene = cv2.resize(grain, (width, height))
    return np.asarray(cv2.addWeighted(scene, 0.88, grain_scene, 0.12, 0), np.uint8)
