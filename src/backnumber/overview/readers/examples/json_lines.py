"""Parses JSON examples: {title, lead, sections: [{heading, text}]}, or {title, text}."""

import re
from collections.abc import Iterator
from typing import Any

from backnumber.errors import InputError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.json_rows import parse_json_rows
from backnumber.formats.tabular.tables import normalize_heading
from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.markdown import parse_markdown_example
from backnumber.overview.readers.examples.outline import SkippedPage, build_example, clean_text
from backnumber.overview.readers.examples.wikitext import REDIRECT_PATTERN, parse_wikitext_example
from backnumber.overview.readers.records import Example

_HINT = 'write {"title": "...", "sections": [{"heading": "...", "text": "..."}]}'
_TEXT_KEYS = ("text", "content", "body", "paragraphs", "wikitext", "markdown")
_WIKI_HEADING = re.compile(r"^==+[^=\n].*==", re.MULTILINE)
_MARKDOWN_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)


def parse_json_examples(text: str) -> Iterator[Example | RejectedRecord]:
    rejections: list[RejectedRecord] | None = []  # buffered until the first valid row
    for item in parse_json_rows(text):
        result = item if isinstance(item, RejectedRecord) else _parse_row(*item)
        if (
            rejections is not None
            and isinstance(result, RejectedRecord)
            and result.status == "unreadable"
        ):
            rejections.append(result)
        else:
            yield from (*(rejections or ()), result)
            rejections = None
    if rejections is not None:
        cause = f"at row {rejections[0].row} {rejections[0].reason}" if rejections else _HINT
        raise InputError(f"no row can be read; {cause}")


def parse_text_example(title: str, text: str) -> Example:
    """Parse `text` as wikitext or Markdown, by its markup."""
    limits.check_markup(text, "")
    is_wikitext = _WIKI_HEADING.search(text) or REDIRECT_PATTERN.match(text)
    if is_wikitext or ("{{" in text and not _MARKDOWN_HEADING.search(text)):
        return parse_wikitext_example(title, text)
    return parse_markdown_example(title, text, keep_title=True)


def _parse_row(row: int, value: object) -> Example | RejectedRecord:
    try:
        return _parse_object(value)._replace(row=row)
    except SkippedPage as skipped:
        return skipped.build_rejection(row)
    except InputError as error:
        return RejectedRecord(clean_text(str(error)), row)


def _parse_object(value: object) -> Example:
    fields = _normalize_keys(value, "it")
    if not (title := _get_text(fields, "title", "name", "subject")).strip():
        raise InputError(f"it has no title; {_HINT}")
    sections = fields.get("sections")
    if not sections and (text := _get_text(fields, *_TEXT_KEYS)):
        return parse_text_example(title, text)
    if isinstance(sections, dict):
        sections = [{"heading": heading, "text": text} for heading, text in sections.items()]
    if not isinstance(sections, list):
        raise InputError(f"it has neither a list of sections nor a text; {_HINT}")
    lead = _get_text(fields, "lead", "summary", "abstract", "intro")
    parts = [_parse_section(section, 1) for section in sections]
    if parts and not parts[0][0].strip():
        lead = f"{lead}\n\n{parts[0][1]}"
    return build_example(title, lead, parts)


def _parse_section(value: object, depth: int) -> tuple[str, str]:
    limits.check_nesting(depth)
    fields = _normalize_keys(value, "a section")
    subsections = fields.get("subsections") or fields.get("sections") or []
    if not isinstance(subsections, list) or not (subsections or fields.keys() & _TEXT_KEYS):
        raise InputError(f"a section has no text; {_HINT}")
    texts = [
        _get_text(fields, *_TEXT_KEYS),
        *(_parse_section(child, depth + 1)[1] for child in subsections),
    ]
    return _get_text(fields, "heading", "title", "name", "header"), "\n\n".join(filter(None, texts))


def _normalize_keys(value: object, description: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{description} is not a JSON object; {_HINT}")
    return {normalize_heading(key[:100]): item for key, item in value.items()}


def _get_text(fields: dict[str, Any], *keys: str) -> str:
    key = next((key for key in keys if fields.get(key) is not None), None)
    value = fields[key] if key else ""
    paragraphs = value if isinstance(value, list) else [value]
    if not all(isinstance(paragraph, str) for paragraph in paragraphs):
        raise InputError(f"a value of '{key}' is not text; {_HINT}")
    return "\n\n".join(paragraphs)
