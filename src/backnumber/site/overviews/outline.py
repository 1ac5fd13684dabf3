"""Grouping an article's excerpts into sections and paragraphs, with numbered references."""

import re
from itertools import groupby
from posixpath import commonpath, relpath

from backnumber.overview.result import is_lead
from backnumber.site.addresses import get_media_url, sanitize_web_url
from backnumber.site.redaction import redact_path
from backnumber.site.rendering import detect_language
from backnumber.site.schemas import Row

# A paragraph ends with the excerpt that exceeds this many characters.
_TARGET_PARAGRAPH_LENGTH = 550
_MESSAGES = {
    "en": {"references": "References", "empty": "No source was found for this section."},
    "ja": {"references": "出典", "empty": "この節に使える資料は見つかりませんでした。"},
}
# A source's citation markers, which readers would mistake for the article's.
_CITATION_MARKERS = re.compile(r"(?<=[.,;。、])(?:\[\d+\])+")


def build_outline(
    subject: str, headings: list[str], rows: list[Row], is_dossier: bool, store_root: str
) -> Row:
    language = detect_language("".join(row["text"] for row in rows))
    separator = "" if language == "ja" else " "
    rows = [dict(row) for row in rows]
    for row in rows:
        text = re.sub(r"\s*\n\s*", separator, _CITATION_MARKERS.sub("", row["text"]))
        row["text"] = " ".join(text.split())
        if is_dossier and row["date"]:
            row["text"] = f"{row['date']}: {row['text']}"
    by_reference = {row["reference"]: row for row in rows}
    by_section = {key: list(group) for key, group in groupby(rows, key=lambda row: row["section"])}
    return _MESSAGES[language] | {
        "subject": " ".join(subject.split()),
        "language": language,
        "separator": separator,
        "sections": [
            (
                "" if index == 0 and is_lead(heading) else heading,
                _group_paragraphs(by_section.get(heading, []), is_dossier),
            )
            for index, heading in enumerate(headings)
        ],
        "sources": {
            number: _describe_source(row, rows, store_root) for number, row in by_reference.items()
        },
    }


def _group_paragraphs(rows: list[Row], is_dossier: bool) -> list[list[Row]]:
    paragraphs: list[list[Row]] = []
    length = 0
    for row in rows:
        if not paragraphs or is_dossier or length > _TARGET_PARAGRAPH_LENGTH:
            paragraphs.append([])
            length = 0
        paragraphs[-1].append(row)
        length += len(row["text"])
    return paragraphs


def _describe_source(row: Row, rows: list[Row], store_root: str) -> tuple[str, str, str]:
    """Return the name, the URL (of a web page, scan or recording) and the locator of a source."""
    url = sanitize_web_url(row["url"])
    if row["place"] and re.match(r"file:///.*#(?:t|xywh)=", row["url"]):
        url = get_media_url(row["url"], store_root)
    # The id of a web search result is its URL.
    source_id = sanitize_web_url(row["source_id"]) or row["source_id"]
    paths = {other["path"] for other in rows if other["source_id"] == row["source_id"]}
    file_name = redact_path(row["path"])
    if len(set(map(redact_path, paths))) < len(paths):
        file_name = relpath(f"/{row['path']}", commonpath([f"/{path}" for path in paths]))
    locator = ", ".join(filter(None, (row["place"], source_id)))
    if len(paths) > 1:
        locator += f" in {file_name}"
    locator = " ".join(locator.split())
    return " ".join(row["source_title"].split()) or locator, url, locator
