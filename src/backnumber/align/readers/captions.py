"""Reads the stories of a newscast from its caption file."""

import re
from collections.abc import Iterator

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Story
from backnumber.align.readers.segmentation import Line, find_story_spans
from backnumber.align.readers.story_ids import StoryIds
from backnumber.align.readers.subtitles import read_subtitles
from backnumber.errors import InputError
from backnumber.formats.dates.timestamps import BroadcastTime, TimestampParser
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.records import File

_MIN_TITLE_LENGTH = 12
GREETING = re.compile(
    r"こんばんは|こんにちは|おはようございます|ニュース(?:です|をお伝え)|^good (?:morning|evening)",
    re.I,
)


def read_captions(path: str, file: File, context: ReadContext) -> Iterator[Story | RejectedRecord]:
    try:
        if not (aired := TimestampParser(context.zones, context.date_order).parse_path(path)):
            raise InputError(
                "its path gives no broadcast day; put the day and the start time in its name, "
                "as in news_1998-03-04_1900.srt"
            )
        lines = read_subtitles(file if isinstance(file, bytes) else file.read())
    except (InputError, ValueError) as error:
        yield RejectedRecord(str(error).encode(errors="replace").decode())
    else:
        yield from _split_into_stories(lines, aired, StoryIds(path))


def _split_into_stories(lines: list[Line], aired: BroadcastTime, ids: StoryIds) -> Iterator[Story]:
    for start, end in find_story_spans(lines):
        first, texts = lines[start], [line.text for line in lines[start:end]]
        sentence_indices = (index for index, text in enumerate(texts) if is_full_sentence(text))
        title_index = 0 if first.is_title else next(sentence_indices, None)
        if title_index is None and all(map(GREETING.search, texts)) and len(texts) < len(lines):
            continue
        title = texts.pop(title_index or 0)
        seconds = (aired.seconds or 0) + int(first.start)
        minutes = None if aired.seconds is None else seconds // 60
        yield Story(
            ids.generate_id(aired.date, seconds, title), aired.date, title, tuple(texts), minutes
        )


def is_full_sentence(text: str) -> bool:
    is_greeting = len(text) < 30 and GREETING.search(text)
    return len(text) >= _MIN_TITLE_LENGTH and not is_greeting
