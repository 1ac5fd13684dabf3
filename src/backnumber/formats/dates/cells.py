"""Parse a table cell that contains only a date."""

import re
import unicodedata

from backnumber.formats.dates.calendar_words import WEEKDAYS, fold_accents, parse_month
from backnumber.formats.dates.search import find_date
from backnumber.formats.dates.written import ParsedDate

_ARTICLES = ("the", "den", "le")
_TIME = re.compile(
    r"(?:T|\s+(?:at )?)\d\d?(?:[:.]\d\d){1,2}(?:[.,]\d+)?\s*(?:[ap]\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:[+-]\d\d:?(?:\d\d)?)?$|T\d{4,6}Z?$",
    re.I,
)


def parse_date(cell: str) -> ParsedDate:
    """Parse one date, with an optional weekday or time. Raises ValueError."""
    text = unicodedata.normalize("NFKC", cell).strip().lstrip("'")
    text = re.sub("[‐-―−]", "-", " ".join(text.split())).removesuffix(".0")
    if not text:
        raise ValueError("the date is empty; write it as YYYY-MM-DD")
    for candidate in (_TIME.sub("", text), text):
        if match := find_date(candidate):
            words = re.findall(r"[^\W_]+", f"{candidate[: match.start]} {candidate[match.end :]}")
            if all(fold_accents(word) in WEEKDAYS or word in _ARTICLES for word in words):
                return match.date
    if re.fullmatch(r"\d{1,5}([.,]\d+)?", text):
        raise ValueError(
            f"'{cell}' is no year from 1600 to 2049 and may be a spreadsheet's serial number; "
            "format the column as YYYY-MM-DD"
        )
    is_month_and_year = text[-2:].isdigit() and parse_month(text[:-2].strip("-. "))
    if is_month_and_year or re.fullmatch(r"\d{6}", text):
        return ParsedDate(text, 0, 1, 1)
    raise ValueError(f"'{cell}' is not a date from 1600 to 2049; write it as YYYY-MM-DD")
