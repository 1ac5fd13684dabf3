"""A template: the sections of an article, in order."""

from typing import NamedTuple


class Topic(NamedTuple):
    heading: str
    # The examples' other headings for the same thing.
    also: tuple[str, ...] = ()
    # Words or phrases that mark its text. They place passages where no example teaches that.
    keywords: tuple[str, ...] = ()
    # Its usual length, which sets its share of the budget. None is the others' average.
    words: int | None = None


Template = tuple[Topic, ...]
