"""Parses an example in MediaWiki markup."""

import html
import re
from collections.abc import Iterator
from typing import Any

from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.outline import REDIRECT, Block, SkippedPage, fold_blocks
from backnumber.overview.readers.examples.wiki_stripping import strip_non_prose
from backnumber.overview.readers.examples.wiki_templates import normalize_name, render_template
from backnumber.overview.readers.records import Example
from backnumber.text.words import UNSPACED

REDIRECT_PATTERN = re.compile(r"\s*[#＃](?:redirect|転送|リダイレクト)[\s:]*\[\[", re.IGNORECASE)
# A line in bold alone stands for a subheading.
_STYLE = re.compile(r"^'''[^'\n<{]+''':?$|'''''|'''|''", re.MULTILINE)
_NOT_PROSE = re.compile(r"[;|!]|----")  # a term, what templates leave of a table, or a rule
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+((?:[^\[\]]|\[\[[^\[\]]*+\]\])*+)\]")
# The parser tries these as the start of longer markup, which takes quadratic time.
_ESCAPES = re.compile(r"<|(?<!\[)\[(?!\[)|(?<!\{)\{(?!\{)")


def parse_wikitext_example(title: str, text: str) -> Example:
    if REDIRECT_PATTERN.match(text):
        raise SkippedPage(REDIRECT)
    limits.check_markup(text, "\n[{<")
    text = strip_non_prose(_STYLE.sub("", re.sub(r"\r\n?", "\n", text)))
    blocks = list(_iter_blocks(text))
    # Sections are of level 2, even beside a stray heading of level 1.
    return fold_blocks(title, blocks, 2 if any(block.level == 2 for block in blocks) else None)


def _iter_blocks(text: str) -> Iterator[Block]:
    paragraph: list[str] = []
    for line in [*map(str.strip, text.split("\n")), ""]:
        level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")))
        is_ignored = _NOT_PROSE.match(line)
        if line and not level and not is_ignored and line[0] not in "*#:":
            paragraph.append(_render_line(line))
            continue
        if paragraph:
            yield Block(("" if UNSPACED.search(paragraph[0]) else " ").join(paragraph))
            paragraph = []
        if level:
            yield Block(_render_line(line.strip("=")), level)
        elif line and not is_ignored:
            yield Block(("" if line[0] == ":" else "- ") + _render_line(line.lstrip("*#:; ")))


def _render_line(line: str) -> str:
    import mwparserfromhell

    line = _EXTERNAL_LINK.sub(lambda link: link[1].strip(), line)
    if "[[" in line or "{{" in line:
        line = _ESCAPES.sub(lambda mark: f"&#{ord(mark[0])};", line)
        line = _render_nodes(mwparserfromhell.parse(line, skip_style_tags=True))
    return html.unescape(line)


def _render_nodes(code: Any) -> str:
    from mwparserfromhell.nodes import Template, Wikilink

    fragments = []
    for node in code.nodes:
        if isinstance(node, Wikilink):
            fragments.append(_render_nodes(node.text or node.title).lstrip(":"))
        elif isinstance(node, Template):
            values = {
                str(field.name).strip(): _render_nodes(field.value).strip() for field in node.params
            }
            fragments.append(render_template(normalize_name(str(node.name)), values))
        else:
            fragments.append(str(node))
    return "".join(fragments)
