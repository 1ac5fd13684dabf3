"""Splits a transcript into stories."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backnumber.align.readers.captions import GREETING, is_full_sentence
from backnumber.align.readers.records import Story
from backnumber.align.readers.segmentation import Line, find_story_spans
from backnumber.align.readers.story_ids import StoryIds
from backnumber.align.readers.video import roles
from backnumber.align.readers.video.transcript import Telop, Transcript
from backnumber.formats.dates.timestamps import BroadcastTime

_MIN_SIMILARITY = 0.85
_LEAD_SECONDS = 30  # the longest time by which a headline precedes its corner title
_EARLY_SECONDS = 0.6  # a story's other telops may be seen a sample before its title


class _StoryStart(NamedTuple):
    start: float
    title: str
    telop: Telop | None = None


def build_stories(transcript: Transcript, path: str, aired: BroadcastTime) -> Iterator[Story]:
    blocks = roles.merge_into_blocks(roles.remove_logos(transcript))
    lines = [Line(block.start, block.end, block.text) for block in blocks if not _is_clock(block)]
    story_starts = (
        _split_by_titles(blocks)
        or list(_split_by_sentences(transcript.subtitles))
        or list(_split_by_sentences(lines))
    )
    ids = StoryIds(path)
    for index, (start, title, telop) in enumerate(story_starts):
        is_last = index + 1 == len(story_starts)
        end = max(start, transcript.seconds) if is_last else story_starts[index + 1].start
        # Text long before the first title belongs to the programme's opening.
        since = start - (_EARLY_SECONDS if index else _LEAD_SECONDS)
        until = float("inf") if is_last else end - _EARLY_SECONDS
        story_blocks = [block for block in blocks if since <= block.start < until]
        subtitles = [
            line.text
            for line in transcript.subtitles
            if since <= (line.start + line.end) / 2 < until
        ]
        title_seconds = telop.start if telop else start
        frames = [frame for frame in transcript.key_frames if start <= frame.start < end]
        frames = frames or list(transcript.key_frames)
        frame = min(frames, key=lambda frame: abs(frame.start - title_seconds), default=None)
        title, seconds = " ".join(title.split()), (aired.seconds or 0) + int(start)
        yield Story(
            ids.generate_id(aired.date, seconds, title),
            aired.date,
            title,
            _list_other_telops(story_blocks, title),
            None if aired.seconds is None else seconds // 60,
            start=round(start, 2),
            end=round(end, 2),
            key_frame=frame.jpeg if frame else None,
            subtitles="\n".join(subtitles),
        )


def _split_by_titles(blocks: Sequence[Telop]) -> list[_StoryStart]:
    story_starts: list[_StoryStart] = []
    previous = None
    for title in roles.select_titles(blocks):
        if previous and (
            roles.compute_similarity(previous, title) >= _MIN_SIMILARITY
            or title.start - previous.start < 1
        ):
            previous = max(previous, title, key=lambda telop: telop.end)
            continue
        since = max(title.start - _LEAD_SECONDS, previous.end - 1 if previous else 0)
        headlines = [
            block
            for block in blocks
            if since <= block.start < title.start
            and (not previous or block.start > previous.start)
            and roles.compute_similarity(block, title) > 0.6
        ]
        is_brief = previous and 0 <= previous.end - previous.start < _LEAD_SECONDS
        if previous and is_brief and _is_announcement(previous, title):
            previous = title
            continue
        story_starts.append(_StoryStart((headlines or [title])[0].start, title.text, title))
        previous = title
    return story_starts


def _is_announcement(headline: Telop, title: Telop) -> bool:
    """Return whether `title` is a shorter form of `headline` at another position."""
    is_disjoint = headline.box.fraction_inside(title.box) == 0
    return is_disjoint and roles.compute_similarity(headline, title) > 0.5


def _split_by_sentences(lines: Sequence[Line]) -> Iterator[_StoryStart]:
    for start, end in find_story_spans(lines) if lines else ():
        first, texts = lines[start], [line.text for line in lines[start:end]]
        title = first.text if first.is_title else next(filter(is_full_sentence, texts), None)
        if title or len(texts) == len(lines) or not all(map(GREETING.search, texts)):
            yield _StoryStart(first.start, title or first.text)


def _list_other_telops(blocks: Sequence[Telop], title: str) -> tuple[str, ...]:
    """Return the distinct texts other than `title`, with only the first clock value."""
    later_clocks = [block for block in blocks if _is_clock(block)][1:]
    texts = (block.text for block in blocks if block not in later_clocks)
    return tuple(dict.fromkeys(text for text in texts if " ".join(text.split()) != title))


def _is_clock(block: Telop) -> bool:
    return bool(roles.CLOCK.fullmatch(block.text))
