"""Dates in file names and table cells. An ambiguous date is never guessed."""

from backnumber.formats.dates.cells import parse_date
from backnumber.formats.dates.search import DateMatch, complete_date, find_date
from backnumber.formats.dates.written import (
    FIRST_DIGITAL_YEAR,
    YEAR,
    DateOrder,
    ParsedDate,
    infer_date_orders,
    resolve_date,
)

__all__ = [
    "FIRST_DIGITAL_YEAR",
    "YEAR",
    "DateMatch",
    "DateOrder",
    "ParsedDate",
    "complete_date",
    "find_date",
    "infer_date_orders",
    "parse_date",
    "resolve_date",
]
