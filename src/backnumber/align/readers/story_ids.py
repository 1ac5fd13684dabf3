"""Generates ids for stories that have none."""

import datetime
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection

_TIME_BEFORE_CHECKSUM = re.compile(r"-\d{6}(?=-[0-9a-f]{6}$)")


def find_current_id(story_id: str, current_ids: Collection[str]) -> str:
    """The one of `current_ids` that differs from a generated `story_id` only in its time, if any.

    A change of time zone changes that part. Otherwise `story_id` is returned.
    """
    if story_id in current_ids or not _TIME_BEFORE_CHECKSUM.search(story_id):
        return story_id
    timeless_id = _TIME_BEFORE_CHECKSUM.sub("", story_id)
    matches = [id for id in current_ids if _TIME_BEFORE_CHECKSUM.sub("", id) == timeless_id]
    return matches[0] if len(matches) == 1 else story_id


class StoryIds:
    """`<file's stem>-<HHMMSS>-<title's checksum>`, which survives a move of the archive.

    The checksum distinguishes files of the same name in two stations' directories.
    """

    def __init__(self, path: str):
        name = re.split(r"[/\\]", path)[-1].encode(errors="replace").decode()
        self._stem = re.sub(r"\.\w+(?:\.gz)?$", "", name, flags=re.I)
        self._counts: Counter[tuple[datetime.date, str]] = Counter()

    def generate_id(self, date: datetime.date, seconds: int | None, title: str) -> str:
        time = ""
        if seconds is not None:
            time = f"-{seconds // 3600:02}{seconds // 60 % 60:02}{seconds % 60:02}"
        composed = unicodedata.normalize("NFC", title)
        story_id = f"{self._stem}{time}-{zlib.crc32(composed.encode()) >> 8:06x}"
        self._counts[date, story_id] += 1
        return story_id if (count := self._counts[date, story_id]) == 1 else f"{story_id}-{count}"
