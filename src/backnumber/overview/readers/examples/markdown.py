"""Parses an example in Markdown."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from backnumber.formats.tabular.tables import normalize_heading
from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.outline import Block, clean_paragraph, fold_blocks
from backnumber.overview.readers.records import Example
from backnumber.text.words import UNSPACED

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(\w+ ?[:=].*?\n)(?:\1|\.\.\.)[ \t]*\n", re.S)
_TITLE = re.compile(r"^title ?[:=](.*)", re.MULTILINE | re.IGNORECASE)
_FOOTNOTE = re.compile(r"^\[\^[^\]\n]{1,30}\]:.*", re.MULTILINE)
# "##歴史" and "##History" are meant as headings, though CommonMark requires a space.
_TIGHT_HEADING = re.compile(r"^(#{2,6}(?=[^# \t\n])|#(?=[^\0-\x7f]))", re.MULTILINE)
_ANCHOR = re.compile(r"\{#[\w-]+\}$")
_WRAP = re.compile(f"(?<={UNSPACED.pattern}|[、。])\n")


def parse_markdown_example(title: str, text: str, keep_title: bool = False) -> Example:
    """A title in the front matter or the first heading replaces `title`, unless `keep_title`."""
    limits.check_markup(text, "\n[<*_`")
    text, stated_title = re.sub(r"\r\n?", "\n", text).replace("\0", ""), ""
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        stated_title = match[1].strip(" \"'") if (match := _TITLE.search(front_matter[2])) else ""
    blocks = list(_iter_blocks(_TIGHT_HEADING.sub(r"\1 ", _FOOTNOTE.sub("", text))))
    if headings := [block for block in blocks if block.level]:
        first, *rest = headings
        is_highest = all(first.level < heading.level for heading in rest)
        is_on_top = first.level == 1 or (bool(rest) and blocks[0] is first and not keep_title)
        if (is_highest and is_on_top) or normalize_heading(first.text) == normalize_heading(
            stated_title or title
        ):
            blocks.remove(first)
            stated_title = stated_title or clean_paragraph(first.text)
    return fold_blocks(title if keep_title else stated_title or title, blocks)


@cache
def _load_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _iter_blocks(text: str) -> Iterator[Block]:
    tokens = _load_parser().parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            yield Block(_ANCHOR.sub("", _render_inline(tokens[index + 1])), int(token.tag[1]))
        elif token.type == "paragraph_open":
            bullet = "- " if index and tokens[index - 1].type == "list_item_open" else ""
            yield Block(bullet + _render_inline(tokens[index + 1]))


def _render_inline(token: Token) -> str:
    fragments = (
        "\n" if child.type.endswith("break") or child.content.startswith("<br") else child.content
        for child in token.children or ()
        if child.type not in ("image", "html_inline") or child.content.startswith("<br")
    )
    return _WRAP.sub("", "".join(fragments))
