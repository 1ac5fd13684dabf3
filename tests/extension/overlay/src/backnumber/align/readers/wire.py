"""An example format, with one article on each line: `1998-03-04 Headline`."""

from collections.abc import Iterator
from datetime import date

from backnumber.align.readers.interface import ReadContext
from backnumber.align.readers.records import Article
from backnumber.formats.tabular.records import File


def read_wire(path: str, file: File, context: ReadContext) -> Iterator[Article]:
    data = file if isinstance(file, bytes) else file.read()
    for row, line in enumerate(data.decode().splitlines(), 1):
        day, _, headline = line.partition(" ")
        yield Article(f"wire-{row}", date.fromisoformat(day), headline, row=row)
