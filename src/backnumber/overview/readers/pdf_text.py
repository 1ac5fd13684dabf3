"""Extracts a PDF's text as paragraphs, without running heads and page numbers."""

import math
import re
from collections import Counter
from contextlib import closing, suppress
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium

from backnumber.formats.images.pdf_rendering import open_first_page
from backnumber.formats.images.pixels import UnreadableImageError
from backnumber.formats.rejections import RejectedRecord
from backnumber.overview.readers.plain_text import extract_title
from backnumber.overview.readers.records import Source

MAX_PAGES = 5_000
_MARGIN_LINES = 2
_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at a line's end
_LINE = re.compile(rf"[^\r\n{_HYPHEN}]+{_HYPHEN}?")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\xad]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PAGE_NUMBER = re.compile(r"\W*(?i:page )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d+| ?ページ)?\W*")
_ENDS_SENTENCE = re.compile(r"[.!?:。！？][\"'”’)」』）]*$")
_BULLET = re.compile(r"[•●▪◦・■]|[-–*] ")
_UNSPACED = re.compile("[⺀-鿿＀-￯]")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)?")
_PLACEHOLDER = re.compile(r"(?i)untitled|microsoft \w+ -|\.\w{3,4}$|^\W*$|^無題")


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    height: float


def read_pdf_text(data: bytes) -> Source | RejectedRecord:
    try:
        with open_first_page(data) as first:  # which holds PDFium's lock
            document = first.pdf
            if len(document) > MAX_PAGES:
                return RejectedRecord(f"the PDF has more than {MAX_PAGES:,} pages; split it")
            pages = [_extract_lines(page) for page in document]
            title = ""
            with suppress(UnicodeError):
                title = document.get_metadata_value("Title").strip()
    except UnreadableImageError as error:
        return RejectedRecord(str(error))
    if not (lines := _remove_margins(pages)):
        return RejectedRecord(
            "the PDF has no text, as in a scan; run OCR on it first", status="skipped"
        )
    text = "\n\n".join(_build_paragraphs(lines))
    return Source("", extract_title(text[:4000]) if _PLACEHOLDER.search(title) else title, "", text)


def _extract_lines(page: pdfium.PdfPage) -> list[_Line]:
    lines = []
    with closing(page), closing(page.get_textpage()) as text_page:
        page_text, offset, counted_until = text_page.get_text_range(errors="replace"), 0, 0

        def get_char_box(text_index: int) -> list[float]:
            index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text_page, text_index)
            edges = text_page.get_charbox(max(index, 0), loose=True)
            # A corrupt size or position overflows PDFium's floats, but the text is still valid.
            return [edge if math.isfinite(edge) else 0 for edge in edges]

        for match in _LINE.finditer(page_text):
            if text := " ".join(_UNPRINTABLE.sub("", match[0]).translate(_LIGATURES).split()):
                offset += _count_utf16_units(page_text[counted_until : match.start()])
                counted_until = match.start()
                left, bottom, _, top = get_char_box(offset + len(match[0]) - len(match[0].lstrip()))
                right = get_char_box(offset + _count_utf16_units(match[0].rstrip()) - 1)[2]
                lines.append(_Line(text, left, right, bottom, top - bottom))
    return lines


def _count_utf16_units(text: str) -> int:
    """PDFium's text indices count UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2


def _remove_margins(pages: list[list[_Line]]) -> list[_Line]:
    """A running head recurs, apart from its digits, at the top or bottom of several pages."""

    def get_key(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text).strip(), round(line.baseline / 10)

    by_height = (sorted(page, key=lambda line: line.baseline) for page in pages)
    margins = [{*page[:_MARGIN_LINES], *page[-_MARGIN_LINES:]} for page in by_height]
    key_counts = Counter(key for margin in margins for key in set(map(get_key, margin)))
    min_count = 2 if len(pages) < 6 else 3
    return [
        line
        for page, margin in zip(pages, margins, strict=True)
        for line in page
        if line not in margin
        or not (key_counts[get_key(line)] >= min_count or _PAGE_NUMBER.fullmatch(line.text))
    ]


def _build_paragraphs(lines: list[_Line]) -> list[str]:
    word_counts = Counter(word.lower() for line in lines for word in _WORD.findall(line.text))
    gaps = [above.baseline - below.baseline for above, below in pairwise(lines)]
    widths = [line.right - line.left for line in lines]
    min_column_width = 0.45 * sorted(widths)[len(widths) * 9 // 10]
    paragraphs = [[lines[0].text]]
    for index, (above, below) in enumerate(pairwise(lines)):
        window = slice(max(index - 6, 0), index + 7)
        full_width = max(sorted(widths[window])[len(widths[window]) * 3 // 4], min_column_width)
        leading = min((gap for gap in gaps[window] if gap > above.height / 2), default=0)
        if _continues_paragraph(
            above, below, widths[index] / max(full_width, 1), min(leading, 2.2 * above.height)
        ):
            paragraphs[-1][-1] = _join_line_end(above.text, below.text, word_counts)
            paragraphs[-1].append(below.text)
        else:
            paragraphs.append([below.text])
    return ["".join(parts).replace(_HYPHEN, "-") for parts in paragraphs]


def _continues_paragraph(above: _Line, below: _Line, width_ratio: float, leading: float) -> bool:
    """Return whether `below` continues the paragraph of `above`, possibly in the next column."""
    has_stop, gap = _ENDS_SENTENCE.search(above.text), above.baseline - below.baseline
    if _BULLET.match(below.text):
        return False
    if above.text.endswith(_HYPHEN) or (
        below.text[0].islower() and not has_stop and width_ratio > 0.5
    ):
        return True
    is_resized = abs(above.height - below.height) > 0.15 * above.height
    if gap > 1.3 * leading or (is_resized and (has_stop or width_ratio < 0.85 or gap < 0)):
        return False
    if has_stop and (gap < 0 or below.left - above.left > 0.7 * above.height):
        return False
    return width_ratio > (0.88 if has_stop else 0.7)


def _join_line_end(above: str, below: str, word_counts: Counter[str]) -> str:
    """Return `above` with its joiner. `word_counts` decides whether a hyphen is kept."""
    if not above.endswith((_HYPHEN, "-")) or above[-2:-1].isspace():
        return above if _UNSPACED.match(above[-1]) or _UNSPACED.match(below) else f"{above} "
    stem = above[:-1]
    head, tail = re.split(r"[^\w-]", stem)[-1].lower(), re.split(r"\W", below)[0].lower()
    if not head.isalpha() or not below[0].islower():
        return f"{stem}-"
    # Each half was counted once as a word, here.
    is_compound = word_counts[f"{head}-{tail}"] or (
        min(len(head), len(tail)) > 3 and word_counts[head] > 1 and word_counts[tail] > 1
    )
    return f"{stem}-" if is_compound and not word_counts[head + tail] else stem
