"""The path template of --pattern, such as `{title}/{day}.{month}.{year}_{page}.*`."""

import re
import unicodedata
from collections import Counter

from backnumber.errors import InputError
from backnumber.formats.dates import YEAR, ParsedDate, parse_date
from backnumber.formats.dates.calendar_words import parse_month

_MONTH = r"[^\W\d_]{3,12}"
_GAP = r"[-_.,/ ]{0,2}"
_DAY = r"\d\d?(?:st|nd|rd|th|er)?"
_FIELDS = {
    "title": r"[^/]+?",
    "date": rf"(?<!\d)(?:\d{{8}}|\d{{1,4}}[-_./ 年]\d\d?[-_./ 月]\d{{1,4}}日?"
    rf"|(?:{_DAY}{_GAP})?{_MONTH}{_GAP}(?:{_DAY}{_GAP})?{YEAR}|{YEAR}(?:[-_./]?\d\d)?)",
    "year": r"\d{4}|\d\d",
    "month": rf"\d\d?|{_MONTH}",
    "day": r"\d\d?",
    "edition": r"[^\W_]{1,20}(?:-\d\d?)??",
    "page": r"\d{1,8}",
    "reel": r"[^\W_]{1,20}(?:[-_]\d{1,8})??",
}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_NUMBER_FIELDS = {"{year}", "{month}", "{day}", "{page}"}
_WILDCARDS = ("*", "{title}")


class PathPattern:
    """Matches the end of a path. `*` and `{title}` do not match a slash."""

    def __init__(self, template: str) -> None:
        text = unicodedata.normalize("NFC", template).replace("\\", "/").removeprefix("./")
        # The extension is always optional. Without ".*", a title may contain a period.
        text = re.sub(r"(?<=\{title\})\.\*$", "", text.strip("/"))
        text = re.sub(r"\*+", "*", text)
        parts = [part for part in re.split(rf"({_PLACEHOLDER.pattern}|\*)", text) if part]
        if error := _find_template_error(parts):
            raise InputError(
                f"--pattern '{template}' {error}; write it like "
                "'{title}/{day}.{month}.{year}_{page}.*', with the fields " + ", ".join(_FIELDS)
            )
        self._depth = text.count("/") + 1
        self._extra_depth = 2 if "{date}" in parts else 0  # a date may span three directories
        self._fields = [part[1:-1] for part in parts if part.startswith("{")]
        self._regex = re.compile(_build_regex(parts), re.I)

    def match(self, path: str) -> dict[str, str] | None:
        components = unicodedata.normalize("NFC", path).split("/")
        for depth in range(self._depth + self._extra_depth, self._depth - 1, -1):
            if match := self._regex.fullmatch("/".join(components[-depth:])):
                return dict(zip(self._fields, match.groups(), strict=True))
        return None


def parse_date_fields(fields: dict[str, str]) -> ParsedDate | None:
    """Return the date in the matched `fields`, if there is one. Raises ValueError."""
    if "date" in fields:
        return parse_date(fields["date"])
    if "year" not in fields:
        return None
    text = "-".join(fields[name] for name in ("year", "month", "day") if name in fields)
    month = fields.get("month", "0")
    if not month.isdecimal() and not parse_month(month):
        raise ValueError(f"'{month}' is not the name of a month; correct the name or --pattern")
    if len(fields["year"]) == 4 and not re.fullmatch(YEAR, fields["year"]):
        raise ValueError(f"'{fields['year']}' is no year from 1600 to 2049; correct --pattern")
    year = int(fields["year"]) if len(fields["year"]) == 4 else 0
    return ParsedDate(text, year, parse_month(month) or int(month), int(fields.get("day", 0)))


def _find_template_error(parts: list[str]) -> str:
    counts = Counter(part[1:-1] for part in parts if _PLACEHOLDER.fullmatch(part))
    if unknown := sorted(counts.keys() - _FIELDS.keys()):
        return f"has the unknown field {{{unknown[0]}}}"
    if any(set(part) & set("{}") and not _PLACEHOLDER.fullmatch(part) for part in parts):
        return "has an unmatched brace"
    if not counts:
        return "has no field"
    if any(count > (1 if name in ("edition", "reel") else 2) for name, count in counts.items()):
        return "repeats a field too often"
    if "date" not in counts:
        for name, required in (("day", "month"), ("month", "year")):
            if name in counts and required not in counts:
                return f"has {{{name}}} without {{{required}}}"
    return ""


def _build_regex(parts: list[str]) -> str:
    """Build the regular expression. Each wildcard is in an atomic group, so none backtracks."""
    pieces = ["(?>" if parts[0] in _WILDCARDS else r"(?>[^/]*?(?<![^\W_])"]
    for previous, part, following in zip(["", *parts[:-1]], parts, [*parts[1:], ""], strict=True):
        if part in _WILDCARDS and previous:
            pieces.append(")(?>")
        if part == "*":
            pieces.append("[^/]*?")
        elif part.startswith("{"):
            field = _FIELDS[part[1:-1]]
            if part in ("{day}", "{month}") and _NUMBER_FIELDS & {previous, following}:
                field = field.replace(r"\d\d?", r"\d\d")  # 1111921 is ambiguous
            # A number field must not match part of a longer number.
            is_number = part in _NUMBER_FIELDS or part == "{date}"
            lookbehind = r"(?<!\d)" if is_number and previous in _WILDCARDS else ""
            lookahead = r"(?!\d)" if is_number and following in _WILDCARDS else ""
            pieces.append(f"{lookbehind}({field}){lookahead}")
        else:
            pieces.append(re.escape(part))
    return "".join(pieces) + r"(?:\.\w{2,4})?\Z)"
