"""The records that the readers of newspapers, newscasts and corrections yield."""

import datetime
from typing import NamedTuple

from backnumber.formats.html.published import Edition
from backnumber.formats.urls import redact_urls, remove_credentials


class Region(NamedTuple):
    """A rectangle on a printed page, in fractions of the page's width and height."""

    page: int
    left: float
    top: float
    width: float
    height: float
    image: str = ""  # the page's scan, where the delivery names one
    opening: str = ""  # its first letters and digits, by which a passage is traced to it


class Article(NamedTuple):
    id: str
    date: datetime.date
    headline: str
    # Paragraphs within a part are joined by line breaks.
    captions: str = ""
    lead: str = ""
    rest: str = ""
    edition: Edition = ""
    outlet: str = ""
    url: str = ""
    row: int | None = None  # its line, row or record in the file, from 1
    regions: tuple[Region, ...] = ()  # in reading order


class Story(NamedTuple):
    id: str
    date: datetime.date  # the broadcast day, as given
    title: str
    telops: tuple[str, ...] = ()  # the others, as written
    minutes: int | None = None  # since that day's midnight: 25:30 is 1530
    outlet: str = ""
    row: int | None = None
    # Of a recording: seconds from its start, a JPEG that shows the story, and its subtitles.
    start: float | None = None
    end: float | None = None
    key_frame: bytes | None = None
    subtitles: str = ""


class Correction(NamedTuple):
    """A user's verdict on a link. Without an article, `confirmed` means that the story has none."""

    story_id: str
    article_id: str | None
    confirmed: bool
    date: datetime.date | None = None
    article_date: datetime.date | None = None
    row: int | None = None


def redact_record(record: Article | Story | Correction) -> Article | Story | Correction:
    """Remove credentials from the record's URL, and from ids that are URLs.

    A correction that quotes an id with credentials therefore names the same record.
    """
    if isinstance(record, Correction):
        article_id = record.article_id and redact_urls(record.article_id)
        return record._replace(story_id=redact_urls(record.story_id), article_id=article_id)
    if isinstance(record, Article):
        return record._replace(id=redact_urls(record.id), url=remove_credentials(record.url))
    return record._replace(id=redact_urls(record.id))
