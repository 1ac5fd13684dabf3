"""Selects the publication date among the dates on and around a page."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from backnumber.align.readers.web.local_day import PageContext, find_local_day, get_day
from backnumber.formats.dates.zones import ZoneResolver
from backnumber.formats.html import published
from backnumber.formats.html.lines import CAPTION, LINK, Line
from backnumber.formats.html.metadata import Metadata
from backnumber.formats.html.parts import is_text
from backnumber.formats.html.published import Edition

_SIGN_OFF = re.compile(r"[（(\[【〔][^（(\[【〔]{6,50}(?:[（(].[）)][^（(]{0,30})?[）)\]】〕]$")
_WIRE_OPENING = re.compile(r"[A-Z]{3}[^.]{0,30}, \w+\.? \d\d?, \d{4}(?=\s*[-–—(])|【[^】]{4,30}】")
_LABELLED = re.compile(r"\d[:：時]\d|[朝夕]刊|配信|公開|掲載|付|published|posted|edition", re.I)
_NUMERIC_DATE = re.compile(r"(?<!\d)\d\d?([-./])\d\d?\1\d{4}")
_EDITION_ALONE = re.compile(r"\W*(?:\w{0,8}\s?[朝夕]刊.{0,10}|\w+ edition\W*)", re.I)


class Datelines(NamedTuple):
    close: list[str]  # beside the headline, or at the foot of the text
    distant: list[str]  # further up, where a site may print the day of the visit
    numeric: list[str]  # below the headline, such as 03/04/1998, which only a timestamp can settle
    lead: str  # the first paragraph, which may open with a city and a date


def find_datelines(lines: list[Line], headline_index: int, after: list[Line]) -> Datelines:
    indices = [i for i in range(headline_index, len(lines)) if is_text(lines[i])] or [len(lines)]
    last = indices[-1]
    # A summary may stand between the headline and the dateline.
    below = lines[headline_index + 1 : min(indices[:2][-1] + 1, headline_index + 20)]
    above = lines[:headline_index][::-1][:12]
    adjacent = next((i for i, line in enumerate(above[:2]) if line.marks & LINK), 2)
    footer = (lines[last:] + after)[:4]
    brackets = [_WIRE_OPENING.match(line.text) for line in lines[indices[0] : indices[0] + 1]]
    brackets += [_SIGN_OFF.search(line.text[-80:]) for line in lines[last : last + 1]]
    # A bare date above the headline may be the site's clock; one with a time or label is not.
    labelled = [line for line in above[:adjacent] if line.timestamp or _LABELLED.search(line.text)]
    close = [*_extract_datelines(below), *_extract_datelines(labelled), *_extract_datelines(footer)]
    close += (match[0] for match in brackets if match and published.is_dateline(match[0]))
    lead = "".join(line.text for line in lines[indices[0] : indices[0] + 1])
    short = (line.text for line in below if not (is_text(line) or line.marks & (CAPTION | LINK)))
    return Datelines(
        close, list(_extract_datelines(above)), list(filter(_NUMERIC_DATE.search, short)), lead
    )


def find_publication_date(
    path: str,
    metadata: Metadata,
    datelines: Datelines,
    links: Iterable[str],
    zones: ZoneResolver,
    captured: datetime.date | None,
) -> tuple[datetime.date | None, Edition]:
    """Return the local day and edition. `captured` is a date, or a datetime with an offset."""

    def parse_first(texts: list[str], anchor: datetime.date | None) -> datetime.date | None:
        return next(filter(None, (published.parse_timestamp(text, anchor) for text in texts)), None)

    close = list(map(published.strip_update_time, datelines.close))
    distant = list(map(published.strip_update_time, datelines.distant))
    timestamp = parse_first(metadata.dates, None)
    if not timestamp:
        path_day = published.find_day_in_path(metadata.url) or published.find_day_in_path(path)
        anchor = path_day or (captured and get_day(captured, zones.zone))
        timestamp = parse_first(close, anchor) or path_day
        # Some sites call every article's only date its update.
        timestamp = timestamp or parse_first(datelines.close, anchor)
        timestamp = timestamp or parse_first(distant, anchor) or captured
    if not timestamp and datelines.close:
        # A dateline without a year takes it from the page's latest dated link, a little earlier.
        link_day = max(filter(None, map(published.find_day_in_path, links)), default=None)
        timestamp = parse_first(
            datelines.close, link_day and link_day + datetime.timedelta(days=120)
        )
    url = metadata.url if "//" in metadata.url else path if path.startswith("http") else ""
    dates = [*metadata.dates, *close, *map(published.strip_update_time, datelines.numeric)]
    page = PageContext(dates, datelines.lead, url, metadata.site)
    day = timestamp and find_local_day(timestamp, page, zones)
    edition: Edition = next(filter(None, map(published.find_edition, close)), "")
    if not edition and (edition := published.find_edition_in_path(path)):
        # Tuesday's morning paper says nothing of a page that went up on Monday.
        return day, edition if published.find_day_in_path(path) in (None, day) else ""
    for text in () if edition else filter(published.find_edition, distant):
        stated = published.parse_timestamp(text, day)
        if stated and get_day(stated, zones.zone) == day:
            return day, published.find_edition(text)
    return day, edition


def _extract_datelines(lines: list[Line]) -> Iterator[str]:
    for text, marks, timestamp in lines:
        if marks & CAPTION or (marks & LINK and len(text) > 24):
            continue
        if timestamp and len(text) < 160:
            # A <time> is the more exact, but only its line says whether it is that of an update.
            yield timestamp if published.strip_update_time(text) else f"updated {timestamp}"
        if published.is_dateline(text) or (not marks & LINK and _EDITION_ALONE.fullmatch(text)):
            yield text
