"""Groups the XML files of one directory into issues, and reads each."""

import re
from collections.abc import Callable, Iterator, Sequence

from lxml import etree

from backnumber.align.readers.interface import FileGroup, GroupItem, ReadContext
from backnumber.align.readers.printed.alto import Alto, read_alto
from backnumber.align.readers.printed.issue import Issue, identify_issue, identify_mets_issue
from backnumber.align.readers.printed.segmentation import segment_page
from backnumber.align.readers.printed.structure import extract_mets_segments, find_article_divisions
from backnumber.align.readers.records import Article
from backnumber.errors import InputError
from backnumber.formats.dates.timestamps import TimestampParser
from backnumber.formats.mets import MAX_METS_BYTES, find_page_divisions, parse_issue
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.safe_xml import get_local_name, parse_xml
from backnumber.io.filesystem import files

type Item = GroupItem[Article]

# A directory may contain years of pages. Files beyond this cache size are read twice.
_MAX_CACHED_BYTES = 128 << 20
_ALTO_ROOT = re.compile(rb"(?:[^<]|<[?!])*+<(?:[\w.-]+:)?alto[\s>]", re.I)
_SCAN_EXTENSIONS = ("jpg", "jpeg", "png", "jp2", "pdf", "tif", "tiff")  # the easiest to show first
_PAGE_IN_NAME = re.compile(r"(?:(?<![a-z])(?:p|page|seq)[-_ ]?|\d{8}[-_])0*([1-9]\d?)\.xml$", re.I)


def read_issue_directory(group: FileGroup, context: ReadContext) -> Iterator[Item]:
    directory = next(iter(group.fingerprints)).rpartition("/")[0]
    names = [path.rpartition("/")[2] for path in group.fingerprints]
    items = read_issue(
        directory, names, lambda name: files.read_file(f"{directory}/{name}"), context
    )
    return ((f"{directory}/{name}", record) for name, record in items)


def read_issue(
    path: str, names: Sequence[str], read_file: Callable[[str], bytes], context: ReadContext
) -> Iterator[Item]:
    """At least one item for each name. An article goes with the ALTO file in which it begins."""
    parser = TimestampParser(context.zones, context.date_order)
    directory = _IssueDirectory(path.rstrip("/"), read_file, parser)
    yield from directory.classify_files(names)
    # Of two METS files for the same pages, the one that defines articles is used.
    for name in sorted(
        directory.mets, key=lambda name: not find_article_divisions(directory.mets[name])
    ):
        yield from directory.read_mets_issue(name)
    for name in list(directory.unclaimed):
        yield from directory.read_lone_page(name)


class _IssueDirectory:
    def __init__(
        self, path: str, read_file: Callable[[str], bytes], calendar: TimestampParser
    ) -> None:
        self._path, self._read, self._calendar = path, read_file, calendar
        self.mets: dict[str, etree._Element] = {}
        self.unclaimed: dict[str, bytes | None] = {}  # ALTO files
        self._names_by_lower_case: dict[str, str] = {}

    def classify_files(self, names: Sequence[str]) -> Iterator[Item]:
        free_bytes = _MAX_CACHED_BYTES
        self._names_by_lower_case = {name.lower(): name for name in sorted(names)}
        for name in sorted(names):
            data = self._read(name)
            try:
                root = None if _ALTO_ROOT.match(data[:4096]) else parse_xml(data, MAX_METS_BYTES)
            except InputError as error:
                yield name, RejectedRecord(str(error))
                continue
            if root is None or get_local_name(root).lower() == "alto":
                free_bytes -= len(data)
                self.unclaimed[name] = data if free_bytes > 0 else None
            elif get_local_name(root) == "mets":
                self.mets[name] = root
            else:
                yield name, _build_skipped("it is XML, but neither METS nor ALTO")

    def read_mets_issue(self, name: str) -> Iterator[Item]:
        root = self.mets[name]
        if not find_page_divisions(root):
            yield name, _build_skipped("it is METS, but lists no pages of an issue")
            return
        try:
            mets = parse_issue(root)
            issue = identify_mets_issue(root, mets, f"{self._path}/{name}", self._calendar)
        except InputError as error:
            yield name, RejectedRecord(str(error))
            return
        altos: dict[str, Alto] = {}
        names_by_page: dict[int, str] = {}
        missing = []
        for number, page in enumerate(mets.pages, 1):
            for listed_name in dict.fromkeys(ref for ref in page if ref.lower().endswith(".xml")):
                if not (alto_name := self._names_by_lower_case.get(listed_name.lower())):
                    missing.append(listed_name)
                elif alto_name in self.unclaimed:
                    alto = self._claim(alto_name, number, _select_scan(page))
                    if isinstance(alto, RejectedRecord):
                        yield alto_name, alto
                    else:
                        altos[alto_name] = alto
                        names_by_page[number] = alto_name
        if not altos:
            yield name, _build_skipped("no ALTO file beside it is left for it to describe")
            return
        cause = f"{len(missing)} of its ALTO files are missing, such as {min(missing, default='')}"
        yield name, RejectedRecord(f"{cause}; restore them") if missing else None
        structured_pages = set()
        for segment in extract_mets_segments(root, {key.lower(): altos[key] for key in altos}):
            pages = [line.page for line in (*segment.heading, *segment.body, *segment.captions)]
            structured_pages.update(pages)
            if article := issue.build_article(segment):
                yield names_by_page.get(pages[0], name), article
        for alto_name, alto in altos.items():
            if any(line.page in structured_pages for line in alto.lines):
                yield alto_name, None
            else:
                yield from _read_unstructured_page(alto_name, alto, issue)

    def read_lone_page(self, name: str) -> Iterator[Item]:
        path = f"{self._path}/{name}"
        page_match = _PAGE_IN_NAME.search(name)
        alto = self._claim(name, int(page_match[1]) if page_match else None)
        if isinstance(alto, RejectedRecord):
            yield name, alto
            return
        try:
            yield from _read_unstructured_page(name, alto, identify_issue(path, self._calendar))
        except InputError as error:
            yield name, RejectedRecord(str(error))

    def _claim(self, name: str, page: int | None, image: str = "") -> Alto | RejectedRecord:
        data = self.unclaimed.pop(name) or self._read(name)
        try:
            return read_alto(parse_xml(data, MAX_METS_BYTES), page, image)
        except InputError as error:
            return RejectedRecord(str(error))


def _read_unstructured_page(name: str, alto: Alto, issue: Issue) -> list[Item]:
    articles = filter(None, map(issue.build_article, segment_page(alto.lines)))
    items: list[Item] = [(name, article) for article in articles]
    return items or [(name, _build_skipped("the page has no text"))]


def _select_scan(names: list[str]) -> str:
    scans = (name for ext in _SCAN_EXTENSIONS for name in names if name.lower().endswith(f".{ext}"))
    return next(scans, "")


def _build_skipped(reason: str) -> RejectedRecord:
    return RejectedRecord(reason, status="skipped")
