"""Identifies a file's issue by its METS or its path, and converts segments to articles."""

import datetime
import hashlib
import re
import textwrap
from typing import NamedTuple

from lxml import etree

from backnumber.align.readers.printed.prose import build_regions, join_lines, split_paragraphs
from backnumber.align.readers.printed.segmentation import Segment
from backnumber.align.readers.printed.structure import get_title
from backnumber.align.readers.records import Article
from backnumber.errors import InputError
from backnumber.formats.dates import find_date
from backnumber.formats.dates.timestamps import TimestampParser
from backnumber.formats.html.published import Edition
from backnumber.formats.mets import IssueMets

_GENERIC_NAME = re.compile(
    r"\d{0,4}|\d{10,}[a-z]?|alto|mets|ocr|xml|text|data|morning|evening|[朝夕]刊"
    r"|(?:ed|seq|reel|box|vol|issue|page)[-_ ]?\d*",
    re.I,
)
_EDITIONS: dict[Edition, str] = {"morning": "朝刊|morning", "evening": "夕刊|evening"}
_OPENING_LENGTH = 80
_MIN_LETTERS = 5  # fewer are OCR noise from a rule or an image


class Issue(NamedTuple):
    key: str
    date: datetime.date
    outlet: str
    edition: Edition

    def build_article(self, segment: Segment) -> Article | None:
        lead, *rest = split_paragraphs(segment.body) or [""]
        captions = "\n".join(split_paragraphs(segment.captions))
        heading = join_lines(segment.heading)  # may go on with a subtitle
        headline = heading if heading.startswith(segment.title) else segment.title
        headline = headline or _build_fallback_headline(lead or captions)
        if sum(map(str.isalpha, "".join([headline, lead, *rest]))) < _MIN_LETTERS:
            return None
        return Article(
            f"{self.key}-{segment.id}",
            self.date,
            headline,
            captions,
            lead,
            "\n".join(rest),
            self.edition,
            self.outlet,
            regions=build_regions([*segment.heading, *segment.body, *segment.captions]),
        )


def identify_mets_issue(
    root: etree._Element, mets: IssueMets, path: str, calendar: TimestampParser
) -> Issue:
    # Articles have titles too, so only the section with the issue's date is searched.
    sections = [s for s in root.iterfind("{*}dmdSec") if s.find(".//{*}dateIssued") is not None]
    label = root.get("LABEL", "")
    if match := find_date(label):
        label = label[: match.start]
    outlet = next(filter(None, map(get_title, sections)), label).strip(" ,.-(")
    host = root.findtext("{*}dmdSec//{*}relatedItem[@type='host']/{*}identifier") or ""
    details = root.iterfind("{*}dmdSec//{*}detail[@type='edition']/*")
    edition = " ".join(node.text or "" for node in [*details, *root.iterfind(".//{*}edition")])
    return identify_issue(path, calendar, mets.date, outlet, mets.lccn or host.strip(), edition)


def identify_issue(
    path: str,
    calendar: TimestampParser,
    day: str = "",
    outlet: str = "",
    id: str = "",
    edition: str = "",
) -> Issue:
    """Missing values are taken from `path`. Raises InputError."""
    try:
        timestamp = calendar.parse_cells(day) if day else calendar.parse_path(path)
    except ValueError as error:
        raise InputError(str(error)) from None
    if not timestamp:
        raise InputError("neither a METS file nor its path dates it; put it in a folder YYYY-MM-DD")
    title, tail = _split_at_title(path)
    # Only the path below the title's directory is hashed, so a moved archive keeps its ids.
    digest = hashlib.sha256(tail.encode(errors="replace")).hexdigest()[:6]
    name = "_".join(re.findall(r"\w+", id or outlet or title))
    edition_text = " ".join(
        [edition, *(part for part in tail.split("/") if _GENERIC_NAME.fullmatch(part))]
    )
    editions = [key for key, words in _EDITIONS.items() if re.search(words, edition_text, re.I)]
    return Issue(
        f"{name}-{timestamp.date:%Y%m%d}-{digest}",
        timestamp.date,
        outlet or id or title,
        editions[0] if len(editions) == 1 else "",
    )


def _split_at_title(path: str) -> tuple[str, str]:
    """Return the nearest directory that is neither a date nor generic, and the path below it."""
    parts = path.split("/")
    for index in reversed(range(len(parts) - 1)):
        is_date = (match := find_date(parts[index])) and match.date.month
        if not (is_date or _GENERIC_NAME.fullmatch(parts[index])):
            return parts[index], "/".join(parts[index + 1 :])
    return "", path


def _build_fallback_headline(text: str) -> str:
    """Return the start of `text`, as a fallback for a missing headline."""
    sentence = text.partition("。")[0][: 2 * _OPENING_LENGTH]
    return textwrap.wrap(sentence, _OPENING_LENGTH)[0] if sentence.strip() else ""
