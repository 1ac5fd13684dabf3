import datetime
import io
import random
import re
import tracemalloc

import pytest

from backnumber.align.readers import grouping
from backnumber.align.readers.captions import read_captions
from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.newscast_tables import read_newscast_table
from backnumber.align.readers.records import Story
from backnumber.formats.rejections import RejectedRecord
from formats.news_files import TOKYO, read, workbook

DAY = datetime.date(1998, 3, 4)
FIRE = [
    "北浜港の冷凍倉庫で今朝、火事がありました。",
    "冷凍倉庫は全焼し、消防車十台が出動しました。",
    "消防によりますと、倉庫の作業員は無事でした。",
    "作業員は倉庫の配電盤から煙が出たと話しています。",
    "消防は配電盤が火事の原因とみて調べています。",
    "北浜港では倉庫の火事が相次いでいます。",
]
BUDGET = [
    "県議会は新年度の予算案を可決しました。",
    "予算案には学校給食の無償化が盛り込まれました。",
    "知事は給食の無償化を公約にしていました。",
    "県議会では無償化の財源をめぐり議論が続きました。",
    "知事は基金を財源にあてると説明しました。",
    "学校給食は新年度から無料になります。",
]
TWO_STORIES = [("火事", ("北浜港", "消防")), ("予算", ("県議会",))]


def texts(stories):
    return [(story.title, story.telops) for story in stories]


def build_srt(lines, pause_before=None):
    def stamp(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02},000"

    starts = [
        8 * index + 9 * (index >= (pause_before or len(lines))) for index in range(len(lines))
    ]
    return "".join(
        f"{number}\n{stamp(start)} --> {stamp(start + 8)}\n{line}\n\n"
        for number, (start, line) in enumerate(zip(starts, lines, strict=True), 1)
    )


@pytest.mark.parametrize(
    "table",
    [
        'id,title,telops\n1,火事,"北浜港\n消防"\n2,予算,県議会',
        "番号,タイトル,テロップ１,テロップ２\n1,火事,北浜港,消防\n2,予算,,県議会",
        "id,title,telop\n1,火事,北浜港\n1,火事,消防\n2,予算,県議会",
        "id,title,telop\n1,火事,北浜港\n,,消防\n2,予算,県議会",
        "テロップ,タイトル\n火事,○\n北浜港,\n消防,\n予算,○\n県議会,",
        "id,text,is_title\n1,火事,1\n2,北浜港,0\n3,消防,0\n4,予算,TRUE\n5,県議会,false",
        "text,種別\n火事,タイトル\n北浜港,場所\n消防,団体\n予算,タイトル\n県議会,団体",
        "story_id,text\na,火事\nb,予算\na,北浜港\na,消防\nb,県議会",
        "story_id,text,mark\na,北浜港,\na,火事,○\na,消防,\nb,予算,○\nb,県議会,",
    ],
)
def test_read_newscast_table_any_layout_gives_same_stories(table):
    stories = read(read_newscast_table, table, "1998-03-04.csv")
    assert texts(stories) == TWO_STORIES
    assert len({story.id for story in stories}) == 2


def test_read_newscast_table_list_cell_gives_telops():
    line = '{"id": "007", "date": "1998-03-04 25:30", "title": "火事", "telops": ["港", "消防"]}'
    assert read(read_newscast_table, line, "a.jsonl") == [
        Story("007", DAY, "火事", ("港", "消防"), 1530, row=1)
    ]


def test_read_newscast_table_excel_cells_give_dates_times_and_ids():
    times = [
        datetime.time(19),
        datetime.timedelta(hours=25.5),
        datetime.datetime(1900, 1, 1, 1, 30),
    ]
    rows = [(7.0 + index, DAY, time, "火事", "夜の報道") for index, time in enumerate(times)]
    data = workbook(march=[["三月"], ("番号", "放送日", "時刻", "タイトル", "番組"), *rows])
    assert read(read_newscast_table, data, "a.xlsx") == [
        Story(str(7 + index), DAY, "火事", (), minutes, "夜の報道", 3 + index)
        for index, minutes in enumerate([1140, 1530, 1530])
    ]


def test_read_newscast_table_rejected_title_rejects_its_telops():
    table = "date,text,mark\n1998-03-04,火事,○\n1998-03-44,予算,○\n1998-03-04,県議会,"
    story, *rejected = read(read_newscast_table, table)
    assert texts([story]) == [("火事", ())]
    assert {(type(result), result.row) for result in rejected} == {
        (RejectedRecord, 3),
        (RejectedRecord, 4),
    }


def test_read_newscast_table_unmarked_telops_split_by_vocabulary():
    rows = (
        f"1998-03-04,19:0{index // 6}:{index % 6}0,{text}"
        for index, text in enumerate(FIRE + BUDGET)
    )
    stories = read(read_newscast_table, "date,time,text\n" + "\n".join(rows))
    assert [(story.title, story.minutes) for story in stories] == [
        (FIRE[0], 1140),
        (BUDGET[0], 1141),
    ]


