"""Folds an article's headings and paragraphs, from any format, into its top-level sections."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular.tables import normalize_heading
from backnumber.overview.readers.records import Example, ExampleSection

_BACK_MATTER_HEADINGS = """
    references reference referencelist footnotes endnotes citations seealso externallinks
    externallink externalresources furtherreading furtherreadings additionalreading workscited
    citedworks citedsources citedtexts notesandreferences referencesandnotes explanatorynotes
    referencesandfurtherreading referencesandsources notesandsources generalreferences
    footnotesandreferences relatedpages relatedarticles otherwebsites tableofcontents
    navigationmenu gallery imagegallery photogallery
    脚注 脚註 注釈 註釈 注 註 出典 参考文献 参考資料 参考図書 参考 参照 関連項目 関連文献 関連書籍
    外部リンク 関連リンク 目次 案内メニュー ギャラリー 脚注出典 出典脚注 注釈出典 脚注参考文献
"""
_BACK_MATTER = frozenset(_BACK_MATTER_HEADINGS.split())
# A vitamin has "Sources" and a perfume "Notes", so these are dropped only at the end.
_TRAILING_BACK_MATTER = {"sources", "source", "notes", "note", "bibliography", "links", "文献"}
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_CITATION_MARK = re.compile(
    r"\[(?:\^[^\[\]\s]{1,30}|(?:note |nb |注釈? ?)?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}"
    r"|[a-z ]{1,20} needed|edit|edit source|編集|要出典)\](?![-\w]*[a-z])"
)
# What is left of brackets that held a pronunciation or a citation.
_EMPTY_BRACKETS = re.compile(
    r" [(（][ ,;:]*[)）]|（[ ,;:、：]*）|(?<=[(（])[ ,;、]+|[ ,;、]{1,9}(?=[)）])"
)
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,;](?: |$))")
_LETTER = re.compile(r"[^\W_]")

REDIRECT = "redirect"
DISAMBIGUATION = "disambiguation page"
NO_SECTIONS = "page with no text under any heading"


class SkippedPage(Exception):
    """A valid page that is not an example. The argument names the kind of page."""

    def build_rejection(self, row: int | None = None) -> RejectedRecord:
        return RejectedRecord(
            f"it is a {self}; give an article with sections instead", row, "skipped"
        )


class Block(NamedTuple):
    text: str
    level: int = 0  # of a heading, from 1; a paragraph has none


def clean_text(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def clean_paragraph(text: str) -> str:
    """Remove citation marks, and the empty brackets that they leave, from one paragraph."""
    text = _EMPTY_BRACKETS.sub("", clean_text(_CITATION_MARK.sub("", text)))
    return _SPACE_BEFORE_STOP.sub("", text) if _LETTER.search(text) else ""


def fold_blocks(title: str, blocks: Sequence[Block], top: int | None = None) -> Example:
    """Headings up to level `top` (default: the highest) begin sections. Raises SkippedPage."""
    top = top or min((block.level for block in blocks if block.level), default=1)
    lead: list[str] = []
    sections: list[tuple[str, list[str]]] = []
    paragraphs, skipped_level = lead, 0
    for text, level in blocks:
        if not level:
            if not skipped_level and (text := clean_paragraph(text)):
                paragraphs.append(text)
        elif level <= top:
            paragraphs, skipped_level = [], 0
            sections.append((clean_paragraph(text), paragraphs))
        elif not skipped_level or level <= skipped_level:
            skipped_level = level if _normalize_heading(text) in _BACK_MATTER else 0
    return build_example(
        title, "\n\n".join(lead), ((name, "\n\n".join(texts)) for name, texts in sections)
    )


def build_example(title: str, lead: str, sections: Iterable[tuple[str, str]]) -> Example:
    """Drop the back matter and the empty sections. Raises SkippedPage."""
    title = clean_text(title)
    if title.endswith(("(disambiguation)", "(曖昧さ回避)")) or lead.endswith("may refer to:"):
        raise SkippedPage(DISAMBIGUATION)
    retained = [
        ExampleSection(heading, _remove_unprintable(text))
        for name, text in sections
        if (heading := clean_text(name))
        and text.strip()
        and _normalize_heading(heading) not in _BACK_MATTER
    ]
    while retained and _normalize_heading(retained[-1].heading) in _TRAILING_BACK_MATTER:
        retained.pop()
    if not retained:
        raise SkippedPage(NO_SECTIONS)
    return Example(title, _remove_unprintable(lead), tuple(retained))


def _remove_unprintable(text: str) -> str:
    return _UNPRINTABLE.sub("", text).replace("\r\n", "\n").replace("\xa0", " ").strip()


def _normalize_heading(heading: str) -> str:
    text = clean_paragraph(heading[:200]).replace("&", "and")
    return normalize_heading(text).lstrip("0123456789")
