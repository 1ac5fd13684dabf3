"""Streams the articles of a MediaWiki XML export."""

from collections import Counter
from collections.abc import Iterator
from typing import BinaryIO
from xml.parsers import expat

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.outline import REDIRECT, SkippedPage, clean_text
from backnumber.overview.readers.examples.wikitext import parse_wikitext_example
from backnumber.overview.readers.records import Example

_CHUNK_BYTES = 1 << 18
_FIELDS = {("page", "title"), ("page", "ns"), ("page", "redirect"), ("revision", "text")}
_HINT = "export it again with Special:Export"


def parse_wiki_export(stream: BinaryIO) -> Iterator[Example | RejectedRecord]:
    """Skipped pages are counted in one last row."""
    skipped: Counter[str] = Counter()
    row = 0
    for row, page in enumerate(_PageParser().read(stream), 1):
        title = clean_text(page.get("title", ""))
        try:
            if page.get("ns", "0").strip() != "0":
                raise SkippedPage("page that is not an article")
            if "redirect" in page:
                raise SkippedPage(REDIRECT)
            yield parse_wikitext_example(title, page.get("text", ""))._replace(row=row)
        except SkippedPage as kind:
            skipped[str(kind)] += 1
        except InputError as error:
            yield RejectedRecord(f"in the page '{title[:100]}', {error}", row)
    if not row:
        raise InputError(f"it holds no page; {_HINT}")
    if skipped:
        counts = ", ".join(f"{kind}: {count:,}" for kind, count in skipped.most_common())
        reason = f"{skipped.total():,} of its {row:,} pages are no examples ({counts})"
        # Without a row it would stand for the whole file, so it takes the one after the last.
        yield RejectedRecord(reason, row + 1 if skipped.total() < row else None, "skipped")


class _PageParser:
    """Yields each page's fields. Revisions are chronological, so the last text wins."""

    def __init__(self) -> None:
        self._path: list[str] = []
        self._page: dict[str, str] = {}
        self._fragments: list[str] = []
        self._length = 0
        self._finished_pages: list[dict[str, str]] = []

    def read(self, stream: BinaryIO) -> Iterator[dict[str, str]]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._append_text
        parser.StartDoctypeDeclHandler = self._reject_doctype
        chunk, size = stream.read(_CHUNK_BYTES).lstrip(b"\r\n\t "), 0
        while True:
            try:
                parser.Parse(chunk, not chunk)
            except (expat.ExpatError, ValueError, LookupError) as error:  # or an unknown encoding
                yield from self._finished_pages
                raise InputError(f"its XML is damaged or cut short ({error}); {_HINT}") from None
            yield from self._finished_pages
            self._finished_pages.clear()
            if not chunk:
                return
            if (size := size + len(chunk)) - parser.CurrentByteIndex > limits.MAX_PAGE_BYTES:
                raise InputError(f"a tag is over {limits.MAX_PAGE_BYTES >> 20} MiB long; {_HINT}")
            chunk = stream.read(_CHUNK_BYTES)

    def _start_element(self, name: str, _: object) -> None:
        self._path.append(name.rpartition(":")[2])
        limits.check_nesting(len(self._path))
        if self._path[0] != "mediawiki":
            raise InputError(f"it is not a MediaWiki export (it begins <{name[:40]}>); {_HINT}")
        self._fragments, self._length = [], 0

    def _append_text(self, text: str) -> None:
        if self._length <= limits.MAX_CHARACTERS:  # enough to trigger the length check
            self._fragments.append(text)
            self._length += len(text)

    def _end_element(self, _: str) -> None:
        if tuple(self._path[-2:]) in _FIELDS:
            self._page[self._path[-1]] = "".join(self._fragments)
        if self._path.pop() == "page":
            self._finished_pages.append(self._page)
            self._page = {}

    def _reject_doctype(self, *_: object) -> None:
        raise InputError(f"it has a DOCTYPE, whose entities are not expanded; {_HINT}")