@pytest.mark.parametrize("pause_before", [None, 7])
def test_read_captions_stories_are_titled_by_first_sentence(pause_before):
    captions = build_srt(["こんばんは。", *FIRE, *BUDGET], pause_before)
    assert texts(read(read_captions, captions, "19980304_1900.srt")) == [
        (FIRE[0], ("こんばんは。", *FIRE[1:])),
        (BUDGET[0], tuple(BUDGET[1:])),
    ]


def test_read_captions_generated_ids_depend_on_name_and_title():
    def ids(path, lines):
        return [story.id for story in read(read_captions, build_srt(lines), path)]

    assert ids("a/19980304/1900.srt", FIRE) == ids("s3://b/a/19980304/1900.srt", FIRE)
    assert ids("a/19980304/1900.srt", FIRE) != ids("b/19980304/1900.srt", BUDGET)


def test_read_captions_webvtt_markup_is_removed():
    captions = (
        "WEBVTT\n\none\n01:01.000 --> 01:04.000 line:90%\n"
        "<v 記者>🈑（記者）<ruby>北浜<rt>きたはま</rt>"
        "</ruby>港の➡\n\nNOTE check\n\ntwo\n01:04.000 --> 01:08.000\n♪～\n<c.red>倉庫（そうこ）で"
        "<01:05.000>火事</c>がありました。\n"
    )
    (story,) = read(read_captions, captions, "19980304_2530.vtt")
    assert story[2:5] == ("北浜港の倉庫で火事がありました。", (), 1531)


def test_read_captions_ass_title_styles_start_stories():
    events = [("Default", "北浜港"), ("Title", "火事"), ("Rubi", "しょうぼう"), ("Default", "消防")]
    events += [
        ("Title", r"{\pos(1,2)}予算"),
        ("Default", r"{\fscx50\fscy50}けん"),
        ("Default", "県議会"),
    ]
    captions = "[Script Info]\n[Events]\n" + "".join(
        f"Dialogue: 0,0:00:{start:02}.00,0:00:{start + 4:02}.00,{style},,0,0,0,,{text}\n"
        for start, (style, text) in zip([0, 0, 5, 5, 10, 15, 15], events, strict=True)
    )
    assert texts(read(read_captions, captions, "19980304_1900.ass")) == TWO_STORIES


def test_read_captions_roll_up_rows_are_deduplicated():
    captions = build_srt([">> ANNA: A fire has closed", "A fire has closed\nthe harbour road."])
    (story,) = read(read_captions, captions, "19980304_1900.srt")
    assert story.title == "A fire has closed the harbour road."


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [("news.srt", build_srt(FIRE), "in its name"), ("19980304_1900.srt", "no cues", "no captions")],
)
def test_read_captions_invalid_file_is_rejected_with_hint(path, content, cause):
    (rejected,) = read(read_captions, content, path)
    assert (rejected.row, cause in rejected.reason) == (None, True)


def test_read_captions_segmentation_keeps_each_sentence_once():
    rng = random.Random(3)
    for _ in range(30):
        lines = rng.sample(FIRE + BUDGET, rng.randint(1, 12))
        stories = read(read_captions, build_srt(lines, rng.randrange(12)), "19980304_1900.srt")
        assert [text for story in stories for text in (story.title, *story.telops)] == lines
        assert len({story.id for story in stories}) == len(stories)


@pytest.mark.parametrize(("name", "count"), [("wikinews", 4774), ("dense-day", 313)])
def test_read_newscast_table_real_data_is_read_completely(real_data_directory, name, count):
    path = real_data_directory / "align" / name / "stories.jsonl"
    assert (
        list(map(type, read(read_newscast_table, path.read_bytes(), path.name))) == [Story] * count
    )


def test_read_captions_real_data_has_no_markup(real_data_directory):
    for path in (real_data_directory / "align/specimens/captions").iterdir():
        stories = read(read_captions, path.read_bytes(), f"19980304_2100{path.suffix}")
        text = "".join("".join([story.title, *story.telops]) for story in stories)
        assert len(stories) > 5
        assert not re.search(r"[♪♬≪《➡→☎\\{\[]", text)


def test_read_newscast_table_long_table_uses_bounded_memory(monkeypatch):
    monkeypatch.setattr(grouping, "_MAX_BUFFERED_ROWS", 50)
    days = [DAY + datetime.timedelta(after) for after in range(200)]
    rows = (f"{day},a,{number} {'telop' * 800}\n" for number in range(10) for day in days)
    stream = io.BytesIO(("date,story_id,text\n" + "".join(rows)).encode())
    read(read_newscast_table, "date,text\n1998-03-04,火事")  # what is loaded once is not to count
    tracemalloc.start()
    summaries = [
        (result.date, len(result.telops))
        for result in read_newscast_table("a.csv", stream, ReadContext(TOKYO))
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert summaries == [(day, 9) for day in days]
    assert peak < len(stream.getvalue())
