"""Accuracy and speed of reading generated newscasts: python -m benchmarks.video --help

WIKINEWS holds stories.jsonl, articles.jsonl and links.csv. Videos are kept in FOLDER for reuse.
"""

import argparse
import csv
import json
import pickle
import resource
import tempfile
import time
import unicodedata
from datetime import date
from pathlib import Path
from random import Random

import av

from backnumber import run_align
from backnumber.align.readers.video.decoding import read_video
from backnumber.align.readers.video.stories import build_stories
from backnumber.formats.dates.timestamps import BroadcastTime
from benchmarks.jobs import export_table
from tests.generators.newscast_video import Script, write_newscast

FONTS = (
    *("NotoSansCJK-Bold.ttc", "NotoSansCJK-Regular.ttc", "NotoSerifCJK-Bold.ttc", "ipagp.ttf"),
    *("ipam.ttf", "VL-PGothic-Regular.ttf", "MTLmr3m.ttf"),
)
TAGS = ("中継", "資料映像", "視聴者提供", "山田太郎記者", "きょう午前", "「本当に驚きました」")
STORIES_PER_PROGRAMME, TOLERANCE_SECONDS, PEER_FRAMES = 20, 2, 30


def read_day_rows(file, day):
    return [row for row in map(json.loads, file.read_text().splitlines()) if row["date"] == day]


def get_video(file, rows, seed, tags, **options):
    """Tags that give no nouns, so that both alignments have the same terms."""
    truth = file.with_suffix(".truth")
    if not truth.exists():
        fonts = [font for name in FONTS for font in Path("/usr/share/fonts").rglob(name)]
        if not fonts:
            raise SystemExit("No Japanese font is installed; install fonts-noto-cjk.")
        random = Random(seed)
        scripts = [Script(row["title"], tuple(random.choices(TAGS, k=tags))) for row in rows]
        truth.write_bytes(pickle.dumps(write_newscast(file, scripts, fonts, seed, **options)))
    return pickle.loads(truth.read_bytes())


def generate_programmes(directory, rows):
    for seed, first in enumerate(range(0, len(rows), STORIES_PER_PROGRAMME)):
        part = rows[first : first + STORIES_PER_PROGRAMME]
        extension, codec = ((".mp4", "libx264"), (".ts", "mpeg2video"), (".mkv", "libx264"))[
            seed % 3
        ]
        file = directory / f"{part[0]['date']}-{seed}{extension}"
        video_options = {
            "height": (720, 480)[seed % 2],
            "quality": 24 + seed % 5 * 2,
            "codec": codec,
        }
        seed += date.fromisoformat(part[0]["date"]).toordinal()
        yield file, part, get_video(file, part, seed, 1, story_seconds=7, rate=5, **video_options)


def read_stories(file):
    with file.open("rb") as stream:
        return list(build_stories(read_video(stream), file.name, BroadcastTime(date.min)))


