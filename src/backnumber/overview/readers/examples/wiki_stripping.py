"""Strips the non-prose markup from wikitext, in linear time.

That is most of an article's markup, and the part on which the parser is slow.
"""

import re

from backnumber.overview.readers.examples import limits
from backnumber.overview.readers.examples.outline import DISAMBIGUATION, SkippedPage
from backnumber.overview.readers.examples.wiki_templates import is_inline_template, normalize_name

_IGNORED = "ref|references|gallery|math|chem|ce|timeline|imagemap|score|syntaxhighlight|source|pre"
_IGNORED += "|table|graph|mapframe|hiero|includeonly|templatedata|rt|rp"
_INLINE = "a|b|i|u|s|p|q|em|strong|small|big|sub|sup|span|div|font|center|blockquote|cite|code|tt"
_INLINE += (
    "|var|kbd|abbr|del|ins|ul|ol|li|dl|dt|dd|hr|poem|nowiki|noinclude|onlyinclude|ruby|rb|bdi"
)
_OPENING = re.compile(rf"<!--|<({_IGNORED})(?=[\s/>])[^<>]*>", re.IGNORECASE)
_TAG = re.compile(rf"</?(?:{_INLINE}|{_IGNORED}|section|t[rdh])(?=[\s/>])[^<>]*>|__[A-Z]+__", re.I)
_BREAK = re.compile(r"</?br\b[^<>]*>", re.IGNORECASE)
_MARK = re.compile(
    r"(\{\{|\}\}|\[\[(?!\[)|\]\](?!\](?!\]))|^[: \t]*\{\||^[ \t]*\|\}(?!\})|^(?===))", re.M
)
_MAX_KEPT_DEPTH = 8  # the parser's time can double with each level
_URL = re.compile(r"(?:\w+:)?//")
_OPENING_MARKS = {"}}": "{{", "]]": "[[", "|}": "{|"}
_NOT_A_LINK = re.compile(
    r"\s*(?:(?i:file|image|category|ファイル|画像|カテゴリ)\s*:|(?:[a-z]{2,3}(?:-[a-z]+)*|simple):[^|]*$)"
)
_DISAMBIGUATES = re.compile(
    r"(?:[\w -]+ )?disambiguation|disambig|disamb|dab|geodis|hndis|numberdis|set index(?: article)?"
    r"|aimai|(?:\w+の)?曖昧さ回避"
)


def strip_non_prose(text: str) -> str:
    """Keep only links and the templates that render text, each closed and on one line."""
    text = _TAG.sub("", _BREAK.sub(" ", _strip_elements(text)))
    marks: list[str] = []
    levels: list[list[str]] = [[]]

    def close_mark(is_closed: bool) -> None:
        mark, content = marks.pop(), "".join(levels.pop())
        if len(marks) < _MAX_KEPT_DEPTH:
            # An unclosed bracket is a typo, but an unclosed table is still a table.
            levels[-1].append(
                _simplify_markup(mark, content) if is_closed or mark == "{|" else content
            )

    for index, token in enumerate(_MARK.split(text)):
        mark = token.lstrip(": \t")
        if index % 2 == 0:
            levels[-1].append(token)
        elif not mark:  # a heading, which only a template can hold
            while marks and "{{" not in marks:
                close_mark(False)
        elif mark not in _OPENING_MARKS:
            marks.append(mark)
            levels.append([])
            limits.check_nesting(len(marks))
        elif _OPENING_MARKS[mark] in marks:
            while marks[-1] != _OPENING_MARKS[mark]:
                close_mark(False)
            close_mark(True)
    while marks:
        close_mark(False)
    return "".join(levels[0])


def _strip_elements(text: str) -> str:
    fragments, offset = [], 0
    unclosed = set()
    while opening := _OPENING.search(text, offset):
        fragments.append(text[offset : opening.start()])
        offset = opening.end()
        closing = rf"</{opening[1].lower()}\s*>" if opening[1] else "-->"
        if not opening[0].endswith("/>") and closing not in unclosed:
            if end := re.compile(closing, re.IGNORECASE).search(text, offset):
                offset = end.end()
            else:
                unclosed.add(closing)
    return "".join(fragments) + text[offset:]


def _simplify_markup(mark: str, content: str) -> str:
    one_line = content.replace("\n", " ")
    if mark == "[[" and _URL.match(content):
        return one_line.partition(" ")[2]
    if mark == "[[":
        return "" if _NOT_A_LINK.match(content) else f"[[{one_line}]]"
    if mark == "{{":
        name = normalize_name(content[:100].partition("|")[0])
        if _DISAMBIGUATES.fullmatch(name):
            raise SkippedPage(DISAMBIGUATION)
        return f"{{{{{one_line}}}}}" if is_inline_template(name) else ""
    return ""
