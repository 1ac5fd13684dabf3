"""An issue's METS file: its title, date, edition and order of pages."""

from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from backnumber.errors import InputError
from backnumber.formats.dates import parse_date, resolve_date
from backnumber.formats.safe_xml import get_local_name, parse_xml

MAX_METS_BYTES = 32 * 2**20
_HREF = "{http://www.w3.org/1999/xlink}href"
_PAGE_TYPES = ("page", "title_page", "content_page")


class IssueMets(NamedTuple):
    """It is stored as JSON. A field that the file does not have is empty."""

    lccn: str
    date: str
    edition: str
    reel: str
    pages: list[list[str]]  # each page's file names, in reading order; none for a missing page


def read_issue_mets(data: bytes) -> IssueMets:
    """Pages are numbered across the whole structMap, and not per section."""
    root = parse_xml(data, MAX_METS_BYTES)
    if get_local_name(root) != "mets":
        raise InputError("it is XML, but not METS")
    return parse_issue(root)


def parse_issue(root: etree._Element) -> IssueMets:
    files, divisions = get_file_names(root), find_page_divisions(root)
    if not divisions:
        raise InputError("its structMap lists no pages")
    pages = [
        [
            name
            for part in division.iter("{*}fptr", "{*}area")
            for name in files.get(part.get("FILEID", ""), [])
        ]
        for division in divisions
    ]
    # If the sequence numbers start at 3, the first two pages are missing.
    starts = [(start.text or "").strip() for start in root.iterfind(".//{*}extent/{*}start")]
    if len(starts) == len(pages) and all(start.isdecimal() and len(start) < 4 for start in starts):
        pages[:0] = [[] for _ in range(min(map(int, starts)) - 1)]

    def find_text(path: str) -> str:
        return (root.findtext(f"{{*}}dmdSec//{{*}}{path}") or "").strip()

    dates = [node.text for node in root.iterfind(".//{*}dateIssued") if not node.get("qualifier")]
    date = (dates[0] or "").strip() if dates else find_text("dateIssued")
    try:
        if date:
            resolve_date(parse_date(date))
    except ValueError as error:
        raise InputError(f"its dateIssued is unusable: {error}") from None
    return IssueMets(
        lccn=find_text("identifier[@type='lccn']").replace(" ", ""),
        date=date,
        edition=find_text("detail[@type='edition']/{*}number"),
        reel=find_text("identifier[@type='reel number']"),
        pages=pages,
    )


def get_file_names(root: etree._Element) -> dict[str, list[str]]:
    """Return the base names of each file, by its ID."""
    return {
        file.get("ID", ""): [
            get_base_name(unquote(href))
            for location in file.iterfind("{*}FLocat")
            if (href := location.get(_HREF) or location.get("href"))
        ]
        for file in root.iterfind("{*}fileSec//{*}file")
    }


def get_base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].strip()


def get_division_type(division: etree._Element) -> str:
    return division.get("TYPE", "").lower().rpartition(":")[2]


def find_page_divisions(root: etree._Element) -> list[etree._Element]:
    for structure in root.iterfind("{*}structMap"):
        if pages := [
            div for div in structure.iter("{*}div") if get_division_type(div) in _PAGE_TYPES
        ]:
            return pages
    return []
