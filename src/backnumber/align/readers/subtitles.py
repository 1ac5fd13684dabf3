"""Parses SRT, WebVTT and ASS files into timed sentences and titles."""

import html
import re
import warnings
from collections.abc import Iterable, Iterator

import pysubs2

from backnumber.align.readers.segmentation import Line
from backnumber.errors import InputError
from backnumber.formats.decoding import decode_text

_TITLE_STYLE = re.compile(r"(?<!sub)title|headline|タイトル|見出し", re.I)
_RUBY_STYLE = re.compile(r"rub[iy]|furigana|ルビ", re.I)
_HALF_SIZE = re.compile(r"\\fscy(?:[1-5]?\d)(?!\d)")
_KANA_ONLY = re.compile(r"[\u3041-\u30ff\s]+")
# pysubs2 would take WebVTT's notes and cue names for the previous cue's text.
_VTT_CUE = re.compile(r"^.*-->.*\n(?:.+\n?)*", re.M)
_MARKUP = re.compile(r"<(r[tp])\b[^<>]*>[^<]*(?:</\1>)?|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{[^{}]*\}")
_INLINE_STAMP = re.compile(r"<[\d:.]+>")
_ANNOTATION = re.compile(
    r"""\[[^\[\]]{0,30}\] | ［[^［］]{0,30}］
      | (?:^|(?<=[\s。≪≫>＞])) [-\s]{0,30} [(（][^()（）]{0,30}[)）]  # a speaker or a sound
      | (?<=[\u3400-\u9fff]) [(（][\u3041-\u3096ー\s]+[)）]  # a reading
      | ^\s*(?:>>|-\s)?\s*[A-Z][A-Z .]{1,20}:\s | ^\s*(?:>>+|-\s) | ^\w{1,8}(?:≫|＞＞)
      | [♪♫♬]+[～〜~]*""",
    re.VERBOSE,
)
# Arrows, pictographs and the brackets of unseen speakers.
_SYMBOLS = re.compile(
    "[≪≫《》〈〉＜＞〓\u2190-\u21ff\u2600-\u27bf\u27f0-\u27ff\u2b00-\u2bff\u200e\u200f\ufe0f\ufeff\0]|^<|>$"
)
_ARIB = re.compile("[\U0001f100-\U0001faff\ue000-\uf8ff☎]")  # these may precede a speaker
_SENTENCE_END = re.compile(r"(?:[。｡！？!?]|(?<![A-Z])(?<!\b[DM][rs])(?<!Mrs)\.)[」』\"”]?$")
_FULL_STOP = re.compile(r"(?<=[。｡])(?![」』）)])")
_CONTINUATION_ARROW = re.compile(r"[→➡⇒]\s*$")
_UNSPACED_BREAK = re.compile(r"(?<=[\u3000-\uffef])\n|\n(?=[\u3000-\uffef])")
_SENTENCE_PAUSE_SECONDS, _SENTENCE_CHARACTERS = 2, 200


def read_subtitles(data: bytes) -> list[Line]:
    """Times are seconds from the file's start. Raises InputError."""
    try:
        text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise InputError("it is not text in a known encoding; save it as UTF-8") from None
    text = re.sub(r"\n{3,}", "\n\n", text + "\n")  # pysubs2 takes quadratic time over blank lines
    format = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    if format == "vtt":
        text = "\n".join(_VTT_CUE.findall(_INLINE_STAMP.sub("", text)))
    elif re.search(r"^\[Events\]", text, re.M | re.I):
        format = "ssa" if "[V4 Styles]" in text else "ass"
    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string(text, format, keep_html_tags=True).events
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise InputError(
            f"its captions are malformed ({str(error)[:120]}); export it again"
        ) from None
    events.sort(key=lambda event: (event.start, not _is_title(event)))
    if lines := list(_merge_into_sentences(events)):
        return lines
    raise InputError("it holds no captions with text; export it again as SRT, WebVTT or ASS")


def _is_title(event: pysubs2.SSAEvent) -> bool:
    return bool(_TITLE_STYLE.search(event.style))


def _merge_into_sentences(events: Iterable[pysubs2.SSAEvent]) -> Iterator[Line]:
    fragments = list(_extract_fragments(events))
    # Where full stops are not used, a cue ends a sentence unless an arrow carries it on.
    stop_count = sum(line.text.endswith(("。", "｡", ".")) for line, _ in fragments)
    has_stops = stop_count > len(fragments) / 12
    pending, is_open = None, False
    for line, has_arrow in fragments:
        if pending and pending.is_title and line.is_title and line.start == pending.start:
            line = pending._replace(text=f"{pending.text} {line.text}")
        elif (
            pending
            and is_open
            and not (line.is_title or pending.is_title)
            and line.start - pending.end < _SENTENCE_PAUSE_SECONDS
            and len(pending.text) < _SENTENCE_CHARACTERS
        ):
            line = Line(pending.start, line.end, _join_rows([pending.text, line.text]))
        elif pending:
            yield pending
        pending = line
        is_open = (has_stops or has_arrow) and not _SENTENCE_END.search(line.text[-8:])
    if pending:
        yield pending


def _extract_fragments(events: Iterable[pysubs2.SSAEvent]) -> Iterator[tuple[Line, bool]]:
    visible_rows: set[str] = set()
    title, visible_until = "", 0
    for event in events:
        if (
            event.is_comment
            or _RUBY_STYLE.search(event.style)
            or re.search(r"\\p[1-9]", event.text)
        ):
            continue
        text = html.unescape(_MARKUP.sub("", event.text)).replace(r"\h", " ")
        rows = [row for row in map(_strip_annotations, re.split(r"\\[Nn]", text)) if row]
        if not rows or (_HALF_SIZE.search(event.text) and _KANA_ONLY.fullmatch("".join(rows))):
            continue
        start, end = event.start / 1000, max(event.end, event.start + 1) / 1000
        if _is_title(event):
            if title != (title := " ".join(rows)):  # a title may be shown again and again
                yield Line(start, end, title, is_title=True), False
            continue
        # Roll-up captions repeat the rows that are still on the screen.
        new_rows = [
            row for row in rows if row not in visible_rows or event.start > visible_until + 100
        ]
        visible_rows, visible_until = set(rows), event.end
        for sentence in _FULL_STOP.split(_join_rows(new_rows)):
            if sentence := sentence.strip():
                yield Line(start, end, sentence), bool(_CONTINUATION_ARROW.search(text))


def _strip_annotations(row: str) -> str:
    text = " ".join(_SYMBOLS.sub("", _ANNOTATION.sub("", _ARIB.sub("", row).strip())).split())
    return text if re.search(r"\w", text) else ""


def _join_rows(rows: Iterable[str]) -> str:
    """Join rows with a space, except next to Japanese characters."""
    return _UNSPACED_BREAK.sub("", "\n".join(rows)).replace("\n", " ")
