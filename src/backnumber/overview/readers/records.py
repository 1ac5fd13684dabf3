"""The records that the readers of example articles, sources and subjects yield."""

from typing import NamedTuple


class ExampleSection(NamedTuple):
    heading: str
    text: str  # paragraphs, those of its subsections too, joined by blank lines


class Example(NamedTuple):
    title: str
    lead: str  # the text above the first heading
    sections: tuple[ExampleSection, ...]
    row: int | None = None  # its line or page in the file, from 1


class Source(NamedTuple):
    id: str
    title: str
    url: str
    text: str  # from a table, exactly as given: the offsets of excerpts point into it
    row: int | None = None
    date: str = ""  # ISO
    event: str = ""  # shared by items that were aligned
    place: str = ""  # for a citation: the outlet, and the page region or timecode
    # Of a printed article, as JSON: each further region's offset, URL and place.
    continued: str = ""


class Subject(NamedTuple):
    name: str
    other_names: tuple[str, ...] = ()
