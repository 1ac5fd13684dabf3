import datetime

from backnumber.align.readers.boxes import Box
from backnumber.align.readers.segmentation import Line
from backnumber.align.readers.video.stories import build_stories
from backnumber.align.readers.video.transcript import KeyFrame, Telop, Transcript
from backnumber.formats.dates.timestamps import BroadcastTime

RAIN, LIBRARY = "大雨で川があふれ住宅が浸水", "新しい図書館が駅前に開館"


def build_telop(text, start, end, left=0.1, top=0.8, size=0.06):
    box = Box(left, top, left + 0.56 * size * len(text), top + 1.2 * size)
    return Telop(text, start, end, box, size)


def split_stories(*telops, seconds=120, **fields):
    transcript = Transcript(seconds, tuple(sorted(telops, key=lambda telop: telop.start)), **fields)
    return list(
        build_stories(transcript, "a.mp4", BroadcastTime(datetime.date(2024, 3, 4), 68_400))
    )


def test_build_stories_only_titles_start_stories():
    first, second = split_stories(
        build_telop("ニュース７", 0, 120, 0.85, 0.02, 0.04),
        build_telop("19:00", 0, 60, 0.02, 0.02),
        build_telop("19:01", 60, 120, 0.02, 0.02),
        build_telop(RAIN, 2, 12),
        build_telop("青葉市 山田市長", 20, 25, size=0.04),
        build_telop("「こんな雨は初めてです」", 30, 33),
        build_telop(RAIN, 40, 50),
        build_telop(LIBRARY, 70, 80),
        key_frames=(KeyFrame(0, b"a"), KeyFrame(2, b"b"), KeyFrame(70, b"c")),
    )
    assert first.telops == ("19:00", "青葉市 山田市長", "「こんな雨は初めてです」")
    assert (first.title, first.start, first.end, first.key_frame) == (RAIN, 2, 70, b"b")
    assert (second.title, second.minutes, second.end, second.key_frame) == (
        LIBRARY,
        1141,
        120,
        b"c",
    )


def test_build_stories_persistent_two_line_title_is_kept():
    (story,) = split_stories(
        build_telop(RAIN, 0, 120, top=0.7), build_telop("3人けが", 0, 120, top=0.78)
    )
    assert story.title == f"{RAIN} 3人けが"


def test_build_stories_headline_and_corner_title_give_one_story():
    stories = split_stories(
        build_telop(RAIN, 0, 6, size=0.08),
        build_telop("川があふれ住宅浸水", 7, 58, 0.7, 0.1, 0.04),
        build_telop(LIBRARY, 60, 66, size=0.08),
        build_telop("図書館が駅前に開館", 67, 118, 0.7, 0.1, 0.04),
    )
    assert [story.start for story in stories] == [0, 60]


def test_build_stories_similar_later_title_starts_new_story():
    assert (
        len(
            split_stories(
                build_telop("台風10号 九州に上陸", 0, 50),
                build_telop("台風10号 交通に影響", 60, 110),
            )
        )
        == 2
    )


def test_build_stories_no_telops_splits_subtitles():
    lines = (Line(0, 2, "こんばんは。"), Line(3, 8, f"{RAIN}。"), Line(80, 85, f"{LIBRARY}。"))
    stories = split_stories(build_telop("BNN", 0, 120, 0.9, 0.02), subtitles=lines)
    assert [(story.title, story.telops) for story in stories] == [(e.text, ()) for e in lines[1:]]
    assert stories[0].subtitles == f"こんばんは。\n{RAIN}。"


def test_build_stories_only_name_tags_give_one_story():
    assert [story.title for story in split_stories(build_telop("青葉市", 3, 8))] == ["青葉市"]