def normalize_text(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def compute_edit_distance(first, second):
    row = range(len(second) + 1)
    for count, a in enumerate(first, 1):
        above, row = row, [count]
        for index, b in enumerate(second):
            row.append(min(above[index] + (a != b), above[index + 1] + 1, row[index] + 1))
    return row[-1]


def compute_f1(actual, expected):
    return 2 * len(actual & expected) / (len(actual) + len(expected))


def compute_link_f1(stories, articles, expected):
    with tempfile.TemporaryDirectory() as name:
        files = Path(name, "stories.jsonl"), Path(name, "articles.jsonl")
        for file, rows in zip(files, (stories, articles), strict=True):
            file.write_text("\n".join(map(json.dumps, rows)))
        run_align(*files, f"{name}/store", workers=1)
        links = export_table(f"{name}/store", "links")
        return compute_f1(
            {(row["story_id"], row["article_id"]) for row in links if row["article_id"]}, expected
        )


def measure_accuracy(options):
    rows = read_day_rows(options.wikinews / "stories.jsonl", options.day)[: options.stories]
    error_counts, character_counts = (
        {"titles": 0, "other telops": 0},
        {"titles": 0, "other telops": 0},
    )
    read_rows, cuts, expected_cuts, extra_telop_count = [], set(), set(), 0
    for file, part, truth in generate_programmes(options.directory, rows):
        actual = {}
        for index, story in enumerate(read_stories(file)):
            starts = zip(part, truth, strict=True)
            nearby_ids = (
                row["id"]
                for row, expected in starts
                if abs(expected.start - story.start) <= TOLERANCE_SECONDS
            )
            name = next(
                (value for value in nearby_ids if value not in actual), f"{file.name}-{index}"
            )
            actual[name] = story
            telops = "\n".join(story.telops)
            read_rows.append(
                {"id": name, "date": options.day, "title": story.title, "telops": telops}
            )
        # A programme's start is no boundary.
        cuts |= actual.keys() - {part[0]["id"]}
        expected_cuts |= {row["id"] for row in part[1:]}
        for row, expected in zip(part, truth, strict=True):
            story = actual.get(row["id"])
            title, telops = (story.title, story.telops) if story else ("", ())
            extra_telop_count += max(
                0, sum(":" not in value for value in telops) - len(expected.script.telops)
            )
            expected_texts = [("titles", row["title"], [title])]
            expected_texts += [
                ("other telops", text, ["", *telops]) for text in expected.script.telops
            ]
            for kind, text, readings in expected_texts:
                errors = min(
                    compute_edit_distance(normalize_text(text), normalize_text(reading))
                    for reading in readings
                )
                error_counts[kind], character_counts[kind] = (
                    error_counts[kind] + errors,
                    character_counts[kind] + len(normalize_text(text)),
                )
                if errors and options.verbose:
                    print(file.name, round(expected.start), errors, text, readings)
    for kind in character_counts:
        accuracy = 1 - error_counts[kind] / character_counts[kind]
        print(f"Character accuracy, {kind}: {accuracy:.3f} of {character_counts[kind]}")
    print(f"Telops too many, clocks aside: {extra_telop_count}")
    print(
        f"Story boundaries F1: {compute_f1(cuts, expected_cuts):.3f} of {len(expected_cuts)}",
        flush=True,
    )
    ids = {row["id"] for row in rows}
    with (options.wikinews / "links.csv").open() as file:
        expected = {
            (story, article) for story, article in csv.reader(file) if story in ids and article
        }
    articles = read_day_rows(options.wikinews / "articles.jsonl", options.day)
    for label, stories in (("typed", rows), ("read from video", read_rows)):
        f1 = compute_link_f1(stories, articles, expected)
        print(f"Link F1, {label}: {f1:.3f} of {len(expected)}")


def get_long_programme(options):
    """Three minutes ten times over, which saves encoding; the reader caches no telops."""
    part, whole = options.directory / "part.mp4", options.directory / "whole.mp4"
    if not whole.exists():
        rows = read_day_rows(options.wikinews / "stories.jsonl", options.day)[:4]
        get_video(part, rows, 0, 8, story_seconds=45, quality=23)
        with av.open(whole, "w") as target:
            for repetition in range(10):
                with av.open(part) as source:
                    if not repetition:
                        track = target.add_stream_from_template(source.streams.video[0])
                    for packet in source.demux():
                        if packet.dts is not None:
                            shift = round(180 * repetition / packet.time_base)
                            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                            packet.stream = track
                            target.mux(packet)
    return whole


def time_peer(file):
    """Default rapidocr, on evenly spread frames, scaled to one a second. Decoding is free."""
    from rapidocr import RapidOCR

    engine, images = RapidOCR(params={"Global.log_level": "error"}), []
    with av.open(file) as source:
        for index in range(PEER_FRAMES):
            source.seek(index * 180 // PEER_FRAMES * av.time_base)
            images.append(next(source.decode(video=0)).to_ndarray(format="bgr24"))
    engine(images[0])
    return [
        1800 / PEER_FRAMES * seconds for seconds in time_call(lambda: list(map(engine, images)))[1:]
    ]


def time_call(function):
    wall, cpu = time.perf_counter(), time.process_time()
    return function(), time.perf_counter() - wall, time.process_time() - cpu


def measure_speed(options):
    file = get_long_programme(options)
    stories, wall, cpu = time_call(lambda: read_stories(file))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"30 minutes, {len(stories)} of 40 stories: {wall:.0f} s, {cpu:.0f} CPU s")
    print(f"Peak memory: {megabytes} MB; file: {file.stat().st_size >> 20} MB", flush=True)
    peer_wall, peer_cpu = time_peer(file)
    print(f"OCR on one frame a second: {peer_wall:.0f} s, {peer_cpu:.0f} CPU s")
    print(f"Times as fast: {peer_wall / wall:.1f}; by CPU time: {peer_cpu / cpu:.1f}")


def generate_videos(options):
    get_long_programme(options)
    rows = read_day_rows(options.wikinews / "stories.jsonl", options.day)[: options.stories]
    list(generate_programmes(options.directory, rows))


def main():
    tasks = {"generate": generate_videos, "accuracy": measure_accuracy, "speed": measure_speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("wikinews", type=Path)
    parser.add_argument("directory", metavar="FOLDER", type=Path)
    parser.add_argument("--day", default="2001-06-18")
    parser.add_argument("--stories", type=int, help="Only the day's first STORIES.")
    parser.add_argument("--verbose", action="store_true", help="Print each misreading.")
    options = parser.parse_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    tasks[options.task](options)


if __name__ == "__main__":
    main()
