"""Matches a table's headings to the requested columns."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from backnumber.errors import InputError
from backnumber.formats.tabular.cells import UNMAPPED, ColumnIndices, format_cell
from backnumber.formats.tabular.tables import normalize_heading


class Columns:
    """The requested columns, each with its alternative headings in order of preference.

    An entry of `required` may offer a choice, as "title or text". All the columns that have a
    heading of `repeated`, numbered or not, are read as the lines of one cell. The text of the
    column `verbatim` is not normalized.
    """

    def __init__(
        self,
        headings: Mapping[str, str],
        required: Sequence[str],
        repeated: str = "",
        date_in_path: bool = False,
        verbatim: str = "",
    ):
        self.keys = {
            name: [normalize_heading(heading) for heading in (name, *aliases.split())]
            for name, aliases in headings.items()
        }
        self.required, self.repeated, self.date_in_path = required, repeated, date_in_path
        self.verbatim = verbatim
        self._keeps_unmapped = False
        self.match_header = lru_cache(maxsize=256)(self._match_header)

    def copy_with_unmapped(self) -> Columns:
        """Return a copy whose records also have a cell for each column that is not requested."""
        columns = copy.copy(self)
        columns._keeps_unmapped = True
        columns.match_header = lru_cache(maxsize=256)(columns._match_header)
        return columns

    def count_matches(self, header: Sequence[object]) -> int:
        keys = set(_normalize_header(header))
        return sum(not keys.isdisjoint(aliases) for aliases in self.keys.values())

    def find_missing(self, header: Sequence[object]) -> list[str]:
        keys = _normalize_header(header)
        if self.date_in_path:
            keys.append("date")
        return [
            choice
            for choice in self.required
            if not any(self._find_indices(name, keys) for name in choice.split(" or "))
        ]

    def _match_header(self, header: tuple[object, ...]) -> ColumnIndices:
        if missing := self.find_missing(header):
            headings = ", ".join(map(format_cell, header))[:120]
            raise InputError(
                f"it has no column {quote_columns(missing)} (only: {headings}); add or rename"
            )
        keys = _normalize_header(header)
        matches = [
            (name, indices) for name in self.keys if (indices := self._find_indices(name, keys))
        ]
        for name, indices in matches:
            if len(indices) > 1 and name != self.repeated:
                raise InputError(f"two columns are named '{header[indices[0]]}'; keep one")
        if self._keeps_unmapped:
            mapped = {index for _, indices in matches for index in indices}
            matches += [
                (UNMAPPED + (format_cell(heading)[:60] or f"number {index + 1}"), [index])
                for index, heading in enumerate(header)
                if index not in mapped
            ]
        return matches

    def _find_indices(self, name: str, keys: list[str]) -> list[int]:
        aliases = self.keys[name]
        if name == self.repeated:
            return [index for index, key in enumerate(keys) if key.rstrip("0123456789") in aliases]
        best_key = next((key for key in aliases if key in keys), None)
        return [index for index, key in enumerate(keys) if key == best_key]


def _normalize_header(header: Iterable[object]) -> list[str]:
    return [normalize_heading(str(heading)[:200].strip(' "\n')) for heading in header]


def quote_columns(choices: Iterable[str]) -> str:
    return " and ".join(f"'{choice}'".replace(" or ", "' or '") for choice in choices)
